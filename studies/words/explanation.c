#include "studies/words/explanation.h"

#include "base/arith.h"
#include "base/figure.h"
#include "base/members.h"
#include "models/schedule.h"
#include "studies/cases/record.h"
#include "studies/words/change.h"
#include "studies/words/layout.h"
#include "studies/words/resource.h"
#include "studies/words/sentences.h"
#include "studies/words/terms.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PASTED_COLUMNS = 74, MOST_TOLD_RESOURCES = 2 };

/* A smaller loss of time gets no words. */
static const double LEAST_TOLD_SHARE = 0.02;
/* A resource that is this busy is named beside the bottleneck. */
static const double CLOSE_BEHIND_SHARE = 0.8;
/* So is one that is this busy, and busier than the bottleneck. */
static const double LEAST_RIVAL_SHARE = 0.5;

/* Empties the text. */
static void say(json_t *words, const char *topic, Text *text) {
    if (text->length > 0)
        json_array_append_new(words, json_pack("{ss so}", "topic", topic, "text", record_string(text->data)));
    text_free(text);
}

/* ---- The time, and the ranks ---- */

static void describe_time(const Result *result, Text *text) {
    text_printf(text, "It takes %s", FIGURE(STYLE_TIME_US, result->time_us));
    if (result->gflops > 0)
        text_printf(text, ", at %s of the %s peak", FIGURE(STYLE_SHARE, result->chip_peak_fraction),
                    result->problem.distribution.chips > 1 ? "chips'" : "chip's");
    text_printf(text, ".");
    for (int i = 0; i < result->other_kernel_count; i++)
        text_printf(text, "%s%s in a %s kernel %s it%s",
                    i == 0 ? " That includes "
                           : list_separator((size_t)i, (size_t)result->other_kernel_count),
                    FIGURE(STYLE_TIME_US, result->other_kernels[i].time_us), result->other_kernels[i].name,
                    result->other_kernels[i].is_before ? "before" : "after",
                    i + 1 == result->other_kernel_count ? "." : "");
}

static void describe_rank_product(const Result *result, Text *text) {
    static const char *const axes[GRID_AXES] = {"the batch", "m", "n", "k"};
    const int32_t *way = result->schedule.way;
    const RankFigures *ranks = &result->ranks;
    size_t count = 0, told = 0;
    for (int i = 0; i < GRID_AXES; i++)
        count += way[i] > 1;
    text_printf(text, count > 0 ? " split " : " has all the work");
    for (int i = 0; i < GRID_AXES; i++)
        if (way[i] > 1)
            text_printf(text, "%s%s %d ways", list_separator(told++, count), axes[i], way[i]);
    text_printf(text, ". %s multiplies %s panel%s of %.0fx%.0fx%.0f%s, as follows.",
                count > 0 ? "Each" : "It", FIGURE(STYLE_COUNT, ranks->panels), ranks->panels == 1 ? "" : "s",
                (double)ranks->local.m, (double)ranks->local.n, (double)ranks->local.k,
                way[WAY_LOOKAHEAD] == 1 && ranks->panels > 1 ? " while the next is exchanged" : "");
}

static void describe_ranks(const Subject *subject, Text *text) {
    const Result *result = subject->result;
    const int32_t *way = result->schedule.way;
    if (result->ranks.count == 0)
        return;
    const bool is_collective = result->problem.kind == PROBLEM_COLLECTIVE;
    const bool are_clusters = machine_clusters(subject->machine) > 1 &&
                              (!is_collective || result->ranks.count > result->problem.distribution.chips);
    text_printf(text, "%s %s%s", FIGURE(STYLE_COUNT, result->ranks.count), are_clusters ? "cluster" : "chip",
                result->ranks.count == 1 ? "" : "s");
    if (!is_collective) {
        describe_rank_product(result, text);
        return;
    }
    text_printf(text, " send %s in all", FIGURE(STYLE_BYTES, result->ranks.sent_bytes));
    if (way[WAY_ALGORITHM] != SCHEDULE_UNSET)
        text_printf(text, ", by the %s algorithm inside a node",
                    way_keys.keys[WAY_ALGORITHM].words[way[WAY_ALGORITHM]]);
    if (way[WAY_BETWEEN_NODES] != SCHEDULE_UNSET)
        text_printf(text, ", by the %s algorithm between nodes",
                    way_keys.keys[WAY_BETWEEN_NODES].words[way[WAY_BETWEEN_NODES]]);
    text_printf(text, ".");
}

static const char *unwanted_work(const Problem *problem) {
    if (problem->kind == PROBLEM_ATTENTION && (problem->attention.causal || problem->attention.window > 0))
        return "padding or masked scores";
    return problem->triangle != TRIANGLE_NONE ? "padding or the other half of C" : "padding";
}

/* ---- The limit ---- */

/* The core's own unit and its idling are told of as causes, and a mere queue has no words. */
static bool is_worth_naming(const SimResult *sim, int resource) {
    return strcmp(sim->resources[resource], "compute") != 0 &&
           strcmp(sim->resources[resource], "latency") != 0 &&
           strcmp(limit_in_words(sim->resources[resource]), sim->resources[resource]) != 0;
}

