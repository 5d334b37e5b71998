/* Times a block's phases by running its warps: alone, for its latency, and beside its like, for the share of
 * the SM that it uses up. A producer warpgroup is not run: its one busy thread takes next to nothing of the
 * SM, and only sets the shortest step. */
#include "models/gpu/sm/timing.h"

#include "base/arith.h"
#include "models/gpu/sm/operands.h"

#include <math.h>

enum {
    SATURATING_WARPS = 24, /* more resident warps than these add nothing while data are in time */
    REGISTERS_A_LOAD = SM_VECTOR_BYTES / SM_WORD_BYTES,
    INSTRUCTION_BYTES = 16,
};

/* What nvcc gives a simt kernel apart from its prefetch: addresses, sums and fragments. */
#define BASE_REGISTERS 32
#define REGISTERS_A_SUM 1.3

/* The most registers a thread with which a scheduler holds 8, 7, 6, 5, 4, 3 and 2 warps. They are the
 * compiler's and not the machine's, since they shape the trace, which must hold for any `--set`. */
static const int64_t register_aims[] = {64, 72, 80, 96, 128, 168, 255};

/* A kernel that is reported to use every register was not scheduled to save any. */
static bool spares_no_registers(const GpuBlock *block) {
    return block->registers >= register_aims[COUNT_OF(register_aims) - 1];
}

/* The compiler aims at the most registers that cost no further warp. A prefetch that does not fit under that
 * is sunk to the stores that use it. */
int64_t sm_look_ahead(const Machine *machine, const GpuBlock *block) {
    const int64_t needed =
        (int64_t)ceil(BASE_REGISTERS + REGISTERS_A_SUM * (double)gpu_accumulator_registers(machine, block));
    int aim = 0;
    while (aim + 1 < COUNT_OF(register_aims) && register_aims[aim] < needed)
        aim++;
    const bool fits =
        needed + block->prefetch * sm_thread_loads(block) * REGISTERS_A_LOAD <= register_aims[aim];
    return fits || spares_no_registers(block) ? block->prefetch : 0;
}

/* Loads that follow a barrier land in the registers of the fragments. Sunk ones find those still in use. */
static double loads_in_flight(const Machine *machine, const GpuBlock *block) {
    const double fragments =
        (double)(block->thread_m + block->thread_n) * dtype_bytes((Dtype)block->dtype) / SM_VECTOR_BYTES;
    return fmax(machine->value[SM_LOADS_IN_FLIGHT],
                block->prefetch > 0 ? 0 : machine->value[SM_FRAGMENT_SETS] * fragments);
}

static void generate(const Machine *machine, const GpuBlock *block, bool conflicts, SmKernel *kernel) {
    if (block->kernel == GPU_SIMT)
        sm_generate_simt(machine, block, conflicts, kernel);
    else
        sm_generate_pipelined(machine, block, conflicts, kernel);
}

/* A loop that outgrows the instruction cache is fetched anew on every pass. The fetching runs ahead of the
 * issue, so it limits the pass as a whole. */
static double refill_cycles(const Machine *machine, const WarpProgram *step) {
    const int64_t instructions = warp_instruction_count(step);
    return instructions * INSTRUCTION_BYTES > machine_whole(machine, SM_ICACHE_BYTES)
               ? (double)instructions * machine->value[SM_ICACHE_MISS_CYCLES]
               : 0;
}

/* Blocks that differ, as in their stages or their clusters, often have a program in common. */
static WarpRun recall_run(const Machine *machine, const WarpProgram *program, WarpResidents residents,
                          bool loops) {
    const uint64_t key[] = {warp_hash(program), residents.schedulers, residents.blocks, residents.warps,
                            loops};
    WarpRun run;
    if (memo_get(machine->memo, key, sizeof key, &run, sizeof run))
        return run;
    run = loops ? warp_run_steadily(program, residents) : warp_run_once(program, residents);
    memo_put(machine->memo, key, sizeof key, &run, sizeof run);
    return run;
}

