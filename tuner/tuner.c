/* A search from start to end. A small space is listed and a large one annealed; either way estimates only
 * rank, the bound prunes, and simulation decides. */
#include "base/arith.h"
#include "models/range.h"
#include "models/schedule.h"
#include "tuner/sieve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES = 512,
    VAST_SAMPLES = 128,
    LEAST_SAMPLES = 16, /* of a search that is stopped */
    MOST_LISTED = 60000,
    MOST_LISTING_STEPS = 40 * MOST_LISTED,
    MOST_RANKED = 2048,
    MOST_SIMULATIONS = 1600,
    LEAST_SIMULATIONS = 8,
    LISTING_BATCH = 1024,
    P2P_HASTE = 4,
    WELL_ESTIMATED_HASTE = 32,
};

#define MOST_EXHAUSTED 2e7
#define VAST_SPACE 1e9

/* A legal schedule's bound, and how many schedules it stands for. */
typedef struct {
    double bound_us, weight;
} Witness;

typedef struct {
    Search search;
    Survey survey;
    Candidates ranked;
    double cutoff_us;   /* no estimate above this can make the ranked list */
    Candidates pending; /* listed, and not yet looked at */
    bool sifts;
    Sieve sieve;
    Witness *witnesses;
    int64_t witness_count;
    bool is_out_of_memory;
} Tuner;

/* A space that is far too large to list needs only a rough count. */
static bool has_enough_samples(Tuner *tuner) {
    const Survey *survey = &tuner->survey;
    const bool is_vast = survey->passed[tuner->search.chain.length - 1] > VAST_SPACE * survey->walks;
    return survey->walks >= (is_vast ? VAST_SAMPLES / tuner->search.haste : SAMPLES) ||
           (survey->walks >= LEAST_SAMPLES && search_is_stopped(&tuner->search));
}

static void sample_space(Tuner *tuner) {
    uint64_t random = 0;
    while (!has_enough_samples(tuner)) {
        Candidate sample = {0};
        const double weight = survey_sample(&tuner->search.chain, &random, &sample.schedule, &tuner->survey);
        if (weight > 0) {
            tuner->witnesses[tuner->witness_count + tuner->pending.count].weight = weight;
            tuner->is_out_of_memory |= !candidates_add(&tuner->pending, &sample);
        }
    }
    survey_fill_funnel(&tuner->search.chain, &tuner->survey, &tuner->search.tuning->funnel);
    tuner->search.tuning->funnel.estimated = true;
}

static void appraise(void *context, int64_t index) {
    Tuner *tuner = context;
    const Job *job = tuner->search.job;
    Candidate *candidate = &tuner->pending.items[index];
    *candidate = candidate_make(job, &candidate->schedule);
    tuner->witnesses[tuner->witness_count + index].bound_us = candidate_bound_us(job, candidate);
}

/* Moves the pending schedules that may be worth a run to the ranked list. */
static void appraise_pending(Tuner *tuner) {
    Candidates *ranked = &tuner->ranked;
    parallel_for(tuner->search.options->jobs, tuner->pending.count, appraise, tuner);
    for (int64_t i = 0; i < tuner->pending.count; i++) {
        sieve_note_estimate(&tuner->sieve, tuner->pending.items[i].estimate_us);
        if (tuner->pending.items[i].estimate_us <= tuner->cutoff_us)
            tuner->is_out_of_memory |= !candidates_add(ranked, &tuner->pending.items[i]);
    }
    tuner->witness_count += tuner->pending.count;
    tuner->pending.count = 0;
    if (ranked->count < 2 * (int64_t)MOST_RANKED)
        return;
    candidates_rank(ranked, MOST_RANKED);
    tuner->cutoff_us = ranked->items[ranked->count - 1].rank_us;
    for (int64_t i = 0; i < ranked->count; i++)
        ranked->items[i].rank_us = ranked->items[i].estimate_us;
}

