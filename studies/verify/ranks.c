#include "studies/verify/ranks.h"

#include "base/arith.h"
#include "base/figure.h"
#include "models/chips/call.h"
#include "models/chips/kernels.h"
#include "models/chips/ways.h"
#include "models/evaluate.h"
#include "studies/verify/rank_memory.h"
#include "studies/verify/verify.h"

#include <stdlib.h>

/* As written; each step as late as the last ones allow; and likewise from steps picked at random. */
enum { ORDER_WRITTEN, ORDER_LATEST, ORDER_RANDOM, ORDER_COUNT };

typedef struct {
    const Program *program;
    RankMemory *memory;
    const Deed **deed_of; /* each step's, or NULL */
    bool *is_taken;
    int32_t *pending; /* a stack */
    const Monitor *monitor;
} Replay;

void deeds_add(void *deeds, const Deed *deed) {
    Deeds *list = deeds;
    if (list->count == list->capacity) {
        Deed *all = realloc(list->all, (size_t)(2 * list->capacity + 64) * sizeof *all);
        list->failed |= !all;
        if (!all)
            return;
        list->all = all;
        list->capacity = 2 * list->capacity + 64;
    }
    list->all[list->count++] = *deed;
}

static bool is_due(const Replay *replay, int32_t step) {
    return step != NO_STEP && !replay->is_taken[step];
}

/* Takes a step, and before it only those that it needs. */
static void take(const Replay *replay, int32_t goal) {
    int32_t count = 0;
    for (replay->pending[count++] = goal;
         count > 0 && !replay->is_taken[goal] && !monitor_stopped(replay->monitor);) {
        const int32_t step = replay->pending[count - 1];
        const int32_t *after = replay->program->steps[step].after;
        if (is_due(replay, after[0]) || is_due(replay, after[1])) {
            replay->pending[count++] = is_due(replay, after[1]) ? after[1] : after[0];
            continue;
        }
        replay->is_taken[step] = true;
        count--;
        if (replay->deed_of[step])
            rank_memory_apply(replay->memory, replay->deed_of[step]);
    }
}

static void apply_notes(RankMemory *memory, const Deeds *deeds, DeedKind kind) {
    for (const Deed *deed = deeds->all; deed < deeds->all + deeds->count; deed++)
        if (deed->kind == kind)
            rank_memory_apply(memory, deed);
}

static bool replay_in_order(const Replay *replay, const Deeds *deeds, int order, Error *error) {
    const int32_t count = replay->program->count;
    uint64_t random = 0;
    rank_memory_clear(replay->memory);
    apply_notes(replay->memory, deeds, DEED_HOLD);
    for (int32_t i = 0; i < count; i++)
        replay->is_taken[i] = false;
    for (int32_t i = 0; i < count && order != ORDER_WRITTEN; i++)
        take(replay, order == ORDER_LATEST ? count - 1 - i : (int32_t)random_below(&random, count));
    for (int32_t i = 0; i < count; i++)
        take(replay, i);
    if (monitor_stopped(replay->monitor))
        return error_set(error, ERROR_INTERRUPTED, "interrupted");
    apply_notes(replay->memory, deeds, DEED_KEEP);
    return rank_memory_conclude(replay->memory, error);
}

bool verify_deeds(const Problem *problem, const Script *script, const Deeds *deeds, const Monitor *monitor,
                  RankVerdict *verdict, Error *error) {
    const size_t count = (size_t)script->program.count + 1;
    RankMemory memory;
    const Replay replay = {&script->program,
                           &memory,
                           (const Deed **)calloc(count, sizeof(const Deed *)),
                           calloc(count, sizeof(bool)),
                           calloc(count, sizeof(int32_t)),
                           monitor};
    bool ok = rank_memory_open(problem, script->fabric->ranks, &memory, error);
    if (ok &&
        (deeds->failed || script->program.failed || !replay.deed_of || !replay.is_taken || !replay.pending)) {
        error_out_of_memory(error);
        ok = false;
    }
    *verdict = (RankVerdict){.orders = ORDER_COUNT};
    for (const Deed *deed = deeds->all; ok && deed < deeds->all + deeds->count; deed++) {
        if (deed->step != NO_STEP)
            replay.deed_of[deed->step] = deed;
        verdict->messages += deed->from != deed->to;
        verdict->products += deed->depth.count > 0;
    }
    for (int order = 0; ok && order < ORDER_COUNT; order++)
        ok = replay_in_order(&replay, deeds, order, error);
    verdict->compared = memory.compared;
    rank_memory_close(&memory);
    free((void *)replay.deed_of);
    free(replay.is_taken);
    free(replay.pending);
    return ok;
}

