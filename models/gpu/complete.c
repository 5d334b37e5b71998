/* What a machine can run, and the values of the keys that a schedule leaves out. */
#include "base/arith.h"
#include "models/gpu/block.h"
#include "models/gpu/constraints.h"
#include "models/gpu/launch.h"
#include "models/gpu/tiles.h"
#include "workloads/parts.h"

#include <limits.h>
#include <math.h>

enum { DEFAULT_GROUP_M = 8, MOST_WARP_OUTPUTS = 4096 };

static bool is_unset(const Schedule *schedule, int key) {
    return schedule->value[key] == SCHEDULE_UNSET;
}

static void fill(Schedule *schedule, int key, int64_t value) {
    if (is_unset(schedule, key))
        schedule->value[key] = value;
}

/* Of the instructions that the block's kernel may use, the fastest that fits its tile, if that is known. A
 * rate of 0 means that there is none. */
static double choose_instruction(const Machine *machine, GpuBlock *block) {
    GpuBlock trial = *block;
    double best = 0;
    bool best_fits = false;
    const int64_t last = block->kernel == GPU_SIMT ? GPU_FMA : GPU_INSTRUCTION_COUNT - 1;
    for (trial.instruction = GPU_FMA; trial.instruction <= last; trial.instruction++) {
        if (!gpu_offers(machine, &trial, NULL) || !gpu_is_usual(machine, &trial))
            continue;
        const GpuShape shape = gpu_instruction_shape(&trial);
        const bool fits = trial.tile_m % shape.tile_m == 0 && trial.tile_n % shape.tile_n == 0 &&
                          trial.tile_k % shape.k == 0 && trial.warps % shape.warps == 0 &&
                          trial.warp_m % shape.m == 0 && trial.warp_n % shape.n == 0;
        const double rate = gpu_core(machine)->fmas_per_cycle(machine, &trial);
        if (fits == best_fits ? rate > best : fits) {
            best = rate;
            best_fits = fits;
            block->instruction = trial.instruction;
        }
    }
    return best;
}

static GpuBlock plain_block(const Job *job, GpuKernel kernel) {
    return (GpuBlock){.kernel = kernel, .dtype = job->problem->dtype, .out_dtype = job->problem->out_dtype};
}

static double peak_fmas_per_cycle(const Job *job, GpuKernel kernel) {
    GpuBlock block = plain_block(job, kernel);
    return choose_instruction(job->machine, &block);
}

double gpu_peak_gflops(const Job *job) {
    const double vector = peak_fmas_per_cycle(job, GPU_SIMT);
    const double matrix = peak_fmas_per_cycle(job, GPU_MULTISTAGE);
    const double *value = job->machine->value;
    return 2 * (matrix > vector ? matrix : vector) * value[MACHINE_CORES] * value[MACHINE_CLOCK_MHZ] / 1e3;
}

double gpu_loaded_gflops(const Job *job) {
    const Machine *machine = job->machine;
    GpuBlock block = plain_block(job, GPU_MULTISTAGE);
    const double matrix = choose_instruction(machine, &block), vector = peak_fmas_per_cycle(job, GPU_SIMT);
    if (!gpu_core(machine)->clock_mhz || matrix <= vector)
        return gpu_peak_gflops(job);
    const double clock_mhz = gpu_core(machine)->clock_mhz(machine, gpu_lowers_clock(&block), INT64_MAX, 1);
    return gpu_peak_gflops(job) * fmax(clock_mhz / machine->value[MACHINE_CLOCK_MHZ], vector / matrix);
}

double gpu_peak_gb_per_s(const Machine *machine) {
    return machine->value[MACHINE_DRAM_GB_PER_S];
}

bool gpu_accepts(const Job *job, Error *error) {
    if (peak_fmas_per_cycle(job, GPU_SIMT) > 0 || peak_fmas_per_cycle(job, GPU_MULTISTAGE) > 0)
        return true;
    return error_set(error, ERROR_REFUSED, "%s has no unit that multiplies %s", job->machine->name,
                     dtype_name(job->problem->dtype));
}

