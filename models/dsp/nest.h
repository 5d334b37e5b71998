/* The loop nest of one cluster, and where each copy sits in it. A loop that would run once is left out, and
 * a copy sits in the innermost loop that changes its tile, so an operand stays put through all deeper loops.
 */
#ifndef MODELS_DSP_NEST_H
#define MODELS_DSP_NEST_H

#include "models/dsp/schedule.h"

typedef enum { TIER_SHARED, TIER_CORE, TIER_SLICE } Tier;

enum { NEST_MOST_LOOPS = 8 };

typedef struct {
    Dim dim;
    Tier tier;
    int64_t size, edge, ways;
    bool ends_with_barrier;
} NestLoop;

/* Depths count the loops around a statement. */
typedef struct {
    int64_t extent[DIM_COUNT]; /* the first cluster's */
    int loop_count;
    NestLoop loops[NEST_MOST_LOOPS];
    int depth[OPERAND_COUNT];       /* of the copy to the core */
    int stage_depth[OPERAND_COUNT]; /* of the copy to GSM, or -1 */
    int pass_depth; /* just inside the innermost loop over K that is outside C's copies, or 0 */
} Nest;

/* Edge keys may be unset; they then share a last round evenly. */
void dsp_nest(const Job *job, const Schedule *schedule, Nest *nest);

/* Whether a barrier after each pass of the cores over their tiles would cost next to nothing. */
bool dsp_passes_are_long(const Job *job, const Schedule *schedule);

/* What is left for the last round of the cores in a dimension, in the first cluster. */
int64_t dsp_last_round_length(const Job *job, const Schedule *schedule, Dim dim);

#endif
