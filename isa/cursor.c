#include "isa/cursor.h"

#include "base/arith.h"

#include <string.h>

static Range clip(int64_t start, int64_t length, int64_t extent) {
    return (Range){min64(start, extent), clamp64(extent - start, 0, length)};
}

int64_t grid_tile_count(const Grid *grid, const int64_t extent[DIM_COUNT]) {
    const int64_t rows = round_up(ceil_div(extent[DIM_M], grid->tile_m), grid->cluster_m);
    const int64_t columns = round_up(ceil_div(extent[DIM_N], grid->tile_n), grid->cluster_n);
    return saturating_mul(saturating_mul(rows, columns), saturating_mul(grid->slices, extent[DIM_BATCH]));
}

void grid_tile_ranges(const Grid *grid, const int64_t extent[DIM_COUNT], int64_t index,
                      Range range[DIM_COUNT]) {
    /* Rows, columns and bands are counted in clusters here. */
    const int64_t rows = ceil_div(ceil_div(extent[DIM_M], grid->tile_m), grid->cluster_m);
    const int64_t columns = ceil_div(ceil_div(extent[DIM_N], grid->tile_n), grid->cluster_n);
    const int64_t band = clamp64(grid->band / grid->cluster_m, 1, rows);
    const int64_t rank = index % (grid->cluster_m * grid->cluster_n);
    const int64_t cluster = index / (grid->cluster_m * grid->cluster_n);
    const int64_t plane = cluster / (rows * columns);
    const int64_t in_plane = cluster % (rows * columns);
    const int64_t top = in_plane / (band * columns) * band;
    const int64_t in_band = in_plane % (band * columns);
    const int64_t height = min64(band, rows - top);
    const int64_t row = (top + in_band % height) * grid->cluster_m + rank % grid->cluster_m;
    const int64_t column = in_band / height * grid->cluster_n + rank / grid->cluster_m;
    range[DIM_BATCH] = clip(plane / grid->slices, 1, extent[DIM_BATCH]);
    range[DIM_M] = clip(row * grid->tile_m, grid->tile_m, extent[DIM_M]);
    range[DIM_N] = clip(column * grid->tile_n, grid->tile_n, extent[DIM_N]);
    range[DIM_K] = clip(plane % grid->slices * grid->slice_k, grid->slice_k, extent[DIM_K]);
}

/* The tile of `place` in a last round of `left` elements, counted from the round's start. */
static Range last_round_range(const Statement *loop, int64_t left, int64_t place) {
    const int64_t size = loop->loop.edge * loop->deal.ways >= left ? loop->loop.edge : loop->loop.size;
    return clip(place * size, size, left);
}

int64_t loop_last_length(const Statement *loop, int64_t length, int64_t place) {
    const int64_t left = length % (loop->loop.size * loop->deal.ways);
    return left > 0 ? last_round_range(loop, left, place).length : 0;
}

static Range loop_range(const Level *level, Range parent, int64_t index) {
    const Statement *loop = level->loop;
    const int64_t done = index * loop->loop.size * loop->deal.ways;
    if (index < level->whole_rounds)
        return (Range){parent.start + done + level->place * loop->loop.size, loop->loop.size};
    const Range last = last_round_range(loop, parent.length - done, level->place);
    return (Range){parent.start + done + last.start, last.length};
}

static void place_in_grid(const Cursor *cursor, Level *level) {
    const Grid *grid = &cursor->trace->grid;
    if (cursor->grid_stride == 0) {
        level->range[DIM_BATCH] = (Range){0, 1};
        level->range[DIM_M] = (Range){0, grid->tile_m};
        level->range[DIM_N] = (Range){0, grid->tile_n};
        level->range[DIM_K] = (Range){0, grid->slice_k};
        level->idle = false;
        return;
    }
    int64_t extent[DIM_COUNT];
    for (int dim = 0; dim < DIM_COUNT; dim++)
        extent[dim] = cursor->levels[0].range[dim].length;
    grid_tile_ranges(grid, extent, cursor->actor + level->index * cursor->grid_stride, level->range);
    level->idle = false;
    for (int dim = 0; dim < DIM_COUNT; dim++)
        level->idle |= level->range[dim].length == 0;
}

/* The level's parent is the element before it, here and in enter_level. */
static void seek_level(const Cursor *cursor, Level *level, int64_t index) {
    level->index = index;
    if (level->loop->op == OP_GRID) {
        place_in_grid(cursor, level);
        return;
    }
    const Level *parent = level - 1;
    const Dim dim = level->loop->loop.dim;
    level->range[dim] = loop_range(level, parent->range[dim], index);
    level->idle = parent->idle || level->range[dim].length == 0;
}

static bool enter_level(const Cursor *cursor, Level *level, const Statement *loop) {
    const Level *parent = level - 1;
    level->loop = loop;
    memcpy(level->range, parent->range, sizeof level->range);
    if (loop->op == OP_GRID) {
        level->place = 0;
        level->trips = level->whole_rounds = cursor->grid_trips;
    } else {
        const bool is_skipped = parent->idle && !loop->loop.synchronises;
        const int64_t round = loop->loop.size * loop->deal.ways;
        const int64_t length = is_skipped ? 0 : parent->range[loop->loop.dim].length;
        const int64_t left = length % round;
        level->place = loop->deal.ways > 1 ? cursor->actor / loop->deal.stride % loop->deal.ways : 0;
        level->whole_rounds = length / round;
        level->trips = level->whole_rounds;
        if (left > 0 && (loop->loop.synchronises || last_round_range(loop, left, level->place).length > 0))
            level->trips++;
    }
    if (level->trips > 0)
        seek_level(cursor, level, 0);
    return level->trips > 0;
}

