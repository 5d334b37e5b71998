#include "models/gpu/constraints.h"

#include "base/arith.h"
#include "models/gpu/block.h"
#include "models/gpu/tiles.h"
#include "models/gpu/tmem.h"

#include <inttypes.h>

static const char *word(int key, int64_t value) {
    return gpu_schedule_keys[key].words[value];
}

bool gpu_offers(const Machine *machine, const GpuBlock *block, Error *why) {
    if (block->kernel == (block->instruction == GPU_FMA ? GPU_SPECIALIZED : GPU_SIMT))
        return error_set(
            why, ERROR_REFUSED,
            "kernel=%s cannot use instruction=%s: simt uses only fma, and specialized only matrix units",
            word(GPU_KERNEL, block->kernel), word(GPU_INSTRUCTION, block->instruction));
    if (block->kernel == (block->copy == GPU_COPY_TMA ? GPU_SIMT : GPU_SPECIALIZED))
        return error_set(why, ERROR_REFUSED,
                         "kernel=%s cannot use copy=%s: simt copies with its threads, and specialized by TMA",
                         word(GPU_KERNEL, block->kernel), word(GPU_COPY, block->copy));
    return gpu_core(machine)->offers(machine, block, why);
}

static bool is_multiple(int key, int64_t value, int64_t unit, const char *of, Error *why) {
    if (value % unit == 0)
        return true;
    return error_set(why, ERROR_REFUSED,
                     "%s must be a multiple of %" PRId64 " (%s); this schedule has %" PRId64,
                     gpu_schedule_keys[key].name, unit, of, value);
}

static bool tma_can_address(const Machine *machine, const GpuBlock *block, Error *why) {
    (void)machine;
    for (int operand = 0; block->copy == GPU_COPY_TMA && operand < OPERAND_COUNT; operand++)
        if (block->narrow_bytes[operand])
            return error_set(why, ERROR_REFUSED,
                             "TMA needs rows that start on multiples of %d bytes, and those of %c start on "
                             "multiples of %" PRId64 "; pad them, or use kernel=multistage with copy=threads",
                             GPU_WIDEST_ACCESS_BYTES, "ABC"[operand], block -> narrow_bytes[operand]);
    return true;
}

static bool tile_holds_instructions(const Machine *machine, const GpuBlock *block, Error *why) {
    (void)machine;
    if (block->swap && block->instruction == GPU_FMA)
        return error_set(why, ERROR_REFUSED, "swap is for matrix units, not for instruction=fma");
    const GpuShape shape = gpu_instruction_shape(block);
    const char *instruction = word(GPU_INSTRUCTION, block->instruction);
    return is_multiple(GPU_TILE_M, block->tile_m, shape.tile_m, instruction, why) &&
           is_multiple(GPU_TILE_N, block->tile_n, shape.tile_n, instruction, why);
}

bool gpu_threads_fit(const Machine *machine, const GpuBlock *block, Error *why) {
    const int64_t warps = block->warps;
    const int64_t threads = warps * machine_whole(machine, GPU_WARP_THREADS);
    if (threads > machine_whole(machine, GPU_BLOCK_THREADS))
        return error_set(why, ERROR_REFUSED,
                         "a block holds %" PRId64 " threads; this schedule needs %" PRId64,
                         machine_whole(machine, GPU_BLOCK_THREADS), threads);
    if (warps > machine_whole(machine, GPU_CORE_WARPS))
        return error_set(why, ERROR_REFUSED, "a core holds %" PRId64 " warps; this schedule needs %" PRId64,
                         machine_whole(machine, GPU_CORE_WARPS), warps);
    if (block->kernel == GPU_SPECIALIZED && warps <= GPU_PRODUCER_WARPS)
        return error_set(
            why, ERROR_REFUSED,
            "kernel=specialized needs more warps than the producer's %d; this schedule has %" PRId64,
            GPU_PRODUCER_WARPS, warps);
    if (block->ping_pong && (block->kernel != GPU_SPECIALIZED || warps % gpu_teams(block) != 0))
        return error_set(why, ERROR_REFUSED,
                         "ping_pong needs kernel=specialized, with two equal teams of consumers");
    return true;
}

