/* What the DSP model asks of its core.
 *
 * Models: micro-kernels as generated instructions on the VLIW pipeline, from the call to the return. Passes
 * over a tile are bound by the core's slots, with one fill and drain.
 * Ignores: the scratch space of the dot product's reduction, and whatever the pipeline ignores. */
#include "models/dsp/microkernel.h"

#include "base/arith.h"
#include "models/dsp/keys.h"
#include "models/dsp/vliw/generator.h"

#include <inttypes.h>

/* A call takes fixed_cycles + step_cycles for each step_depth values of K begun. */
typedef struct {
    int64_t fixed_cycles, step_cycles, step_depth;
} KernelTiming;

static const char *kind_name(MicroKind kind) {
    return kind == MICRO_DOT ? "dot-product" : "outer-product";
}

bool microkernel_fits(const Machine *machine, const MicroKernel *kernel, Error *why) {
    const int64_t held = min64(machine_whole(machine, DSP_VECTOR_REGISTERS), VLIW_MOST_VECTOR_REGISTERS);
    const int64_t needed = registers_needed(kernel, machine_whole(machine, DSP_VECTOR_BYTES));
    return needed <= held || error_set(why, ERROR_REFUSED,
                                       "a core has %" PRId64 " vector registers; the %" PRId64 "x%" PRId64
                                       " %s micro-kernel needs %" PRId64,
                                       held, kernel->mr, kernel->nr, kind_name(kernel->kind), needed);
}

static bool run_kernel(const VliwCore *core, const Allocation *allocation, int64_t depth, Outline *outline,
                       VliwTiming *timing, Error *error) {
    VliwProgram program;
    const bool ran = generate_kernel(core, allocation, depth, &program, outline, error) &&
                     vliw_time(core, &program, timing, error);
    vliw_program_free(&program);
    return ran;
}

/* Every step adds one interval, so one run times all depths. Two steps show that they overlap safely. */
static bool time_kernel(const Machine *machine, const MicroKernel *kernel, KernelTiming *result) {
    enum { STEPS = 2 };
    const VliwCore core = generator_core(machine);
    const Allocation allocation = allocate_registers(&core, kernel);
    Outline outline;
    VliwTiming timing = {0};
    const bool ran =
        run_kernel(&core, &allocation, (int64_t)STEPS * allocation.step_depth, &outline, &timing, NULL);
    *result =
        (KernelTiming){.fixed_cycles = max64(timing.cycles - (int64_t)STEPS * outline.interval_cycles, 0),
                       .step_cycles = outline.interval_cycles,
                       .step_depth = allocation.step_depth};
    return ran;
}

int64_t microkernel_cycles(const Machine *machine, const MicroKernel *kernel, int64_t depth) {
    const uint64_t key[] = {machine->core_hash, (uint64_t)kernel->kind << 32 | kernel->dtype,
                            (uint64_t)kernel->mr << 32 | (uint64_t)kernel->nr};
    KernelTiming timing;
    if (!memo_get(machine->memo, key, sizeof key, &timing, sizeof timing) &&
        time_kernel(machine, kernel, &timing))
        memo_put(machine->memo, key, sizeof key, &timing, sizeof timing);
    const int64_t steps = timing.step_depth == 1 ? depth : ceil_div(depth, timing.step_depth);
    return timing.fixed_cycles + steps * timing.step_cycles;
}

static bool count_kernel(const Machine *machine, const MicroKernel *kernel, int64_t depth, Counters *call) {
    const VliwCore core = generator_core(machine);
    const Allocation allocation = allocate_registers(&core, kernel);
    VliwProgram program;
    Outline outline;
    if (!generate_kernel(&core, &allocation, depth, &program, &outline, NULL))
        return false;
    vliw_count(&program, outline.loop_start, outline.loop_end, outline.trips, call);
    vliw_program_free(&program);
    return true;
}

void microkernel_count(const Machine *machine, const MicroKernel *kernel, int64_t depth, double calls,
                       Counters *counters) {
    const uint64_t key[] = {machine->core_hash, (uint64_t)kernel->kind << 32 | kernel->dtype,
                            (uint64_t)kernel->mr << 32 | (uint64_t)kernel->nr, (uint64_t)depth};
    Counters call = {0};
    if (!memo_get(machine->memo, key, sizeof key, &call, sizeof call) &&
        count_kernel(machine, kernel, depth, &call))
        memo_put(machine->memo, key, sizeof key, &call, sizeof call);
    counters_add(counters, &call, calls);
}

