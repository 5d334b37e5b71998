#include "models/dsp/cover.h"

#include "base/arith.h"
#include "models/dsp/keys.h"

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
    unsigned char last[COVER_MOST_SIZE * (COVER_MOST_SIZE + 1)];
    least[0] = 0;
    for (int covered = 1; covered <= rest; covered++) {
        least[covered] = least[covered - 1] + costs[1];
        last[covered] = 1;
        for (int size = 2; size <= largest && size <= covered; size++) {
            if (least[covered - size] + costs[size] <= least[covered]) {
                least[covered] = least[covered - size] + costs[size];
                last[covered] = (unsigned char)size;
            }
        }
    }
    if (counts) {
        memset(counts, 0, ((size_t)largest + 1) * sizeof *counts);
        counts[thriftiest] = known;
        for (int covered = rest; covered > 0; covered -= last[covered])
            counts[last[covered]]++;
    }
    return (double)known * costs[thriftiest] + least[rest];
}

double cover_call_cycles(const Machine *machine, const MicroKernel *kernel, int64_t depth) {
    return (double)microkernel_cycles(machine, kernel, depth) + machine->value[DSP_CALL_CYCLES];
}

static double cover_strip(const Machine *machine, MicroKernel kernel, int64_t rows, int64_t depth,
                          int64_t *counts) {
    const int tallest = (int)min64(min64(kernel.mr, rows), COVER_MOST_SIZE);
    double costs[COVER_MOST_SIZE + 1] = {0};
    for (kernel.mr = 1; kernel.mr <= tallest; kernel.mr++)
        costs[kernel.mr] = cover_call_cycles(machine, &kernel, depth);
    return cover_line(rows, tallest, costs, counts);
}

double cover_tile(const Machine *machine, const MicroKernel *largest, int64_t rows, int64_t columns,
                  int64_t depth, Cover *cover) {
    const int64_t unit = largest->kind == MICRO_OUTER
                             ? machine_whole(machine, DSP_VECTOR_BYTES) / dtype_bytes(largest->dtype)
                             : 1;
    const int64_t length = ceil_div(columns, unit);
    int widest = (int)min64(min64(ceil_div(largest->nr, unit), length), COVER_MOST_SIZE);
    MicroKernel kernel = *largest;
    double costs[COVER_MOST_SIZE + 1] = {0};
    for (int width = 1; width <= widest; width++) {
        kernel.nr = width * unit;
        costs[width] = cover_strip(machine, kernel, rows, depth, NULL);
    }
    if (!cover)
        return cover_line(length, widest, costs, NULL);
    *cover = (Cover){.width_unit = unit};
    const double cycles = cover_line(length, widest, costs, cover->strips);
    while (widest > 1 && cover->strips[widest] == 0)
        widest--;
    kernel.nr = widest * unit;
    cover_strip(machine, kernel, rows, depth, cover->kernels);
    return cycles;
}

double cover_tile_padded(const Machine *machine, const MicroKernel *kernel, int64_t rows, int64_t columns,
                         int64_t depth) {
    return (double)ceil_div(rows, kernel->mr) * (double)ceil_div(columns, kernel->nr) *
           cover_call_cycles(machine, kernel, depth);
}
