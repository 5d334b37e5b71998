/* What a tensor or a slot holds.
 *
 * Every tile is known by its coordinates. Where a problem's sums may lie there is also a ledger, which
 * records for each cell which values of K have been added to it. That proves coverage at a small part of the
 * cost of the numbers, which are carried too if the trace is small. */
#ifndef STUDIES_VERIFY_CONTENTS_H
#define STUDIES_VERIFY_CONTENTS_H

#include "studies/verify/box.h"

/* One cell of a ledger. */
typedef struct {
    uint64_t fingerprint; /* of all that it is the sum of */
    uint32_t depth;       /* values of K */
    uint16_t olds;        /* times that C's first contents are in it */
    uint16_t lost_at;     /* if not 0, one past the index of a statement that made it more than such a sum */
} Cell;

/* A tile, or `parts` gathered ones. Starts as {0}, but for `axes` and `has_ledger`. */
typedef struct {
    AxisList axes; /* from contents_axes */
    bool has_ledger;
    int parts;
    int copy_of; /* the tensor, never stored to, of which it is an unchanged tile; or TRACE_NO_TENSOR */
    /* Along that tensor's axes that it lacks, `box` says where the tile came from. */
    Range box[TRACE_MOST_AXES], cell_box[TRACE_MOST_AXES];
    double *numbers;
    Cell *cells;
    int64_t number_room, cell_room;
} Contents;

/* The tile that a statement works on. */
typedef struct {
    const AxisList *axes; /* along all others it is 1 long */
    const Range *box;
    Range cell_box[TRACE_MOST_AXES];
    bool with_numbers;
    uint16_t lost_at; /* for the cells that the statement spoils */
} Extract;

/* The order in which numbers and cells are kept, whatever order the trace declares: that only affects timing.
 * A problem's operands are kept as A[batch,m,k], B[batch,k,n] and C[batch,m,n]. */
AxisList contents_axes(const Trace *trace, AxisSet axes);

static inline Strides contents_number_strides(const Contents *contents, const Range *box, int part) {
    return box_strides(&contents->axes, contents->box, box, part);
}

static inline Strides contents_cell_strides(const Contents *contents, const Range *cell_box, int part) {
    return box_strides(&contents->axes, contents->cell_box, cell_box, part);
}

static inline void cell_add(Cell *to, const Cell *from) {
    to->fingerprint += from->fingerprint;
    to->depth += from->depth;
    to->olds = (uint16_t)(to->olds + from->olds);
    to->lost_at = to->lost_at ? to->lost_at : from->lost_at;
}

/* Makes room for a tile of any values, and takes what it allocates from `spare_bytes`. False if they go below
 * 0, and when out of memory. */
bool contents_shape(Contents *contents, const Extract *extract, int parts, int64_t *spare_bytes);
void contents_zero(Contents *contents, const Extract *extract);
void contents_free(Contents *contents);
/* Notes that `to` is a copy of a tile of another slot. */
void contents_inherit(Contents *to, const Contents *from);
/* Marks a tile's cells as being no plain sums. */
void contents_lose_track(Contents *contents, int part, const Extract *extract);
/* Copies or adds a tile that both contain. */
void contents_transfer(Contents *to, int to_part, const Contents *from, int from_part, const Extract *extract,
                       bool adds);
/* c += a * b, summed along `depth_axis`, in numbers alone. */
void contents_multiply(Contents *c, const Contents *a, const Contents *b, const Range *box, int depth_axis);

#endif