static bool threads_cover_tile(const Machine *machine, const GpuBlock *block, Error *why) {
    if (block->warp_m || block->warp_n)
        return error_set(
            why, ERROR_REFUSED,
            "warp_m and warp_n are for matrix units; instruction=fma takes thread_m and thread_n");
    if (!is_multiple(GPU_TILE_M, block->tile_m, max64(1, block->thread_m), "thread_m", why) ||
        !is_multiple(GPU_TILE_N, block->tile_n, max64(1, block->thread_n), "thread_n", why))
        return false;
    const int64_t needed = block->tile_m * block->tile_n / max64(1, block->thread_m * block->thread_n);
    const int64_t threads = block->warps * machine_whole(machine, GPU_WARP_THREADS);
    if (!block->thread_m || !block->thread_n || threads % needed != 0)
        return error_set(why, ERROR_REFUSED,
                         "a %" PRId64 "x%" PRId64 " tile takes %" PRId64 " threads of %" PRId64 "x%" PRId64
                         " outputs; this schedule has %" PRId64,
                         block->tile_m, block->tile_n, needed, block->thread_m, block->thread_n, threads);
    return true;
}

static bool warps_cover_tile(const Machine *machine, const GpuBlock *block, Error *why) {
    if (block->instruction == GPU_FMA)
        return threads_cover_tile(machine, block, why);
    if (block->thread_m || block->thread_n)
        return error_set(
            why, ERROR_REFUSED,
            "thread_m and thread_n are for instruction=fma; matrix units take warp_m and warp_n");
    if (!block->warp_m || !block->warp_n)
        return error_set(why, ERROR_REFUSED, "matrix units need warp_m and warp_n");
    const GpuShape shape = gpu_instruction_shape(block);
    const char *instruction = word(GPU_INSTRUCTION, block->instruction);
    if (!is_multiple(GPU_WARP_M, block->warp_m, shape.m, instruction, why) ||
        !is_multiple(GPU_WARP_N, block->warp_n, shape.n, instruction, why) ||
        !is_multiple(GPU_TILE_M, block->tile_m, block->warp_m * shape.tile_m / shape.m,
                     "the rows of its warps", why) ||
        !is_multiple(GPU_TILE_N, block->tile_n, block->warp_n * shape.tile_n / shape.n,
                     block->swap ? "the columns of its warps" : "warp_n", why))
        return false;
    const int64_t needed = block->tile_m / block->warp_m * (block->tile_n / block->warp_n);
    if (gpu_math_warps(block) < needed || gpu_math_warps(block) % needed != 0)
        return error_set(why, ERROR_REFUSED,
                         "a %" PRId64 "x%" PRId64 " tile takes %" PRId64 " warps of %" PRId64 "x%" PRId64
                         " outputs; this schedule has %" PRId64 " that multiply",
                         block->tile_m, block->tile_n, needed, block->warp_m, block->warp_n,
                         gpu_math_warps(block));
    return true;
}

static bool step_holds_instructions(const Machine *machine, const GpuBlock *block, Error *why) {
    const int64_t groups = gpu_k_groups(machine, block);
    return is_multiple(GPU_TILE_K, block->tile_k, gpu_instruction_shape(block).k * groups,
                       groups > 1 ? "more warps than cover the tile share each step"
                                  : word(GPU_INSTRUCTION, block->instruction),
                       why);
}

static bool step_has_one_scale(const Machine *machine, const GpuBlock *block, Error *why) {
    (void)machine;
    return block->b_dtype != DTYPE_INT4 || PROBLEM_SCALE_DEPTH % block->tile_k == 0 ||
           error_set(why, ERROR_REFUSED,
                     "b_dtype=int4 has a scale for each %d of K, which tile_k must divide; this schedule has "
                     "%" PRId64,
                     PROBLEM_SCALE_DEPTH, block->tile_k);
}

