/* Chooses what to simulate, and simulates it. */
#include "base/arith.h"
#include "tuner/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BATCH = 16, PARENTS = 8, IDLE_ROUNDS = 30, ALIKE_KEYS = 5, JITTER_STEPS = 1024 };
enum { CONFIRMING_RUNS = 16 };

/* How a search spends its runs. */
typedef struct {
    int batch, children, mutated_keys;
    int least_runs;                   /* whatever they cost */
    double most_events, events_a_run; /* the second stands for lowering and pricing */
    double list_share;                /* of the budget, that goes to the ranked list alone */
    double jitter;                    /* the share by which chance may push a child's estimate up */
} Effort;

static const Effort listed_effort = {MOST_BATCH, 48, 3, 0, 2e6, 0, 0.3, 0};
/* Annealing has found what the estimate likes. What is left to gain is where the estimate errs. */
static const Effort annealed_effort = {8, 24, 2, 32, 8e5, 800, 0.4, 0.08};

#define PARENT_RATIO 1.15
#define TRUSTED_RATIO 1.02 /* of a simulated time to its sketch */
#define SAME_ESTIMATE_PENALTY 0.01

/* A schedule that cannot be better than the threshold by this share is not worth a run. */
#define WORTHWHILE_GAIN 0.002

typedef struct {
    Search *search;
    const Candidate *candidates;
    Result *results;
    Error *errors;
} Batch;

static const Effort *effort_of(const Search *search) {
    return search->is_annealed ? &annealed_effort : &listed_effort;
}

bool search_is_stopped(Search *search) {
    if (monitor_stopped(search->options->monitor) ||
        (search->options->time_limit_s > 0 && monotonic_seconds() >= search->deadline_s))
        search->stopped = true;
    return search->stopped;
}

double search_score(const Search *search, const Result *result) {
    return tuning_score(search->tuning, search->job->machine, result);
}

/* Runs are short, so they are not interrupted, and a search that is stopped at once still has an answer. */
static void simulate(void *context, int64_t index) {
    const Batch *batch = context;
    Search *search = batch->search;
    const bool is_owed = index == 0 && search->tuning->top_count == 0;
    batch->errors[index].kind = ERROR_NONE;
    if (!is_owed && search_is_stopped(search))
        error_set(&batch->errors[index], ERROR_INTERRUPTED, "interrupted");
    else
        evaluate_schedule(search->job, &batch->candidates[index].schedule, &(SimOptions){0},
                          &batch->results[index], &batch->errors[index]);
}

static void run_and_note(Batch *batch, Candidate *candidates, int64_t count) {
    Search *search = batch->search;
    parallel_for(search->options->jobs, count, simulate, batch);
    for (int64_t i = 0; i < count; i++) {
        if (batch->errors[i].kind == ERROR_NONE) {
            candidates[i].score = search_score(search, &batch->results[i]);
            search->events += batch->results[i].sim.events;
            tuning_note(search->tuning, search->job->machine, search->top, &batch->results[i]);
        } else if (search->failure.kind == ERROR_NONE) {
            search->failure = batch->errors[i];
        }
    }
}

void search_simulate(Search *search, Candidate *candidates, int64_t count) {
    Batch batch = {search, candidates, malloc(((size_t)count + 1) * sizeof(Result)),
                   malloc(((size_t)count + 1) * sizeof(Error))};
    for (int64_t i = 0; i < count; i++)
        candidates[i].score = INFINITY;
    if (batch.results && batch.errors)
        run_and_note(&batch, candidates, count);
    else
        search->stopped = !error_out_of_memory(&search->failure);
    free(batch.results);
    free(batch.errors);
}

bool search_rules_out(const Search *search, double bound_us) {
    const Tuning *tuning = search->tuning;
    return tuning->top_count == search->top &&
           objective_least_score(search->options->objective, search->job, bound_us) >=
               search_score(search, &tuning->top[search->top - 1]) * (1 - WORTHWHILE_GAIN);
}