static GpuKernel default_kernel(const Job *job, const Schedule *schedule) {
    const int64_t *value = schedule->value;
    if (value[GPU_INSTRUCTION] == GPU_FMA || value[GPU_THREAD_M] > 0 || value[GPU_THREAD_N] > 0)
        return value[GPU_COPY] == GPU_COPY_TMA ? GPU_MULTISTAGE : GPU_SIMT;
    if (value[GPU_CLUSTER_M] > 1 || value[GPU_CLUSTER_N] > 1 || value[GPU_PING_PONG] > 0 ||
        value[GPU_PAIR] > 0 || (value[GPU_C_PIECES] > 0 && is_unset(schedule, GPU_COPY)))
        return GPU_SPECIALIZED;
    if (value[GPU_INSTRUCTION] > GPU_FMA || value[GPU_COPY] == GPU_COPY_TMA || value[GPU_SWAP] > 0 ||
        value[GPU_WARP_M] > 0 || value[GPU_WARP_N] > 0)
        return GPU_MULTISTAGE;
    GpuBlock block = plain_block(job, GPU_MULTISTAGE);
    const double rate = choose_instruction(job->machine, &block);
    return block.instruction != GPU_FMA && rate >= peak_fmas_per_cycle(job, GPU_SIMT) ? GPU_MULTISTAGE
                                                                                      : GPU_SIMT;
}

static void fill_instruction(const Job *job, Schedule *schedule) {
    if (is_unset(schedule, GPU_KERNEL))
        schedule->value[GPU_KERNEL] = default_kernel(job, schedule);
    if (!is_unset(schedule, GPU_INSTRUCTION))
        return;
    /* Where the machine has none, the usual one gives the clearest refusal. */
    static const GpuInstruction usual[GPU_KERNEL_COUNT] = {GPU_FMA, GPU_MMA, GPU_WGMMA};
    GpuBlock block = gpu_block(job, schedule);
    block.instruction = usual[block.kernel];
    if (block.kernel == GPU_MULTISTAGE && (block.thread_m || block.thread_n))
        block.instruction = GPU_FMA;
    else
        choose_instruction(job->machine, &block);
    schedule->value[GPU_INSTRUCTION] = block.instruction;
}

static void fill_threads(const Job *job, Schedule *schedule, int64_t usual_warps) {
    GpuBlock block = gpu_block(job, schedule);
    const int64_t lanes = machine_whole(job->machine, GPU_WARP_THREADS);
    block.warps = block.warps ? block.warps : usual_warps;
    gpu_arrange_threads(job->machine, &block);
    fill(schedule, GPU_THREAD_M, block.thread_m);
    fill(schedule, GPU_THREAD_N, block.thread_n);
    const int64_t a_warp = schedule->value[GPU_THREAD_M] * schedule->value[GPU_THREAD_N] * lanes;
    fill(schedule, GPU_WARPS, min64(ceil_div(block.tile_m * block.tile_n, a_warp), 1024));
}

static void fill_warps(const Job *job, Schedule *schedule, int64_t usual_warps) {
    GpuBlock block = gpu_block(job, schedule);
    if (block.instruction == GPU_FMA) {
        fill_threads(job, schedule, usual_warps);
        return;
    }
    if (block.warp_m && block.warp_n)
        usual_warps = clamp64(block.tile_m * block.tile_n / (block.warp_m * block.warp_n), 1, 512);
    fill(schedule, GPU_WARPS,
         usual_warps * gpu_teams(&block) + (block.kernel == GPU_SPECIALIZED ? GPU_PRODUCER_WARPS : 0));
    block.warps = schedule->value[GPU_WARPS];
    gpu_arrange_warps(&block);
    fill(schedule, GPU_WARP_M, block.warp_m);
    fill(schedule, GPU_WARP_N, block.warp_n);
}

typedef struct {
    int64_t tile_m, tile_n, depth_bytes, stages, warps;
} Defaults;

static Schedule filled(const Job *job, const Schedule *partial, Defaults defaults) {
    Schedule schedule = *partial;
    fill(&schedule, GPU_TILE_M, defaults.tile_m);
    fill(&schedule, GPU_TILE_N, defaults.tile_n);
    fill_instruction(job, &schedule);
    const GpuBlock block = gpu_block(job, &schedule);
    const bool through_registers =
        gpu_core(job->machine)->pipeline(job->machine, &block) == GPU_THROUGH_REGISTERS;
    const int64_t depth =
        defaults.depth_bytes * CHAR_BIT / dtype_bits(job->problem->dtype) / (through_registers ? 2 : 1);
    fill(&schedule, GPU_TILE_K, round_up(max64(depth, 1), gpu_instruction_shape(&block).k));
    fill(&schedule, GPU_STAGES, through_registers ? defaults.stages / 2 : defaults.stages);
    fill(&schedule, GPU_PREFETCH, through_registers && schedule.value[GPU_STAGES] > 1);
    const int64_t outputs = block.tile_m * block.tile_n;
    fill_warps(job, &schedule, defaults.warps * ceil_div(outputs, defaults.warps * MOST_WARP_OUTPUTS));
    return schedule;
}

