/* Where a sketch is in its loop nest, and which tiles it has there. Only a loop's last trip can be shorter
 * than the others, so the tiles are told by the set of loops that are in such a trip. */
#ifndef MODELS_DSP_SKETCH_TILING_H
#define MODELS_DSP_SKETCH_TILING_H

#include "models/dsp/nest.h"

enum { CUTS_OF_A_LOOP = 4, LOOP_SETS = 1 << NEST_MOST_LOOPS };

typedef unsigned LoopSet;

/* A tile along one dimension. */
typedef struct {
    int64_t own, round, shared; /* the length of the first core's, of all the cores', and of the cluster's */
    int64_t takers;             /* the ways that have work */
} Extent;

/* How a loop cuts one tile. */
typedef struct {
    int64_t trips;
    bool is_ragged;
    Extent usual, last;
} LoopCut;

typedef struct {
    Nest nest;
    Extent whole[DIM_COUNT];
    LoopSet parents[NEST_MOST_LOOPS], grandparents[NEST_MOST_LOOPS]; /* the loops over the same dimension */
    LoopCut cuts[NEST_MOST_LOOPS][CUTS_OF_A_LOOP];
} NestTiling;

typedef struct {
    LoopSet ragged;
    int64_t left[NEST_MOST_LOOPS]; /* trips after this one */
} Place;

void tiling_make(const Job *job, const Schedule *schedule, NestTiling *tiling);
void tiling_extents(const NestTiling *tiling, LoopSet ragged, int depth, Extent extents[DIM_COUNT]);

static inline const LoopCut *tiling_cut(const NestTiling *tiling, LoopSet ragged, int loop) {
    return &tiling->cuts[loop]
                        [!!(ragged & tiling->parents[loop]) + 2 * !!(ragged & tiling->grandparents[loop])];
}

/* Moves to a trip of a loop, and out of all deeper ones. */
static inline void place_set(Place *place, int loop, const LoopCut *cut, int64_t left) {
    place->left[loop] = left;
    place->ragged = (place->ragged & ((1U << loop) - 1)) | (LoopSet)(left == 0 && cut->is_ragged) << loop;
}

/* Moves to the next visit of a statement at `depth`. False if that would leave the loops outside `within`. */
static inline bool place_step(Place *place, const NestTiling *tiling, int within, int depth) {
    int loop = depth - 1;
    while (loop >= within && place->left[loop] == 0)
        loop--;
    if (loop < within)
        return false;
    place_set(place, loop, tiling_cut(tiling, place->ragged, loop), place->left[loop] - 1);
    while (++loop < depth) {
        const LoopCut *cut = tiling_cut(tiling, place->ragged, loop);
        place_set(place, loop, cut, cut->trips - 1);
    }
    return true;
}

#endif
