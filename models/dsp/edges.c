#include "models/dsp/edges.h"

#include "base/arith.h"
#include "models/dsp/cover.h"
#include "models/dsp/nest.h"

#include <inttypes.h>
#include <math.h>

/* A size more than this many granules above the even one holds a whole kernel more, and so costs more. */
enum { SIZES_TRIED = 4 };

static int64_t usual_length(const Job *job, const Schedule *schedule, Dim dim) {
    return min64(schedule->value[dsp_core_tile_key(dim)], dsp_cluster_extent(job, schedule, dim));
}

double dsp_tile_cycles(const Job *job, const Schedule *schedule, Dim dim, int64_t length) {
    const MicroKernel kernel = dsp_microkernel(job, schedule);
    int64_t lengths[DIM_COUNT] = {1};
    for (Dim other = DIM_M; other < DIM_COUNT; other++)
        lengths[other] = other == dim ? length : usual_length(job, schedule, other);
    const int64_t rows = lengths[dsp_row_dim(schedule)];
    const int64_t columns = lengths[dsp_column_dim(schedule)];
    const int64_t slice = schedule->value[DSP_KEY_MS];
    const int64_t whole_slices = rows / slice;
    double cycles = 0;
    if (whole_slices > 0 && length > 0)
        cycles =
            (double)whole_slices * cover_tile(job->machine, &kernel, slice, columns, lengths[DIM_K], NULL);
    if (rows % slice > 0 && length > 0)
        cycles += cover_tile(job->machine, &kernel, rows % slice, columns, lengths[DIM_K], NULL);
    return cycles;
}

/* Some core must take at least the even share, so the best split gives all but the last core one size at or
 * just above it. */
int64_t dsp_best_edge(const Job *job, const Schedule *schedule, Dim dim) {
    const int64_t ways = dsp_core_ways(schedule, dim);
    const int64_t usual = schedule->value[dsp_core_tile_key(dim)];
    const int64_t left = ways > 1 ? dsp_last_round_length(job, schedule, dim) : 0;
    const int64_t granule = dsp_granule(job, schedule, dim);
    const int64_t even = round_up(ceil_div(left, ways), granule);
    int64_t best = usual;
    double least_busiest = INFINITY;
    double least_total = INFINITY;
    for (int64_t size = even; left > 0 && even < usual && size <= min64(usual, even + SIZES_TRIED * granule);
         size += granule) {
        const int64_t whole_tiles = left / size;
        const double whole = whole_tiles > 0 ? dsp_tile_cycles(job, schedule, dim, size) : 0;
        const double last = dsp_tile_cycles(job, schedule, dim, left % size);
        const double busiest = fmax(whole, last);
        const double total = whole * (double)whole_tiles + last;
        if (busiest < least_busiest || (busiest == least_busiest && total < least_total)) {
            best = size;
            least_busiest = busiest;
            least_total = total;
        }
    }
    return best < usual ? best : 0;
}

static void append_term(Text *text, bool *is_first, int64_t count, int64_t size) {
    if (count == 0 || size == 0)
        return;
    text_printf(text, "%s%" PRId64 " x %" PRId64, *is_first ? "" : " + ", count, size);
    *is_first = false;
}

static void describe_kernels(const Job *job, const Schedule *schedule, Dim dim, int64_t length, Text *text) {
    const MicroKernel kernel = dsp_microkernel(job, schedule);
    const bool is_rows = dim == dsp_row_dim(schedule);
    const int64_t slice = schedule->value[DSP_KEY_MS];
    const int64_t rows = !is_rows ? slice : length % slice > 0 ? length % slice : slice;
    const int64_t columns = is_rows ? usual_length(job, schedule, dsp_column_dim(schedule)) : length;
    Cover cover;
    cover_tile(job->machine, &kernel, rows, columns, usual_length(job, schedule, DIM_K), &cover);
    text_printf(text, "; micro-kernels cover the last %s, %" PRId64 ", as ", is_rows ? "slice" : "tile",
                is_rows ? rows : columns);
    bool is_first = true;
    for (int size = COVER_MOST_SIZE; size > 0; size--)
        append_term(text, &is_first, is_rows ? cover.kernels[size] : cover.strips[size],
                    size * (is_rows ? 1 : cover.width_unit));
}

static bool describe_dim(const Job *job, const Schedule *schedule, Dim dim, Text *text) {
    const int64_t extent = dsp_cluster_extent(job, schedule, dim);
    const int64_t shared = min64(dsp_shared_tile(job, schedule, dim), extent);
    const int64_t usual = schedule->value[dsp_core_tile_key(dim)];
    const int64_t ways = dsp_core_ways(schedule, dim);
    const int64_t span = shared % (usual * ways) > 0 || extent % shared == 0 ? shared : extent % shared;
    const int64_t left = span % (usual * ways);
    const int64_t edge = schedule->value[dsp_edge_key(dim)];
    const int64_t size = left > 0 && edge * ways >= left ? edge : usual;
    const int64_t last = left % size > 0 ? left % size : size;
    const int64_t kernel = schedule->value[dim == dsp_row_dim(schedule) ? DSP_KEY_MR : DSP_KEY_NR];
    if (size == usual && (dim == DIM_K || last % kernel == 0))
        return false;
    text_printf(text, "%s%c: %" PRId64 " = ", text->length > 0 ? "\n" : "", "BMNK"[dim], span);
    bool is_first = true;
    append_term(text, &is_first, (span - left) / usual + (size == usual ? left / size : 0), usual);
    append_term(text, &is_first, size == usual ? 0 : left / size, size);
    append_term(text, &is_first, 1, left % size);
    if (ways > 1)
        text_printf(text, " over %" PRId64 " cores", ways);
    if (dim != DIM_K)
        describe_kernels(job, schedule, dim, last, text);
    return true;
}

bool dsp_describe_edges(const Job *job, const Schedule *schedule, Text *description, Schedule *padded) {
    bool is_ragged = false;
    *padded = *schedule;
    padded->value[DSP_KEY_EDGES] = EDGES_PAD;
    for (Dim dim = DIM_M; dim < DIM_COUNT && schedule->value[DSP_KEY_EDGES] == EDGES_SPLIT; dim++) {
        is_ragged |= describe_dim(job, schedule, dim, description);
        padded->value[dsp_edge_key(dim)] = 0;
    }
    return is_ragged;
}