static bool list_one(void *context, const Schedule *schedule) {
    Tuner *tuner = context;
    if (tuner->witness_count + tuner->pending.count + tuner->sieve.held_count == 2 * (int64_t)MOST_LISTED)
        return false;
    if (sieve_holds_back(&tuner->sieve, schedule))
        return true;
    tuner->witnesses[tuner->witness_count + tuner->pending.count].weight = 1;
    tuner->is_out_of_memory |= !candidates_add(&tuner->pending, &(Candidate){.schedule = *schedule});
    if (tuner->pending.count < LISTING_BATCH)
        return !tuner->is_out_of_memory;
    appraise_pending(tuner);
    return !search_is_stopped(&tuner->search);
}

static void count_exactly(Tuner *tuner, const Survey *survey) {
    tuner->survey = *survey;
    survey_fill_funnel(&tuner->search.chain, survey, &tuner->search.tuning->funnel);
    tuner->search.tuning->funnel.estimated = false;
}

static bool list_space(Tuner *tuner) {
    Survey survey = {0};
    if (tuner->sifts)
        tuner->sieve = sieve_make(&tuner->search, &tuner->pending);
    tuner->pending.count = 0;
    const bool is_whole = survey_list(&tuner->search.chain, MOST_LISTING_STEPS, list_one, tuner, &survey);
    appraise_pending(tuner);
    if (is_whole)
        count_exactly(tuner, &survey);
    else if (survey.dead_end_depth ==
             tuner->survey.dead_end_depth) /* a list starts with the smallest sizes */
        tuner->survey.dead_end = survey.dead_end;
    return is_whole;
}

/* False if a pin takes away a part of the seed's design. */
static bool pin_seed(const Chain *chain, Schedule *seed) {
    for (int link = 0; link < chain->first_free; link++) {
        const int key = chain->links[link].key;
        if ((chain->design & KEY_BIT(key)) && seed->value[key] != SCHEDULE_UNSET &&
            seed->value[key] != chain->fixed.value[key])
            return false;
        seed->value[key] = chain->fixed.value[key];
    }
    return true;
}

/* The family's well-known schedules, as far as the pinned keys allow. */
static void add_seeds(Tuner *tuner, Candidates *list) {
    const Search *search = &tuner->search;
    const Method *method = job_method(search->job);
    const Exporter *exporter = search->options->exporter;
    Schedule seeds[FAMILY_MOST_SEEDS] = {schedule_empty()};
    const int count = method->seeds ? method->seeds(search->job, seeds) : 1;
    for (int i = 0; i < count; i++) {
        Error ignored;
        if (!pin_seed(&search->chain, &seeds[i]) || !schedule_resolve(search->job, &seeds[i], &ignored) ||
            (exporter && !exporter->constraint->holds(search->job, &seeds[i], NULL)))
            continue;
        const Candidate seed = candidate_make(search->job, &seeds[i]);
        tuner->is_out_of_memory |= !candidates_add(list, &seed);
    }
}

static void close_funnel(const Tuner *tuner) {
    const Search *search = &tuner->search;
    Funnel *funnel = &search->tuning->funnel;
    double all = (double)tuner->sieve.held_count;
    double ruled_out = sieve_was_right(&tuner->sieve, search) ? all : 0;
    for (int64_t i = 0; i < tuner->witness_count; i++) {
        all += tuner->witnesses[i].weight;
        ruled_out += search_rules_out(search, tuner->witnesses[i].bound_us) ? tuner->witnesses[i].weight : 0;
    }
    for (int64_t i = 0; !funnel->estimated && i < search->simulated.count; i++)
        ruled_out -= search_rules_out(search, candidate_bound_us(search->job, &search->simulated.items[i]));
    const double unseen = fmax(0, (double)funnel->simulated - funnel->legal);
    funnel->legal += unseen;
    funnel->raw += unseen;
    const double left = funnel->legal - (double)funnel->simulated;
    /* No sample can show that the bound rules out everything. */
    if (funnel->estimated)
        all += all / (double)max64(tuner->witness_count, 1);
    const double by_bound = all > 0 ? fmax(0, fmin(left, round(ruled_out / all * funnel->legal))) : 0;
    funnel_add_stage(funnel, "bound", by_bound);
    funnel_add_stage(funnel, "estimate", left - by_bound);
}

