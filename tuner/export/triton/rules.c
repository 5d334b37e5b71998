#include "tuner/export/triton/rules.h"

#include "base/arith.h"
#include "models/gpu/attention/attention.h"
#include "models/gpu/block.h"
#include "models/gpu/constraints.h"
#include "models/gpu/knob_values.h"
#include "models/gpu/sides.h"
#include "models/gpu/tiles.h"
#include "models/gpu/tmem.h"

#include <inttypes.h>
#include <string.h>

enum {
    LEAST_DOT_SIZE = 16,
    WGMMA_ROWS = 64,
    AMD_LANES = 64,
    MOST_C_PIECES = 2,
    LONGEST_BOX = 256,
    MOST_STAGES = 8
};

enum { LONGEST_ROW = 1 << 22 }; /* as in templates/gemm.py */
enum { MOST_HELD_WORDS = 160, MOST_UNROLLED = 32, MOST_WARPS = 8 };

static bool is_power_of_two(int64_t value) {
    return (value & (value - 1)) == 0;
}

static bool is_amd(const Machine *machine) {
    return machine_whole(machine, GPU_WARP_THREADS) == AMD_LANES;
}

int64_t triton_stages(const Job *job, const Schedule *schedule) {
    const int64_t *value = schedule->value;
    return is_amd(job->machine) && job->problem->kind == PROBLEM_PRODUCT ? value[GPU_PREFETCH] + 1
                                                                         : value[GPU_STAGES];
}

int64_t triton_mfma_rows(const Schedule *schedule) {
    const GpuBlock block = {.instruction = schedule->value[GPU_INSTRUCTION], .dtype = DTYPE_FP32};
    return gpu_is_mfma(block.instruction) ? gpu_instruction_shape(&block).m : 0;
}

/* Whether slices of K do more than add into C. */
static bool needs_second_kernel(const Problem *problem, const GpuBlock *block) {
    return block->partial || (block->atomic && (problem->epilogue || gpu_store_element_bytes(block) !=
                                                                         dtype_bytes(problem->out_dtype)));
}

bool triton_serves(const Machine *machine, Error *why) {
    return machine->family->methods[PROBLEM_PRODUCT] == &gpu_products ||
           error_set(why, ERROR_INPUT, "Triton runs on GPUs");
}

bool triton_takes(const Job *job, Error *why) {
    const Problem *problem = job->problem;
    if (problem->kind == PROBLEM_ATTENTION && dtype_bits(problem->dtype) != 16)
        return error_set(why, ERROR_REFUSED, "--export triton writes attention in fp16 and bf16");
    return problem->kind == PROBLEM_PRODUCT || problem->kind == PROBLEM_ATTENTION ||
           error_set(why, ERROR_REFUSED, "--export triton writes products and attention, and not %s",
                     problem_operator(problem));
}

const char *triton_lacks_kernel(const Problem *problem) {
    const bool is_whole = problem->dtype == DTYPE_INT8;
    const int64_t longest_row = max64(max64(problem->n, problem->a_transposed ? problem->m : problem->k),
                                      problem->b_transposed ? problem->k : 0);
    return problem->is_convolution                    ? "a convolution"
           : longest_row > LONGEST_ROW                ? "rows of over 4,194,304 elements"
           : problem->triangle != TRIANGLE_NONE       ? "a triangle"
           : dtype_bits(problem_b_dtype(problem)) < 8 ? "a type of four bits"
           : is_whole != (problem->out_dtype == DTYPE_INT32) || problem->out_dtype == DTYPE_INT8
               ? "whole numbers other than int8 into int32"
           : is_whole && (problem->has_alpha || problem->epilogue) ? "an epilogue on whole numbers"
                                                                   : NULL;
}

/* ---- The constraint ---- */

/* Triton, not the user, picks between mma and the others, and takes wgmma or tcgen05 wherever it can. */
static bool instruction_is_tritons(const Job *job, const GpuBlock *block) {
    GpuBlock other = *block;
    other.instruction = gpu_tmem_bytes(job->machine) > 0 ? GPU_TCGEN05 : GPU_WGMMA;
    return block->instruction != GPU_MMA || block->tile_m < WGMMA_ROWS || block->warps % 4 != 0 ||
           !gpu_offers(job->machine, &other, NULL);
}

static bool threads_are_tritons(const Job *job, const GpuBlock *block) {
    if (block->kernel != GPU_MULTISTAGE || block->instruction != GPU_FMA)
        return true;
    GpuBlock own = *block;
    own.thread_m = own.thread_n = 0;
    gpu_arrange_threads(job->machine, &own);
    return own.thread_m == block->thread_m && own.thread_n == block->thread_n;
}

/* Triton's AMD back end loads num_stages - 1 steps ahead, into as many LDS buffers. It takes the matrix
 * units where there are any, and lets no two wavefronts share outputs. */
