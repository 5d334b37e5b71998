/* Simulated annealing on the family's estimate. Many walkers start; after each heat the better ones go on,
 * for longer and cooler. Each has its own random numbers. */
#include "base/arith.h"
#include "tuner/search.h"

#include <math.h>
#include <stdlib.h>

enum { WALKERS = 192, DRAWS_TRIED = 60, STEPS_BETWEEN_LOOKS = 64 };

static const struct {
    int walkers, steps;
    double temperature; /* at the start of the heat, as a share of the estimate */
} heats[] = {{WALKERS, 300, 0.10}, {48, 900, 0.05}, {16, 2000, 0.02}};

typedef struct {
    Candidate best;
    bool has_start;
    uint64_t random;
} Walker;

typedef struct {
    Search *search;
    Walker *walkers;
    int heat;
} Annealing;

static bool find_start(const Search *search, Walker *walker) {
    Schedule schedule;
    for (int draw = 0; draw < DRAWS_TRIED && !walker->has_start; draw++) {
        walker->has_start = chain_draw(&search->chain, &walker->random, 1 + draw / 3, &schedule);
        if (walker->has_start)
            walker->best = candidate_make(search->job, &schedule);
    }
    return walker->has_start;
}

static bool is_same(const Schedule *a, const Schedule *b) {
    for (int key = 0; key < SCHEDULE_MOST_KEYS; key++)
        if (a->value[key] != b->value[key])
            return false;
    return true;
}

static void walk(void *context, int64_t index) {
    const Annealing *annealing = context;
    Search *search = annealing->search;
    Walker *walker = &annealing->walkers[index];
    if (!find_start(search, walker))
        return;
    const int steps = heats[annealing->heat].steps;
    Candidate here = walker->best;
    for (int step = 0; step < steps && (step % STEPS_BETWEEN_LOOKS || !search_is_stopped(search)); step++) {
        Schedule schedule = here.schedule;
        if (!chain_mutate(&search->chain, &walker->random, &schedule) || is_same(&schedule, &here.schedule))
            continue;
        const Candidate there = candidate_make(search->job, &schedule);
        const double coolness = 1 - (double)step / steps;
        const double chance = (double)random_below(&walker->random, 1024) / 1024;
        if (there.estimate_us <=
            here.estimate_us * (1 + heats[annealing->heat].temperature * coolness * coolness * chance))
            here = there;
        if (here.estimate_us < walker->best.estimate_us)
            walker->best = here;
    }
}

static int compare_walkers(const void *left, const void *right) {
    const Walker *a = left;
    const Walker *b = right;
    if (a->has_start != b->has_start)
        return b->has_start - a->has_start;
    if (a->best.estimate_us != b->best.estimate_us)
        return a->best.estimate_us < b->best.estimate_us ? -1 : 1;
    return (a->random > b->random) - (a->random < b->random);
}

bool search_anneal(Search *search, Candidates *found) {
    Walker *walkers = calloc(WALKERS, sizeof *walkers);
    bool ok = walkers != NULL;
    for (int i = 0; ok && i < WALKERS; i++) {
        walkers[i].random = hash_mix(getenv("SEED")?atoi(getenv("SEED")):0, (uint64_t)i*7919);
        Schedule start = i < found->count ? found->items[i].schedule : search->chain.fixed;
        walkers[i].has_start = i < found->count && chain_snap(&search->chain, &start);
        if (walkers[i].has_start)
            walkers[i].best = candidate_make(search->job, &start);
    }
    for (int heat = 0; ok && heat < COUNT_OF(heats); heat++) {
        monitor_progress(search->options->monitor, "searching", 0.4 * heat / COUNT_OF(heats));
        parallel_for(search->options->jobs, heats[heat].walkers, walk, &(Annealing){search, walkers, heat});
        qsort(walkers, (size_t)heats[heat].walkers, sizeof *walkers, compare_walkers);
        for (int i = 0; ok && i < heats[heat].walkers && walkers[i].has_start; i++)
            ok = candidates_add(found, &walkers[i].best);
    }
    free(walkers);
    return ok;
}
