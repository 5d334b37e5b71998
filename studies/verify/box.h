/* Boxes: a Range for each axis, in elements or in cells. Only the axes of some AxisList count. */
#ifndef STUDIES_VERIFY_BOX_H
#define STUDIES_VERIFY_BOX_H

#include "base/arith.h"
#include "isa/work_list.h"

static inline void box_of_everything(const Trace *trace, Range box[TRACE_MOST_AXES]) {
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
        box[axis] = (Range){0, trace->axes[axis].extent};
}

static inline int64_t box_volume(const AxisList *axes, const Range *box) {
    int64_t volume = 1;
    for (int i = 0; i < axes->count; i++)
        volume = saturating_mul(volume, box[axes->at[i]].length);
    return volume;
}

static inline bool box_contains(const AxisList *axes, const Range *outer, const Range *inner) {
    for (int i = 0; i < axes->count; i++) {
        const int axis = axes->at[i];
        const int64_t skipped = inner[axis].start - outer[axis].start;
        if (skipped < 0 || skipped + inner[axis].length > outer[axis].length)
            return false;
    }
    return true;
}

/* The box that holds only entry number `index` of `outer`, whose last axis runs fastest. */
static inline void box_of_entry(const AxisList *axes, const Range *outer, int64_t index, Range *entry) {
    for (int i = axes->count - 1; i >= 0; i--) {
        const Range whole = outer[axes->at[i]];
        entry[axes->at[i]] = (Range){whole.start + index % whole.length, 1};
        index /= whole.length;
    }
}

/* Where a box lies in an array. A step along an axis that the array lacks stays in place. */
typedef struct {
    int64_t first, step[TRACE_MOST_AXES];
} Strides;

/* The array holds one or more parts, each of them all of `outer`. */
static inline Strides box_strides(const AxisList *axes, const Range *outer, const Range *inner, int part) {
    Strides strides = {0};
    int64_t step = 1;
    for (int i = axes->count - 1; i >= 0; i--) {
        const int axis = axes->at[i];
        strides.step[axis] = step;
        strides.first += (inner[axis].start - outer[axis].start) * step;
        step *= outer[axis].length;
    }
    strides.first += part * step;
    return strides;
}

/* Goes through a box that is not empty, a row at a time. A row runs along the last of its axes. */
typedef struct {
    const AxisList *axes;
    const Range *box;
    int along;
    int64_t length;
    int64_t at[TRACE_MOST_AXES]; /* from the box's start */
} Rows;

static inline Rows rows_of(const AxisList *axes, const Range *box) {
    const int last = axis_list_last(axes);
    return (Rows){axes, box, last < 0 ? 0 : last, last < 0 ? 1 : box[last].length};
}

/* False after the last. */
static inline bool rows_next(Rows *rows) {
    for (int i = rows->axes->count - 2; i >= 0; i--) {
        const int axis = rows->axes->at[i];
        if (++rows->at[axis] < rows->box[axis].length)
            return true;
        rows->at[axis] = 0;
    }
    return false;
}

static inline int64_t rows_offset(const Rows *rows, const Strides *strides) {
    int64_t offset = strides->first;
    for (int i = 0; i + 1 < rows->axes->count; i++)
        offset += rows->at[rows->axes->at[i]] * strides->step[rows->axes->at[i]];
    return offset;
}

#endif