static double steady_cycles(const Machine *machine, const WarpProgram *step, WarpResidents residents) {
    return fmax(refill_cycles(machine, step), recall_run(machine, step, residents, true).cycles);
}

static WarpResidents residents_of(const Machine *machine, const GpuBlock *block, int64_t blocks) {
    const int64_t warps = gpu_math_warps(block);
    return (WarpResidents){(int)machine_whole(machine, GPU_SCHEDULERS),
                           (int)min64(blocks, max64(2, SATURATING_WARPS / warps)), (int)warps};
}

GpuOverheads sm_overheads(const Machine *machine) {
    const double *value = machine->value;
    return (GpuOverheads){
        .start_cycles = value[SM_DISPATCH_CYCLES] + SM_SHORTEST_SETUP_INSTRUCTIONS * value[SM_ALU_CYCLES],
        .start_instructions = SM_START_INSTRUCTIONS,
        .interval_cycles = value[SM_START_INTERVAL_CYCLES],
        .load_latency_cycles = value[SM_COPY_LATENCY_CYCLES],
        .tma_latency_cycles = value[SM_TMA_LATENCY_CYCLES],
        .barrier_cycles = value[SM_BARRIER_CYCLES],
        .instruction_cycles = value[SM_ALU_CYCLES],
    };
}

/* Each clears two registers. */
static int64_t clear_instructions(const Machine *machine, const GpuBlock *block) {
    return ceil_div(gpu_accumulator_registers(machine, block), 2);
}

static double handoff_cycles(const Machine *machine) {
    return machine->value[SM_HANDOFF_FRACTION] * machine->value[SM_TMA_LATENCY_CYCLES];
}

static double meeting_cycles(const Machine *machine, const GpuBlock *block) {
    const double fenced = machine->value[SM_CLUSTER_SYNC_CYCLES];
    return block->relaxed ? fmin(fenced, machine->value[SM_RELAXED_SYNC_CYCLES]) : fenced;
}

/* What does not come from running instructions. */
static void add_fixed_costs(const Machine *machine, const GpuBlock *block, const SmKernel *kernel,
                            GpuTiming *timing) {
    const double *value = machine->value;
    const bool clustered = block->cluster_m * block->cluster_n > 1;
    timing->clear_cycles = (double)clear_instructions(machine, block) * value[SM_ALU_CYCLES];
    timing->setup_cycles = value[SM_DISPATCH_CYCLES] + timing->clear_cycles +
                           (double)kernel->setup_instructions * value[SM_ALU_CYCLES] +
                           (clustered ? meeting_cycles(machine, block) : 0);
    if (block->copy == GPU_COPY_TMA)
        timing->copy_latency_cycles = value[SM_TMA_LATENCY_CYCLES] - handoff_cycles(machine) +
                                      (clustered ? value[SM_MULTICAST_LATENCY_CYCLES] : 0);
    else
        timing->copy_latency_cycles = value[SM_COPY_LATENCY_CYCLES];
    timing->refetch_cycles = block->kernel == GPU_SPECIALIZED ? handoff_cycles(machine) : 0;
    if (block->kernel == GPU_SIMT && sm_look_ahead(machine, block) == 0 && !spares_no_registers(block))
        timing->extra_round_trips =
            fmax(0, (double)sm_thread_loads(block) / loads_in_flight(machine, block) - 1);
}

static WarpProgram part_of(const WarpProgram *program, int first, int count) {
    WarpProgram part;
    part.count = count;
    for (int i = 0; i < count; i++)
        part.instructions[i] = program->instructions[first + i];
    return part;
}

static WarpProgram products_of(const SmKernel *kernel) {
    return part_of(&kernel->step, kernel->fetch_count, kernel->step.count - kernel->fetch_count);
}

