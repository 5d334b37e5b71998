#include "isa/work_list.h"

#include "base/arith.h"

Tiling tile_class_tiling(const Trace *trace, const TileClass *tile_class) {
    AxisList order = tile_class->order;
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
        if (!(order.set & AXIS_BIT(axis)))
            axis_list_append(&order, axis);
    Tiling tiling;
    for (int i = 0; i < TRACE_MOST_AXES; i++) {
        const Cut cut = tile_class->cuts[order.at[i]];
        tiling.axes[i] = order.at[i];
        tiling.counts[i] = cut.length <= cut.size ? 1 : ceil_div(cut.length, cut.size);
        if (i < COUNT_OF(trace->grid.cluster) && trace->grid.cluster[i] > 1)
            tiling.counts[i] = round_up(tiling.counts[i], trace->grid.cluster[i]);
    }
    return tiling;
}

int64_t tile_class_length(const Trace *trace, const TileClass *tile_class, int axis) {
    const Cut cut = tile_class->cuts[axis];
    return trace->looped_axes & AXIS_BIT(axis)
               ? min64(min64(cut.size, cut.length), trace->axes[axis].extent - cut.start)
               : cut.size;
}

bool tile_class_is_even(const Trace *trace, const TileClass *tile_class) {
    for (int axis = 0; axis < trace->axis_count; axis++) {
        const Cut cut = tile_class->cuts[axis];
        const bool first_differs = cut.start == 0 && (trace->fresh_axes & AXIS_BIT(axis));
        if (cut.length > cut.size && (first_differs || cut.length % cut.size != 0 ||
                                      (int64_t)cut.start + cut.length > trace->axes[axis].extent))
            return false;
    }
    return true;
}

void work_list_count(Trace *trace) {
    trace->tile_count = 0;
    for (TileClass *each = trace->classes; each < trace->classes + trace->class_count; each++) {
        const Tiling tiling = tile_class_tiling(trace, each);
        each->first = trace->tile_count;
        each->count = 1;
        for (int i = 0; i < TRACE_MOST_AXES; i++)
            each->count = saturating_mul(each->count, tiling.counts[i]);
        trace->tile_count = saturating_mul(trace->tile_count + each->count, 1);
    }
}

static int class_of_tile(const Trace *trace, int64_t index) {
    int low = 0;
    for (int high = trace->class_count - 1; low < high;) {
        const int middle = (low + high + 1) / 2;
        if (trace->classes[middle].first <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Rows, columns and bands are counted in clusters here. Returns the number of the tile's plane. */
static int64_t place_in_plane(const Grid *grid, const Tiling *tiling, int64_t band_tiles, int64_t index,
                              int64_t place[2]) {
    const int64_t rows = tiling->counts[0] / grid->cluster[0];
    const int64_t columns = tiling->counts[1] / grid->cluster[1];
    const int64_t band = band_tiles > 0 ? clamp64(band_tiles / grid->cluster[0], 1, rows) : rows;
    const int64_t rank = index % (grid->cluster[0] * grid->cluster[1]);
    const int64_t cluster = index / (grid->cluster[0] * grid->cluster[1]);
    const int64_t in_plane = cluster % (rows * columns);
    const int64_t top = in_plane / (band * columns) * band;
    const int64_t in_band = in_plane % (band * columns);
    const int64_t height = min64(band, rows - top);
    place[0] = (top + in_band % height) * grid->cluster[0] + rank % grid->cluster[0];
    place[1] = in_band / height * grid->cluster[1] + rank / grid->cluster[0];
    return cluster / (rows * columns);
}

int work_list_tile(const Trace *trace, int64_t index, Range range[TRACE_MOST_AXES]) {
    if (trace->grid.interleaves)
        index = trace->classes[index % trace->class_count].first + index / trace->class_count;
    const int found = class_of_tile(trace, index);
    const TileClass *tile_class = &trace->classes[found];
    const Tiling tiling = tile_class_tiling(trace, tile_class);
    int64_t place[TRACE_MOST_AXES];
    int64_t plane = place_in_plane(&trace->grid, &tiling, tile_class->band, index - tile_class->first, place);
    for (int i = 0; i < TRACE_MOST_AXES; i++) {
        if (i >= COUNT_OF(trace->grid.cluster)) {
            place[i] = plane % tiling.counts[i];
            plane /= tiling.counts[i];
        }
        const int axis = tiling.axes[i];
        const Cut cut = tile_class->cuts[axis];
        range[axis] = range_clip(cut.start + place[i] * cut.size, cut.size,
                                 min64((int64_t)cut.start + cut.length, trace->axes[axis].extent));
    }
    return found;
}

int64_t work_list_blocks(const Trace *trace) {
    return trace->grid.blocks > 0 ? min64(trace->grid.blocks, trace->tile_count) : trace->tile_count;
}
