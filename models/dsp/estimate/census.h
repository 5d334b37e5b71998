/* How many tiles of which lengths a loop nest has at each depth, and what the first core spends on them. */
#ifndef MODELS_DSP_ESTIMATE_CENSUS_H
#define MODELS_DSP_ESTIMATE_CENSUS_H

#include "models/dsp/nest.h"

enum { MOST_KINDS = 6 };

/* The tiles of one dimension at one tier. */
typedef struct {
    int kind_count; /* the first core's, by length, the usual one first */
    int64_t lengths[MOST_KINDS];
    double counts[MOST_KINDS];
    double own, all; /* how many the first core has, and the whole cluster */
    double total;    /* of the first core's lengths */
} Tiles;

typedef struct {
    const Job *job;
    const Schedule *schedule;
    Nest nest;
    Tiles tiles[NEST_MOST_LOOPS + DIM_COUNT];
    const Tiles *at[NEST_MOST_LOOPS + 1][DIM_COUNT]; /* for each depth */
} Census;

void census_take(const Job *job, const Schedule *schedule, Census *census);
/* Of all the first core's micro-kernels. Unless `is_exact`, tiles are covered greedily, which is far quicker.
 */
double census_compute_cycles(const Census *census, bool is_exact);

/* How often the first core runs a statement at this depth. */
static inline double census_visits(const Census *census, int depth) {
    const Tiles *const *at = census->at[depth];
    return at[DIM_BATCH]->own * at[DIM_M]->own * at[DIM_N]->own * at[DIM_K]->own;
}

#endif
