/* What makes a GPU schedule legal. */
#include "base/arith.h"
#include "models/gpu/launch.h"

#include <inttypes.h>

enum { LEAST_SPARE_REGISTERS = 16 };

static const char *word(int key, int64_t value) {
    return gpu_schedule_keys[key].words[value];
}

bool gpu_offers(const Machine *machine, const GpuBlock *block, Error *why) {
    if ((block->kernel == GPU_SIMT) != (block->instruction == GPU_FMA))
        return error_set(why, ERROR_REFUSED,
                         "kernel=%s cannot use instruction=%s: simt, and only simt, uses fma",
                         word(GPU_KERNEL, block->kernel), word(GPU_INSTRUCTION, block->instruction));
    return gpu_core(machine)->offers(machine, block, why);
}

static bool instruction_exists(const Job *job, const Schedule *schedule, Error *why) {
    const GpuBlock block = gpu_block(job, schedule);
    return gpu_offers(job->machine, &block, why);
}

static bool is_multiple(const Schedule *schedule, int key, int64_t unit, const char *of, Error *why) {
    if (schedule->value[key] % unit == 0)
        return true;
    return error_set(why, ERROR_REFUSED,
                     "%s must be a multiple of %" PRId64 " (%s); this schedule has %" PRId64,
                     gpu_schedule_keys[key].name, unit, of, schedule->value[key]);
}

static bool tile_holds_instructions(const Job *job, const Schedule *schedule, Error *why) {
    const GpuBlock block = gpu_block(job, schedule);
    const GpuShape shape = gpu_instruction_shape(&block);
    const char *instruction = word(GPU_INSTRUCTION, block.instruction);
    return is_multiple(schedule, GPU_TILE_M, shape.m * shape.warps, instruction, why) &&
           is_multiple(schedule, GPU_TILE_N, shape.n, instruction, why);
}

static bool threads_fit(const Job *job, const Schedule *schedule, Error *why) {
    const Machine *machine = job->machine;
    const int64_t warps = schedule->value[GPU_WARPS];
    const int64_t threads = warps * machine_whole(machine, GPU_WARP_THREADS);
    if (threads > machine_whole(machine, GPU_BLOCK_THREADS))
        return error_set(why, ERROR_REFUSED,
                         "a block holds %" PRId64 " threads; this schedule needs %" PRId64,
                         machine_whole(machine, GPU_BLOCK_THREADS), threads);
    if (warps > machine_whole(machine, GPU_CORE_WARPS))
        return error_set(why, ERROR_REFUSED, "a core holds %" PRId64 " warps; this schedule needs %" PRId64,
                         machine_whole(machine, GPU_CORE_WARPS), warps);
    if (schedule->value[GPU_KERNEL] == GPU_SPECIALIZED && warps <= GPU_PRODUCER_WARPS)
        return error_set(
            why, ERROR_REFUSED,
            "kernel=specialized needs more warps than the producer's %d; this schedule has %" PRId64,
            GPU_PRODUCER_WARPS, warps);
    return true;
}

static bool threads_cover_tile(const Job *job, const Schedule *schedule, const GpuBlock *block, Error *why) {
    if (block->warp_m || block->warp_n)
        return error_set(why, ERROR_REFUSED,
                         "warp_m and warp_n are for matrix units; kernel=simt takes thread_m and thread_n");
    if (!is_multiple(schedule, GPU_TILE_M, max64(1, block->thread_m), "thread_m", why) ||
        !is_multiple(schedule, GPU_TILE_N, max64(1, block->thread_n), "thread_n", why))
        return false;
    const int64_t needed = block->tile_m * block->tile_n / max64(1, block->thread_m * block->thread_n);
    const int64_t threads = block->warps * machine_whole(job->machine, GPU_WARP_THREADS);
    if (!block->thread_m || !block->thread_n || threads % needed != 0)
        return error_set(why, ERROR_REFUSED,
                         "a %" PRId64 "x%" PRId64 " tile takes %" PRId64 " threads of %" PRId64 "x%" PRId64
                         " outputs; this schedule has %" PRId64,
                         block->tile_m, block->tile_n, needed, block->thread_m, block->thread_n, threads);
    return true;
}

