/* Decides how much of a trace can be checked, runs it on each draw of numbers, and says what was found. */
#include "studies/verify/verify.h"

#include "isa/product.h"
#include "isa/text/parse.h"
#include "models/evaluate.h"
#include "models/other_kernels.h"
#include "studies/verify/draw.h"
#include "studies/verify/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A trace is run on further draws while they take fewer operations than this together. */
#define DRAWS_OPERATIONS 5e8
enum { MOST_DRAWS = 4096 };

static bool name_file(const Checker *checker, Error *error) {
    return trace_locate(checker->trace, checker->path, error);
}

static Checker begin_checker(const Trace *trace, const Problem *problem, const char *path,
                             const Monitor *monitor, Error *error) {
    Checker checker = {
        .trace = trace,
        .problem = trace_names_product(trace) ? problem : NULL,
        .path = path,
        .flow = flow_find(trace, problem->beta),
        .members = trace->has_grid ? trace->role_count : trace->members,
        .team_count = trace->has_grid ? work_list_blocks(trace) : trace->teams,
        .monitor = monitor,
        .error = error,
    };
    for (int i = 0; i < trace->statement_count; i++)
        checker.has_signals |= trace->statements[i].op == OP_POST || trace->statements[i].op == OP_AWAIT;
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++)
        checker.leaves_epilogue |=
            each->op == OP_COPY && each->tensor == OPERAND_C &&
            (trace->has_grid ? statement_adds_to_tensor(each) : each->mode == COPY_PARTIAL);
    if (checker.problem)
        checker.frame = problem_frame(problem);
    for (int i = 0; i < trace->tensor_count; i++)
        checker.needs_numbers |= trace->tensors[i].expected.count > 0;
    return checker;
}

static bool divide_into_cells(Checker *plan, AxisSet axes, Borders *borders) {
    const Trace *trace = plan->trace;
    for (int place = 0; place < PLACE_COUNT; place++) {
        if ((plan->flow.watched | plan->flow.ledgers) & PLACE_BIT(place))
            axes |= place_axes(trace, place)->set;
        for (int axis = 0; (plan->flow.ledgers & PLACE_BIT(place)) && axis < DIM_K; axis++)
            if (trace->axes[axis].extent > 1)
                plan->rules.loose_axes |= AXIS_BIT(axis) & ~place_axes(trace, place)->set;
    }
    plan->rules.borders = borders;
    return borders_find(trace, axes, VERIFY_MOST_CELLS, borders) ? limits_check_cells(plan)
                                                                 : error_out_of_memory(plan->error);
}

/* A steep draw is left out if the expectations themselves overflow on it. */
static bool run_draw(const Checker *plan, const Needs *needs, Draw draw, Verdict *verdict) {
    Checker checker = *plan;
    DrawOutcome outcome = memory_create(&checker) ? DRAW_READY : DRAW_FAILED;
    if (outcome == DRAW_READY && checker.needs_numbers)
        outcome = draw_numbers(&checker, needs, draw);
    if (outcome == DRAW_NOT_FINITE && !draw.is_steep)
        name_file(plan, plan->error);
    const bool right = outcome == DRAW_READY && teams_run(&checker) && judge_outputs(&checker);
    if (outcome == DRAW_READY) {
        checker.verdict.draws = verdict->draws + checker.verdict.with_numbers;
        *verdict = checker.verdict;
    }
    memory_free(&checker);
    if (!right && outcome == DRAW_READY && draw.is_steep && plan->error->kind != ERROR_INTERRUPTED) {
        const Error found = *plan->error;
        error_set(plan->error, found.kind,
                  "%s, once an input is so large that exp overflows unless the maximum is taken off",
                  found.message);
    }
    return right || (outcome == DRAW_NOT_FINITE && draw.is_steep);
}

