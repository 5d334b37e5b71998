/* A stretch of a run at some depth: from when one actor starts an iteration of its loop there, to just before
 * any actor starts another at that depth or above.
 *
 * What a stretch does depends only on the island's state and on what the actors can see of the loops around
 * them. So one that has been run can stand for a later one that begins alike. */
#ifndef SIM_STRETCH_H
#define SIM_STRETCH_H

#include "sim/run.h"

/* All that decides what a stretch does. */
typedef struct {
    uint64_t key; /* a hash of what must be the same, which settles `count` too */
    int count;
    /* What must be near, in cycles from now. The first is for how long each actor has been blocked. */
    float *times;
} Outset;

/* The sums that a stretch adds to, for one actor. */
typedef struct {
    double tally[TALLY_COUNT];
    Path path;
} Sums;

typedef struct {
    int depth;
    int64_t began_at;
    Sums *sums; /* each actor's, as it began */
} Stretch;

/* ---- outset.c ---- */

int outset_most_times(const Run *run);
/* The actor has just started an iteration at `depth`. `outset->times` must have room. */
void outset_describe(const Run *run, const Actor *starter, int depth, Outset *outset);

/* ---- outcome.c ---- */

/* Writes how the stretch has left the island, and returns the size of that. `bytes` may be NULL. */
size_t outcome_save(Run *run, const Stretch *stretch, void *bytes);
/* Leaves the island likewise, after a stretch that begins now. No actor is running after it. */
void outcome_load(Run *run, const Stretch *stretch, void *bytes);

#endif