static void search_best(Tuner *tuner) {
    Search *search = &tuner->search;
    const Funnel *funnel = &search->tuning->funnel;
    const bool is_over = search->stopped && tuner->pending.count > 0;
    const bool is_listed = funnel->legal <= MOST_LISTED && !is_over && list_space(tuner);
    search->is_annealed = !is_listed;
    search->is_sketched =
        !is_listed && job_method(search->job)->sketch_us && search->options->objective == OBJECTIVE_TIME;
    if (!is_listed)
        appraise_pending(tuner);
    if (!is_listed || tuner->ranked.count == 0) {
        Candidates found = {0};
        add_seeds(tuner, &found);
        tuner->is_out_of_memory |= !is_listed && !search_anneal(search, &found);
        for (int64_t i = 0; i < found.count; i++)
            tuner->is_out_of_memory |= !candidates_add(&tuner->ranked, &found.items[i]);
        candidates_free(&found);
    }
    tuner->is_out_of_memory |= search->is_sketched && !search_polish(search, &tuner->ranked);
    candidates_rank(&tuner->ranked, MOST_RANKED);
    const int64_t tenth = is_listed ? (int64_t)(funnel->legal / 10) : MOST_SIMULATIONS;
    const int64_t least = max64(LEAST_SIMULATIONS, job_method(search->job)->least_simulations);
    search->most_simulations = max64(clamp64(tenth, least, MOST_SIMULATIONS / search->haste), search->top);
    tuner->is_out_of_memory |= !search_branch_and_bound(search, &tuner->ranked);
}

static void simulate_pending(Tuner *tuner) {
    const Funnel *funnel = &tuner->search.tuning->funnel;
    search_simulate(&tuner->search, tuner->pending.items, tuner->pending.count);
    tuner->pending.count = 0;
    monitor_progress(tuner->search.options->monitor, "searching",
                     fmin(1, (double)funnel->simulated / fmax(funnel->legal, 1)));
}

static bool exhaust_one(void *context, const Schedule *schedule) {
    Tuner *tuner = context;
    tuner->is_out_of_memory |= !candidates_add(&tuner->pending, &(Candidate){.schedule = *schedule});
    if (tuner->pending.count == LISTING_BATCH / 4)
        simulate_pending(tuner);
    return !tuner->search.stopped && !tuner->is_out_of_memory;
}

static bool search_all(Tuner *tuner, Error *error) {
    const double legal = tuner->search.tuning->funnel.legal;
    if (legal > MOST_EXHAUSTED && tuner->search.options->time_limit_s <= 0)
        return error_set(
            error, ERROR_INPUT,
            "an exhaustive search takes at most %.0f schedules, and about %.2g are legal; pin keys "
            "with --fix, or give a --time-limit",
            MOST_EXHAUSTED, legal);
    Survey survey = {0};
    tuner->pending.count = 0;
    const bool is_whole = survey_list(&tuner->search.chain, legal > 0 ? INT64_MAX : MOST_LISTING_STEPS,
                                      exhaust_one, tuner, &survey);
    simulate_pending(tuner);
    if (is_whole)
        count_exactly(tuner, &survey);
    return true;
}

static bool run_search(Tuner *tuner, Error *error) {
    Search *search = &tuner->search;
    Schedule pinned = schedule_pinned(&search->options->fixed);
    if (!schedule_keep_own_keys(search->job, &pinned, error))
        return false;
    chain_build(search->job, &pinned, search->options->exporter, &search->chain);
    sample_space(tuner);
    if (!search->options->exhaustive)
        search_best(tuner);
    else if (!search_all(tuner, error))
        return false;
    if (tuner->is_out_of_memory)
        return error_out_of_memory(error);
    if (search->tuning->top_count == 0 && search->failure.kind != ERROR_NONE)
        return error_set(error, search->failure.kind, "%s", search->failure.message);
    if (search->tuning->top_count == 0)
        return survey_report_empty(&search->chain, &tuner->survey, error);
    return true;
}

