/* Decides how much of a trace can be checked, runs its teams, and judges what they leave in C. */
#include "studies/verify/verify.h"

#include "base/arith.h"
#include "models/evaluate.h"
#include "studies/verify/checker.h"
#include "studies/verify/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t count_teams(const Checker *checker) {
    const Trace *trace = checker->trace;
    if (!trace->has_grid)
        return trace->teams;
    const int64_t tiles = grid_tile_count(&trace->grid, checker->extent);
    return trace->grid.blocks > 0 ? min64(trace->grid.blocks, tiles) : tiles;
}

/* What one actor runs of the statements from `first` to `end`, counting every tile as a whole one. */
static double count_steps(const Checker *checker, int first, int end, const int64_t lengths[DIM_COUNT]) {
    const Grid *grid = &checker->trace->grid;
    double steps = 0;
    for (int i = first; i < end; i++) {
        const Statement *statement = &checker->trace->statements[i];
        int64_t inner[DIM_COUNT] = {lengths[DIM_BATCH], lengths[DIM_M], lengths[DIM_N], lengths[DIM_K]};
        int64_t trips = 0;
        if (statement->op == OP_LOOP) {
            trips = ceil_div(lengths[statement->loop.dim], statement->loop.size * statement->deal.ways);
            inner[statement->loop.dim] = min64(lengths[statement->loop.dim], statement->loop.size);
        } else if (statement->op == OP_GRID) {
            const int64_t tile[DIM_COUNT] = {1, grid->tile_m, grid->tile_n, grid->slice_k};
            trips = ceil_div(grid_tile_count(grid, checker->extent), count_teams(checker));
            for (int dim = 0; dim < DIM_COUNT; dim++)
                inner[dim] = min64(inner[dim], tile[dim]);
        }
        steps += statement->first_only ? 1 : 1 + statement->ahead_most - statement->ahead_least;
        if (trips > 0) {
            steps += (double)trips * count_steps(checker, i + 1, statement->loop.end + 1, inner);
            i = statement->loop.end;
        }
    }
    return steps;
}

static bool check_steps(const Checker *checker) {
    const Trace *trace = checker->trace;
    const double steps = (1 + count_steps(checker, 0, trace->statement_count, checker->extent)) *
                         (double)count_teams(checker) * (trace->has_grid ? 1 : trace->members);
    return steps <= (double)VERIFY_MOST_STEPS ||
           error_set(checker->error, ERROR_INPUT,
                     "verify runs at most %" PRId64 " statements; this trace has up to %.0f. Try the same "
                     "schedule on a smaller problem",
                     VERIFY_MOST_STEPS, steps);
}

static bool check_buffers(const Checker *checker, const Machine *machine) {
    const Problem *problem = checker->problem;
    for (int i = 0; i < checker->trace->buffer_count; i++) {
        const Buffer *buffer = &checker->trace->buffers[i];
        const int64_t input_bytes = dtype_bytes(problem->dtype);
        const int64_t bytes =
            buffer->operand == OPERAND_C ? min64(input_bytes, dtype_bytes(problem->out_dtype)) : input_bytes;
        if (buffer->element_bytes < bytes)
            return fault(checker, NULL, NULL, "%s has elements of %d bytes, and its operand needs %" PRId64,
                         buffer->name, buffer->element_bytes, bytes);
    }
    PricedTrace priced = {0};
    const bool fits =
        machine->family->price(&(Job){machine, problem}, checker->trace, &priced, checker->error);
    free(priced.platform.model);
    return fits || (checker->path && error_prefix(checker->error, "%s: ", checker->path));
}

/* Blocks that add their slices of K to C rely on the host to clear it first. */
static bool c_starts_cleared(const Checker *checker) {
    bool accumulates = false;
    for (int i = 0; i < checker->trace->statement_count; i++)
        accumulates |= checker->trace->statements[i].mode == COPY_ACCUMULATE;
    return accumulates && checker->trace->has_grid && !checker->problem->beta;
}

static bool create_memory(Checker *checker) {
    if (!cuts_find(checker->trace, checker->extent, VERIFY_MOST_CELLS, &checker->cuts, checker->error))
        return false;
    Range whole[DIM_COUNT];
    for (int dim = 0; dim < DIM_COUNT; dim++)
        whole[dim] = (Range){0, checker->extent[dim]};
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        Extract extract = {.box = box_of_tile(whole, (Operand)operand),
                           .with_numbers = checker->verdict.with_numbers};
        for (int side = 0; operand == OPERAND_C && side < SIDE_COUNT; side++)
            extract.cell_box.side[side].length = checker->cuts.cells[side];
        if (!block_reset(&checker->memory[operand], &extract, 1))
            return error_out_of_memory(checker->error);
    }
    const Block *c = &checker->memory[OPERAND_C];
    const uint32_t olds = !c_starts_cleared(checker);
    for (int64_t i = 0; i < c->cell_room; i++)
        c->cells[i].olds = olds;
    checker->c_histories = calloc((size_t)c->cell_room, sizeof(History));
    return checker->c_histories || error_out_of_memory(checker->error);
}