static double budget_used(const Search *search) {
    const Effort *effort = effort_of(search);
    const double runs = (double)search->simulated.count;
    const double events = (double)search->events + runs * effort->events_a_run;
    const bool counts_events =
        search->simulated.count >= max64(2 * (int64_t)search->top, effort->least_runs / search->haste);
    return fmax(runs / (double)search->most_simulations,
                counts_events ? events * search->haste / effort->most_events : 0);
}

/* In a large space, schedules with the very same estimate differ in keys that do not matter. */
static bool is_new(const Search *search, const Candidate *candidates, int64_t count,
                   const Candidate *candidate) {
    for (int64_t i = 0; i < count; i++)
        if (candidates[i].hash == candidate->hash ||
            (search->is_annealed && candidates[i].estimate_us == candidate->estimate_us))
            return false;
    return true;
}

static bool keep_in_order(Candidates *list, const Candidate *candidate) {
    if (!candidates_add(list, candidate))
        return false;
    int64_t at = list->count - 1;
    while (at > 0 && candidate->score < list->items[at - 1].score)
        at--;
    memmove(&list->items[at + 1], &list->items[at], (size_t)(list->count - 1 - at) * sizeof *candidate);
    list->items[at] = *candidate;
    return true;
}

/* Simulates the next few of the list that are new and that the bound does not rule out. */
static bool run_batch(Search *search, const Candidates *ranked, int64_t *next) {
    Candidate batch[MOST_BATCH];
    const int64_t size = clamp64(search->most_simulations / 8, 2, effort_of(search)->batch);
    const int64_t room = min64(size, search->most_simulations - search->simulated.count);
    int64_t count = 0;
    for (; *next < ranked->count && count < room; ++*next) {
        const Candidate *candidate = &ranked->items[*next];
        if (is_new(search, search->simulated.items, search->simulated.count, candidate) &&
            is_new(search, batch, count, candidate) &&
            !search_rules_out(search, candidate_bound_us(search->job, candidate)))
            batch[count++] = *candidate;
    }
    search_simulate(search, batch, count);
    monitor_progress(search->options->monitor, "searching", 0.4 + 0.6 * fmin(1, budget_used(search)));
    for (int64_t i = 0; i < count; i++)
        if (!keep_in_order(&search->simulated, &batch[i]))
            return false;
    return true;
}

typedef struct {
    const Search *search;
    const Candidate *parents[PARENTS];
    Candidates children[PARENTS];
    atomic_bool is_out_of_memory;
} Brood;

static int differences(const Schedule *a, const Schedule *b) {
    int count = 0;
    for (int key = 0; key < SCHEDULE_MOST_KEYS; key++)
        count += a->value[key] != b->value[key];
    return count;
}

/* The best schedules that are unlike each other. As the budget runs out, the very best get more of the turns.
 */
static void choose_parents(const Search *search, Brood *brood) {
    const Candidates *simulated = &search->simulated;
    const double used = budget_used(search);
    const int wanted = used < 0.5 ? PARENTS : used < 0.75 ? PARENTS / 2 : PARENTS / 4;
    int count = 1;
    brood->parents[0] = &simulated->items[0];
    for (int64_t i = 1; i < simulated->count && count < wanted; i++) {
        bool is_fit = simulated->items[i].score <= simulated->items[0].score * PARENT_RATIO;
        for (int j = 0; is_fit && j < count; j++)
            is_fit = differences(&simulated->items[i].schedule, &brood->parents[j]->schedule) > ALIKE_KEYS;
        if (is_fit)
            brood->parents[count++] = &simulated->items[i];
    }
    for (int i = count; i < PARENTS; i++)
        brood->parents[i] = brood->parents[i - count];
}

