/* Kernels for tensor cores. In `multistage` every warp issues cp.async for a later step, then multiplies:
 * with mma from fragments that ldmatrix brings, or with wgmma straight from shared memory. In `specialized`
 * the consumers only multiply. Tiles are swizzled, so no access has a bank conflict. C leaves through shared
 * memory, to be stored in whole lines.
 *
 * Counts of address and predicate instructions are those that Triton 3.6 and nvcc 13 give for such kernels.
 */
#include "base/arith.h"
#include "models/gpu/sm/kernel.h"
#include "models/gpu/sm/rates.h"

#include <math.h>

enum {
    LOOP_INSTRUCTIONS = 24,
    DESCRIPTOR_INSTRUCTIONS = 20,
    COPY_INSTRUCTIONS = 9, /* to guard, address and advance one cp.async */
    STORE_INSTRUCTIONS = 6,
    SETUP_INSTRUCTIONS = 130,
    WIDE_PASSES = SM_VECTOR_BYTES / SM_WORD_BYTES,
    WIDE_BYTES = WARP_LANES * SM_VECTOR_BYTES, /* of one access by a whole warp */
    WGMMA_MOST_COLUMNS = 256,
    COPY_QUEUE_CYCLES = 200, /* copies hold no registers, so they can queue far deeper than loads */
};

static double matrix_cycles(const SmWriter *writer, int64_t fmas) {
    return (double)fmas * writer->machine->value[GPU_SCHEDULERS] /
           sm_fmas_per_cycle(writer->machine, writer->block);
}

static void write_mma(const SmWriter *writer) {
    const GpuBlock *block = writer->block;
    const GpuShape shape = gpu_instruction_shape(block);
    const int64_t sides[] = {block->warp_m, block->warp_n};
    static const char *const notes[] = {"fragments of A", "fragments of B"};
    SmSlice slice;
    for (int i = 0; i < COUNT_OF(sides); i++) {
        const int64_t bytes = sides[i] * shape.k * dtype_bytes((Dtype)block->dtype);
        const int64_t count = ceil_div(bytes, WIDE_BYTES);
        slice.loads[i] = *sm_write_shared(writer, WARP_LDMATRIX, count,
                                          (double)bytes / (double)count / (SM_BANKS * SM_WORD_BYTES),
                                          (double)bytes / (double)count, notes[i]);
        writer->program->count--;
    }
    slice.math = *sm_write(writer, WARP_MMA, block->warp_m / shape.m * (block->warp_n / shape.n),
                           matrix_cycles(writer, shape.m * shape.n * shape.k), "16 rows, 8 columns");
    writer->program->count--;
    slice.math.latency_cycles = writer->machine->value[SM_MATRIX_LATENCY_CYCLES];
    sm_write_slices(writer, &slice, block->tile_k / shape.k);
}

/* wgmma reads its operands from the banks: each of the four warps its rows of A, and all of them one B. */
static void write_wgmma(const SmWriter *writer) {
    const double *value = writer->machine->value;
    const GpuBlock *block = writer->block;
    const GpuShape shape = gpu_instruction_shape(block);
    const int64_t across = ceil_div(block->warp_n, WGMMA_MOST_COLUMNS);
    const int64_t columns = block->warp_n / across;
    const int64_t operand_bytes =
        (shape.m * shape.warps + columns) * shape.k * dtype_bytes((Dtype)block->dtype);
    const double read_cycles = (double)operand_bytes / value[SM_SHARED_BYTES_PER_CYCLE];
    const double cycles = fmax(matrix_cycles(writer, shape.m * columns * shape.k), read_cycles);
    sm_write_alu(writer, DESCRIPTOR_INSTRUCTIONS, "descriptors");
    WarpInstruction *wgmma =
        sm_write(writer, WARP_WGMMA, block->warp_m / shape.m * across * (block->tile_k / shape.k), cycles,
                 "with the rest of the warpgroup");
    wgmma->latency_cycles = value[SM_MATRIX_LATENCY_CYCLES];
    wgmma->queue_cycles = value[SM_WGMMA_QUEUE] * cycles;
    wgmma->bank_cycles = read_cycles / (double)shape.warps;
    wgmma->bytes = (double)operand_bytes / (double)shape.warps;
    sm_write(writer, WARP_WGMMA_WAIT, 1, 0, "for the step before");
}