/* The store that last changed a cell of C, or NULL. */
static const Statement *last_store(const Checker *checker, int64_t index) {
    const History *history = &checker->c_histories[index];
    for (int32_t entry = history->others; entry != 0; entry = checker->pool.entries[entry].next) {
        if (checker->pool.entries[entry].access.kind == ACCESS_ACCUMULATE)
            return &checker->trace->statements[checker->pool.entries[entry].access.statement];
    }
    return history->write.number > 0 ? &checker->trace->statements[history->write.statement] : NULL;
}

static bool explain_cell(const Checker *checker, int64_t index) {
    const Cell *cell = &checker->memory[OPERAND_C].cells[index];
    const Statement *store = last_store(checker, index);
    const Box box = cuts_elements(&checker->cuts, index);
    char place[BOX_TEXT_BYTES];
    describe_box(checker, OPERAND_C, &box, place);
    if (!store)
        return fault(checker, NULL, NULL, "a tile is missing: %s is never stored", place);
    if (cell->depth != checker->extent[DIM_K])
        return fault(checker, NULL, store,
                     "leaves %s with %" PRIu32 " of the %" PRId64 " values of K: a tile is %s", place,
                     cell->depth, checker->extent[DIM_K],
                     cell->depth < checker->extent[DIM_K] ? "missing" : "added twice");
    if (cell->olds != checker->problem->beta)
        return fault(checker, NULL, store,
                     "leaves %s with %" PRIu32 " times its old contents, but beta is %d", place, cell->olds,
                     checker->problem->beta);
    return fault(checker, NULL, store, "leaves %s with one tile of K added twice and another missing", place);
}

static bool check_coverage(const Checker *checker) {
    const Block *c = &checker->memory[OPERAND_C];
    const uint64_t all_of_k = depth_fingerprint((Range){0, checker->extent[DIM_K]});
    for (int64_t i = 0; i < c->cell_room; i++) {
        const Cell *cell = &c->cells[i];
        if (cell->fingerprint != all_of_k || cell->depth != checker->extent[DIM_K] ||
            cell->olds != checker->problem->beta)
            return explain_cell(checker, i);
    }
    return true;
}

static bool check_numbers(Checker *checker, const float *expected) {
    const Block *c = &checker->memory[OPERAND_C];
    const Problem *problem = checker->problem;
    for (int64_t i = 0; i < box_volume(&c->box); i++) {
        if (c->numbers[i] != expected[i])
            return fault(checker, NULL, NULL,
                         "C[%" PRId64 ",%" PRId64 "] of batch entry %" PRId64 " is %.0f and should be %.0f",
                         i / problem->n % problem->m, i % problem->n, i / problem->n / problem->m,
                         c->numbers[i], expected[i]);
    }
    checker->verdict.compared = box_volume(&c->box);
    return true;
}

static bool run_and_judge(Checker *checker) {
    const Block *memory = checker->memory;
    float *expected = NULL;
    if (checker->verdict.with_numbers) {
        expected = numbers_create(checker->problem, memory[OPERAND_A].numbers, memory[OPERAND_B].numbers,
                                  memory[OPERAND_C].numbers, c_starts_cleared(checker));
        if (!expected)
            return error_out_of_memory(checker->error);
    }
    const int64_t teams = count_teams(checker);
    bool right = true;
    for (int64_t team = 0; right && team < teams; team++)
        right = team_run(checker, team, teams);
    checker->verdict.actors = teams * checker->members;
    right = right && check_coverage(checker) &&
            (!expected || !checker->verdict.with_numbers || check_numbers(checker, expected));
    free(expected);
    return right;
}

bool verify_trace(const Machine *machine, const Trace *trace, const char *path, Verdict *verdict,
                  Error *error) {
    Problem problem;
    if (!evaluate_trace_problem(machine, trace, &problem, error))
        return path && error_prefix(error, "%s: ", path);
    Checker checker = {
        .trace = trace,
        .problem = &problem,
        .path = path,
        .extent =
            {[DIM_BATCH] = problem.batch, [DIM_M] = problem.m, [DIM_N] = problem.n, [DIM_K] = problem.k},
        .members = trace->has_grid ? trace->role_count : trace->members,
        .verdict.with_numbers = problem_flops(&problem) <= 2.0 * VERIFY_MOST_FMAS &&
                                numbers_count(&problem) <= VERIFY_MOST_ELEMENTS,
        .error = error,
    };
    const bool right = check_buffers(&checker, machine) && check_steps(&checker) && create_memory(&checker) &&
                       team_create(&checker) && run_and_judge(&checker);
    *verdict = checker.verdict;
    team_free(&checker);
    for (int operand = 0; operand < OPERAND_COUNT; operand++)
        block_free(&checker.memory[operand]);
    free(checker.c_histories);
    free(checker.pool.entries);
    cuts_free(&checker.cuts);
    return right;
}

void verdict_describe(const Verdict *verdict, Text *text) {
    text_printf(text,
                "Every product is added once, and nothing races (actors: %" PRId64 ", copies: %" PRId64
                ", products: %" PRId64 "); ",
                verdict->actors, verdict->copies, verdict->computes);
    if (verdict->with_numbers)
        text_printf(text, "on random integers, C is exactly right (elements: %" PRId64 ").",
                    verdict->compared);
    else
        text_printf(text, "at this size only coverage and order are checked, without numbers.");
}
