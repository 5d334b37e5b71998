/* A result is compared with the measured class that differs from it least. Each word in which it still
 * differs is in doubt, and so is each size beyond the range of that kind of class, and each changed key. */
#include "models/verdict.h"

#include "base/arith.h"
#include "base/figure.h"
#include "models/cost/keys.h"
#include "models/evidence/classify.h"
#include "models/evidence/evidence.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { KIND_WEIGHT = 4, LEAST_RUNS = 3, MOST_NAMED_KEYS = 6, NO_CLASS = -1 };

/* Where a class stands in the evidence. It is the same for all results with the same words. */
typedef struct {
    int columns[TRAITS_MOST];
    int subject_column, runs_column, error_column;
    int64_t nearest;
} Place;

typedef struct {
    const Evidence *evidence;
    Verdict *verdict;
    Traits traits;
    uint64_t words[TRAITS_MOST];
    uint64_t subject;
    Place place;
} Comparison;

/* Returns the text to which the next doubt is to be appended. */
static Text *next_doubt(Verdict *verdict) {
    if (verdict->doubts.length > 0)
        text_printf(&verdict->doubts, VERDICT_SEPARATOR);
    return &verdict->doubts;
}

/* ---- The machine ---- */

static bool has_changed(const Machine *machine, const Result *result, int key) {
    return machine->value[key] != machine->evidence->value[key] &&
           job_reads_key(&(Job){machine, &result->problem}, key) && key != MACHINE_LAUNCH_US &&
           key != MACHINE_DRAM_BYTES && cost_key_bears_on_time(machine, key) &&
           key != machine->family->error_key;
}

static void doubt_machine(const Machine *machine, const Result *result, Verdict *verdict) {
    const Evidence *evidence = machine->evidence;
    const KeyTable keys = machine->family->machine_keys;
    int changed = 0;
    for (int i = 0; i < keys.count; i++)
        changed += has_changed(machine, result, i);
    const bool is_other = strcmp(machine->name, evidence->machine) != 0;
    if (changed > (is_other ? 0 : MOST_NAMED_KEYS)) {
        text_printf(next_doubt(verdict), "%s %.64s (measured: %s, which differs in ",
                    is_other ? "the machine" : "a changed", machine->name, evidence->machine);
        for (int i = 0, named = 0; i < keys.count && named < MOST_NAMED_KEYS; i++)
            if (has_changed(machine, result, i))
                text_printf(&verdict->doubts, "%s%s", named++ ? ", " : "", keys.keys[i].name);
        if (changed > MOST_NAMED_KEYS)
            text_printf(&verdict->doubts, " and %d more", changed - MOST_NAMED_KEYS);
        text_printf(&verdict->doubts, ")");
        return;
    }
    for (int i = 0; changed > 0 && i < keys.count; i++) {
        char now[KEY_TEXT_BYTES], then[KEY_TEXT_BYTES];
        if (has_changed(machine, result, i))
            text_printf(next_doubt(verdict), "%s=%s (measured: %s)", keys.keys[i].name,
                        key_format(&keys.keys[i], machine->value[i], now),
                        key_format(&keys.keys[i], evidence->value[i], then));
    }
}

/* ---- The class ---- */

static EvidenceCell cell_of(const Comparison *comparison, int64_t row, int trait) {
    return evidence_cell(comparison->evidence, row, comparison->place.columns[trait]);
}

static bool has_subject(const Comparison *comparison, int64_t row) {
    return evidence_cell(comparison->evidence, row, comparison->place.subject_column).word ==
           comparison->subject;
}

static bool differs(const Comparison *comparison, int64_t row, int trait) {
    return comparison->traits.of[trait].role != TRAIT_SIZE &&
           cell_of(comparison, row, trait).word != comparison->words[trait];
}

static int64_t runs_of(const Comparison *comparison, int64_t row) {
    return (int64_t)evidence_cell(comparison->evidence, row, comparison->place.runs_column).least;
}

/* Of two that are as near, the one with more runs. */
static int64_t nearest_class(const Comparison *comparison) {
    const Traits *traits = &comparison->traits;
    int least = INT_MAX;
    int64_t nearest = NO_CLASS;
    for (int64_t row = 0; row < comparison->evidence->row_count; row++) {
        if (!has_subject(comparison, row))
            continue;
        int distance = 0;
        for (int i = 0; i < traits->count && distance <= least; i++)
            if (differs(comparison, row, i))
                distance += traits->of[i].role == TRAIT_KIND ? KIND_WEIGHT : 1;
        if (distance < least ||
            (distance == least &&
             (nearest == NO_CLASS || runs_of(comparison, row) > runs_of(comparison, nearest)))) {
            least = distance;
            nearest = row;
        }
    }
    return nearest;
}

