/* Axes are divided wherever any tile of the trace starts or ends, so every tile is made of whole cells. */
#ifndef STUDIES_VERIFY_BORDERS_H
#define STUDIES_VERIFY_BORDERS_H

#include "studies/verify/box.h"

/* Starts as {0}. */
typedef struct {
    AxisSet axes;                 /* that are divided */
    int32_t *at[TRACE_MOST_AXES]; /* where each cell starts, and then where the last one ends */
    Range all[TRACE_MOST_AXES];   /* the box of all cells */
} Borders;

/* Gives up on an axis that has over `most_cells`: its length in `all` is then above that, and its `at` is of
 * no use. False when out of memory. */
bool borders_find(const Trace *trace, AxisSet axes, int64_t most_cells, Borders *borders);
void borders_free(Borders *borders);

/* The cells that make up some elements along an axis. They lie among the cells `around`. */
Range borders_cells(const Borders *borders, int axis, Range around, Range elements);

static inline Range borders_elements(const Borders *borders, int axis, int64_t cell) {
    const int32_t *at = &borders->at[axis][cell];
    return (Range){at[0], at[1] - at[0]};
}

/* The elements of cell number `index` of a tensor with these axes. */
void borders_box_of_cell(const Borders *borders, const AxisList *axes, int64_t index, Range *box);

#endif