static void describe_limit(const Result *result, Text *text) {
    const SimResult *sim = &result->sim;
    int own = -1, next = -1;
    for (int i = 0; i < sim->resource_count && result->ranks.count == 0; i++) {
        if (!is_worth_naming(sim, i))
            continue;
        if (strcmp(sim->resources[i], sim->bottleneck) == 0)
            own = i;
        else if (sim->utilisation[i] > (next < 0 ? LEAST_RIVAL_SHARE : sim->utilisation[next]))
            next = i;
    }
    text_printf(text, "The limit is %s", limit_in_words(sim->bottleneck));
    if (own >= 0)
        text_printf(text, ", busy %s of the time", FIGURE(STYLE_SHARE, sim->utilisation[own]));
    const bool is_busier = own >= 0 && next >= 0 && sim->utilisation[next] > sim->utilisation[own];
    if (is_busier || (next >= 0 && sim->utilisation[next] > CLOSE_BEHIND_SHARE))
        text_printf(text, ", %s %s, busy %s of the time", is_busier ? "together with" : "and next",
                    limit_in_words(sim->resources[next]), FIGURE(STYLE_SHARE, sim->utilisation[next]));
    text_printf(text, ".");
}

/* Whether the cause is MEMORY_wait, for a memory that is not the limit and of which the limit is no part. */
static bool waits_for_another(const SimResult *sim, const char *cause) {
    for (int i = 0; i < sim->resource_count; i++) {
        const char *memory = sim->resources[i];
        if (starts_with(cause, memory) && strcmp(cause + strlen(memory), "_wait") == 0)
            return !starts_with(sim->bottleneck, memory);
    }
    return false;
}

static void describe_losses(const Result *result, Text *text) {
    const SimResult *sim = &result->sim;
    const double cycles = (double)max64(1, sim->cycles);
    int first = 0, second = -1;
    for (int i = 1; i < sim->cause_count; i++)
        first = sim->breakdown_cycles[i] > sim->breakdown_cycles[first] ? i : first;
    for (int i = 0; i < sim->cause_count; i++)
        if (i != first && (double)sim->breakdown_cycles[i] >= LEAST_TOLD_SHARE * cycles &&
            (second < 0 || sim->breakdown_cycles[i] > sim->breakdown_cycles[second]))
            second = i;
    text_printf(text, " %s spends %s of its time %s",
                result->ranks.count > 0 ? "The run" : "The core that ends last",
                FIGURE(STYLE_SHARE, (double)sim->breakdown_cycles[first] / cycles),
                cause_in_words(sim->causes[first]));
    if (second >= 0)
        text_printf(text, ", and %s %s", FIGURE(STYLE_SHARE, (double)sim->breakdown_cycles[second] / cycles),
                    cause_in_words(sim->causes[second]));
    text_printf(text, ".");
    if (waits_for_another(sim, sim->causes[first]))
        text_printf(text, " That is one core's view; the limit is judged over all cores and their copies.");
}

static void describe_clock(const Subject *subject, Text *text) {
    const double highest_mhz = subject->machine->value[MACHINE_CLOCK_MHZ];
    if (subject->result->clock_mhz < (1 - LEAST_TOLD_SHARE) * highest_mhz)
        text_printf(text, " The clock runs at %s of its %s MHz%s.",
                    FIGURE(STYLE_COUNT, subject->result->clock_mhz), FIGURE(STYLE_COUNT, highest_mhz),
                    subject->result->is_throttled ? ", because of the power limit" : "");
}

/* ---- The change ---- */

static void describe_change(const Result *result, const json_t *change, Text *text) {
    text_printf(text, "Setting %s would cut the time by %s, to %s.", text_of(change, "keys"),
                FIGURE(STYLE_SHARE, number_of(change, "saving_fraction")),
                FIGURE(STYLE_TIME_US, number_of(change, "time_us")));
    if (number_of(change, "launch_us") > result->launch_us)
        text_printf(text, " It also costs the host %s more in launches.",
                    FIGURE(STYLE_TIME_US, number_of(change, "launch_us") - result->launch_us));
    if (strlen(text_of(change, "schedule")) > MOST_PASTED_COLUMNS)
        text_printf(text, " To try it, add that to the end of the whole schedule.");
    else if (strcmp(text_of(change, "schedule"), text_of(change, "keys")) != 0)
        text_printf(text, " The extra keys below keep your other settings as they are.");
}

static void describe_no_change(const Subject *subject, const Baseline *baseline, Text *text) {
    const Result *result = subject->result;
    if (schedule_sets_no_key(&result->schedule))
        return;
    if (subject->keeps_schedule)
        text_printf(text, "The schedule was not chosen for its time alone, so no faster one is named. ");
    else if (change_is_barred_by_report(subject))
        text_printf(text, "The schedule holds a compiler's report, so no other kernel was tried. ");
    else if (subject->was_searched && schedule_sets_no_key(subject->asked))
        text_printf(text, "The search found no faster schedule. ");
    else
        text_printf(text, "No change of one key was found to save more than the model's error of %g%%%s. ",
                    100 * baseline->noise_fraction,
                    subject->was_searched || result->problem.kind == PROBLEM_COLLECTIVE
                        ? ""
                        : "; `tilesim tune` changes several at once");
}