static bool warps_cover_tile(const Job *job, const Schedule *schedule, Error *why) {
    const GpuBlock block = gpu_block(job, schedule);
    if (block.kernel == GPU_SIMT)
        return threads_cover_tile(job, schedule, &block, why);
    if (block.thread_m || block.thread_n)
        return error_set(why, ERROR_REFUSED,
                         "thread_m and thread_n are for kernel=simt; matrix units take warp_m and warp_n");
    if (!block.warp_m || !block.warp_n)
        return error_set(why, ERROR_REFUSED, "matrix units need warp_m and warp_n");
    const GpuShape shape = gpu_instruction_shape(&block);
    const char *instruction = word(GPU_INSTRUCTION, block.instruction);
    if (!is_multiple(schedule, GPU_WARP_M, shape.m, instruction, why) ||
        !is_multiple(schedule, GPU_WARP_N, shape.n, instruction, why) ||
        !is_multiple(schedule, GPU_TILE_M, block.warp_m * shape.warps, "the rows of its warps", why) ||
        !is_multiple(schedule, GPU_TILE_N, block.warp_n, "warp_n", why))
        return false;
    const int64_t needed = block.tile_m / block.warp_m * (block.tile_n / block.warp_n);
    if (gpu_math_warps(&block) < needed || gpu_math_warps(&block) % needed != 0)
        return error_set(why, ERROR_REFUSED,
                         "a %" PRId64 "x%" PRId64 " tile takes %" PRId64 " warps of %" PRId64 "x%" PRId64
                         " outputs; this schedule has %" PRId64 " that multiply",
                         block.tile_m, block.tile_n, needed, block.warp_m, block.warp_n,
                         gpu_math_warps(&block));
    return true;
}

static bool step_holds_instructions(const Job *job, const Schedule *schedule, Error *why) {
    const GpuBlock block = gpu_block(job, schedule);
    const int64_t groups = gpu_k_groups(job->machine, &block);
    return is_multiple(schedule, GPU_TILE_K, gpu_instruction_shape(&block).k * groups,
                       groups > 1 ? "more warps than cover the tile share each step"
                                  : word(GPU_INSTRUCTION, block.instruction),
                       why);
}

static bool pipeline_works(const Job *job, const Schedule *schedule, Error *why) {
    const GpuBlock block = gpu_block(job, schedule);
    const GpuPipeline pipeline = gpu_core(job->machine)->pipeline(job->machine, &block);
    if (pipeline == GPU_THROUGH_REGISTERS && block.stages > 2)
        return error_set(why, ERROR_REFUSED,
                         "tiles that pass through registers use at most 2 stages; this schedule has %" PRId64,
                         block.stages);
    if (pipeline != GPU_THROUGH_REGISTERS && block.prefetch > 0)
        return error_set(
            why, ERROR_REFUSED,
            "these tiles do not pass through registers, so prefetch must be 0; this schedule has %" PRId64,
            block.prefetch);
    if (pipeline == GPU_PRODUCER && block.stages < 2)
        return error_set(why, ERROR_REFUSED, "kernel=specialized needs 2 stages; this schedule has %" PRId64,
                         block.stages);
    return true;
}

static bool cluster_works(const Job *job, const Schedule *schedule, Error *why) {
    const int64_t blocks = schedule->value[GPU_CLUSTER_M] * schedule->value[GPU_CLUSTER_N];
    const GpuCore *core = gpu_core(job->machine);
    const int64_t most =
        schedule->value[GPU_KERNEL] == GPU_SPECIALIZED && core->cluster_blocks
            ? min64(core->cluster_blocks(job->machine), machine_whole(job->machine, MACHINE_CORES))
            : 1;
    if (blocks > most)
        return error_set(why, ERROR_REFUSED,
                         "on %s, kernel=%s allows clusters of %" PRId64 "; this schedule has %" PRId64
                         " blocks in one",
                         job->machine->name, word(GPU_KERNEL, schedule->value[GPU_KERNEL]), most, blocks);
    return is_multiple(schedule, GPU_PERSISTENT, blocks, "the blocks of a cluster", why);
}

static bool core_allows(const Job *job, const Schedule *schedule, Error *why) {
    const GpuCore *core = gpu_core(job->machine);
    const GpuBlock block = gpu_block(job, schedule);
    return !core->allows || core->allows(job->machine, &block, why);
}