static void breed(void *context, int64_t index) {
    Brood *brood = context;
    const Search *search = brood->search;
    const Candidate *parent = brood->parents[index];
    const Effort *effort = effort_of(search);
    Mover mover;
    mover_start(&mover, &search->chain, hash_mix((uint64_t)search->simulated.count, (uint64_t)index));
    Schedule start = parent->schedule;
    if (!isfinite(parent->score) || !mover_snap(&mover, &start))
        return;
    const KeySet keys = search->is_annealed ? mover_open_keys(&mover, &start) : ~(KeySet)0;
    for (int i = 0; i < effort->children; i++) {
        Schedule schedule = start;
        if (!mover_mutate(&mover, keys, effort->mutated_keys, &schedule))
            continue;
        Candidate child = candidate_make(search->job, &schedule);
        child.rank_us =
            child.estimate_us * (child.estimate_us == parent->estimate_us ? 1 + SAME_ESTIMATE_PENALTY : 1);
        child.rank_us *=
            1 + effort->jitter * (double)(hash_mix(child.hash, mover.random) % JITTER_STEPS) / JITTER_STEPS;
        if (is_new(search, search->simulated.items, search->simulated.count, &child) &&
            !candidates_add(&brood->children[index], &child))
            brood->is_out_of_memory = true;
    }
    candidates_rank(&brood->children[index], effort->children);
}

/* Each parent's most promising children, in turn. */
static bool try_neighbours(Search *search) {
    Brood brood = {.search = search};
    choose_parents(search, &brood);
    parallel_for(search->options->jobs, PARENTS, breed, &brood);
    Candidates children = {0};
    bool ok = !brood.is_out_of_memory;
    for (int i = 0; ok && i < PARENTS * MOST_BATCH; i++)
        if (i / PARENTS < brood.children[i % PARENTS].count)
            ok = candidates_add(&children, &brood.children[i % PARENTS].items[i / PARENTS]);
    int64_t next = 0;
    ok = ok && run_batch(search, &children, &next);
    candidates_free(&children);
    for (int i = 0; i < PARENTS; i++)
        candidates_free(&brood.children[i]);
    return ok;
}

/* Whether nothing that has been run, or that the list still holds, can be as fast as is wanted. */
static bool is_in_vain(const Search *search, const Candidates *ranked, int64_t next) {
    const double wanted_us = search->options->wanted_us;
    if (wanted_us <= 0 || search->is_annealed || search->tuning->top[0].time_us <= wanted_us)
        return false;
    while (next < ranked->count && ranked->items[next].bound_us > wanted_us)
        next++;
    return next == ranked->count;
}

/* Whether the best schedule is as its sketch said, and no untried sketch promises more. Sketches are too low
 * where the clock is held down, or the problem has work that they leave out. */
static bool is_confirmed(const Search *search, const Candidates *ranked, int64_t next) {
    const Candidate *best = search->simulated.items;
    return search->is_sketched &&
           search->simulated.count >= max64(CONFIRMING_RUNS / search->haste, 2 * (int64_t)search->top) &&
           best->score < TRUSTED_RATIO * best->estimate_us &&
           (next == ranked->count || best->score < TRUSTED_RATIO * ranked->items[next].estimate_us);
}

bool search_branch_and_bound(Search *search, const Candidates *ranked) {
    int64_t next = 0;
    bool ok = run_batch(search, ranked, &next);
    bool has_neighbours = search->simulated.count > 0;
    for (int round = 1, idle = 0; ok && budget_used(search) < 1 && !search_is_stopped(search); round++) {
        if (is_in_vain(search, ranked, next) || is_confirmed(search, ranked, next))
            break;
        const int64_t before = search->simulated.count;
        const double best = search_score(search, &search->tuning->top[0]);
        const bool list_is_due =
            next < ranked->count &&
            (budget_used(search) < effort_of(search)->list_share || round % 3 == 0 || !has_neighbours);
        if (list_is_due)
            ok = run_batch(search, ranked, &next);
        else if (has_neighbours)
            ok = try_neighbours(search);
        else
            break;
        idle = search_score(search, &search->tuning->top[0]) < best * (1 - WORTHWHILE_GAIN / 2)
                   ? 0
                   : idle + !list_is_due;
        has_neighbours &= list_is_due || (search->simulated.count > before && idle < IDLE_ROUNDS);
    }
    return ok;
}
