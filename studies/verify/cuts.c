/* Cuts C into cells, so that every tile that a trace can name is made of whole ones. */
#include "studies/verify/contents.h"

#include "base/arith.h"

#include <inttypes.h>
#include <stdlib.h>

/* The starts of tiles along one dimension, in any order and with repeats. */
typedef struct {
    const Trace *trace;
    Dim dim;
    int32_t *starts;
    int64_t count, room, most;
    bool out_of_memory;
} Cutter;

static bool add_cut(Cutter *cutter, int64_t at) {
    if (cutter->count > 0 && cutter->starts[cutter->count - 1] == at)
        return true;
    if (cutter->count == cutter->room) {
        cutter->room = 2 * cutter->room + 64;
        int32_t *grown = realloc(cutter->starts, (size_t)cutter->room * sizeof *grown);
        cutter->out_of_memory = !grown;
        if (!grown)
            return false;
        cutter->starts = grown;
    }
    cutter->starts[cutter->count++] = (int32_t)at;
    return cutter->count <= cutter->most;
}

static int64_t tile_length(const Cutter *cutter, const Statement *loop, Range parent, int64_t done) {
    const int64_t left = parent.length - done;
    if (loop->op == OP_GRID) {
        const Grid *grid = &cutter->trace->grid;
        return min64(left, cutter->dim == DIM_BATCH ? 1 : cutter->dim == DIM_M ? grid->tile_m : grid->tile_n);
    }
    if (loop->loop.dim != cutter->dim)
        return left;
    const bool is_whole = done < round_down(parent.length, loop->loop.size * loop->deal.ways);
    return is_whole ? loop->loop.size : min64(left, loop_last_length(loop, parent.length, 0));
}

static bool cut_loops(Cutter *cutter, int first, int end, Range parent) {
    for (int i = first; i < end; i++) {
        const Statement *loop = &cutter->trace->statements[i];
        if (loop->op != OP_LOOP && loop->op != OP_GRID)
            continue;
        for (int64_t done = 0; done < parent.length;) {
            const Range tile = {parent.start + done, tile_length(cutter, loop, parent, done)};
            if ((done > 0 && !add_cut(cutter, tile.start)) || !cut_loops(cutter, i + 1, loop->loop.end, tile))
                return false;
            done += tile.length;
        }
        i = loop->loop.end;
    }
    return true;
}

static int compare_cuts(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

/* Returns how many cells lie between them. */
static int64_t sort_cuts(int32_t *at, int64_t count) {
    qsort(at, (size_t)count, sizeof *at, compare_cuts);
    int64_t cells = 0;
    for (int64_t i = 1; i < count; i++) {
        if (at[i] != at[cells])
            at[++cells] = at[i];
    }
    return cells;
}

bool cuts_find(const Trace *trace, const int64_t extent[DIM_COUNT], int64_t most_cells, Cuts *cuts,
               Error *error) {
    static const Dim dims[SIDE_COUNT] = {DIM_BATCH, DIM_M, DIM_N};
    int64_t cells = 1;
    for (int side = 0; side < SIDE_COUNT; side++) {
        Cutter cutter = {.trace = trace, .dim = dims[side], .most = 2 * most_cells};
        const Range whole = {0, extent[dims[side]]};
        const bool finished = add_cut(&cutter, 0) && cut_loops(&cutter, 0, trace->statement_count, whole) &&
                              add_cut(&cutter, whole.length);
        cuts->at[side] = cutter.starts;
        if (cutter.out_of_memory)
            return error_out_of_memory(error);
        cuts->cells[side] = finished ? sort_cuts(cutter.starts, cutter.count) : cutter.count;
        cells = saturating_mul(cells, cuts->cells[side]);
    }
    return cells <= most_cells ||
           error_set(error, ERROR_INPUT,
                     "verify follows at most %" PRId64 " pieces of C; this trace's tiles cut it into %" PRId64
                     " or more. Try the same schedule on a smaller problem",
                     most_cells, cells);
}

void cuts_free(Cuts *cuts) {
    for (int side = 0; side < SIDE_COUNT; side++)
        free(cuts->at[side]);
}

static int64_t find_cut(const int32_t *at, int64_t low, int64_t high, int64_t element) {
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (at[middle] < element)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Box cuts_cells(const Cuts *cuts, const Box *around, const Box *box) {
    Box cells;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const Range elements = box->side[side];
        const int64_t last = around->side[side].start + around->side[side].length;
        const int64_t start = find_cut(cuts->at[side], around->side[side].start, last, elements.start);
        const int64_t end = find_cut(cuts->at[side], start, last, elements.start + elements.length);
        cells.side[side] = (Range){start, end - start};
    }
    return cells;
}

Box cuts_elements(const Cuts *cuts, int64_t index) {
    Box box;
    for (int side = SIDE_COUNT - 1; side >= 0; side--) {
        const int32_t *at = &cuts->at[side][index % cuts->cells[side]];
        box.side[side] = (Range){at[0], at[1] - at[0]};
        index /= cuts->cells[side];
    }
    return box;
}
