/* Bounds the time and the memory that verifying takes. */
#include "studies/verify/checker.h"

#include "studies/verify/calculate.h"
#include "studies/verify/numbers.h"

#include <inttypes.h>

#define TRY_SMALLER ". Try the same schedule on a smaller problem"

enum { OPERATIONS_A_STEP = 50, OPERATIONS_AN_ELEMENT = 20 };

/* The longest tile that loops may select, and the name of its class. */
typedef struct {
    int64_t length[TRACE_MOST_AXES];
    int name;
} Bounds;

static double count_steps(const Checker *checker, int first, int end, const Bounds *bounds);

static double count_loop_steps(const Checker *checker, int index, const Bounds *bounds) {
    const Trace *trace = checker->trace;
    const Statement *loop = &trace->statements[index];
    const int end = loop->loop.end + 1;
    Bounds inner = *bounds;
    if (loop->op == OP_WHEN)
        return loop->loop.class_names >> bounds->name & 1U ? count_steps(checker, index + 1, end, bounds) : 0;
    if (loop->op == OP_LOOP) {
        const int64_t length = bounds->length[loop->loop.axis];
        inner.length[loop->loop.axis] = min64(length, loop->loop.size);
        return (double)ceil_div(length, loop->loop.size * loop->deal.ways) *
               count_steps(checker, index + 1, end, &inner);
    }
    double a_tile = 0;
    for (const TileClass *each = trace->classes; each < trace->classes + trace->class_count; each++) {
        inner.name = each->name;
        for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
            inner.length[axis] =
                min64(bounds->length[axis], min64(each->cuts[axis].size, each->cuts[axis].length));
        a_tile +=
            (double)each->count / (double)trace->tile_count * count_steps(checker, index + 1, end, &inner);
    }
    return (double)ceil_div(trace->tile_count, trace->has_grid ? checker->team_count : loop->deal.ways) *
           a_tile;
}

/* What one actor runs of the statements from `first` to `end`, counting every tile as a whole one. */
static double count_steps(const Checker *checker, int first, int end, const Bounds *bounds) {
    double steps = 0;
    for (int i = first; i < end; i++) {
        const Statement *statement = &checker->trace->statements[i];
        steps += statement->first_only ? 1 : 1 + statement->ahead_most - statement->ahead_least;
        if (op_is_loop(statement->op)) {
            steps += count_loop_steps(checker, i, bounds);
            i = statement->loop.end;
        }
    }
    return steps;
}

static bool check_steps(const Checker *checker, double *steps) {
    const Trace *trace = checker->trace;
    Bounds whole = {0};
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
        whole.length[axis] = trace->axes[axis].extent;
    *steps = (1 + count_steps(checker, 0, trace->statement_count, &whole)) * (double)checker->team_count *
             (trace->has_grid ? 1 : trace->members);
    if (*steps > (double)VERIFY_MOST_STEPS)
        return error_set(checker->error, ERROR_INPUT,
                         "verify runs at most %" PRId64 " statements; this trace has up to %.0f" TRY_SMALLER,
                         VERIFY_MOST_STEPS, *steps);
    return !checker->has_signals || checker->team_count <= VERIFY_MOST_SIGNALLING_BLOCKS ||
           error_set(checker->error, ERROR_INPUT,
                     "with signals, verify runs at most %" PRId64 " blocks; this trace has %" PRId64,
                     VERIFY_MOST_SIGNALLING_BLOCKS, checker->team_count);
}

static bool check_for_expect(const Checker *checker, int64_t count, int64_t most, const char *what) {
    return count <= most || error_set(checker->error, ERROR_INPUT,
                                      "an 'expect' is checked on numbers, with at most %" PRId64
                                      " %s; this trace has %" PRId64 ". Try it with shorter axes",
                                      most, what, count);
}