static void find_place(Comparison *comparison) {
    const Evidence *evidence = comparison->evidence;
    Place *place = &comparison->place;
    *place = (Place){.subject_column = evidence_column(evidence, SUBJECT_TRAIT),
                     .runs_column = evidence_column(evidence, EVIDENCE_RUNS_COLUMN),
                     .error_column = evidence_column(evidence, EVIDENCE_ERROR_COLUMN)};
    for (int i = 0; i < comparison->traits.count; i++)
        place->columns[i] = evidence_column(evidence, comparison->traits.of[i].name);
    place->nearest = nearest_class(comparison);
}

/* A trait's name is a constant, so its address stands for it. */
static void find_nearest(const Machine *machine, const Result *result, Subject subject,
                         Comparison *comparison) {
    const Traits *traits = &comparison->traits;
    classify(machine, result, subject, &comparison->traits);
    comparison->subject = evidence_word(subject_word(subject));
    uint64_t key = comparison->evidence->hash;
    for (int i = 0; i < traits->count; i++) {
        comparison->words[i] = evidence_word(traits->of[i].word);
        key = hash_mix(key, (uintptr_t)traits->of[i].name ^ comparison->words[i]);
    }
    if (memo_get(machine->memo, &key, sizeof key, &comparison->place, sizeof(Place)))
        return;
    find_place(comparison);
    memo_put(machine->memo, &key, sizeof key, &comparison->place, sizeof(Place));
}

static bool was_ever_measured(const Comparison *comparison, int trait) {
    for (int64_t row = 0; row < comparison->evidence->row_count; row++)
        if (has_subject(comparison, row) && !differs(comparison, row, trait))
            return true;
    return false;
}

static const char *nearest_word(const Comparison *comparison, int trait) {
    return cell_of(comparison, comparison->place.nearest, trait).text;
}

static void doubt_word(const Comparison *comparison, int trait, bool is_elsewhere) {
    const char *word = comparison->traits.of[trait].word;
    Text *doubt = next_doubt(comparison->verdict);
    if (*word)
        text_printf(doubt, "%s%s", word, is_elsewhere ? " in this combination" : "");
    else
        text_printf(doubt, "%s without %s", is_elsewhere ? "this combination" : "any run",
                    nearest_word(comparison, trait));
}

/* What no class has comes first. What the result merely lacks here is named only if nothing else is. */
static void doubt_words(const Comparison *comparison) {
    enum { NOWHERE, ELSEWHERE, LACKING, AGREES };
    const Traits *traits = &comparison->traits;
    int standing[TRAITS_MOST] = {0};
    bool any = false;
    for (int i = 0; i < traits->count; i++) {
        standing[i] = *traits->of[i].word ? ELSEWHERE : LACKING;
        if (!differs(comparison, comparison->place.nearest, i))
            standing[i] = AGREES;
        else if (!was_ever_measured(comparison, i))
            standing[i] = NOWHERE;
        any |= standing[i] < LACKING;
    }
    for (int turn = NOWHERE; turn <= (any ? ELSEWHERE : LACKING); turn++)
        for (int i = 0; i < traits->count; i++)
            if (standing[i] == turn)
                doubt_word(comparison, i, turn != NOWHERE);
}

/* ---- The sizes ---- */

static bool is_of_nearest_kind(const Comparison *comparison, int64_t row, TraitSide side) {
    const Traits *traits = &comparison->traits;
    if (!has_subject(comparison, row))
        return false;
    for (int i = 0; i < traits->count; i++)
        if (traits->of[i].role == TRAIT_KIND && traits->of[i].side == side &&
            cell_of(comparison, row, i).word != cell_of(comparison, comparison->place.nearest, i).word)
            return false;
    return true;
}

/* A large size is rounded, unless that would hide how little it lies beyond the range. */
static const char *size_text(double size, bool is_close, char text[FIGURE_BYTES]) {
    snprintf(text, FIGURE_BYTES, size < 1e7 || is_close ? "%.0f" : "%.4g", size);
    return text;
}

static bool is_within(EvidenceCell range, double size) {
    return size >= range.least && size <= range.most;
}

