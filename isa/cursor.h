/* Where one actor is in a trace's loops, and which tile that makes. Whatever runs a trace steps with this. */
#ifndef ISA_CURSOR_H
#define ISA_CURSOR_H

#include "isa/trace.h"

typedef struct {
    int64_t start, length;
} Range;

typedef struct {
    Range range[DIM_COUNT];
    bool idle; /* the actor has no work in this round: the statement does nothing, but still takes its slot */
    bool fresh; /* a fresh copy that zeroes its slot */
} Tile;

typedef struct {
    const Statement *loop;
    int64_t index, trips;
    int64_t whole_rounds; /* the rounds in which every place has a tile of the full size */
    int64_t place;
    Range range[DIM_COUNT];
    bool idle;
} Level;

typedef struct {
    const Trace *trace;
    int64_t actor;       /* its number over all teams; with a grid, its block's */
    int64_t grid_trips;  /* tiles that its block takes */
    int64_t grid_stride; /* blocks in the grid; 0 makes every tile of the grid a whole one at the origin */
    Level levels[TRACE_MOST_DEPTH + 1]; /* levels[0] is the whole problem */
} Cursor;

void cursor_init(Cursor *cursor, const Trace *trace, const int64_t extent[DIM_COUNT], int64_t actor);

/* Enters an OP_LOOP or OP_GRID. False if it has no iteration for this actor. */
bool cursor_enter(Cursor *cursor, const Statement *loop);
/* Moves the loop at `depth` to an iteration. Deeper loops keep their sizes, but not their true positions. */
void cursor_seek(Cursor *cursor, int depth, int64_t index);
/* Moves the loop at `depth` to its next iteration. False at its end. */
bool cursor_next(Cursor *cursor, int depth);
/* One past the last iteration of the loop at `depth` that does the same as the present one. */
int64_t cursor_run_end(const Cursor *cursor, int depth);

/* Whether every loop around the statement that is deeper than its `within` is in its first iteration. */
bool cursor_is_first(const Cursor *cursor, const Statement *statement);
/* The statement's tile `ahead` visits from now. False if it will not be visited that often. */
bool cursor_tile(const Cursor *cursor, const Statement *statement, int ahead, Tile *tile);
/* Likewise, but widened to the tiles of all places in the round: what a segment copy reads. */
bool cursor_round_tile(const Cursor *cursor, const Statement *statement, int ahead, Tile *tile);

/* The length of the tile that `place` gets in the last round of a loop over `length` elements. */
int64_t loop_last_length(const Statement *loop, int64_t length, int64_t place);

/* Tiles in the grid, those that only pad it to whole clusters included. */
int64_t grid_tile_count(const Grid *grid, const int64_t extent[DIM_COUNT]);
/* The part of the problem under a tile of the grid; a length is 0 where it lies outside. */
void grid_tile_ranges(const Grid *grid, const int64_t extent[DIM_COUNT], int64_t index,
                      Range range[DIM_COUNT]);

#endif
