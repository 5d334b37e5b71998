#include "studies/verify/ledger.h"

#include "isa/product.h"

#define FINGERPRINT_OF_OLD UINT64_C(0x6a09e667f3bcc909)

static uint64_t fingerprint_of_depth(Range depth) {
    return hash_mix(0, (uint64_t)(depth.start + depth.length)) - hash_mix(0, (uint64_t)depth.start);
}

/* Odd, so that it takes nothing from a fingerprint. */
static uint64_t weight_at(const LedgerRules *rules, const Range *box) {
    uint64_t hash = 0;
    for (int axis = 0; axis < DIM_K; axis++)
        if (rules->loose_axes & AXIS_BIT(axis))
            hash = hash_mix(hash, (uint64_t)box[axis].start);
    return hash | 1U;
}

Cell ledger_cell_of_c(const LedgerRules *rules, const Contents *c, int64_t index, int64_t depth,
                      bool with_old) {
    Cell cell = {fingerprint_of_depth((Range){0, depth}) + (with_old ? FINGERPRINT_OF_OLD : 0),
                 (uint32_t)depth, with_old};
    if (rules->loose_axes) {
        Range box[TRACE_MOST_AXES] = {0};
        borders_box_of_cell(rules->borders, &c->axes, index, box);
        cell.fingerprint *= weight_at(rules, box);
    }
    return cell;
}

/* What a factor's tile was read from. */
static Range origin(const Contents *factor, const Range *box, int axis) {
    return factor->axes.set & AXIS_BIT(axis) ? box[axis] : factor->box[axis];
}

static bool is_problems_product(const Contents *a, const Contents *b, const Range *box, int depth_axis) {
    const Range in_a = origin(a, box, DIM_BATCH);
    const Range in_b = origin(b, box, DIM_BATCH);
    return a->copy_of == OPERAND_A && b->copy_of == OPERAND_B && depth_axis == DIM_K &&
           in_a.start == in_b.start && in_a.length == in_b.length;
}

static uint64_t weight_of_product(const LedgerRules *rules, const Contents *a, const Contents *b,
                                  const Rows *rows, int64_t column) {
    Range box[DIM_K] = {[DIM_BATCH] = a->box[DIM_BATCH], [DIM_M] = a->box[DIM_M], [DIM_N] = b->box[DIM_N]};
    for (int axis = 0; axis < DIM_K; axis++)
        if (rows->axes->set & AXIS_BIT(axis))
            box[axis] =
                borders_elements(rules->borders, axis,
                                 rows->box[axis].start + (axis == rows->along ? column : rows->at[axis]));
    return weight_at(rules, box);
}

int64_t ledger_multiply(const LedgerRules *rules, Contents *c, const Contents *a, const Contents *b,
                        const Extract *extract, int depth_axis) {
    if (a->copy_of == OPERAND_B && b->copy_of == OPERAND_A)
        return ledger_multiply(rules, c, b, a, extract, depth_axis);
    if (!is_problems_product(a, b, extract->box, depth_axis)) {
        contents_lose_track(c, 0, extract);
        return 0;
    }
    const Range depth = extract->box[DIM_K];
    const uint64_t fingerprint = fingerprint_of_depth(depth);
    const Strides strides = contents_cell_strides(c, extract->cell_box, 0);
    int64_t most_depth = 0;
    Rows rows = rows_of(&c->axes, extract->cell_box);
    do {
        Cell *row = c->cells + rows_offset(&rows, &strides);
        for (int64_t i = 0; i < rows.length; i++) {
            row[i].fingerprint +=
                fingerprint * (rules->loose_axes ? weight_of_product(rules, a, b, &rows, i) : 1);
            row[i].depth += (uint32_t)depth.length;
            most_depth = max64(most_depth, row[i].lost_at ? 0 : row[i].depth);
        }
    } while (rows_next(&rows));
    return most_depth;
}

/* What one input gives to one cell. Each element of a cell along the reduced axis holds all that it records.
 */
static void add_input(const LedgerRules *rules, const Term *last, const Cell *first, const Strides *strides,
                      const Extract *extract, Cell *sum) {
    if (last->kind != TERM_REDUCE) {
        cell_add(sum, first);
        return;
    }
    const Range cells = extract->cell_box[last->axis];
    for (int64_t i = 0; i < cells.length; i++) {
        const Cell *cell = &first[i * strides->step[last->axis]];
        const uint64_t times = (uint64_t)borders_elements(rules->borders, last->axis, cells.start + i).length;
        cell_add(sum, &(Cell){cell->fingerprint * times, (uint32_t)(cell->depth * times),
                              (uint16_t)(cell->olds * times), cell->lost_at});
    }
}

void ledger_add_up(const LedgerRules *rules, const Term *terms, int count, const Contents *const *inputs,
                   const Extract *extract, Contents *to) {
    Strides sources[FORMULA_MOST_TERMS];
    for (int term = 0; term < count; term++)
        if (terms[term].kind == TERM_INPUT)
            sources[term] = contents_cell_strides(inputs[terms[term].index], extract->cell_box, 0);
    const Strides targets = contents_cell_strides(to, extract->cell_box, 0);
    Rows rows = rows_of(&to->axes, extract->cell_box);
    do {
        for (int64_t i = 0; i < rows.length; i++) {
            Cell sum = {0};
            for (int term = 0; term < count; term++) {
                if (terms[term].kind != TERM_INPUT)
                    continue;
                const int64_t offset =
                    rows_offset(&rows, &sources[term]) + i * sources[term].step[rows.along];
                add_input(rules, &terms[count - 1], inputs[terms[term].index]->cells + offset, &sources[term],
                          extract, &sum);
            }
            to->cells[rows_offset(&rows, &targets) + i] = sum;
        }
    } while (rows_next(&rows));
}