static bool pipeline_works(const Machine *machine, const GpuBlock *block, Error *why) {
    const GpuPipeline pipeline = gpu_core(machine)->pipeline(machine, block);
    if (pipeline == GPU_THROUGH_REGISTERS && block->stages > 2)
        return error_set(why, ERROR_REFUSED,
                         "tiles that pass through registers use at most 2 stages; this schedule has %" PRId64,
                         block->stages);
    if (pipeline != GPU_THROUGH_REGISTERS && block->prefetch > 0)
        return error_set(
            why, ERROR_REFUSED,
            "these tiles do not pass through registers, so prefetch must be 0; this schedule has %" PRId64,
            block->prefetch);
    if (pipeline == GPU_PRODUCER && block->stages < 2)
        return error_set(why, ERROR_REFUSED, "kernel=specialized needs 2 stages; this schedule has %" PRId64,
                         block->stages);
    if (block->c_pieces > 0 && block->copy != GPU_COPY_TMA)
        return error_set(why, ERROR_REFUSED, "c_pieces is for kernels that store C by TMA");
    return true;
}

static bool pair_works(const Machine *machine, const GpuBlock *block, Error *why) {
    (void)machine;
    if (!block->pair)
        return true;
    if (!gpu_uses_tmem(block) || block->kernel != GPU_SPECIALIZED || block->b_dtype)
        return error_set(why, ERROR_REFUSED,
                         "pair=1 needs instruction=tcgen05, kernel=specialized, and a B that is not widened");
    return is_multiple(block->swap ? GPU_CLUSTER_N : GPU_CLUSTER_M,
                       block->swap ? block->cluster_n : block->cluster_m, 2, "the blocks of a pair", why);
}

static bool cluster_works(const Machine *machine, const GpuBlock *block, int64_t persistent, Error *why) {
    const int64_t blocks = block->cluster_m * block->cluster_n;
    const GpuCore *core = gpu_core(machine);
    const int64_t most =
        block->kernel == GPU_SPECIALIZED && core->cluster_blocks ? core->cluster_blocks(machine) : 1;
    if (blocks > most)
        return error_set(why, ERROR_REFUSED,
                         "on %s, kernel=%s allows clusters of %" PRId64 "; this schedule has %" PRId64
                         " blocks in one",
                         machine->name, word(GPU_KERNEL, block->kernel), most, blocks);
    if (block->ping_pong && persistent == 0)
        return error_set(why, ERROR_REFUSED,
                         "ping_pong needs persistent blocks, whose teams take tiles in turn");
    return is_multiple(GPU_PERSISTENT, persistent, blocks, "the blocks of a cluster", why);
}

/* wgmma holds its sums in registers while it runs, so those cannot spill. */
static bool report_holds_sums(const Machine *machine, const GpuBlock *block, Error *why) {
    if (!block->registers)
        return true;
    const int64_t sums = gpu_accumulator_registers(machine, block);
    const int64_t spilled = block->instruction == GPU_WGMMA ? 0 : block->spill_bytes / GPU_REGISTER_BYTES;
    return sums < gpu_math_registers(machine, block, block->registers) + spilled ||
           error_set(why, ERROR_REFUSED,
                     "a thread's sums alone take %" PRId64
                     " registers; this schedule reports registers=%" PRId64 "%s",
                     sums, block->registers,
                     block->instruction == GPU_WGMMA ? "" : ", and too few spill_bytes for the rest");
}

static bool core_allows(const Machine *machine, const GpuBlock *block, Error *why) {
    const GpuCore *core = gpu_core(machine);
    return (!core->allows || core->allows(machine, block, why)) && report_holds_sums(machine, block, why);
}