static bool verify_kernels(const Kernels *kernels, const Monitor *monitor, Error *error) {
    if (kernels->failure.kind != ERROR_NONE)
        return error_set(error, kernels->failure.kind, "%s", kernels->failure.message);
    for (const LocalKernel *kernel = kernels->all; kernel < kernels->all + kernels->count; kernel++) {
        Trace trace;
        Verdict verdict;
        if (!evaluate_lower(&(Job){&kernels->machine, &kernel->result.problem}, &kernel->result.schedule,
                            &trace, error) ||
            !verify_trace(&kernels->machine, &trace, NULL, monitor, &verdict, error))
            return error_prefix(error, "a rank's product: ");
    }
    return true;
}

static bool verify_product(const Result *result, Script *script, const Monitor *monitor, RankVerdict *verdict,
                           Error *error) {
    const RankGrid grid = grid_make(&result->problem, result->schedule.way);
    Kernels kernels;
    ProductWriter writer = {&grid, kernels_cost, &kernels};
    bool ok = kernels_open(script->fabric->machine, &grid, &result->schedule,
                           &(SimOptions){.monitor = monitor}, &kernels, error) &&
              product_open(&writer, error);
    for (int64_t panel = 0; ok && panel < grid.panels; panel++)
        product_write_panel(&writer, script, panel);
    if (ok)
        product_write_end(&writer, script);
    ok = ok && verify_deeds(&result->problem, script, script->context, monitor, verdict, error) &&
         verify_kernels(&kernels, monitor, error);
    verdict->kernels = kernels.count;
    product_close(&writer);
    kernels_close(&kernels);
    return ok;
}

bool verify_ranks(const Machine *machine, const Result *result, const Monitor *monitor, RankVerdict *verdict,
                  Error *error) {
    const Problem *problem = &result->problem;
    Fabric fabric;
    if (!fabric_make(&(Job){machine, problem}, NULL, &fabric, error))
        return false;
    const Estimate estimate = estimate_of(&fabric, problem, result->schedule.way);
    if (estimate.panel_messages * estimate.panels > WAY_MOST_MESSAGES)
        return error_set(error, ERROR_INPUT,
                         "all the panels take over %s messages, which is the limit; verify deeper ones",
                         FIGURE(STYLE_COUNT, WAY_MOST_MESSAGES));
    Deeds deeds = {0};
    Script script = script_start(&fabric, result->schedule.way);
    script.witness = deeds_add;
    script.context = &deeds;
    if (problem->kind == PROBLEM_COLLECTIVE)
        call_write(&problem->distribution, way_chunks(result->schedule.way), &script);
    const bool ok = problem->kind == PROBLEM_COLLECTIVE
                        ? verify_deeds(problem, &script, &deeds, monitor, verdict, error)
                        : verify_product(result, &script, monitor, verdict, error);
    program_free(&script.program);
    free(deeds.all);
    return ok;
}

void rank_verdict_describe(const RankVerdict *verdict, const Result *result, Text *text) {
    const bool is_product = result->problem.kind == PROBLEM_PRODUCT;
    if (result->ranks.count == 1)
        text_printf(text,
                    "This schedule uses one rank, so it tests no exchange; set grid_m or grid_n for that. ");
    text_printf(text, "All %s elements equal %s, after %s message%s", FIGURE(STYLE_COUNT, verdict->compared),
                is_product ? "a plain GEMM's" : "what the collective defines",
                FIGURE(STYLE_COUNT, verdict->messages), verdict->messages == 1 ? "" : "s");
    if (is_product)
        text_printf(text, " and %s product%s", FIGURE(STYLE_COUNT, verdict->products),
                    verdict->products == 1 ? "" : "s");
    text_printf(text, ", in each of %d orders of the steps.", verdict->orders);
    if (is_product)
        text_printf(text, " %s verified as a trace, with its types, alpha and epilogue.",
                    verdict->kernels > 1 ? "Each distinct product of a rank is" : "A rank's product is");
}