static bool waits_in_shared_memory(const GpuBlock *block) {
    return block->kernel != GPU_SIMT && !sm_carries(block, OPERAND_A) && !sm_carries(block, OPERAND_B);
}

static double producer_cycles(const Machine *machine, const GpuBlock *block) {
    return block->kernel == GPU_SPECIALIZED ? machine->value[SM_PRODUCER_STEP_CYCLES] : 0;
}

/* A phase overlaps its neighbours in the pipes, so fetch and stash get the least that they can take, and the
 * multiplication gets the rest of the step. */
static void split_step(const SmKernel *kernel, WarpResidents alone, double step_cycles, GpuTiming *timing) {
    const WarpProgram fetch = part_of(&kernel->step, 0, kernel->fetch_count);
    const WarpProgram stash = part_of(&kernel->step, kernel->fetch_count, kernel->stash_count);
    timing->fetch_cycles = warp_least_cycles(&fetch, alone);
    timing->stash_cycles = warp_least_cycles(&stash, alone);
    timing->multiply_cycles = fmax(0, step_cycles - timing->fetch_cycles - timing->stash_cycles);
}

/* Of the fetch or the stash, by the time that each operand's part takes to issue. */
static double a_share(const SmKernel *kernel, GpuPhase phase) {
    const int first = phase == GPU_PHASE_FETCH ? 0 : kernel->fetch_count;
    const WarpProgram a = part_of(&kernel->step, first, kernel->b_starts[phase] - first);
    const WarpProgram both =
        part_of(&kernel->step, first, phase == GPU_PHASE_FETCH ? kernel->fetch_count : kernel->stash_count);
    return both.count > 0 ? warp_serial_cycles(&a) / warp_serial_cycles(&both) : 1;
}

static double share_running_ahead(const GpuBlock *block, const SmKernel *kernel) {
    const bool a_does = !sm_carries(block, OPERAND_A);
    const bool b_does = !sm_carries(block, OPERAND_B);
    if (a_does == b_does)
        return a_does;
    return a_does ? a_share(kernel, GPU_PHASE_FETCH) : 1 - a_share(kernel, GPU_PHASE_FETCH);
}

/* Besides its epilogue, a tile pays for its last products to leave the pipe. TMA must have read the tile
 * before out of shared memory; a multistage kernel issues the copies beyond its last step, with every lane
 * masked. */
static void time_tile_end(const Machine *machine, const GpuBlock *block, const SmKernel *kernel,
                          double epilogue_cycles, GpuTiming *timing) {
    const double *value = machine->value;
    timing->epilogue_unit_cycles = warp_busiest_cycles(&kernel->epilogue, residents_of(machine, block, 1));
    timing->trailing_cycles = epilogue_cycles * (1 - 1 / (double)max64(1, block->c_pieces));
    timing->epilogue_cycles = epilogue_cycles - timing->trailing_cycles +
                              (block->instruction == GPU_FMA ? 0 : value[SM_MATRIX_LATENCY_CYCLES]);
    if (block->copy == GPU_COPY_TMA)
        timing->epilogue_cycles += value[SM_TMA_STORE_CYCLES];
    if (block->kernel == GPU_MULTISTAGE)
        timing->epilogue_cycles +=
            (double)(block->stages - 1) * timing->fetch_cycles * share_running_ahead(block, kernel);
    if (block->ping_pong) { /* the other set of sums takes over the tensor cores at once */
        timing->trailing_cycles += timing->epilogue_cycles;
        timing->epilogue_cycles = value[SM_BARRIER_CYCLES];
        timing->epilogue_unit_cycles = 0;
    }
    timing->epilogue_unit_cycles = fmin(timing->epilogue_unit_cycles, timing->epilogue_cycles);
}