static void describe(const Machine *machine, const MicroKernel *kernel, const Allocation *allocation,
                     const Outline *outline, Text *text) {
    text_printf(text, "%s %" PRId64 "x%" PRId64 " %s micro-kernel in %d of %" PRId64 " vector registers\n",
                dtype_name(kernel->dtype), kernel->mr, kernel->nr, kind_name(kernel->kind),
                allocation->registers, machine_whole(machine, DSP_VECTOR_REGISTERS));
    text_printf(text, "  call and fill     %d cycles\n", outline->fill_cycles);
    text_printf(text,
                "  steps             %" PRId64 " of %d cycles, each with %d multiply-adds in %" PRId64
                " slots\n",
                outline->steps, outline->interval_cycles, allocation->first_b,
                outline->interval_cycles * machine_whole(machine, DSP_VECTOR_FMA_SLOTS));
    text_printf(text, "  drain and return  %d cycles\n", outline->drain_cycles);
    if (outline->trips > 0)
        text_printf(text, "  loop              packets %d to %d, %" PRId64 " times\n", outline->loop_start,
                    outline->loop_end - 1, outline->trips);
    text_printf(text, "In a GEMM, the loops around it take %" PRId64 " more cycles a call.\n\n",
                machine_whole(machine, DSP_CALL_CYCLES));
}

bool microkernel_report(const Machine *machine, const MicroKernel *kernel, int64_t depth,
                        KernelReport *report, Error *error) {
    if (!microkernel_fits(machine, kernel, error))
        return false;
    const VliwCore core = generator_core(machine);
    const Allocation allocation = allocate_registers(&core, kernel);
    VliwProgram program;
    Outline outline;
    if (!generate_kernel(&core, &allocation, depth, &program, &outline, error))
        return false;
    describe(machine, kernel, &allocation, &outline, &report->listing);
    vliw_print(&program, &report->listing);
    vliw_program_free(&program);
    report->cycles = microkernel_cycles(machine, kernel, depth);
    report->peak_fraction = (double)(kernel->mr * kernel->nr) * (double)depth /
                            ((double)report->cycles * core.slots[VLIW_VMAC] * allocation.lanes);
    return !report->listing.failed || error_out_of_memory(error);
}

static int64_t plain_vectors(const Machine *machine, PlainPass kind, Dtype dtype, int64_t rows,
                             int64_t columns) {
    const int64_t lanes = machine_whole(machine, DSP_VECTOR_BYTES) / dtype_bytes(dtype);
    return (kind == PLAIN_TRANSPOSE ? round_up(rows, lanes) : rows) * ceil_div(columns, lanes);
}

static int plain_loads(PlainPass kind) {
    return kind == PLAIN_ADD ? 2 : kind == PLAIN_TRANSPOSE;
}

int64_t microkernel_pass_cycles(const Machine *machine, PlainPass kind, Dtype dtype, int64_t rows,
                                int64_t columns) {
    const int64_t vectors = plain_vectors(machine, kind, dtype, rows, columns);
    const int64_t loads = plain_loads(kind);
    int64_t busy_cycles =
        ceil_div((loads + 1) * ceil_div(vectors, 2), machine_whole(machine, DSP_VECTOR_MEMORY_SLOTS));
    int64_t fill_cycles =
        machine_whole(machine, DSP_BRANCH_CYCLES) + machine_whole(machine, DSP_VECTOR_STORE_CYCLES);
    if (loads > 0)
        fill_cycles += machine_whole(machine, DSP_VECTOR_LOAD_CYCLES);
    if (kind == PLAIN_ADD) {
        busy_cycles = max64(busy_cycles, ceil_div(vectors, machine_whole(machine, DSP_VECTOR_FMA_SLOTS)));
        fill_cycles += machine_whole(machine, DSP_FMA_CYCLES);
    }
    return fill_cycles + busy_cycles;
}

void microkernel_pass_count(const Machine *machine, PlainPass kind, Dtype dtype, int64_t rows,
                            int64_t columns, Counters *counters) {
    const int64_t vectors = plain_vectors(machine, kind, dtype, rows, columns);
    const double tile_bytes = (double)rows * (double)columns * dtype_bytes(dtype);
    counters->of[COUNTER_READ_BYTES + LEVEL_LOCAL] += plain_loads(kind) * tile_bytes;
    counters->of[COUNTER_WRITE_BYTES + LEVEL_LOCAL] += tile_bytes;
    counters->of[COUNTER_INSTRUCTIONS + CLASS_LOCAL] +=
        (plain_loads(kind) + 1) * (double)ceil_div(vectors, 2);
    counters->of[COUNTER_INSTRUCTIONS + CLASS_VECTOR] += kind == PLAIN_ADD ? (double)vectors : 0;
    counters->of[COUNTER_INSTRUCTIONS + CLASS_CONTROL] += 2; /* the call and the return */
}
