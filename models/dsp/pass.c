/* Times a map or a reduction on a DSP core.
 *
 * Models: a software-pipelined loop over blocks of the tile, within the core's slots, latencies and
 * registers. Each shape of block is generated and timed once a formula, and a tile takes the fastest.
 * Arithmetic is in the widest operand's type. Blocks at an edge take a whole interval, with the instructions
 * beyond it switched off. Ignores: bank conflicts of strided accesses, the pointers' jump at the end of a row
 * of blocks, and the room that constants and scratch take in AM. The programs have true dependences but no
 * addresses: they are timed, not run. Assumes: rows without gaps; no unit for division or transcendentals;
 * maxima and conversions on the FMA units at their latency; a way from the scalar side into single lanes.
 * None of it has been checked against hardware. */
#include "models/dsp/pass.h"

#include "base/arith.h"
#include "models/dsp/vliw/pass_loop.h"

#include <stdlib.h>

/* Pairs of powers of two whose product is at most BLOCK_MOST_VECTORS. */
enum { SHAPE_COUNT = 28 };

/* A run takes fixed_cycles + step_cycles a step. A shape that does not fit has no step_cycles. */
typedef struct {
    BlockShape shape;
    bool reloads_constants;
    int64_t fixed_cycles, step_cycles;
} LoopTiming;

typedef struct {
    uint64_t core_hash;
    Pass pass;
} PassKey;

static bool check_operand(const PassOperand *operand, Error *error) {
    if (operand->place != LEVEL_LOCAL && operand->place != LEVEL_NEAR)
        return error_set(error, ERROR_REFUSED, "a DSP core computes only on tiles in AM or SM");
    return operand->dtype == DTYPE_FP64 || operand->dtype == DTYPE_FP32 || operand->dtype == DTYPE_FP16 ||
           error_set(error, ERROR_REFUSED, "a DSP core computes in fp64, fp32 and fp16, not in %s",
                     dtype_name((Dtype)operand->dtype));
}

static bool check_pass(const Pass *pass, Error *error) {
    if (pass->kind != PASS_MAP && pass->kind != PASS_REDUCE)
        return error_set(error, ERROR_REFUSED,
                         "a DSP core's passes are maps and reductions: a product needs a micro-kernel, and a "
                         "copy needs DMA");
    if (pass->rows < 1 || pass->columns < 1 || pass->term_count < 1)
        return error_set(error, ERROR_REFUSED, "a pass needs a formula, and a tile that is not empty");
    if (saturating_mul(pass->rows, pass->columns) == saturating_mul(INT64_MAX, 2))
        return error_set(error, ERROR_REFUSED, "the tile has too many elements to count");
    if (pass->kind == PASS_MAP &&
        ((pass->rows > 1 && !pass->result.has_rows) || (pass->columns > 1 && !pass->result.has_columns)))
        return error_set(error, ERROR_REFUSED, "a map's result needs every axis of its tile");
    for (int i = 0; i < pass->source_count; i++)
        if (!check_operand(&pass->sources[i], error))
            return false;
    return check_operand(&pass->result, error);
}

static PassOperand *operand_at(Pass *pass, int index) {
    return index == pass->source_count ? &pass->result : &pass->sources[index];
}

/* Chooses the arithmetic. A tile whose operands all run on from row to row becomes one long row. */
static Pass simplify(Pass pass) {
    if (pass.result.has_rows && pass.result.has_columns)
        pass.kind = PASS_MAP;
    bool is_flat = true;
    pass.arithmetic = pass.result.dtype;
    for (int i = 0; i <= pass.source_count; i++) {
        PassOperand *operand = operand_at(&pass, i);
        if (dtype_bits((Dtype)operand->dtype) > dtype_bits((Dtype)pass.arithmetic))
            pass.arithmetic = operand->dtype;
        operand->crosswise = operand->crosswise && operand->has_rows && operand->has_columns &&
                             pass.rows > 1 && pass.columns > 1;
        if (pass.kind == PASS_MAP && pass.columns == 1)
            operand->has_columns = operand->has_rows;
        if (pass.kind == PASS_MAP && pass.rows == 1)
            operand->has_rows = operand->has_columns;
        is_flat = is_flat && !operand->crosswise && !operand->has_rows == !operand->has_columns;
    }
    if (is_flat) {
        pass.columns *= pass.rows;
        pass.rows = 1;
    }
    return pass;
}