static void load_phases(const Machine *machine, const GpuBlock *block, const SmKernel *kernel,
                        GpuPhaseLoad *phases) {
    const WarpResidents alone = residents_of(machine, block, 1);
    const int ends[] = {kernel->fetch_count, kernel->fetch_count + kernel->stash_count, kernel->step.count};
    for (int phase = GPU_PHASE_FETCH, first = 0; phase <= GPU_PHASE_MULTIPLY; first = ends[phase++]) {
        const WarpProgram part = part_of(&kernel->step, first, ends[phase] - first);
        phases[phase].issue_cycles = warp_serial_cycles(&part);
        phases[phase].busiest_cycles = warp_busiest_cycles(&part, alone);
        phases[phase].memory_cycles = warp_memory_cycles(&part) * alone.warps;
        warp_count(&part, alone.warps, &phases[phase].counters);
        if (phase != GPU_PHASE_MULTIPLY)
            phases[phase].a_share = a_share(kernel, (GpuPhase)phase);
    }
    warp_count(&kernel->epilogue, alone.warps, &phases[GPU_PHASE_EPILOGUE].counters);
    phases[GPU_PHASE_SETUP].counters.of[COUNTER_INSTRUCTIONS + CLASS_INTEGER] =
        (double)((kernel->setup_instructions - SM_START_INSTRUCTIONS) * alone.warps);
    phases[GPU_PHASE_CLEAR].counters.of[COUNTER_INSTRUCTIONS + CLASS_VECTOR] =
        (double)(clear_instructions(machine, block) * alone.warps);
}

bool sm_time(const Machine *machine, const GpuBlock *block, int resident, GpuKernelTiming *result) {
    GpuTiming *timing = &result->timing;
    SmKernel kernel;
    generate(machine, block, true, &kernel);
    add_fixed_costs(machine, block, &kernel, timing);
    const WarpResidents alone = residents_of(machine, block, 1);
    const WarpResidents all = residents_of(machine, block, resident);
    split_step(&kernel, alone,
               fmax(steady_cycles(machine, &kernel.step, alone), producer_cycles(machine, block)), timing);
    if (waits_in_shared_memory(block)) {
        const WarpProgram products = products_of(&kernel);
        timing->refetch_cycles += recall_run(machine, &products, alone, false).issue_cycles;
    }
    timing->step_unit_cycles = all.blocks > 1 ? steady_cycles(machine, &kernel.step, all) / all.blocks
                                              : warp_busiest_cycles(&kernel.step, alone);
    time_tile_end(machine, block, &kernel, recall_run(machine, &kernel.epilogue, alone, false).cycles,
                  timing);
    load_phases(machine, block, &kernel, result->phases);
    return true;
}

static void find_least_time(const Machine *machine, const GpuBlock *block, GpuTiming *timing) {
    SmKernel kernel;
    generate(machine, block, false, &kernel);
    add_fixed_costs(machine, block, &kernel, timing);
    const WarpResidents alone = residents_of(machine, block, 1);
    timing->step_unit_cycles = warp_busiest_cycles(&kernel.step, alone);
    split_step(&kernel, alone,
               fmax(fmax(refill_cycles(machine, &kernel.step), producer_cycles(machine, block)),
                    warp_least_cycles(&kernel.step, alone)),
               timing);
    if (waits_in_shared_memory(block)) {
        const WarpProgram products = products_of(&kernel);
        timing->refetch_cycles += warp_serial_cycles(&products);
    }
    time_tile_end(machine, block, &kernel, warp_least_cycles(&kernel.epilogue, alone), timing);
}

void sm_least_time(const Machine *machine, const GpuBlock *block, GpuTiming *timing) {
    const struct {
        uint64_t core_hash;
        GpuBlock block;
    } key = {machine->core_hash, *block};
    if (memo_get(machine->memo, &key, sizeof key, timing, sizeof *timing))
        return;
    *timing = (GpuTiming){0};
    find_least_time(machine, block, timing);
    memo_put(machine->memo, &key, sizeof key, timing, sizeof *timing);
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