static void doubt_size(const Comparison *comparison, int index) {
    const Trait *trait = &comparison->traits.of[index];
    EvidenceCell range = cell_of(comparison, comparison->place.nearest, index);
    for (int64_t row = 0; row < comparison->evidence->row_count && !is_within(range, trait->size); row++)
        if (is_of_nearest_kind(comparison, row, trait->side)) {
            range.least = fmin(range.least, cell_of(comparison, row, index).least);
            range.most = fmax(range.most, cell_of(comparison, row, index).most);
        }
    if (is_within(range, trait->size) || isnan(range.least)) /* the other kind is in doubt already */
        return;
    const bool is_close = trait->size > 0.998 * range.least && trait->size < 1.002 * range.most;
    char text[FIGURE_BYTES];
    Text *doubt = next_doubt(comparison->verdict);
    text_printf(doubt, "%s=%s", trait->name, size_text(trait->size, is_close, text));
    text_printf(doubt, " (measured: %s", size_text(range.least, is_close, text));
    if (range.most > range.least)
        text_printf(doubt, " to %s", size_text(range.most, is_close, text));
    text_printf(doubt, ")");
}

/* ---- The verdict ---- */

static void compare_with_nearest(const Comparison *comparison) {
    const Evidence *evidence = comparison->evidence;
    Verdict *verdict = comparison->verdict;
    verdict->runs = runs_of(comparison, comparison->place.nearest);
    verdict->error_percent =
        evidence_cell(evidence, comparison->place.nearest, comparison->place.error_column).least;
    doubt_words(comparison);
    for (int i = 0; i < comparison->traits.count; i++) {
        if (comparison->traits.of[i].role == TRAIT_SIZE) {
            doubt_size(comparison, i);
        } else if (*nearest_word(comparison, i)) {
            text_append(&verdict->class_name, ", ", verdict->class_name.length ? 2 : 0);
            text_append(&verdict->class_name, nearest_word(comparison, i),
                        strlen(nearest_word(comparison, i)));
        }
    }
    if (verdict->runs < LEAST_RUNS && verdict->doubts.length == 0)
        text_printf(next_doubt(verdict), "this class, of which too few runs were measured");
}

void verdict_make(const Machine *machine, const Result *result, Verdict *verdict) {
    *verdict = (Verdict){0};
    const Evidence *evidence = machine->evidence;
    if (!evidence) {
        text_printf(next_doubt(verdict), "the machine %.64s (tilesim holds no measured runs of it)",
                    machine->name);
        return;
    }
    doubt_machine(machine, result, verdict);
    Comparison comparison = {evidence, verdict};
    const Subject subject = subject_of(result);
    find_nearest(machine, result, subject, &comparison);
    /* No class tells what else a trace may do. */
    if (subject == SUBJECT_TRACE || (subject != SUBJECT_SCHEDULE && comparison.place.nearest == NO_CLASS))
        text_printf(next_doubt(verdict), "%s", subject_word(subject));
    if (subject == SUBJECT_LIBRARY && comparison.place.nearest == NO_CLASS)
        find_nearest(machine, result, SUBJECT_SCHEDULE, &comparison);
    if (comparison.place.nearest != NO_CLASS) {
        compare_with_nearest(&comparison);
        return;
    }
    for (int i = 0; i < comparison.traits.count; i++)
        if (comparison.traits.of[i].side == TRAIT_OF_METHOD && *comparison.traits.of[i].word)
            text_printf(next_doubt(verdict), "%s", comparison.traits.of[i].word);
}

void verdict_free(Verdict *verdict) {
    text_free(&verdict->doubts);
    text_free(&verdict->class_name);
}

bool verdict_is_inside(const Verdict *verdict) {
    return verdict->doubts.length == 0 && !verdict->doubts.failed;
}

void verdict_describe_class(const Verdict *verdict, Text *text) {
    text_printf(text, "%.1f%% off on average over %s measured run%s (%s)", verdict->error_percent,
                FIGURE(STYLE_COUNT, verdict->runs), verdict->runs == 1 ? "" : "s",
                text_string(&verdict->class_name));
}

void verdict_describe_doubts(const Verdict *verdict, Text *text) {
    text_printf(text, "%s.", text_string(&verdict->doubts));
    if (verdict->runs == 0)
        return;
    text_printf(text, " The nearest class is ");
    verdict_describe_class(verdict, text);
    text_printf(text, ".");
}

double verdict_error_percent(const Machine *machine, const Result *result) {
    Verdict verdict;
    verdict_make(machine, result, &verdict);
    const double percent =
        verdict_is_inside(&verdict) ? verdict.error_percent : machine->value[machine->family->error_key];
    verdict_free(&verdict);
    return percent;
}
