/* Annealing on a family's sketch, which is far closer to the simulated time than its estimate, and far
 * slower.
 *
 * Here a candidate's `estimate_us` is its sketch. Each trip starts from the best schedule of a design. Most
 * first leap to another design, or are kicked far along a key or two, and let the quick estimate mend the
 * sizes. The quick estimate also turns down the steps that are not worth a sketch. */
#include "base/arith.h"
#include "tuner/designs.h"

#include <math.h>
#include <string.h>

enum {
    TRIPS = 8, /* in a round */
    MOST_ROUNDS = 56,
    MOST_WORK = 750000, /* of all sketches, as the family counts it */
    IDLE_ROUNDS = 40,   /* after which a lone leader has won */
    LEAST_IDLE_ROUNDS = 6,
    MENDING_STEPS = 44, /* on estimates, after a leap or a kick */
    HASTY_STEPS = 8,
    STEPS = 90, /* on sketches */
    MUTATED_KEYS = 3,
    KICKS_TRIED = 8,
    MIXED_DESIGNS = 24,
};

#define LEAP_CHANCE 0.2
#define KICK_CHANCE 0.7
#define HASTE_CHANCE 0.5    /* after a kick, lest the estimate lead every trip back to its own favourite */
#define TEMPERATURE 0.03    /* at the start of a trip, as a share of the sketch */
#define ESTIMATE_DOUBT 0.15 /* by how much a step may raise the estimate, and still be sketched */
#define MOST_CATCH_UP 0.2   /* that a whole trip may be hoped to gain */
#define TRIP_PENALTY 0.015
/* Ratios to the best so far: */
#define TIED_RATIO 1.004
#define CLOSE_RATIO 1.01
#define WORTHY_START_RATIO 1.3
#define HOPELESS_RATIO 1.4

/* Schedules with the very same estimate differ in keys that do not matter, and so share a sketch. */
typedef struct {
    double estimate_us, sketch_us;
} Sketched;

typedef struct {
    Candidate candidate; /* its start, and then its end */
    int64_t work;        /* of its sketches */
    int count;
    Sketched sketched[STEPS + 1];
} Trip;

typedef struct {
    Search *search;
    Memo *memo;              /* the family's, and the sketches of earlier rounds */
    int round, gained_round; /* the present one, and the last that gained more than a tie */
    double gained_us;
    int64_t work;
    Candidates designs;
    Trip trips[TRIPS];
} Polish;

static Sketched sketch(const Polish *polish, Trip *trip, const Schedule *schedule, double estimate_us) {
    const Job *job = polish->search->job;
    Sketched sketched = {estimate_us};
    if (memo_get(polish->memo, &estimate_us, sizeof estimate_us, &sketched.sketch_us,
                 sizeof sketched.sketch_us))
        return sketched;
    for (int i = 0; i < trip->count; i++)
        if (trip->sketched[i].estimate_us == estimate_us)
            return trip->sketched[i];
    sketched.sketch_us = job_method(job)->sketch_us(job, schedule, polish->memo, &trip->work);
    trip->sketched[trip->count++] = sketched;
    return sketched;
}

/* Returns the keys that it moved. */
static KeySet kick(Mover *mover, double hopeless_us, Schedule *schedule) {
    const Job *job = mover->chain->job;
    const KeySet keys = mover_open_keys(mover, schedule) & ~mover->chain->design;
    const double here_us = schedule_estimate_us(job, schedule);
    for (int i = 0; i < KICKS_TRIED; i++) {
        Schedule there = *schedule;
        const KeySet kicked = mover_kick(mover, keys, MUTATED_KEYS, &there);
        const double there_us = kicked ? schedule_estimate_us(job, &there) : INFINITY;
        if (there_us != here_us && there_us < hopeless_us) {
            *schedule = there;
            return kicked;
        }
    }
    return 0;
}

/* Leaves the best that it met, and returns its sketch. It gives up once it is too far behind to catch up. */
static double anneal_on_sketches(const Polish *polish, Trip *trip, Mover *mover, Schedule *best) {
    const Job *job = polish->search->job;
    const KeySet keys = mover_open_keys(mover, best) & ~mover->chain->design;
    const double leader_us = polish->designs.items[0].estimate_us;
    Schedule here = *best;
    Sketched now = sketch(polish, trip, &here, schedule_estimate_us(job, &here));
    double best_us = now.sketch_us;
    for (int step = 0; step < STEPS; step++) {
        const double warmth = 1 - (double)step / STEPS;
        if (best_us > leader_us * (CLOSE_RATIO + MOST_CATCH_UP * warmth))
            break;
        Schedule there = here;
        if (!mover_mutate(mover, keys, MUTATED_KEYS, &there) || memcmp(&there, &here, sizeof here) == 0)
            continue;
        const double allowed = 1 + TEMPERATURE * warmth * warmth * mover_share(mover);
        const double estimate_us = schedule_estimate_us(job, &there);
        if (estimate_us > now.estimate_us * allowed * (1 + ESTIMATE_DOUBT * mover_share(mover)))
            continue;
        const Sketched next = sketch(polish, trip, &there, estimate_us);
        if (next.sketch_us > now.sketch_us * allowed)
            continue;
        here = there;
        now = next;
        if (now.sketch_us <= best_us) {
            *best = here;
            best_us = now.sketch_us;
        }
    }
    return best_us;
}