/* The compiler spreads each copy's own instructions between the copies. */
static void write_copies(const SmWriter *writer) {
    const double *value = writer->machine->value;
    const GpuBlock *block = writer->block;
    const int loads = sm_thread_loads(block);
    const int64_t row_bytes = min64(SM_LINE_BYTES, block->tile_k * dtype_bytes((Dtype)block->dtype));
    sm_write_barrier(writer, "a buffer is free");
    WarpInstruction *copy =
        sm_write(writer, WARP_CP_ASYNC, 1, value[SM_CP_ASYNC_CYCLES] * WIDE_BYTES / (double)row_bytes,
                 "16 bytes a lane");
    copy->bytes = (double)gpu_step_bytes(block) / (double)(loads * gpu_math_warps(block));
    copy->queue_cycles = COPY_QUEUE_CYCLES;
    copy->stall_cycles = block->instruction == GPU_WGMMA ? value[SM_COPY_STALL_CYCLES] : 0;
    sm_write_alu(writer, COPY_INSTRUCTIONS, "addresses and bounds");
    if (loads > 1)
        sm_write(writer, WARP_REPEAT, loads, 0, "")->body = 2;
}

static void write_epilogue(const SmWriter *writer) {
    const Machine *machine = writer->machine;
    const GpuBlock *block = writer->block;
    const int64_t outputs = block->warp_m * block->warp_n;
    const int64_t size = gpu_store_element_bytes(block);
    const int64_t vectors = ceil_div(outputs * size, WIDE_BYTES);
    const double line_cycles = (double)WIDE_BYTES / SM_LINE_BYTES * machine->value[SM_LINE_CYCLES];
    const double vector_bytes = (double)(outputs * size) / (double)vectors;
    sm_write_barrier(writer, "the last products are done");
    sm_write_alu(writer, outputs / WARP_LANES / 2, "conversions")->op = WARP_CONVERT;
    if (block->kernel == GPU_SPECIALIZED) {
        sm_write_shared(writer, WARP_ST_SHARED, vectors * WIDE_PASSES, 1, vector_bytes / WIDE_PASSES,
                        "a word a lane");
        sm_write_barrier(writer, "TMA stores the tile");
        return;
    }
    sm_write_shared(writer, WARP_ST_SHARED, vectors, WIDE_PASSES, vector_bytes, "as the tensor cores hold C");
    sm_write_barrier(writer, "the tile is whole");
    sm_write_shared(writer, WARP_LDMATRIX, vectors, WIDE_PASSES, vector_bytes, "by rows");
    sm_write_alu(writer, vectors * STORE_INSTRUCTIONS, "addresses and bounds");
    sm_write(writer, block->atomic ? WARP_RED_GLOBAL : WARP_ST_GLOBAL, vectors, line_cycles, "C")->reads =
        SM_VALUES;
}

void sm_generate_tensor(const Machine *machine, const GpuBlock *block, SmKernel *kernel) {
    const SmWriter step = {machine, block, &kernel->step};
    const bool copies = block->kernel == GPU_MULTISTAGE;
    kernel->step.count = kernel->epilogue.count = kernel->stash_count = 0;
    if (copies)
        write_copies(&step);
    kernel->fetch_count = kernel->step.count;
    sm_write_alu(&step, LOOP_INSTRUCTIONS, "the loop");
    if (copies)
        sm_write_barrier(&step, "the tiles have arrived");
    if (block->instruction == GPU_WGMMA)
        write_wgmma(&step);
    else
        write_mma(&step);
    write_epilogue(&(SmWriter){machine, block, &kernel->epilogue});
    kernel->setup_instructions =
        SETUP_INSTRUCTIONS + (copies ? sm_thread_loads(block) * COPY_INSTRUCTIONS : 0);
}