bool limits_check_size(Checker *checker, double *operations) {
    const Trace *trace = checker->trace;
    double steps = 0;
    if (!check_steps(checker, &steps))
        return false;
    Range whole[TRACE_MOST_AXES];
    box_of_everything(trace, whole);
    const int64_t fmas = checker->problem ? (int64_t)(problem_flops(checker->problem) / 2) : 0;
    int64_t elements = checker->problem ? numbers_beside_operands(checker->problem) : 0;
    Effort all = {0};
    for (int tensor = 0; tensor < trace->tensor_count; tensor++) {
        const Effort effort = calculate_effort(trace, &trace->tensors[tensor]);
        all = (Effort){all.operations + effort.operations, max64(all.elements, effort.elements)};
        if ((checker->flow.inputs | checker->flow.watched) & PLACE_BIT(tensor))
            elements += box_volume(&trace->tensors[tensor].axes, whole);
    }
    checker->verdict.with_numbers = fmas <= VERIFY_MOST_FMAS && elements <= VERIFY_MOST_ELEMENTS;
    *operations = OPERATIONS_A_STEP * steps + OPERATIONS_AN_ELEMENT * (double)elements + (double)fmas +
                  2 * (double)all.operations;
    return !checker->needs_numbers ||
           (check_for_expect(checker, elements, VERIFY_MOST_ELEMENTS, "elements in all tensors") &&
            check_for_expect(checker, fmas, VERIFY_MOST_FMAS, "multiply-adds in the problem") &&
            check_for_expect(checker, all.operations, VERIFY_MOST_OPERATIONS, "operations in the formulas") &&
            check_for_expect(checker, all.elements, VERIFY_MOST_ELEMENTS,
                             "results of reductions in a formula"));
}

/* The watched tensors' names, as in "C and W". Returns `names`. */
static const char *name_watched(const Checker *checker, Text *names) {
    for (PlaceSet left = checker->flow.watched; left != 0; left &= left - 1)
        text_printf(names, "%s%s",
                    left == checker->flow.watched ? ""
                    : left & (left - 1)           ? ", "
                                                  : " and ",
                    checker->trace->tensors[__builtin_ctz(left)].name);
    return text_string(names);
}

bool limits_check_cells(const Checker *checker) {
    const Trace *trace = checker->trace;
    const Range *all = checker->rules.borders->all;
    int64_t cells = 0;
    for (int tensor = 0; tensor < trace->tensor_count; tensor++)
        if (checker->flow.watched & PLACE_BIT(tensor))
            cells += box_volume(&trace->tensors[tensor].axes, all);
    if (cells > VERIFY_MOST_CELLS) {
        Text names = {0};
        error_set(checker->error, ERROR_INPUT,
                  "verify follows at most %" PRId64 " pieces of %s; this trace's tiles cut %s into %" PRId64
                  " or more" TRY_SMALLER,
                  VERIFY_MOST_CELLS, name_watched(checker, &names),
                  __builtin_popcount(checker->flow.watched) > 1 ? "them" : "it", cells);
        text_free(&names);
        return false;
    }
    for (int axis = 0; axis < trace->axis_count; axis++)
        if (all[axis].length > VERIFY_MOST_CELLS)
            return error_set(checker->error, ERROR_INPUT,
                             "verify follows at most %" PRId64 " tiles along the axis %s" TRY_SMALLER,
                             VERIFY_MOST_CELLS, trace->axes[axis].name);
    return true;
}

bool limits_check_progress(const Checker *checker) {
    if (monitor_stopped(checker->monitor))
        return error_set(checker->error, ERROR_INTERRUPTED, "interrupted");
    if (checker->needs_numbers && !checker->verdict.with_numbers)
        return error_set(checker->error, ERROR_INPUT,
                         "an 'expect' is checked on numbers, and this trace works on too many. Try it with "
                         "shorter axes");
    if (checker->cells_touched + (checker->has_signals ? checker->pool.visits : 0) <= 2 * VERIFY_MOST_STEPS)
        return true;
    Text names = {0};
    error_set(checker->error, ERROR_INPUT,
              "verify moves at most %" PRId64 " pieces of %s, and this trace moves more" TRY_SMALLER,
              2 * VERIFY_MOST_STEPS, name_watched(checker, &names));
    text_free(&names);
    return false;
}

bool limits_refuse_memory(const Checker *checker) {
    if (checker->spare_bytes >= 0 && checker->archive.spare_bytes >= 0)
        return error_out_of_memory(checker->error);
    return error_set(checker->error, ERROR_INPUT,
                     "verify keeps at most %" PRId64
                     " bytes for a trace's %s, and this one needs more" TRY_SMALLER,
                     VERIFY_MOST_BYTES, checker->spare_bytes < 0 ? "buffers" : "signals");
}