static void describe_resources(const json_t *resources, Text *text) {
    if (json_array_size(resources) == 0)
        text_printf(
            text, "With this schedule, no one resource of the machine, made twice as good, was found to save "
                  "more than the model's error");
    for (size_t i = 0; i < json_array_size(resources) && i < MOST_TOLD_RESOURCES; i++) {
        const json_t *each = json_array_get(resources, i);
        const double saving = number_of(each, "saving_fraction");
        if (i == 0)
            text_printf(text, "With this schedule, %s would help most, and save %s",
                        text_of(each, "resource"), FIGURE(STYLE_SHARE, saving));
        else
            text_printf(text, "; %s would save %s", text_of(each, "resource"), FIGURE(STYLE_SHARE, saving));
    }
    text_printf(text, ". A schedule tuned for the changed machine may gain more.");
}

/* The sizes of a replayed trace are not the command line's to change. */
static void say_padding(const Subject *subject, json_t *words, const char *topic) {
    const json_t *padded = subject->padding;
    Text text = {0};
    text_printf(&text, "%s", text_of(padded, "advice"));
    say(words, topic, &text);
    if (subject->trace)
        return;
    if (subject->result->problem.is_convolution)
        text_printf(&text, "--conv %s", text_of(padded, "conv"));
    else
        text_printf(&text, "--gemm %.0fx%.0fx%.0f", number_of(padded, "m"), number_of(padded, "n"),
                    number_of(padded, "k"));
    say(words, "try", &text);
}

/* `other` is the best change of the schedule or the machine, or NULL. */
static bool padding_leads(const json_t *padding, const json_t *other) {
    return padding && 1 - 1 / number_of(padding, "speedup") > number_of(other, "saving_fraction");
}

/* Trials that were stopped prove nothing, so nothing is said of them. */
static bool advise(const Subject *subject, json_t *explanation) {
    Baseline baseline;
    Trial *trials = malloc(MOST_TRIALS * sizeof *trials);
    if (!trials)
        return false;
    baseline_find(subject, &baseline);
    int tried = 0;
    json_t *change = change_find(subject, &baseline, trials, &tried);
    json_t *resources = change ? json_array() : resources_rank(subject, &baseline, trials);
    free(trials);
    json_t *words = json_object_get(explanation, "words");
    const bool pads_first = padding_leads(subject->padding, change ? change : json_array_get(resources, 0));
    if (pads_first)
        say_padding(subject, words, "change");
    Text text = {0};
    if (change) {
        describe_change(subject->result, change, &text);
    } else if (baseline.most_trials == 0) {
        text_printf(&text, "%s was looked for, since this case is slow to simulate.",
                    subject->padding ? "No change but padding" : "None");
    } else if (!monitor_stopped(subject->monitor)) {
        describe_no_change(subject, &baseline, &text);
        describe_resources(resources, &text);
    }
    say(words, pads_first ? "or else" : "change", &text);
    if (change && strlen(text_of(change, "schedule")) <= MOST_PASTED_COLUMNS)
        text_printf(&text, "--schedule %s", text_of(change, "schedule"));
    else if (json_array_size(resources) > 0)
        text_printf(&text, "--set %s", text_of(json_array_get(resources, 0), "set"));
    say(words, "try", &text);
    if (subject->padding && !pads_first)
        say_padding(subject, words, "or else");
    return json_object_update_new(explanation, json_pack("{so? si so so}", "change", change, "changes_tried",
                                                         tried, "resources", resources, "noise_percent",
                                                         record_number(100 * baseline.noise_fraction))) == 0;
}

static json_t *words_of(const Subject *subject, const json_t *layout) {
    const json_t *memories = json_object_get(layout, "memories");
    json_t *words = json_array();
    Text text = {0};
    describe_time(subject->result, &text);
    say(words, "result", &text);
    describe_ranks(subject, &text);
    say(words, "work", &text);
    describe_work(layout, &text);
    say(words, "work", &text);
    describe_waves(layout, &text);
    say(words, "waves", &text);
    for (size_t i = 0; i < json_array_size(memories); i++) {
        describe_memory(json_array_get(memories, i), &text);
        say(words, "holds", &text);
    }
    describe_unused_memories(layout, &text);
    say(words, "holds", &text);
    describe_waste(layout, unwanted_work(&subject->result->problem), &text);
    say(words, "waste", &text);
    describe_limit(subject->result, &text);
    describe_losses(subject->result, &text);
    describe_clock(subject, &text);
    say(words, "limit", &text);
    return words;
}

json_t *explanation_of(const Subject *subject, bool advises, Error *error) {
    json_t *layout = layout_of(subject->machine, subject->result, subject->trace, error);
    if (!layout)
        return NULL;
    json_t *explanation = json_pack("{so}", "words", words_of(subject, layout));
    if (json_object_update_new(explanation, layout) == 0 && (!advises || advise(subject, explanation)))
        return explanation;
    json_decref(explanation);
    error_out_of_memory(error);
    return NULL;
}
