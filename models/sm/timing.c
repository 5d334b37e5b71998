/* Times a block's phases by running its warps: alone, for its latency, and beside its like, for the share of
 * the SM that it uses up. A producer warpgroup is not run: its one busy thread takes next to nothing. */
#include "models/sm/timing.h"

#include "base/arith.h"
#include "models/sm/kernel.h"

#include <math.h>

enum {
    SATURATING_WARPS = 24,   /* more resident warps than these add nothing while data are in time */
    PREFETCH_REGISTERS = 24, /* sums and prefetched values up to which nvcc leaves a prefetch in place */
    REGISTERS_A_LOAD = SM_VECTOR_BYTES / SM_WORD_BYTES,
};

/* To save registers, the compiler moves all but the smallest prefetch down to the stores that use it. */
int64_t sm_look_ahead(const Machine *machine, const GpuBlock *block) {
    const int64_t held =
        gpu_accumulator_registers(machine, block) + (int64_t)sm_thread_loads(block) * REGISTERS_A_LOAD;
    return held <= PREFETCH_REGISTERS ? block->prefetch : 0;
}

static void generate(const Machine *machine, const GpuBlock *block, bool conflicts, SmKernel *kernel) {
    if (block->kernel == GPU_SIMT)
        sm_generate_simt(machine, block, conflicts, kernel);
    else
        sm_generate_tensor(machine, block, kernel);
}

static WarpResidents residents_of(const Machine *machine, const GpuBlock *block, int64_t blocks) {
    const int64_t warps = gpu_math_warps(block);
    return (WarpResidents){(int)machine_whole(machine, GPU_SCHEDULERS),
                           (int)min64(blocks, max64(2, SATURATING_WARPS / warps)), (int)warps};
}

/* What does not come from running instructions. */
static void add_fixed_costs(const Machine *machine, const GpuBlock *block, const SmKernel *kernel,
                            GpuTiming *timing) {
    const double *value = machine->value;
    const bool clustered = block->cluster_m * block->cluster_n > 1;
    timing->setup_cycles = value[SM_DISPATCH_CYCLES] +
                           (double)kernel->setup_instructions * value[SM_ALU_CYCLES] +
                           (clustered ? value[SM_CLUSTER_SYNC_CYCLES] : 0);
    const int64_t instructions = kernel->setup_instructions + warp_instruction_count(&kernel->step) +
                                 warp_instruction_count(&kernel->epilogue);
    timing->cold_cycles = (double)instructions * value[SM_COLD_INSTRUCTION_CYCLES];
    if (block->kernel == GPU_SPECIALIZED) {
        timing->copy_latency_cycles =
            value[SM_TMA_LATENCY_CYCLES] + (clustered ? value[SM_MULTICAST_LATENCY_CYCLES] : 0);
    } else if (block->kernel == GPU_MULTISTAGE) {
        timing->copy_latency_cycles = value[SM_COPY_LATENCY_CYCLES];
    } else if (sm_look_ahead(machine, block) == 0) {
        const double in_flight = value[block->prefetch > 0 ? SM_SUNK_LOADS_IN_FLIGHT : SM_LOADS_IN_FLIGHT];
        timing->extra_round_trips = fmax(0, sm_thread_loads(block) / in_flight - 1);
    }
}

static WarpProgram part_of(const WarpProgram *program, int first, int count) {
    WarpProgram part;
    part.count = count;
    for (int i = 0; i < count; i++)
        part.instructions[i] = program->instructions[first + i];
    return part;
}

static double least_cycles(const WarpProgram *program, WarpResidents alone) {
    return fmax(warp_busiest_cycles(program, alone), warp_serial_cycles(program));
}

/* A phase overlaps its neighbours in the pipes, so fetch and stash get the least that they can take, and the
 * multiplication gets the rest of the step. */
static void split_step(const SmKernel *kernel, WarpResidents alone, double step_cycles, GpuTiming *timing) {
    const WarpProgram fetch = part_of(&kernel->step, 0, kernel->fetch_count);
    const WarpProgram stash = part_of(&kernel->step, kernel->fetch_count, kernel->stash_count);
    timing->fetch_cycles = least_cycles(&fetch, alone);
    timing->stash_cycles = least_cycles(&stash, alone);
    timing->multiply_cycles = fmax(0, step_cycles - timing->fetch_cycles - timing->stash_cycles);
}

/* The last wgmmas of a tile are still queued when its last step ends. */
static double drain_cycles(const Machine *machine, const GpuBlock *block) {
    return block->instruction == GPU_FMA ? 0 : machine->value[SM_MATRIX_LATENCY_CYCLES];
}

bool sm_time(const Machine *machine, const GpuBlock *block, int resident, GpuTiming *timing) {
    SmKernel kernel;
    generate(machine, block, true, &kernel);
    add_fixed_costs(machine, block, &kernel, timing);
    const WarpResidents alone = residents_of(machine, block, 1);
    const WarpResidents all = residents_of(machine, block, resident);
    const double step_cycles = warp_run_steadily(&kernel.step, alone).cycles;
    split_step(&kernel, alone, step_cycles, timing);
    timing->step_unit_cycles = all.blocks > 1 ? warp_run_steadily(&kernel.step, all).cycles / all.blocks
                                              : warp_busiest_cycles(&kernel.step, alone);
    timing->epilogue_cycles = drain_cycles(machine, block) + warp_run_once(&kernel.epilogue, alone).cycles;
    timing->epilogue_unit_cycles = warp_busiest_cycles(&kernel.epilogue, alone);
    return true;
}

void sm_least_time(const Machine *machine, const GpuBlock *block, GpuTiming *timing) {
    SmKernel kernel;
    generate(machine, block, false, &kernel);
    add_fixed_costs(machine, block, &kernel, timing);
    const WarpResidents alone = residents_of(machine, block, 1);
    timing->step_unit_cycles = warp_busiest_cycles(&kernel.step, alone);
    split_step(&kernel, alone, fmax(timing->step_unit_cycles, warp_serial_cycles(&kernel.step)), timing);
    timing->epilogue_unit_cycles = warp_busiest_cycles(&kernel.epilogue, alone);
    timing->epilogue_cycles = drain_cycles(machine, block) +
                              fmax(timing->epilogue_unit_cycles, warp_serial_cycles(&kernel.epilogue));
}

void sm_describe(const Machine *machine, const GpuBlock *block, int resident, Text *listing) {
    SmKernel kernel;
    generate(machine, block, true, &kernel);
    text_printf(listing, "One K step of a warp, with the cycles that each instruction takes:\n");
    warp_print_program(&kernel.step, listing);
    text_printf(listing, "\nIts epilogue:\n");
    warp_print_program(&kernel.epilogue, listing);
    const WarpResidents all = residents_of(machine, block, resident);
    const WarpRun run = warp_run_steadily(&kernel.step, all);
    text_printf(listing, "\nA warp's time in the K loop, among %d:\n", all.blocks * all.warps);
    warp_print_stalls(&run, listing);
}
