/* What main memory and the buffers hold.
 *
 * Every tile is known by its coordinates. For C there is also a ledger: C is cut into cells wherever any tile
 * of the trace starts or ends, and each cell records which values of K have been added to it. That proves
 * coverage at a small part of the cost of the numbers, which are carried too if the problem is small. */
#ifndef STUDIES_VERIFY_CONTENTS_H
#define STUDIES_VERIFY_CONTENTS_H

#include "isa/cursor.h"

typedef enum { SIDE_BATCH, SIDE_ROWS, SIDE_COLUMNS, SIDE_COUNT } Side;

/* A part of an operand, in elements or in cells. */
typedef struct {
    Range side[SIDE_COUNT];
} Box;

/* A range of K counts as hash(end) - hash(start), so ranges that join up sum to the same as the whole. */
typedef struct {
    uint64_t fingerprint;
    uint32_t depth; /* values of K */
    uint32_t olds;  /* times that C's first contents are in it */
} Cell;

/* Where C's cells start on each side, and then where the last one ends. Starts as {0}. */
typedef struct {
    int32_t *at[SIDE_COUNT];
    int64_t cells[SIDE_COUNT];
} Cuts;

/* A tile, or `parts` gathered ones. Starts as {0}. The numbers are small whole ones, and so exact. */
typedef struct {
    Box box, cell_box; /* the second is empty unless it holds C */
    int parts;
    float *numbers;
    Cell *cells;
    int64_t number_room, cell_room;
} Block;

Box box_of_tile(const Range range[DIM_COUNT], Operand operand);
int64_t box_volume(const Box *box);
bool box_contains(const Box *outer, const Box *inner);
/* Counted row by row from the start of `outer`: where row `row` of `inner`, over all its batch, begins. */
int64_t box_row_offset(const Box *outer, const Box *inner, int64_t row);
int64_t box_rows(const Box *box);

/* ERROR_INPUT if that makes more than `most_cells`. */
bool cuts_find(const Trace *trace, const int64_t extent[DIM_COUNT], int64_t most_cells, Cuts *cuts,
               Error *error);
void cuts_free(Cuts *cuts);
/* The cells of a tile of C, which lie among `around`; and the elements of cell number `index`. */
Box cuts_cells(const Cuts *cuts, const Box *around, const Box *box);
Box cuts_elements(const Cuts *cuts, int64_t index);

/* The tile that a statement works on. */
typedef struct {
    Box box, cell_box;
    bool with_numbers;
} Extract;

/* Makes a block hold zeroes. False when out of memory. */
bool block_reset(Block *block, const Extract *extract, int parts);
void block_free(Block *block);
/* Copies or adds a tile that both blocks contain. */
void block_transfer(Block *to, int to_part, const Block *from, int from_part, const Extract *extract,
                    bool adds);
/* c += a * b over `depth`. Returns the most values of K that a cell then holds. */
int64_t block_multiply(Block *c, const Block *a, const Block *b, const Extract *extract, Range depth);
uint64_t depth_fingerprint(Range depth);

#endif
