#include "models/dsp/estimate/census.h"

#include "base/real.h"
#include "models/dsp/cover.h"

#include <math.h>

static void add_tiles(Tiles *tiles, int64_t length, double count) {
    if (length == 0 || count == 0)
        return;
    int kind = 0;
    while (kind < tiles->kind_count && tiles->lengths[kind] != length)
        kind++;
    if (kind == tiles->kind_count) {
        tiles->lengths[tiles->kind_count] = length;
        tiles->counts[tiles->kind_count++] = 0;
    }
    tiles->counts[kind] += count;
    tiles->own += count;
    tiles->total += count * (double)length;
}

static void cut_tiles(const Tiles *outer, const NestLoop *loop, int64_t extent, Tiles *inner) {
    inner->kind_count = 0;
    inner->own = inner->all = inner->total = 0;
    for (int i = 0; i < outer->kind_count; i++) {
        const int64_t rounds = outer->lengths[i] / (loop->size * loop->ways);
        const int64_t left = outer->lengths[i] - rounds * loop->size * loop->ways;
        const int64_t size = left > 0 && loop->edge * loop->ways >= left ? loop->edge : loop->size;
        add_tiles(inner, loop->size, outer->counts[i] * (double)rounds);
        add_tiles(inner, min64(size, left), outer->counts[i]);
        inner->all += outer->counts[i] * (double)(rounds * loop->ways + ceil_div(left, size));
    }
    if (loop->tier == TIER_SLICE) /* other cores' slices are not counted above */
        inner->all = greater(inner->all, greater(outer->all, (double)extent / (double)loop->size));
}

void census_take(const Job *job, const Schedule *schedule, Census *census) {
    census->job = job;
    census->schedule = schedule;
    dsp_nest(job, schedule, &census->nest);
    Tiles *tiles = census->tiles;
    for (int dim = 0; dim < DIM_COUNT; dim++) {
        tiles->kind_count = 1;
        tiles->lengths[0] = census->nest.extent[dim];
        tiles->counts[0] = tiles->own = tiles->all = 1;
        tiles->total = (double)census->nest.extent[dim];
        census->at[0][dim] = tiles++;
    }
    for (int depth = 0; depth < census->nest.loop_count; depth++) {
        const NestLoop *loop = &census->nest.loops[depth];
        cut_tiles(census->at[depth][loop->dim], loop, census->nest.extent[loop->dim], tiles);
        for (int dim = 0; dim < DIM_COUNT; dim++)
            census->at[depth + 1][dim] = dim == (int)loop->dim ? tiles++ : census->at[depth][dim];
    }
}

/* Whole kernels, and one smaller for what is left each way. */
static double rough_tile_cycles(const Machine *machine, const MicroKernel *largest, int64_t rows,
                                int64_t columns, int64_t depth) {
    const int64_t heights[] = {largest->mr, rows % largest->mr};
    const int64_t widths[] = {largest->nr, columns % largest->nr};
    const int64_t down[] = {rows / largest->mr, heights[1] > 0};
    const int64_t across[] = {columns / largest->nr, widths[1] > 0};
    double cycles = 0;
    for (int r = 0; r < 2; r++) {
        for (int c = 0; c < 2; c++) {
            const MicroKernel kernel = {largest->kind, largest->dtype, heights[r], widths[c]};
            if (down[r] > 0 && across[c] > 0)
                cycles += (double)down[r] * (double)across[c] * cover_call_cycles(machine, &kernel, depth);
        }
    }
    return cycles;
}

double census_compute_cycles(const Census *census, bool is_exact) {
    const Machine *machine = census->job->machine;
    const MicroKernel kernel = dsp_microkernel(census->job, census->schedule);
    const Tiles *const *at = census->at[census->nest.loop_count];
    const Tiles *rows = at[dsp_row_dim(census->schedule)];
    const Tiles *columns = at[dsp_column_dim(census->schedule)];
    Tiles depths = *at[DIM_K];
    if (!is_exact && depths.kind_count > 1) {
        const double total = depths.total;
        const int64_t mean = llround(total / depths.own);
        depths = (Tiles){1, {mean}, {total / (double)mean}};
    }
    double cycles = 0;
    for (int k = 0; k < depths.kind_count; k++)
        for (int c = 0; c < columns->kind_count; c++)
            for (int r = 0; r < rows->kind_count; r++)
                cycles += rows->counts[r] * columns->counts[c] * depths.counts[k] *
                          (is_exact ? cover_tile(machine, &kernel, rows->lengths[r], columns->lengths[c],
                                                 depths.lengths[k], NULL)
                                    : rough_tile_cycles(machine, &kernel, rows->lengths[r],
                                                        columns->lengths[c], depths.lengths[k]));
    return cycles * at[DIM_BATCH]->own;
}
