#include "models/dsp/nest.h"

#include "base/arith.h"
#include "workloads/parts.h"

enum { LONG_PASS_BARRIERS = 100 };

/* `extent` is the cluster's. */
static int64_t last_round_length(const Schedule *schedule, Dim dim, int64_t extent, int64_t ways) {
    const int64_t size = schedule->value[dsp_shared_tile_key(dim)], shared = size > 0 ? size : extent;
    const int64_t round = schedule->value[dsp_core_tile_key(dim)] * ways;
    const int64_t in_whole_tiles = extent >= shared ? shared % round : 0;
    return in_whole_tiles > 0 ? in_whole_tiles : extent % shared % round;
}

int64_t dsp_last_round_length(const Job *job, const Schedule *schedule, Dim dim) {
    return last_round_length(schedule, dim, dsp_cluster_extent(job, schedule, dim),
                             dsp_core_ways(schedule, dim));
}

bool dsp_passes_are_long(const Job *job, const Schedule *schedule) {
    const double *machine = job->machine->value;
    double cycles = 1 / (machine[DSP_VECTOR_FMA_SLOTS] * (double)dsp_lanes(job));
    int64_t rounds = INT64_MAX;
    for (Dim dim = DIM_M; dim < DIM_COUNT; dim++) {
        const int64_t size = schedule->value[dsp_core_tile_key(dim)];
        const int64_t ways = dsp_core_ways(schedule, dim);
        cycles *= (double)size;
        if (ways > 1)
            rounds = min64(rounds, ceil_div(dsp_shared_tile(job, schedule, dim), size * ways));
    }
    return rounds < INT64_MAX && cycles * (double)rounds >= LONG_PASS_BARRIERS * machine[DSP_BARRIER_CYCLES];
}

/* `first` is the length that the loop cuts when it is first entered, and `left` its last round's. */
static int64_t edge_size(const Job *job, const Schedule *schedule, const NestLoop *loop, int64_t first,
                         int64_t left) {
    int64_t edge = schedule->value[dsp_edge_key(loop->dim)];
    if (edge == SCHEDULE_UNSET)
        edge = round_up(ceil_div(left, loop->ways), dsp_granule(job, schedule, loop->dim));
    /* Prefetching starts in the first round, so a core that has no tile there must never get one. */
    const bool starts_with_all = first >= loop->size * loop->ways || edge * loop->ways >= first;
    return starts_with_all && edge < loop->size ? edge : 0;
}

static inline void add_loop(const Job *job, const Schedule *schedule, Dim dim, Tier tier, int64_t *lengths,
                            Nest *nest) {
    const int key = tier == TIER_SHARED ? dsp_shared_tile_key(dim)
                    : tier == TIER_CORE ? dsp_core_tile_key(dim)
                                        : DSP_KEY_MS;
    NestLoop loop = {dim, tier, dim == DIM_BATCH ? 1 : schedule->value[key], 0,
                     tier == TIER_CORE || dim == DIM_BATCH ? dsp_core_ways(schedule, dim) : 1};
    if (loop.ways == 1 && (loop.size == 0 || loop.size >= lengths[dim]))
        return;
    if (loop.ways > 1 && dim != DIM_BATCH) {
        const int64_t left = last_round_length(schedule, dim, nest->extent[dim], loop.ways);
        loop.edge = edge_size(job, schedule, &loop, lengths[dim], left);
        loop.ends_with_barrier = schedule->value[DSP_KEY_LOCKSTEP] == 1 && nest->loop_count > 0 && left > 0 &&
                                 left != loop.edge * loop.ways;
    }
    lengths[dim] = min64(lengths[dim], loop.size);
    nest->loops[nest->loop_count++] = loop;
}

static void add_loops(const Job *job, const Schedule *schedule, Nest *nest) {
    const int64_t resident = schedule->value[DSP_KEY_RESIDENT];
    const Dim innermost =
        resident == RESIDENT_NONE ? DIM_COUNT : dsp_reuse_dim((Operand)(resident - RESIDENT_A));
    int64_t lengths[DIM_COUNT];
    for (Dim dim = DIM_BATCH; dim < DIM_COUNT; dim++)
        lengths[dim] = nest->extent[dim] = dsp_cluster_extent(job, schedule, dim);
    nest->loop_count = 0;
    if (problem_has_like_tiles(job->problem)) /* otherwise the work list is that loop */
        add_loop(job, schedule, DIM_BATCH, TIER_SHARED, lengths, nest);
    for (Tier tier = TIER_SHARED; tier <= TIER_CORE; tier++) {
        for (int position = 0; position < 3; position++) {
            const Dim dim = dsp_order_dim(schedule->value[DSP_KEY_OUTER_ORDER + tier], position);
            if (dim != innermost)
                add_loop(job, schedule, dim, tier, lengths, nest);
        }
    }
    for (Tier tier = TIER_SHARED; innermost != DIM_COUNT && tier <= TIER_CORE; tier++)
        add_loop(job, schedule, innermost, tier, lengths, nest);
    add_loop(job, schedule, dsp_row_dim(schedule), TIER_SLICE, lengths, nest);
}

static int place(const Nest *nest, Operand operand, Tier deepest) {
    int depth = nest->loop_count;
    while (depth > 0 &&
           (nest->loops[depth - 1].dim == dsp_reuse_dim(operand) || nest->loops[depth - 1].tier > deepest))
        depth--;
    return depth;
}

void dsp_nest(const Job *job, const Schedule *schedule, Nest *nest) {
    add_loops(job, schedule, nest);
    for (Operand operand = OPERAND_A; operand < OPERAND_COUNT; operand++) {
        const bool is_staged = operand != OPERAND_C && dsp_is_staged(schedule, operand);
        nest->depth[operand] =
            place(nest, operand, operand == dsp_streamed_operand(schedule) ? TIER_SLICE : TIER_CORE);
        nest->stage_depth[operand] = is_staged ? place(nest, operand, TIER_SHARED) : -1;
    }
    nest->pass_depth = nest->depth[OPERAND_C];
    while (nest->pass_depth > 0 && nest->loops[nest->pass_depth - 1].dim != DIM_K)
        nest->pass_depth--;
}
