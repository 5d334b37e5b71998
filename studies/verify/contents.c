#include "studies/verify/contents.h"

#include "base/arith.h"

#include <stdlib.h>
#include <string.h>

Box box_of_tile(const Range range[DIM_COUNT], Operand operand) {
    return (Box){{range[DIM_BATCH], range[operand_row_dim(operand)], range[operand_column_dim(operand)]}};
}

int64_t box_rows(const Box *box) {
    return box->side[SIDE_BATCH].length * box->side[SIDE_ROWS].length;
}

int64_t box_volume(const Box *box) {
    return box_rows(box) * box->side[SIDE_COLUMNS].length;
}

bool box_contains(const Box *outer, const Box *inner) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        const int64_t skipped = inner->side[side].start - outer->side[side].start;
        if (skipped < 0 || skipped + inner->side[side].length > outer->side[side].length)
            return false;
    }
    return true;
}

int64_t box_row_offset(const Box *outer, const Box *inner, int64_t row) {
    const int64_t rows = inner->side[SIDE_ROWS].length;
    const int64_t entry = row < rows ? 0 : row / rows;
    const int64_t within[SIDE_COUNT] = {entry, row - entry * rows, 0};
    int64_t offset = 0;
    for (int side = 0; side < SIDE_COUNT; side++)
        offset = offset * outer->side[side].length + inner->side[side].start - outer->side[side].start +
                 within[side];
    return offset;
}

/* Frees the memory if it cannot grow. */
static void *zeroed(void *memory, int64_t *room, int64_t count, size_t bytes_each) {
    if (count <= *room)
        return count > 0 ? memset(memory, 0, (size_t)count * bytes_each) : memory;
    free(memory);
    memory = calloc((size_t)count, bytes_each);
    *room = memory ? count : 0;
    return memory;
}

bool block_reset(Block *block, const Extract *extract, int parts) {
    const int64_t numbers = extract->with_numbers ? parts * box_volume(&extract->box) : 0;
    const int64_t cells = parts * box_volume(&extract->cell_box);
    block->box = extract->box;
    block->cell_box = extract->cell_box;
    block->parts = parts;
    block->numbers = zeroed(block->numbers, &block->number_room, numbers, sizeof(float));
    block->cells = zeroed(block->cells, &block->cell_room, cells, sizeof(Cell));
    return block->number_room >= numbers && block->cell_room >= cells;
}

void block_free(Block *block) {
    free(block->numbers);
    free(block->cells);
}

static float *number_row(const Block *block, int part, const Box *box, int64_t row) {
    return block->numbers + part * box_volume(&block->box) + box_row_offset(&block->box, box, row);
}

static Cell *cell_row(const Block *block, int part, const Box *cell_box, int64_t row) {
    return block->cells + part * box_volume(&block->cell_box) +
           box_row_offset(&block->cell_box, cell_box, row);
}

static void add_cell(Cell *to, const Cell *from) {
    to->fingerprint += from->fingerprint;
    to->depth += from->depth;
    to->olds += from->olds;
}

static void add_multiple(float *restrict to, const float *restrict from, float factor, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

void block_transfer(Block *to, int to_part, const Block *from, int from_part, const Extract *extract,
                    bool adds) {
    for (int64_t row = 0; row < box_rows(&extract->cell_box); row++) {
        Cell *target = cell_row(to, to_part, &extract->cell_box, row);
        const Cell *source = cell_row(from, from_part, &extract->cell_box, row);
        for (int64_t i = 0; i < extract->cell_box.side[SIDE_COLUMNS].length; i++) {
            if (adds)
                add_cell(&target[i], &source[i]);
            else
                target[i] = source[i];
        }
    }
    const int64_t columns = extract->box.side[SIDE_COLUMNS].length;
    for (int64_t row = 0; extract->with_numbers && row < box_rows(&extract->box); row++) {
        float *target = number_row(to, to_part, &extract->box, row);
        const float *source = number_row(from, from_part, &extract->box, row);
        if (adds)
            add_multiple(target, source, 1, columns);
        else
            memcpy(target, source, (size_t)columns * sizeof *target);
    }
}

uint64_t depth_fingerprint(Range depth) {
    return hash_mix(0, (uint64_t)(depth.start + depth.length)) - hash_mix(0, (uint64_t)depth.start);
}

static void multiply_numbers(Block *c, const Block *a, const Block *b, const Box *c_box, Range depth) {
    const Box a_box = {{c_box->side[SIDE_BATCH], c_box->side[SIDE_ROWS], depth}};
    const Box b_box = {{c_box->side[SIDE_BATCH], depth, c_box->side[SIDE_COLUMNS]}};
    for (int64_t row = 0; row < box_rows(c_box); row++) {
        float *sums = number_row(c, 0, c_box, row);
        const float *factors = number_row(a, 0, &a_box, row);
        const float *b_rows = number_row(b, 0, &b_box, row / c_box->side[SIDE_ROWS].length * depth.length);
        for (int64_t k = 0; k < depth.length; k++)
            add_multiple(sums, b_rows + k * b->box.side[SIDE_COLUMNS].length, factors[k],
                         c_box->side[SIDE_COLUMNS].length);
    }
}

int64_t block_multiply(Block *c, const Block *a, const Block *b, const Extract *extract, Range depth) {
    const Cell product = {depth_fingerprint(depth), (uint32_t)depth.length, 0};
    int64_t most_depth = 0;
    for (int64_t row = 0; row < box_rows(&extract->cell_box); row++) {
        Cell *cells = cell_row(c, 0, &extract->cell_box, row);
        for (int64_t i = 0; i < extract->cell_box.side[SIDE_COLUMNS].length; i++) {
            add_cell(&cells[i], &product);
            most_depth = max64(most_depth, cells[i].depth);
        }
    }
    if (extract->with_numbers)
        multiply_numbers(c, a, b, &extract->box, depth);
    return most_depth;
}