static bool spills(const Job *job, const Schedule *schedule) {
    const GpuCore *core = gpu_core(job->machine);
    const GpuBlock block = gpu_block(job, schedule);
    return core->spills && core->spills(job->machine, &block);
}

/* Tries the usual pipelines and warp counts for a tile, the better ones first. */
static bool fill_legally(const Job *job, Schedule *schedule, int64_t tile_m, int64_t tile_n, bool may_spill) {
    static const int64_t pipelines[][2] = {{128, 4}, {128, 3}, {64, 4}, {64, 2}, {32, 2}};
    static const int64_t warps[] = {4, 8, 16, 2, 1};
    for (int i = 0; i < COUNT_OF(warps); i++)
        for (int j = 0; j < COUNT_OF(pipelines); j++) {
            const Defaults defaults = {tile_m, tile_n, pipelines[j][0], pipelines[j][1], warps[i]};
            const Schedule trial = filled(job, schedule, defaults);
            if (gpu_is_legal(job, &trial, NULL) && (may_spill || !spills(job, &trial))) {
                *schedule = trial;
                return true;
            }
        }
    return false;
}

static bool fills_the_cores(const Job *job, int64_t tile_m, int64_t tile_n) {
    const Problem *problem = job->problem;
    return tile_m < 2 * problem_frame(problem).rows && tile_n < 2 * problem->n &&
           problem_count_tiles(problem, tile_m, tile_n) >= job->machine->value[MACHINE_CORES];
}

static void fill_block(const Job *job, Schedule *schedule) {
    static const int64_t tiles[][2] = {{128, 128}, {128, 64}, {64, 64}, {32, 64},
                                       {64, 32},   {32, 32},  {16, 32}};
    if (schedule->value[GPU_PAIR] > 0)
        fill(schedule, schedule->value[GPU_SWAP] > 0 ? GPU_CLUSTER_N : GPU_CLUSTER_M, 2);
    fill(schedule, GPU_CLUSTER_M, 1);
    fill(schedule, GPU_CLUSTER_N, 1);
    fill(schedule, GPU_GROUP_M, DEFAULT_GROUP_M);
    fill(schedule, GPU_SPLIT_K, 1);
    const int64_t cluster = schedule->value[GPU_CLUSTER_M] * schedule->value[GPU_CLUSTER_N];
    if (schedule->value[GPU_PING_PONG] > 0)
        fill(schedule, GPU_PERSISTENT, gpu_room(job->machine, cluster, 1).blocks);
    fill(schedule, GPU_PERSISTENT, 0);
    const bool tile_is_set = !is_unset(schedule, GPU_TILE_M) && !is_unset(schedule, GPU_TILE_N);
    if (!tile_is_set || is_unset(schedule, GPU_TILE_K) || is_unset(schedule, GPU_STAGES) ||
        is_unset(schedule, GPU_WARPS)) {
        /* The largest tile that gives every core work, or else the smallest that is legal, and spills
         * only if all do. */
        for (int i = 0; i < COUNT_OF(tiles); i++)
            if (fills_the_cores(job, tiles[i][0], tiles[i][1]) &&
                fill_legally(job, schedule, tiles[i][0], tiles[i][1], false))
                return;
        for (int may_spill = 0; may_spill < 2; may_spill++)
            for (int i = COUNT_OF(tiles) - 1; i >= 0; i--)
                if (fill_legally(job, schedule, tiles[i][0], tiles[i][1], may_spill))
                    return;
    }
    *schedule = filled(job, schedule, (Defaults){128, 128, 64, 2, 4});
}

void gpu_complete(const Job *job, Schedule *schedule) {
    const bool streams_on_all = schedule->value[GPU_STREAM_K] == 1 && is_unset(schedule, GPU_PERSISTENT);
    fill_block(job, schedule);
    if (streams_on_all && gpu_is_legal(job, schedule, NULL))
        schedule->value[GPU_PERSISTENT] = gpu_most_streamers(job, schedule);
}