static bool amd_back_end_builds(const Job *job, const GpuBlock *block, Error *why) {
    if (block->stages != max64(1, block->prefetch))
        return error_set(why, ERROR_REFUSED,
                         "with prefetch=%" PRId64 " Triton has stages=%" PRId64
                         "; this schedule has %" PRId64,
                         block->prefetch, max64(1, block->prefetch), block->stages);
    if (gpu_k_groups(job->machine, block) > 1 || !gpu_is_usual(job->machine, block))
        return error_set(why, ERROR_REFUSED,
                         "Triton neither splits K inside a block nor uses multi-block instructions");
    GpuBlock other = *block;
    other.kernel = GPU_MULTISTAGE;
    for (other.instruction = 0; block->kernel == GPU_SIMT && other.instruction < GPU_INSTRUCTION_COUNT;
         other.instruction++)
        if (gpu_offers(job->machine, &other, NULL))
            return error_set(why, ERROR_REFUSED, "Triton uses the matrix units for this type");
    return true;
}

static bool sizes_are_tritons(const Job *job, const Schedule *schedule, Error *why) {
    for (int key = GPU_TILE_M; key <= GPU_WARPS; key++) {
        const int64_t least = key == GPU_WARPS ? 1 : LEAST_DOT_SIZE;
        if (key == GPU_TILE_K && job->problem->kind == PROBLEM_ATTENTION)
            continue;
        if (!is_power_of_two(schedule->value[key]) || schedule->value[key] < least)
            return error_set(why, ERROR_REFUSED,
                             "Triton needs %s to be a power of two, from %" PRId64
                             "; this schedule has %" PRId64,
                             gpu_schedule_keys[key].name, least, schedule->value[key]);
    }
    return true;
}

static bool has_tma_kernel(const Problem *problem) {
    return problem->kind == PROBLEM_PRODUCT && !triton_lacks_kernel(problem) && problem->groups.count == 0 &&
           !problem_widens_b(problem);
}

/* All that a kernel of the user's own can be told. */
static bool config_says(const Job *job, const Schedule *schedule, const GpuBlock *block, Error *why) {
    return (block->copy != GPU_COPY_TMA && schedule->value[GPU_PERSISTENT] == 0 &&
            !needs_second_kernel(job->problem, block)) ||
           error_set(why, ERROR_REFUSED,
                     "a triton.Config cannot ask for TMA, persistent blocks, or a split_k that takes a "
                     "second kernel");
}

static bool product_is_written(const Job *job, const Schedule *schedule, const GpuBlock *block, Error *why) {
    const bool uses_tma = block->copy == GPU_COPY_TMA;
    if (block->swap || schedule->value[GPU_STREAM_K] == 1)
        return error_set(why, ERROR_REFUSED, "the Triton export has neither swap nor stream_k");
    if (uses_tma && (!has_tma_kernel(job->problem) || !gpu_is_asynchronous(block->instruction) ||
                     block->c_pieces > MOST_C_PIECES ||
                     max64(block->tile_m, max64(block->tile_n, block->tile_k)) > LONGEST_BOX))
        return error_set(why, ERROR_REFUSED,
                         "the Triton export has copy=tma for plain and batched GEMMs by wgmma or tcgen05, "
                         "with sides of up to 256 and C in one piece or two");
    if (schedule->value[GPU_PERSISTENT] > 0 && (!uses_tma || block->adds_c))
        return error_set(why, ERROR_REFUSED,
                         "the Triton export is persistent only with copy=tma, and without beta");
    if (!threads_are_tritons(job, block))
        return error_set(why, ERROR_REFUSED,
                         "Triton chooses thread_m and thread_n itself, and would choose others");
    if (job->problem->groups.count > 0 && schedule->value[GPU_SPLIT_K] > 1)
        return error_set(why, ERROR_REFUSED, "the Triton export does not split the K of groups");
    return (!triton_lacks_kernel(job->problem) || config_says(job, schedule, block, why)) &&
           (!is_amd(job->machine) || amd_back_end_builds(job, block, why));
}

/* The kernel pads a head to a power of two. */
static int64_t padded_width(const Attention *attention) {
    int64_t width = LEAST_DOT_SIZE;
    while (width < attention->d)
        width *= 2;
    return width;
}

bool triton_is_faithful(const Problem *problem, Error *why) {
    const char *lacking = triton_lacks_kernel(problem);
    if (lacking)
        return error_set(
            why, ERROR_REFUSED,
            "--export triton has no kernel for %s, and gives only tile sizes for one of your own", lacking);
    return problem->kind != PROBLEM_ATTENTION || padded_width(&problem->attention) == problem->attention.d ||
           error_set(
               why, ERROR_REFUSED,
               "the exported attention pads d to a power of two, so it may take twice the predicted time");
}

static bool attention_is_written(const Job *job, const Schedule *schedule, Error *why) {
    const int64_t *value = schedule->value;
    if (value[GPU_OVERLAP] == 1 || (value[GPU_PERSISTENT] > 0 && value[GPU_SPLIT_K] == 1))
        return error_set(why, ERROR_REFUSED,
                         "the Triton export's attention has neither overlap nor persistent blocks");
    Problem padded = *job->problem;
    AttentionSketch sketch;
    padded.attention.d = padded_width(&padded.attention);
    return padded.attention.d == job->problem->attention.d ||
           attention_sketch(&(Job){job->machine, &padded}, schedule, &sketch, why);
}

