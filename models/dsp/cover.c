#include "models/dsp/cover.h"

#include "base/arith.h"
#include "base/real.h"
#include "models/dsp/keys.h"

#include <math.h>
#include <string.h>

/* Among any `thriftiest` pieces, some add up to a multiple of that size and can give way to pieces of it. So
 * an optimum has fewer than that many others, and the rest of a long line is known without a search. */
double cover_line(int64_t length, int largest, const double *costs, int64_t *counts) {
    int thriftiest = 1;
    for (int size = 2; size <= largest; size++)
        if (costs[size] * thriftiest <= costs[thriftiest] * size)
            thriftiest = size;
    const int64_t searched = length % thriftiest == 0 ? 0 : (int64_t)(thriftiest - 1) * largest;
    const int64_t known = max64(length - searched, 0) / thriftiest;
    const int rest = (int)(length - known * thriftiest);

    double least[COVER_MOST_SIZE * (COVER_MOST_SIZE + 1)];
    least[0] = 0;
    for (int covered = 1; covered <= rest; covered++) {
        double best = INFINITY;
        for (int size = (int)min64(largest, covered); size > 0; size--) /* the newest figure is read last */
            best = lesser(least[covered - size] + costs[size], best);
        least[covered] = best;
    }
    if (counts) {
        memset(counts, 0, ((size_t)largest + 1) * sizeof *counts);
        counts[thriftiest] = known;
    }
    for (int covered = rest, size = 0; counts && covered > 0; covered -= size) {
        for (size = (int)min64(largest, covered);
             size > 1 && least[covered - size] + costs[size] > least[covered];)
            size--;
        counts[size]++;
    }
    return (double)known * costs[thriftiest] + least[rest];
}

double cover_call_cycles(const Machine *machine, const MicroKernel *kernel, int64_t depth) {
    return (double)microkernel_cycles(machine, kernel, depth) + machine->value[DSP_CALL_CYCLES];
}

static int tallest_kernel(const MicroKernel *largest, int64_t rows) {
    return (int)min64(min64(largest->mr, rows), COVER_MOST_SIZE);
}

static double cover_strip(const Machine *machine, MicroKernel kernel, int64_t rows, int64_t depth,
                          int64_t *counts) {
    const int tallest = tallest_kernel(&kernel, rows);
    double costs[COVER_MOST_SIZE + 1] = {0};
    for (kernel.mr = 1; kernel.mr <= tallest; kernel.mr++)
        costs[kernel.mr] = cover_call_cycles(machine, &kernel, depth);
    return cover_line(rows, tallest, costs, counts);
}

static int64_t width_unit(const Machine *machine, const MicroKernel *kernel) {
    return kernel->kind == MICRO_OUTER ? machine_whole(machine, DSP_VECTOR_BYTES) / dtype_bytes(kernel->dtype)
                                       : 1;
}

/* Returns the cycles, and the widest strip that was tried. `strips` may be NULL. */
static double cut_strips(const Machine *machine, MicroKernel kernel, int64_t rows, int64_t columns,
                         int64_t depth, int64_t *strips, int *widest) {
    const int64_t unit = width_unit(machine, &kernel);
    const int64_t length = ceil_div(columns, unit);
    *widest = (int)min64(min64(ceil_div(kernel.nr, unit), length), COVER_MOST_SIZE);
    double costs[COVER_MOST_SIZE + 1] = {0};
    for (int width = 1; width <= *widest; width++) {
        kernel.nr = width * unit;
        costs[width] = cover_strip(machine, kernel, rows, depth, NULL);
    }
    return cover_line(length, *widest, costs, strips);
}

double cover_tile(const Machine *machine, const MicroKernel *largest, int64_t rows, int64_t columns,
                  int64_t depth, Cover *cover) {
    int widest = 0;
    if (!cover)
        return cut_strips(machine, *largest, rows, columns, depth, NULL, &widest);
    *cover = (Cover){.width_unit = width_unit(machine, largest)};
    const double cycles = cut_strips(machine, *largest, rows, columns, depth, cover->strips, &widest);
    while (widest > 1 && cover->strips[widest] == 0)
        widest--;
    MicroKernel kernel = *largest;
    kernel.nr = widest * cover->width_unit;
    cover_strip(machine, kernel, rows, depth, cover->kernels);
    return cycles;
}

static double padded_calls(const MicroKernel *kernel, int64_t rows, int64_t columns) {
    return (double)ceil_div(rows, kernel->mr) * (double)ceil_div(columns, kernel->nr);
}

double cover_tile_padded(const Machine *machine, const MicroKernel *kernel, int64_t rows, int64_t columns,
                         int64_t depth) {
    return padded_calls(kernel, rows, columns) * cover_call_cycles(machine, kernel, depth);
}

static void count_strips(const Machine *machine, MicroKernel kernel, int64_t rows, int64_t depth,
                         int64_t strips, Counters *counters) {
    int64_t kernels[COVER_MOST_SIZE + 1];
    cover_strip(machine, kernel, rows, depth, kernels);
    for (kernel.mr = tallest_kernel(&kernel, rows); kernel.mr > 0; kernel.mr--)
        if (kernels[kernel.mr] > 0)
            microkernel_count(machine, &kernel, depth, (double)strips * (double)kernels[kernel.mr], counters);
}

double cover_tile_counted(const Machine *machine, const MicroKernel *largest, int64_t rows, int64_t columns,
                          int64_t depth, Counters *counters) {
    int64_t strips[COVER_MOST_SIZE + 1];
    int widest = 0;
    const double cycles = cut_strips(machine, *largest, rows, columns, depth, strips, &widest);
    const int64_t unit = width_unit(machine, largest);
    MicroKernel kernel = *largest;
    for (int width = 1; width <= widest; width++) {
        kernel.nr = width * unit;
        if (strips[width] > 0)
            count_strips(machine, kernel, rows, depth, strips[width], counters);
    }
    return cycles;
}

double cover_tile_padded_counted(const Machine *machine, const MicroKernel *kernel, int64_t rows,
                                 int64_t columns, int64_t depth, Counters *counters) {
    microkernel_count(machine, kernel, depth, padded_calls(kernel, rows, columns), counters);
    return cover_tile_padded(machine, kernel, rows, columns, depth);
}