static Candidate candidate_at(const Job *job, const Schedule *schedule, double sketch_us) {
    Candidate candidate = candidate_make(job, schedule);
    candidate.estimate_us = candidate.rank_us = sketch_us;
    return candidate;
}

static void take_trip(void *context, int64_t index) {
    Polish *polish = context;
    Trip *trip = &polish->trips[index];
    const Chain *chain = &polish->search->chain;
    const double hopeless_us = HOPELESS_RATIO * polish->designs.items[0].estimate_us;
    Mover mover;
    mover_start(&mover, chain, hash_mix(hash_mix(1, (uint64_t)polish->round), (uint64_t)index));
    Schedule schedule = trip->candidate.schedule;
    if (!mover_snap(&mover, &schedule))
        return;
    const double dice = mover_share(&mover);
    KeySet held = chain->design;
    if (dice < LEAP_CHANCE)
        designs_leap(&polish->designs, MIXED_DESIGNS, hopeless_us, &mover, &schedule);
    else if (dice < LEAP_CHANCE + KICK_CHANCE)
        held |= kick(&mover, hopeless_us, &schedule);
    const bool is_hasty = dice >= LEAP_CHANCE && mover_share(&mover) < HASTE_CHANCE;
    if (dice < LEAP_CHANCE + KICK_CHANCE)
        anneal_on_estimates(&mover, ~held, is_hasty ? HASTY_STEPS : MENDING_STEPS, &schedule);
    const double sketch_us = anneal_on_sketches(polish, trip, &mover, &schedule);
    trip->candidate = candidate_at(chain->job, &schedule, sketch_us);
}

/* Each trip that found nothing counts against a design, though less and less as the search nears its end. */
static Candidate *next_start(const Candidates *designs, double left) {
    Candidate *start = designs->items;
    double least_us = INFINITY;
    for (Candidate *design = designs->items; design < designs->items + designs->count; design++) {
        const double us = design->estimate_us * (1 + TRIP_PENALTY * left * design->trips);
        start = us < least_us ? design : start;
        least_us = fmin(least_us, us);
    }
    start->trips++;
    return start;
}

static bool note_trip(Polish *polish, Trip *trip, Candidates *found) {
    for (const Sketched *each = trip->sketched; each < trip->sketched + trip->count; each++)
        memo_put(polish->memo, &each->estimate_us, sizeof each->estimate_us, &each->sketch_us,
                 sizeof each->sketch_us);
    polish->work += trip->work;
    trip->work = 0;
    trip->count = 0;
    return designs_keep_if_best(&polish->designs, polish->search->chain.design, &trip->candidate) &&
           candidates_add(found, &trip->candidate);
}

static bool sketch_starts(Polish *polish, Candidates *starts, Candidates *found) {
    Trip *trip = &polish->trips[0];
    candidates_rank(starts, starts->count);
    for (int64_t i = 0; i < starts->count; i++) {
        const Candidate *start = &starts->items[i];
        if (i >= polish->search->top &&
            start->estimate_us > WORTHY_START_RATIO * starts->items[0].estimate_us)
            break;
        trip->candidate = *start;
        trip->candidate.estimate_us = trip->candidate.rank_us =
            sketch(polish, trip, &start->schedule, start->estimate_us).sketch_us;
        if (!note_trip(polish, trip, found))
            return false;
    }
    return true;
}

static double share_left(const Polish *polish) {
    return 1 - polish->search->haste *
                   fmax((double)polish->work / MOST_WORK, (double)polish->round / MOST_ROUNDS);
}

/* Where many designs tie for the lead, they have all met the same limit, and more rounds are unlikely to pay.
 */
static bool has_settled(const Polish *polish) {
    const Candidates *designs = &polish->designs;
    int64_t ties = 0;
    while (ties < designs->count &&
           designs->items[ties].estimate_us < TIED_RATIO * designs->items[0].estimate_us)
        ties++;
    const int64_t idle_rounds = (int64_t)(polish->round - polish->gained_round) * polish->search->haste;
    return idle_rounds * (1 + ties) >= 2 * IDLE_ROUNDS && idle_rounds >= LEAST_IDLE_ROUNDS;
}

static bool run_round(Polish *polish, Candidates *found) {
    Search *search = polish->search;
    const double left = share_left(polish);
    monitor_progress(search->options->monitor, "searching", 0.9 - 0.7 * left);
    for (Trip *trip = polish->trips; trip < polish->trips + TRIPS; trip++)
        trip->candidate = *next_start(&polish->designs, left);
    parallel_for(search->options->jobs, TRIPS, take_trip, polish);
    for (Trip *trip = polish->trips; trip < polish->trips + TRIPS; trip++)
        if (!note_trip(polish, trip, found))
            return false;
    polish->round++;
    if (TIED_RATIO * polish->designs.items[0].estimate_us < polish->gained_us) {
        polish->gained_us = polish->designs.items[0].estimate_us;
        polish->gained_round = polish->round;
    }
    return true;
}

bool search_polish(Search *search, Candidates *found) {
    Polish polish = {search, memo_create(), .gained_us = INFINITY};
    Candidates starts = *found;
    *found = (Candidates){0};
    bool ok = polish.memo && sketch_starts(&polish, &starts, found);
    while (ok && polish.designs.count > 0 && share_left(&polish) > 0 && !has_settled(&polish) &&
           !search_is_stopped(search))
        ok = run_round(&polish, found);
    candidates_free(&starts);
    candidates_free(&polish.designs);
    memo_destroy(polish.memo);
    return ok;
}