static bool prepare(PassLoop *loop, const LoopTiming *timing, Error *error) {
    loop->shape = timing->shape;
    loop->interval_cycles = 0;
    return !pass_loop_build(loop, timing->reloads_constants) || pass_loop_schedule(loop, error);
}

/* Every step adds one interval, so a run that goes twice round its loop times all others. */
static bool time_shape(PassLoop *loop, LoopTiming *timing, Error *error) {
    if (!prepare(loop, timing, error))
        return false;
    timing->reloads_constants = loop->interval_cycles == 0 && loop->flow.constant_count > 0;
    if (timing->reloads_constants && !prepare(loop, timing, error))
        return false;
    if (loop->interval_cycles == 0)
        return true;
    const int64_t steps = ceil_div(loop->span_cycles, loop->interval_cycles) + 1;
    VliwProgram program;
    VliwTiming run = {0};
    const bool ran =
        pass_loop_generate(loop, steps, &program, error) && vliw_time(loop->core, &program, &run, error);
    vliw_program_free(&program);
    timing->step_cycles = loop->interval_cycles;
    timing->fixed_cycles = run.cycles - steps * loop->interval_cycles;
    return ran;
}

static bool time_shapes(const Machine *machine, PassLoop *loop, LoopTiming (*timings)[SHAPE_COUNT],
                        Error *error) {
    PassKey key = {machine->core_hash, *loop->pass};
    key.pass.rows = key.pass.columns = 0;
    if (memo_get(machine->memo, &key, sizeof key, timings, sizeof *timings))
        return true;
    LoopTiming *timing = *timings;
    for (int rows = 1; rows <= BLOCK_MOST_VECTORS; rows *= 2) {
        for (int vectors = 1; rows * vectors <= BLOCK_MOST_VECTORS; vectors *= 2) {
            *timing = (LoopTiming){.shape = {rows, vectors}};
            if (!time_shape(loop, timing++, error))
                return false;
        }
    }
    memo_put(machine->memo, &key, sizeof key, timings, sizeof *timings);
    return true;
}

static bool time_fastest(const Machine *machine, PassLoop *loop, PassTiming *timing, Error *error) {
    LoopTiming timings[SHAPE_COUNT];
    if (!time_shapes(machine, loop, &timings, error))
        return false;
    const int lanes = loop->core->vector_bytes / dtype_bytes((Dtype)loop->pass->arithmetic);
    const LoopTiming *fastest = NULL;
    *timing = (PassTiming){0};
    for (const LoopTiming *each = timings; each < timings + SHAPE_COUNT; each++) {
        const LoopRuns runs = pass_loop_runs(loop->pass, each->shape, lanes);
        const double cycles =
            runs.runs * ((double)each->fixed_cycles + (double)runs.steps * (double)each->step_cycles);
        if (each->step_cycles > 0 && (!fastest || cycles < timing->cycles)) {
            fastest = each;
            timing->cycles = cycles;
        }
    }
    if (!fastest)
        return error_set(error, ERROR_REFUSED,
                         "the formula needs more than the core's %d vector registers; split it",
                         loop->core->vector_registers);
    return prepare(loop, fastest, error) && pass_loop_count(loop, &timing->counters, error);
}

bool dsp_time_pass(const Machine *machine, const Pass *pass, PassTiming *timing, Error *error) {
    if (!check_pass(pass, error))
        return false;
    const PassKey key = {machine->core_hash, simplify(*pass)};
    if (memo_get(machine->memo, &key, sizeof key, timing, sizeof *timing))
        return true;
    PassLoop *loop = malloc(sizeof *loop);
    if (!loop)
        return error_out_of_memory(error);
    const VliwCore core = generator_core(machine);
    loop->core = &core;
    loop->pass = &key.pass;
    const bool timed = time_fastest(machine, loop, timing, error);
    free(loop);
    if (timed)
        memo_put(machine->memo, &key, sizeof key, timing, sizeof *timing);
    return timed;
}