static bool registers_fit(const Job *job, const Schedule *schedule, Error *why) {
    const Machine *machine = job->machine;
    GpuBlock block = gpu_block(job, schedule);
    const int64_t sums = gpu_accumulator_registers(machine, &block);
    const int64_t most = machine_whole(machine, GPU_THREAD_REGISTERS);
    if (!block.registers)
        block.registers = sums + LEAST_SPARE_REGISTERS;
    if (max64(block.registers, sums) > most)
        return error_set(why, ERROR_REFUSED,
                         "a thread has %" PRId64 " registers; this schedule needs %" PRId64, most,
                         max64(block.registers, sums));
    block.shared_bytes = 1;
    const GpuOccupancy occupancy = gpu_occupancy(machine, &block);
    if (occupancy.blocks > 0 || occupancy.limit[0] != 'r')
        return true;
    const int64_t a_warp = round_up(block.registers * machine_whole(machine, GPU_WARP_THREADS),
                                    machine_whole(machine, GPU_REGISTER_UNIT));
    return error_set(why, ERROR_REFUSED, "a core has %" PRId64 " registers; this schedule needs %" PRId64,
                     machine_whole(machine, GPU_CORE_REGISTERS),
                     a_warp * round_up(block.warps, machine_whole(machine, GPU_SCHEDULERS)));
}

static bool shared_memory_fits(const Job *job, const Schedule *schedule, Error *why) {
    const Machine *machine = job->machine;
    const GpuBlock block = gpu_block(job, schedule);
    const int64_t needed =
        block.shared_bytes ? block.shared_bytes : gpu_core(machine)->shared_bytes(machine, &block);
    const int64_t most =
        round_down(machine_whole(machine, GPU_SHARED_BYTES), machine_whole(machine, GPU_SHARED_UNIT_BYTES)) -
        machine_whole(machine, GPU_SHARED_RESERVED_BYTES);
    if (needed > most)
        return error_set(why, ERROR_REFUSED,
                         "a block has %" PRId64 " bytes of shared memory; this schedule needs %" PRId64,
                         max64(0, most), needed);
    return true;
}

#define KIND (KEY_BIT(GPU_KERNEL) | KEY_BIT(GPU_INSTRUCTION))
#define TILE (KIND | KEY_BIT(GPU_TILE_M) | KEY_BIT(GPU_TILE_N))
#define COVER                                                                                                \
    (TILE | KEY_BIT(GPU_WARPS) | KEY_BIT(GPU_THREAD_M) | KEY_BIT(GPU_THREAD_N) | KEY_BIT(GPU_WARP_M) |       \
     KEY_BIT(GPU_WARP_N))
#define PIPELINE (KEY_BIT(GPU_STAGES) | KEY_BIT(GPU_PREFETCH))
#define BLOCK (COVER | PIPELINE | KEY_BIT(GPU_TILE_K))
#define CLUSTER (KEY_BIT(GPU_KERNEL) | KEY_BIT(GPU_CLUSTER_M) | KEY_BIT(GPU_CLUSTER_N))

const Constraint gpu_constraints[GPU_CONSTRAINT_COUNT] = {
    {"instruction", KIND, instruction_exists},
    {"tile shape", TILE, tile_holds_instructions},
    {"threads", KEY_BIT(GPU_KERNEL) | KEY_BIT(GPU_WARPS), threads_fit},
    {"warp layout", COVER, warps_cover_tile},
    {"registers", COVER | KEY_BIT(GPU_REPORTED_REGISTERS), registers_fit},
    {"step depth", COVER | KEY_BIT(GPU_TILE_K), step_holds_instructions},
    {"pipeline", KIND | PIPELINE, pipeline_works},
    {"core", BLOCK, core_allows},
    {"shared memory", BLOCK | KEY_BIT(GPU_REPORTED_SHARED_BYTES), shared_memory_fits},
    {"cluster", CLUSTER | KEY_BIT(GPU_PERSISTENT), cluster_works},
};

bool gpu_is_legal(const Job *job, const Schedule *schedule, Error *why) {
    for (int i = 0; i < GPU_CONSTRAINT_COUNT; i++)
        if (!gpu_constraints[i].holds(job, schedule, why))
            return false;
    return true;
}
