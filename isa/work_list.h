/* The work list of a trace: its classes' tiles, one class after another. */
#ifndef ISA_WORK_LIST_H
#define ISA_WORK_LIST_H

#include "isa/trace.h"

typedef struct {
    int64_t start, length;
} Range;

/* The part of a range that lies before `end`. */
static inline Range range_clip(int64_t start, int64_t length, int64_t end) {
    const int64_t left = end > start ? end - start : 0;
    return (Range){start < end ? start : end, length < left ? length : left};
}

/* A class's tiles as a block of rows, columns and further planes, in the order in which they are stepped. */
typedef struct {
    int axes[TRACE_MOST_AXES];
    int64_t counts[TRACE_MOST_AXES]; /* the first two are padded to whole clusters */
} Tiling;

Tiling tile_class_tiling(const Trace *trace, const TileClass *tile_class);
/* The length that stands for all of a class's tiles along an axis. A tile at the edge is worked on for as
 * long as a whole one, but no loop runs on past a cut that is shorter than its tile. */
int64_t tile_class_length(const Trace *trace, const TileClass *tile_class, int axis);

/* Whether all of a class's tiles lie as much inside its cuts and the axes, and are as fresh. */
bool tile_class_is_even(const Trace *trace, const TileClass *tile_class);

/* Numbers the tiles. Part of trace_finish. */
void work_list_count(Trace *trace);
/* Returns the class of a tile, and gives what lies under it; a length is 0 where it lies outside. */
int work_list_tile(const Trace *trace, int64_t index, Range range[TRACE_MOST_AXES]);
/* Blocks that are launched. */
int64_t work_list_blocks(const Trace *trace);

#endif
