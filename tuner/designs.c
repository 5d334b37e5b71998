#include "tuner/designs.h"

#include <math.h>

enum { LEAPS_TRIED = 8, MUTATED_KEYS = 2 };

#define MIX_CHANCE 0.3
#define NOTABLE_RATIO 0.997 /* of a gain after which a design counts as untried */

bool designs_are_kin(KeySet design, const Schedule *a, const Schedule *b) {
    for (; design; design &= design - 1)
        if (a->value[__builtin_ctzll(design)] != b->value[__builtin_ctzll(design)])
            return false;
    return true;
}

bool designs_keep_if_best(Candidates *designs, KeySet design, const Candidate *candidate) {
    int64_t at = 0;
    while (at < designs->count && designs->items[at].estimate_us != candidate->estimate_us &&
           !designs_are_kin(design, &designs->items[at].schedule, &candidate->schedule))
        at++;
    if (at == designs->count && !candidates_add(designs, candidate))
        return false;
    if (designs->items[at].estimate_us < candidate->estimate_us)
        return true;
    Candidate kept = *candidate;
    if (candidate->estimate_us > designs->items[at].estimate_us * NOTABLE_RATIO)
        kept.trips = designs->items[at].trips;
    for (; at > 0 && candidate->estimate_us < designs->items[at - 1].estimate_us; at--)
        designs->items[at] = designs->items[at - 1];
    designs->items[at] = kept;
    return true;
}

const Schedule *designs_pick(const Candidates *designs, double reach, Mover *mover) {
    const double share = mover_share(mover);
    return &designs->items[(int64_t)(fmin((double)designs->count, reach) * share * share)].schedule;
}

void designs_leap(const Candidates *designs, double reach, double hopeless_us, Mover *mover,
                  Schedule *schedule) {
    const KeySet design = mover->chain->design;
    const KeySet keys = mover_open_keys(mover, schedule) & design;
    for (int i = 0; i < LEAPS_TRIED; i++) {
        Schedule there = *schedule;
        bool is_legal = false;
        if (mover_share(mover) < MIX_CHANCE) {
            const Schedule *other = designs_pick(designs, reach, mover);
            for (int key = 0; key < SCHEDULE_MOST_KEYS; key++)
                there.value[key] = design & KEY_BIT(key) ? there.value[key] : other->value[key];
            is_legal = mover_snap(mover, &there);
        } else {
            is_legal =
                mover_mutate(mover, keys, MUTATED_KEYS, &there) && !designs_are_kin(design, schedule, &there);
        }
        if (is_legal && schedule_estimate_us(mover->chain->job, &there) < hopeless_us) {
            *schedule = there;
            return;
        }
    }
}
