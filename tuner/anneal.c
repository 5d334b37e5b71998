/* Simulated annealing on the family's estimate, in many short trips.
 *
 * A new design nearly always looks bad until its sizes suit it. So a trip holds its design, and moves only
 * the other keys. The best schedule of each design is kept. The first trips start from seeds and from random
 * draws. Later ones start from the best that are kept, or leap from those to another design. Each has its own
 * random numbers. */
#include "base/arith.h"
#include "tuner/designs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DRAWN_TRIPS = 12,
    MOST_TRIPS = FAMILY_MOST_SEEDS + DRAWN_TRIPS,
    TRIPS = 16, /* in each later round */
    ROUNDS = 28,
    LEAST_ROUNDS = 8,
    SKETCHED_ROUNDS = 10, /* where polishing follows */
    STEPS = 100,          /* of a trip */
    TRIAL_STEPS = 25,     /* that show whether a first start is hopeless */
    MUTATED_KEYS = 2,
    FIRST_REACH = 36, /* how many of the best designs a trip may start from */
    LAST_REACH = 12,
    DRAWS_TRIED = 60,
};

#define TEMPERATURE 0.15 /* at the start of a trip, as a share of the estimate */
#define LEAP_CHANCE 0.6
#define HOPELESS_RATIO 2.0 /* to the best so far */
#define KIN_PENALTY 0.007

typedef struct {
    Search *search;
    double hopeless_us; /* for a start */
    const Candidates *seeds;
    int round, rounds;
    Candidates designs;         /* the best of each, best first */
    Candidate ends[MOST_TRIPS]; /* of this round's trips; without an estimate where one found no start */
} Annealing;

static bool draw_start(const Annealing *annealing, Mover *mover, int64_t index, Schedule *start) {
    if (index < annealing->seeds->count) {
        *start = annealing->seeds->items[index].schedule;
        if (mover_snap(mover, start))
            return true;
    }
    for (int draw = 0; draw < DRAWS_TRIED; draw++)
        if (chain_draw(mover->chain, &mover->random, 1 + draw / 3, start))
            return true;
    return false;
}

/* The choice of designs narrows from round to round. */
static double reach_of(const Annealing *annealing) {
    return LAST_REACH + (FIRST_REACH - LAST_REACH) * (1 - (double)annealing->round / annealing->rounds);
}

double anneal_on_estimates(Mover *mover, KeySet keys, int steps, Schedule *best) {
    const Job *job = mover->chain->job;
    keys &= mover_open_keys(mover, best);
    Schedule here = *best;
    double here_us = schedule_estimate_us(job, &here), best_us = here_us;
    for (int step = 0; step < steps; step++) {
        Schedule there = here;
        if (!mover_mutate(mover, keys, MUTATED_KEYS, &there) || memcmp(&there, &here, sizeof here) == 0)
            continue;
        const double there_us = schedule_estimate_us(job, &there);
        const double warmth = 1 - (double)step / steps;
        if (there_us > here_us * (1 + TEMPERATURE * warmth * warmth * mover_share(mover)))
            continue;
        here = there;
        here_us = there_us;
        if (here_us <= best_us) {
            *best = here;
            best_us = here_us;
        }
    }
    return best_us;
}

static void take_trip(void *context, int64_t index) {
    Annealing *annealing = context;
    const Job *job = annealing->search->job;
    const KeySet design = annealing->search->chain.design;
    Mover mover;
    mover_start(&mover, &annealing->search->chain,
                hash_mix(hash_mix(0, (uint64_t)annealing->round), (uint64_t)index));
    Schedule schedule;
    annealing->ends[index].estimate_us = NAN;
    if (search_is_stopped(annealing->search))
        return;
    if (annealing->round > 0) {
        schedule = *designs_pick(&annealing->designs, reach_of(annealing), &mover);
        if (mover_share(&mover) < LEAP_CHANCE)
            designs_leap(&annealing->designs, reach_of(annealing), annealing->hopeless_us, &mover, &schedule);
        anneal_on_estimates(&mover, ~design, STEPS, &schedule);
    } else if (draw_start(annealing, &mover, index, &schedule)) {
        const KeySet keys = index < annealing->seeds->count ? ~design : ~(KeySet)0;
        if (anneal_on_estimates(&mover, keys, TRIAL_STEPS, &schedule) < annealing->hopeless_us)
            anneal_on_estimates(&mover, keys, STEPS - TRIAL_STEPS, &schedule);
    } else {
        return;
    }
    annealing->ends[index] = candidate_make(job, &schedule);
}

static bool run_round(Annealing *annealing, Candidates *found) {
    Search *search = annealing->search;
    const int trips = annealing->round == 0 ? (int)annealing->seeds->count + DRAWN_TRIPS : TRIPS;
    monitor_progress(search->options->monitor, "searching", 0.4 * annealing->round / annealing->rounds);
    parallel_for(search->options->jobs, trips, take_trip, annealing);
    for (const Candidate *end = annealing->ends; end < annealing->ends + trips; end++)
        if (!isnan(end->estimate_us) &&
            !(designs_keep_if_best(&annealing->designs, search->chain.design, end) &&
              candidates_add(found, end)))
            return false;
    if (annealing->designs.count > 0)
        annealing->hopeless_us = HOPELESS_RATIO * annealing->designs.items[0].estimate_us;
    return true;
}

/* Each better schedule of the same design counts against one, so that a broad valley does not get all the
 * runs. */
static void spread_designs(KeySet design, Candidates *found) {
    candidates_rank(found, found->count);
    for (Candidate *own = found->items; own < found->items + found->count; own++) {
        own->rank_us = own->estimate_us;
        for (const Candidate *better = found->items; better < own; better++)
            if (better->estimate_us != better[1].estimate_us &&
                designs_are_kin(design, &own->schedule, &better->schedule))
                own->rank_us *= 1 + KIN_PENALTY;
    }
}

bool search_anneal(Search *search, Candidates *found) {
    Annealing annealing = {
        search, INFINITY, .seeds = found,
        .rounds = 1 + (int)(search->is_sketched ? max64(SKETCHED_ROUNDS / search->haste, SKETCHED_ROUNDS / 2)
                                                : max64(ROUNDS / search->haste, LEAST_ROUNDS))};
    for (int64_t i = 0; i < found->count; i++)
        annealing.hopeless_us = fmin(annealing.hopeless_us, HOPELESS_RATIO * found->items[i].estimate_us);
    bool ok = run_round(&annealing, found);
    while (ok && annealing.designs.count > 0 && ++annealing.round < annealing.rounds)
        ok = run_round(&annealing, found);
    if (!search->is_sketched)
        spread_designs(search->chain.design, found);
    candidates_free(&annealing.designs);
    return ok;
}