void cursor_init(Cursor *cursor, const Trace *trace, const int64_t extent[DIM_COUNT], int64_t actor) {
    cursor->trace = trace;
    cursor->actor = actor;
    cursor->grid_trips = cursor->grid_stride = 0;
    cursor->levels[0] = (Level){.trips = 1, .whole_rounds = 1};
    for (int dim = 0; dim < DIM_COUNT; dim++)
        cursor->levels[0].range[dim] = (Range){0, extent[dim]};
}

bool cursor_enter(Cursor *cursor, const Statement *loop) {
    return enter_level(cursor, &cursor->levels[loop->depth + 1], loop);
}

void cursor_seek(Cursor *cursor, int depth, int64_t index) {
    seek_level(cursor, &cursor->levels[depth], index);
}

bool cursor_next(Cursor *cursor, int depth) {
    Level *level = &cursor->levels[depth];
    if (level->index + 1 >= level->trips)
        return false;
    seek_level(cursor, level, level->index + 1);
    return true;
}

int64_t cursor_run_end(const Cursor *cursor, int depth) {
    const Level *level = &cursor->levels[depth];
    const bool is_special = level->loop->loop.first_differs && level->range[DIM_K].start == 0;
    return is_special || level->index >= level->whole_rounds ? level->index + 1 : level->whole_rounds;
}

bool cursor_is_first(const Cursor *cursor, const Statement *statement) {
    for (int depth = statement->depth; depth > statement->within; depth--)
        if (cursor->levels[depth].index > 0)
            return false;
    return true;
}

/* Steps the loops like an odometer, passing over iterations whose inner loops are empty. */
static bool step_to_next_visit(const Cursor *cursor, Level *levels, const Statement *statement) {
    int depth = statement->depth;
    while (depth > statement->within) {
        if (levels[depth].index + 1 >= levels[depth].trips) {
            depth--;
            continue;
        }
        seek_level(cursor, &levels[depth], levels[depth].index + 1);
        while (depth < statement->depth && enter_level(cursor, &levels[depth + 1], levels[depth + 1].loop))
            depth++;
        if (depth == statement->depth)
            return true;
    }
    return false;
}

static bool look_ahead(const Cursor *cursor, const Statement *statement, int ahead, Level *levels) {
    memcpy(levels, cursor->levels, (size_t)(statement->depth + 1) * sizeof *levels);
    for (int i = 0; i < ahead; i++)
        if (!step_to_next_visit(cursor, levels, statement))
            return false;
    return true;
}

static void select_tile(const Level *levels, const Statement *statement, Tile *tile) {
    for (int dim = 0; dim < DIM_COUNT; dim++)
        tile->range[dim] = levels[statement->level[dim]].range[dim];
    tile->idle = levels[statement->depth].idle;
    tile->fresh = statement->fresh && tile->range[DIM_K].start == 0;
}

bool cursor_tile(const Cursor *cursor, const Statement *statement, int ahead, Tile *tile) {
    const Level *inner = &cursor->levels[statement->depth];
    select_tile(cursor->levels, statement, tile);
    if (ahead == 0)
        return true;
    /* Most often the tile is a whole one further along the innermost loop. */
    if (statement->depth > statement->within && inner->loop->op == OP_LOOP &&
        inner->index + ahead < inner->whole_rounds) {
        const Dim dim = inner->loop->loop.dim;
        if (statement->level[dim] == statement->depth)
            tile->range[dim] = loop_range(inner, inner[-1].range[dim], inner->index + ahead);
        tile->fresh = statement->fresh && tile->range[DIM_K].start == 0;
        return true;
    }
    Level levels[TRACE_MOST_DEPTH + 1];
    if (!look_ahead(cursor, statement, ahead, levels))
        return false;
    select_tile(levels, statement, tile);
    return true;
}

bool cursor_round_tile(const Cursor *cursor, const Statement *statement, int ahead, Tile *tile) {
    Level levels[TRACE_MOST_DEPTH + 1];
    if (!look_ahead(cursor, statement, ahead, levels))
        return false;
    select_tile(levels, statement, tile);
    for (int dim = DIM_M; dim < DIM_COUNT; dim++) {
        int depth = statement->level[dim];
        while (depth > 0 && levels[depth].loop->op == OP_LOOP && levels[depth].loop->loop.dim != (Dim)dim)
            depth--;
        const Statement *loop = levels[depth].loop;
        if (!loop || loop->op != OP_LOOP || loop->deal.stride >= cursor->trace->members)
            continue;
        const Range parent = levels[depth - 1].range[dim];
        const int64_t round = loop->loop.size * loop->deal.ways;
        const Range whole = clip(levels[depth].index * round, round, parent.length);
        tile->range[dim] = (Range){parent.start + whole.start, whole.length};
    }
    return true;
}