static bool is_expressible(const Job *job, const Schedule *schedule, Error *why) {
    const bool is_attention = job->problem->kind == PROBLEM_ATTENTION;
    GpuBlock block = is_attention ? attention_block(job, schedule) : gpu_block(job, schedule);
    block.tile_m = schedule->value[GPU_TILE_M];
    block.warps = schedule->value[GPU_WARPS];
    if (block.kernel == GPU_SPECIALIZED)
        return error_set(why, ERROR_REFUSED, "the Triton export has no producer");
    if (!sizes_are_tritons(job, schedule, why))
        return false;
    if (!instruction_is_tritons(job, &block))
        return error_set(why, ERROR_REFUSED,
                         "Triton uses wgmma, not mma, from %d rows; this schedule has %" PRId64, WGMMA_ROWS,
                         block.tile_m);
    return is_attention ? attention_is_written(job, schedule, why)
                        : product_is_written(job, schedule, &block, why);
}

const Constraint triton_constraint = {"triton", ~(KeySet)0, is_expressible};

static bool is_config(const Job *job, const Schedule *schedule, Error *why) {
    const GpuBlock block = gpu_block(job, schedule);
    return config_says(job, schedule, &block, why) && is_expressible(job, schedule, why);
}

const Constraint triton_config_constraint = {"triton", ~(KeySet)0, is_config};

bool triton_takes_config(const Job *job, Error *why) {
    return (job->problem->kind == PROBLEM_PRODUCT && !triton_lacks_kernel(job->problem)) ||
           error_set(why, ERROR_REFUSED, "its own picks are all that it needs");
}

/* ---- The search ---- */

/* Where it can, Triton runs its pipeline on the vector units too. The keys of a simt kernel still ask for
 * one. */
static bool wants_pipeline(const Job *job, const Schedule *schedule) {
    const GpuBlock block = {.kernel = GPU_MULTISTAGE, .instruction = GPU_FMA, .dtype = job->problem->dtype};
    const int64_t *fixed = schedule->value;
    return fixed[GPU_THREAD_M] == SCHEDULE_UNSET && fixed[GPU_THREAD_N] == SCHEDULE_UNSET &&
           fixed[GPU_PREFETCH] <= 0 && gpu_offers(job->machine, &block, NULL);
}

/* The words that a block's threads hold at once: sums, with attention's scores or the old C that TMA brings.
 */
static int64_t held_words(const Job *job, const Schedule *schedule) {
    const Problem *problem = job->problem;
    const int64_t *value = schedule->value;
    if (problem->kind == PROBLEM_ATTENTION)
        return value[GPU_TILE_M] * (padded_width(&problem->attention) + value[GPU_TILE_N]);
    const bool holds_c = problem->beta && value[GPU_COPY] == GPU_COPY_TMA &&
                         dtype_bytes(problem->out_dtype) == GPU_REGISTER_BYTES;
    return (holds_c ? 2 : 1) * value[GPU_TILE_M] * value[GPU_TILE_N];
}

/* Triton spills far more than the model expects from kernels that come near a thread's registers. On the
 * vector units it unrolls a whole step. */
static bool risks_spills(const Job *job, const Schedule *schedule, int key, int64_t choice) {
    const bool unrolls =
        schedule->value[GPU_KERNEL] == GPU_MULTISTAGE && schedule->value[GPU_INSTRUCTION] == GPU_FMA;
    if (key == GPU_TILE_K)
        return unrolls && choice > MOST_UNROLLED;
    return key == GPU_WARPS && (choice > MOST_WARPS ||
                                held_words(job, schedule) >
                                    MOST_HELD_WORDS * choice * machine_whole(job->machine, GPU_WARP_THREADS));
}

int triton_offer(const Job *job, const Schedule *schedule, int key, int64_t values[KNOB_MOST_CHOICES],
                 int count) {
    const int64_t *value = schedule->value;
    const int64_t cores = machine_whole(job->machine, MACHINE_CORES);
    if (key == GPU_KERNEL)
        return wants_pipeline(job, schedule) ? only(GPU_MULTISTAGE, values) : count;
    for (int i = count - 1; i >= 0; i--)
        if (risks_spills(job, schedule, key, values[i]))
            memmove(&values[i], &values[i + 1], (size_t)(--count - i) * sizeof *values);
    if (value[GPU_COPY] != GPU_COPY_TMA)
        return count;
    if (key == GPU_TILE_K)
        return gpu_deepen_small_steps(job, schedule, values, count);
    if (key == GPU_STAGES && values[count - 1] * value[GPU_TILE_K] < job->problem->k)
        return include(MOST_STAGES, values, count);
    if (key == GPU_PERSISTENT && gpu_count_tiles(job->problem, value[GPU_TILE_M], value[GPU_TILE_N]) > cores)
        return include(cores, values, count);
    return count;
}
