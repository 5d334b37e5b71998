/* Covers a tile of any size with micro-kernels at the least cost, so that nothing is padded but a vector's
 * last lanes. The tile is cut into strips, and each strip into kernels of its width. */
#ifndef MODELS_DSP_COVER_H
#define MODELS_DSP_COVER_H

#include "models/dsp/microkernel.h"

enum { COVER_MOST_SIZE = 64 };

/* The integer programme: minimise sum(counts[s] * costs[s]) with sum(counts[s] * s) = length, for s from 1 to
 * `largest`. Both arrays are indexed by size; `counts` may be NULL. Exact, in time that does not grow with
 * the length. */
double cover_line(int64_t length, int largest, const double *costs, int64_t *counts);

/* One kernel, with the loops around it. */
double cover_call_cycles(const Machine *machine, const MicroKernel *kernel, int64_t depth);

/* Widths are in vectors for an outer product, and in columns for a dot product. */
typedef struct {
    int64_t width_unit;                   /* columns in a unit of width */
    int64_t strips[COVER_MOST_SIZE + 1];  /* how many of each width */
    int64_t kernels[COVER_MOST_SIZE + 1]; /* how many of each height, in the widest strip */
} Cover;

/* The cycles of the best mix of kernels no larger than `largest`, their calls included. `cover` may be NULL.
 */
double cover_tile(const Machine *machine, const MicroKernel *largest, int64_t rows, int64_t columns,
                  int64_t depth, Cover *cover);
/* The cycles if every kernel is of the full size. */
double cover_tile_padded(const Machine *machine, const MicroKernel *kernel, int64_t rows, int64_t columns,
                         int64_t depth);

/* These return the same cycles as the two above, and add what the kernels do to `counters`. The loops around
 * the kernels have no program, so nothing of them is counted. */
double cover_tile_counted(const Machine *machine, const MicroKernel *largest, int64_t rows, int64_t columns,
                          int64_t depth, Counters *counters);
double cover_tile_padded_counted(const Machine *machine, const MicroKernel *kernel, int64_t rows,
                                 int64_t columns, int64_t depth, Counters *counters);

#endif