static bool registers_fit(const Machine *machine, const GpuBlock *given, Error *why) {
    GpuBlock block = *given;
    const int64_t sums = gpu_accumulator_registers(machine, &block);
    const int64_t most = machine_whole(machine, GPU_THREAD_REGISTERS);
    if (!block.registers) {
        const int64_t needed = sums + GPU_LEAST_SPARE_REGISTERS;
        const int64_t launched = gpu_cap_registers(machine, &block, needed);
        block.registers = gpu_math_registers(machine, &block, launched) >= needed ? launched : needed;
    }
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

bool gpu_shared_memory_fits(const Machine *machine, const GpuBlock *block, Error *why) {
    const int64_t needed =
        block->shared_bytes ? block->shared_bytes : gpu_core(machine)->shared_bytes(machine, block);
    const int64_t most = gpu_most_shared_bytes(machine);
    if (needed > most)
        return error_set(why, ERROR_REFUSED,
                         "a block has %" PRId64 " bytes of shared memory; this schedule needs %" PRId64,
                         max64(0, most), needed);
    return true;
}

static bool buffers_fit(const Machine *machine, const GpuBlock *block, Error *why) {
    const int64_t least = gpu_buffer_bytes(machine, block);
    if (block->shared_bytes && block->shared_bytes < least)
        return error_set(why, ERROR_REFUSED,
                         "the buffers of A and B take %" PRId64
                         " bytes of shared memory; this schedule reports shared_bytes=%" PRId64,
                         least, block->shared_bytes);
    return gpu_shared_memory_fits(machine, block, why);
}

#define ON_SCHEDULE(name, test)                                                                              \
    static bool name(const Job *job, const Schedule *schedule, Error *why) {                                 \
        const GpuBlock block = gpu_block(job, schedule);                                                     \
        return test(job->machine, &block, why);                                                              \
    }

ON_SCHEDULE(instruction_rule, gpu_offers)
ON_SCHEDULE(alignment_rule, tma_can_address)
ON_SCHEDULE(tile_rule, tile_holds_instructions)
ON_SCHEDULE(threads_rule, gpu_threads_fit)
ON_SCHEDULE(cover_rule, warps_cover_tile)
ON_SCHEDULE(registers_rule, registers_fit)
ON_SCHEDULE(step_rule, step_holds_instructions)
ON_SCHEDULE(scales_rule, step_has_one_scale)
ON_SCHEDULE(pipeline_rule, pipeline_works)
ON_SCHEDULE(tmem_rule, gpu_tmem_fits)
ON_SCHEDULE(core_rule, core_allows)
ON_SCHEDULE(shared_memory_rule, buffers_fit)

/* A search asks these two of every schedule, and most need no block for the answer. */
static bool pair_rule(const Job *job, const Schedule *schedule, Error *why) {
    if (schedule->value[GPU_PAIR] <= 0)
        return true;
    const GpuBlock block = gpu_block(job, schedule);
    return pair_works(job->machine, &block, why);
}

static bool cluster_rule(const Job *job, const Schedule *schedule, Error *why) {
    const int64_t *value = schedule->value;
    if (value[GPU_CLUSTER_M] == 1 && value[GPU_CLUSTER_N] == 1 && value[GPU_PING_PONG] <= 0)
        return true;
    const GpuBlock block = gpu_block(job, schedule);
    return cluster_works(job->machine, &block, schedule->value[GPU_PERSISTENT], why);
}

#define KIND (KEY_BIT(GPU_KERNEL) | KEY_BIT(GPU_INSTRUCTION) | KEY_BIT(GPU_COPY))
#define TILE (KIND | KEY_BIT(GPU_SWAP) | KEY_BIT(GPU_TILE_M) | KEY_BIT(GPU_TILE_N))
#define COVER                                                                                                \
    (TILE | KEY_BIT(GPU_WARPS) | KEY_BIT(GPU_PING_PONG) | KEY_BIT(GPU_THREAD_M) | KEY_BIT(GPU_THREAD_N) |    \
     KEY_BIT(GPU_WARP_M) | KEY_BIT(GPU_WARP_N))
#define PIPELINE (KEY_BIT(GPU_STAGES) | KEY_BIT(GPU_PREFETCH) | KEY_BIT(GPU_C_PIECES))
#define BLOCK (COVER | PIPELINE | KEY_BIT(GPU_TILE_K) | KEY_BIT(GPU_PAIR))
#define SPLIT (KEY_BIT(GPU_SPLIT_K) | KEY_BIT(GPU_REDUCTION))
#define REPORT (KEY_BIT(GPU_REPORTED_REGISTERS) | KEY_BIT(GPU_REPORTED_SHARED_BYTES))
#define CLUSTER (KEY_BIT(GPU_KERNEL) | KEY_BIT(GPU_CLUSTER_M) | KEY_BIT(GPU_CLUSTER_N))

const Constraint gpu_constraints[GPU_CONSTRAINT_COUNT] = {
    {"instruction", KIND, instruction_rule},
    {"alignment", KIND, alignment_rule},
    {"tile shape", TILE, tile_rule},
    {"threads", KIND | KEY_BIT(GPU_WARPS) | KEY_BIT(GPU_PING_PONG), threads_rule},
    {"warp layout", COVER, cover_rule},
    {"registers", COVER | KEY_BIT(GPU_REPORTED_REGISTERS), registers_rule},
    {"tensor memory", TILE | KEY_BIT(GPU_PING_PONG) | KEY_BIT(GPU_PAIR), tmem_rule},
    {"step depth", COVER | KEY_BIT(GPU_TILE_K), step_rule},
    {"scales", KEY_BIT(GPU_TILE_K), scales_rule},
    {"pipeline", KIND | PIPELINE, pipeline_rule},
    {"core", BLOCK | KEY_BIT(GPU_REPORTED_REGISTERS) | KEY_BIT(GPU_REPORTED_SPILL_BYTES), core_rule},
    {"shared memory", BLOCK | SPLIT | KEY_BIT(GPU_REPORTED_SHARED_BYTES), shared_memory_rule},
    {"cluster", CLUSTER | KEY_BIT(GPU_PERSISTENT) | KEY_BIT(GPU_PING_PONG), cluster_rule},
    {"pair", CLUSTER | KEY_BIT(GPU_INSTRUCTION) | KEY_BIT(GPU_SWAP) | KEY_BIT(GPU_PAIR), pair_rule},
    {"split-k", KEY_BIT(GPU_SPLIT_K), gpu_can_split},
    {"stream-k",
     BLOCK | KEY_BIT(GPU_CLUSTER_M) | KEY_BIT(GPU_CLUSTER_N) | SPLIT | REPORT | KEY_BIT(GPU_PERSISTENT) |
         KEY_BIT(GPU_STREAM_K),
     gpu_can_stream},
};

bool gpu_block_is_legal(const Machine *machine, const GpuBlock *block, int64_t persistent, Error *why) {
    return gpu_offers(machine, block, why) && tma_can_address(machine, block, why) &&
           tile_holds_instructions(machine, block, why) && gpu_threads_fit(machine, block, why) &&
           warps_cover_tile(machine, block, why) && registers_fit(machine, block, why) &&
           gpu_tmem_fits(machine, block, why) && step_holds_instructions(machine, block, why) &&
           step_has_one_scale(machine, block, why) && pipeline_works(machine, block, why) &&
           core_allows(machine, block, why) && buffers_fit(machine, block, why) &&
           cluster_works(machine, block, persistent, why) && pair_works(machine, block, why);
}

bool gpu_is_legal(const Job *job, const Schedule *schedule, Error *why) {
    const GpuBlock block = gpu_block(job, schedule);
    return gpu_block_is_legal(job->machine, &block, schedule->value[GPU_PERSISTENT], why);
}