/* Close the tuner either way. */
static bool tuner_run(Tuner *tuner, Error *error) {
    memset(tuner->search.tuning, 0, sizeof *tuner->search.tuning);
    tuner->search.tuning->objective = tuner->search.options->objective;
    tuner->cutoff_us = INFINITY;
    tuner->witnesses = malloc(2 * (size_t)MOST_LISTED * sizeof(Witness));
    return tuner->witnesses ? run_search(tuner, error) : error_out_of_memory(error);
}

static void tuner_close(Tuner *tuner) {
    candidates_free(&tuner->search.simulated);
    candidates_free(&tuner->ranked);
    candidates_free(&tuner->pending);
    free(tuner->witnesses);
}

static bool keeps_pins(const Schedule *pins, const Schedule *schedule) {
    for (int key = 0; key < SCHEDULE_MOST_KEYS; key++)
        if (pins->value[key] != SCHEDULE_UNSET && pins->value[key] != schedule->value[key])
            return false;
    return true;
}

/* A shorter search among the schedules whose copies are all point to point. Should it beat the winner, its
 * schedule joins the results. */
static void search_p2p(Search *search) {
    Machine machine = *search->job->machine;
    const Job job = {&machine, search->job->problem};
    const Schedule pins = schedule_pinned(&search->options->fixed);
    const Monitor *monitor = search->options->monitor;
    const Monitor stop_only = {monitor ? monitor->stop : NULL};
    TuneOptions options = *search->options;
    options.exhaustive = false;
    options.monitor = monitor ? &stop_only : NULL;
    machine.family->keep_to_p2p(&machine, &options.fixed);
    Tuning *tuning = malloc(sizeof *tuning);
    Tuner side = {.search = {&job, &options, tuning, 1, P2P_HASTE, .deadline_s = search->deadline_s}};
    Error ignored;
    if (tuning && tuner_run(&side, &ignored) && !side.search.stopped) {
        Candidate best = {.schedule = tuning->top[0].schedule};
        search->p2p = tuning->top[0];
        if (search_score(search, &search->p2p) < search_score(search, &search->tuning->top[0]) &&
            keeps_pins(&pins, &best.schedule))
            search_simulate(search, &best, 1);
    }
    tuner_close(&side);
    free(tuning);
}

bool tune_one_chip(const Job *job, const TuneOptions *options, Tuning *tuning, Error *error) {
    const double start_s = monotonic_seconds();
    const int top = (int)clamp64(options->top, TUNE_USUAL_TOP, TUNE_MOST_TOP);
    if (!job_is_accepted(job, error))
        return false;
    const Search search = {job,
                           options,
                           tuning,
                           top,
                           job_method(job)->estimates_well ? WELL_ESTIMATED_HASTE : 1,
                           .deadline_s = start_s + options->time_limit_s};
    /* If the sieve may have held back one of the results, the search is made again without it. */
    Tuner tuner = {search, .sifts = true};
    bool ok = tuner_run(&tuner, error);
    if (!sieve_was_right(&tuner.sieve, &tuner.search) && !tuner.search.stopped) {
        tuner_close(&tuner);
        tuner = (Tuner){search};
        ok = tuner_run(&tuner, error);
    }
    if (ok && !tuner.search.stopped && range_goes_beyond_p2p(job->machine->family, &tuning->top[0]))
        search_p2p(&tuner.search);
    if (ok)
        close_funnel(&tuner);
    tuner_close(&tuner);
    if (!ok)
        return false;
    tuning->search_seconds = monotonic_seconds() - start_s;
    return search_conclude(&tuner.search, error);
}
