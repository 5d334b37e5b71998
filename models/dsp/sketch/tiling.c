#include "models/dsp/sketch/tiling.h"

static Extent extent_in(const NestLoop *loop, const Extent *outer, int64_t length) {
    const int64_t own = min64(length, loop->edge * loop->ways >= length ? loop->edge : loop->size);
    if (loop->tier == TIER_SLICE) /* the other cores' slices shrink as the first's does */
        return (Extent){own, outer->takers == 1 ? own : ceil_div(outer->round * own, outer->own),
                        outer->shared, outer->takers};
    return (Extent){own, length, loop->tier == TIER_SHARED ? own : outer->shared,
                    loop->ways == 1 ? outer->takers : ceil_div(length, own)};
}

static LoopCut cut_of(const NestLoop *loop, const Extent *outer) {
    const int64_t round = loop->size * loop->ways;
    const int64_t trips = ceil_div(outer->own, round), last = outer->own - (trips - 1) * round;
    const Extent usual = extent_in(loop, outer, min64(round, outer->own));
    const bool is_ragged = trips > 1 && last < round;
    return (LoopCut){trips, is_ragged, usual, is_ragged ? extent_in(loop, outer, last) : usual};
}

void tiling_make(const Job *job, const Schedule *schedule, NestTiling *tiling) {
    const Nest *nest = &tiling->nest;
    int latest[DIM_COUNT];
    dsp_nest(job, schedule, &tiling->nest);
    for (int dim = 0; dim < DIM_COUNT; dim++) {
        tiling->whole[dim] = (Extent){nest->extent[dim], nest->extent[dim], nest->extent[dim], 1};
        latest[dim] = -1;
    }
    for (int i = 0; i < nest->loop_count; i++) {
        const NestLoop *loop = &nest->loops[i];
        const int parent = latest[loop->dim];
        latest[loop->dim] = i;
        tiling->parents[i] = parent < 0 ? 0 : 1U << parent;
        tiling->grandparents[i] = parent < 0 ? 0 : tiling->parents[parent];
        if (parent < 0)
            tiling->cuts[i][0] = cut_of(loop, &tiling->whole[loop->dim]);
        for (int kind = 0; parent >= 0 && kind < (tiling->grandparents[i] ? 4 : 2); kind++) {
            const LoopCut *outer = &tiling->cuts[parent][kind / 2];
            if (kind % 2 == 0 || outer->is_ragged)
                tiling->cuts[i][kind] = cut_of(loop, kind % 2 ? &outer->last : &outer->usual);
            else
                tiling->cuts[i][kind] = tiling->cuts[i][kind - 1];
        }
    }
}

void tiling_extents(const NestTiling *tiling, LoopSet ragged, int depth, Extent extents[DIM_COUNT]) {
    for (int dim = 0; dim < DIM_COUNT; dim++)
        extents[dim] = tiling->whole[dim];
    for (int i = 0; i < tiling->nest.loop_count; i++) {
        const NestLoop *loop = &tiling->nest.loops[i];
        const LoopCut *cut = tiling_cut(tiling, ragged, i);
        if (i < depth)
            extents[loop->dim] = ragged >> i & 1U ? cut->last : cut->usual;
        else if (loop->ways >
                 1) /* a copy outside the loop is made even by those who will have no work in it */
            extents[loop->dim].takers = loop->ways;
    }
}