static bool run_draws(Checker *plan, Verdict *verdict) {
    if (!plan->flow.outputs) {
        error_set(
            plan->error, ERROR_INPUT,
            "the trace has nothing to be verified against: give it a 'problem' line, or an 'expect' line for "
            "each result");
        return name_file(plan, plan->error);
    }
    const Needs needs = draw_needs(plan->trace);
    plan->verdict.is_exact = needs.stays_whole && (!plan->problem || numbers_stay_whole(plan->problem));
    plan->verdict.actors = saturating_mul(plan->team_count, plan->members);
    Borders borders = {0};
    double operations = 0;
    bool right =
        limits_check_size(plan, &operations) && divide_into_cells(plan, needs.extreme_axes, &borders);
    const AxisList along = contents_axes(plan->trace, needs.extreme_axes);
    const int64_t affordable = right ? (int64_t)fmin(DRAWS_OPERATIONS / operations, MOST_DRAWS) : 0;
    const int count = (int)clamp64(affordable, 1, box_volume(&along, borders.all));
    for (int number = 0; right && number < count; number++)
        right = run_draw(plan, &needs, (Draw){number, count, false}, verdict);
    for (int number = 0; right && needs.guards_exp && number < count; number++)
        right = run_draw(plan, &needs, (Draw){number, count, true}, verdict);
    borders_free(&borders);
    plan->rules.borders = NULL;
    return right;
}

static bool machine_runs(const Machine *machine, const Problem *problem, const Trace *trace, Error *error) {
    PricedTrace priced = {0};
    const bool runs = machine->family->price(&(Job){machine, problem}, trace, &priced, error);
    free(priced.platform.model);
    return runs;
}

typedef struct {
    const Monitor *monitor;
    Verdict *verdict;
} Others;

static bool verify_other_kernel(void *context, const Job *job, const OtherKernel *kernel, const Trace *trace,
                                Error *error) {
    const Others *others = context;
    Verdict *verdict = others->verdict;
    Verdict own;
    if (!verify_trace(job->machine, trace, NULL, others->monitor, &own, error))
        return error && error->kind == ERROR_INPUT; /* past a limit: the verdict does not name it */
    verdict->other_kernels[verdict->other_kernel_count++] = kernel->name;
    return true;
}

/* A fault says more than the machine's refusal does, and that says more than a limit of verify's. */
bool verify_trace(const Machine *machine, const Trace *trace, const char *path, const Monitor *monitor,
                  Verdict *verdict, Error *error) {
    Problem problem = problem_default();
    Error refusal = {0};
    Error found = {0};
    *verdict = (Verdict){0};
    const bool is_sound = evaluate_trace_problem(machine, trace, &problem, &refusal);
    const bool runs = is_sound && machine_runs(machine, &problem, trace, &refusal);
    Checker plan = begin_checker(trace, &problem, path, monitor, &found);
    const bool right = (is_sound || refusal.kind == ERROR_REFUSED) && types_check(&plan) && is_sound &&
                       run_draws(&plan, verdict);
    if (right && runs)
        return !verdict->with_numbers ||
               other_kernels_each(&(Job){machine, &problem}, trace, verify_other_kernel,
                                  &(Others){monitor, verdict}, error);
    if (runs || (!right && found.kind == ERROR_REFUSED))
        return error_set(error, found.kind, "%s", found.message);
    error_set(error, refusal.kind, "%s", refusal.message);
    return name_file(&plan, error);
}

static void describe_numbers(const Verdict *verdict, Text *text) {
    text_printf(text, "on random %s, ", verdict->is_exact ? "integers" : "numbers");
    for (int i = 0; i < verdict->output_count; i++)
        text_printf(text, "%s%s",
                    i == 0                          ? ""
                    : i + 1 < verdict->output_count ? ", "
                                                    : " and ",
                    verdict->outputs[i]);
    text_printf(text, " %s ", verdict->output_count > 1 ? "are" : "is");
    if (verdict->is_exact)
        text_printf(text, "exactly right");
    else
        text_printf(text, "right to %.0f digits", -log10(VERIFY_TOLERANCE));
    text_printf(text, " (elements: %" PRId64, verdict->compared);
    if (verdict->draws > 1)
        text_printf(text, ", runs: %d", verdict->draws);
    text_printf(text, ").");
}

void verdict_describe(const Verdict *verdict, Text *text) {
    text_printf(text, "%s races (actors: %" PRId64 ", copies: %" PRId64,
                verdict->with_coverage ? "Every product is added once, and nothing" : "Nothing",
                verdict->actors, verdict->copies);
    if (verdict->computes > 0)
        text_printf(text, ", products: %" PRId64, verdict->computes);
    if (verdict->formulas > 0)
        text_printf(text, ", maps and reductions: %" PRId64, verdict->formulas);
    text_printf(text, "); ");
    if (verdict->with_numbers)
        describe_numbers(verdict, text);
    else
        text_printf(text, "at this size only coverage and order are checked, without numbers.");
    for (int i = 0; i < verdict->other_kernel_count; i++)
        text_printf(text, " Its %s kernel is right too.", verdict->other_kernels[i]);
}
