/* The textbook kernel for vector units. Threads load 16 bytes at a time and store both tiles to shared memory
 * with K outermost, transposing, a word at a time, an operand that lies the other way. For each k a thread
 * then reads its rows of A and its columns of B, in vectors, and multiplies them all.
 *
 * Counts of address and predicate instructions are those that nvcc 13 gives for such a kernel. */
#include "base/arith.h"
#include "models/gpu/sm/kernel.h"
#include "models/gpu/sm/rates.h"

enum {
    LOOP_INSTRUCTIONS = 10,
    LOAD_INSTRUCTIONS = 12, /* to clear, guard and address one global load */
    STORE_INSTRUCTIONS = 6,
    PADDING_BYTES = 16, /* on each row of a transposed tile */
};

/* One operand's tile. */
typedef struct {
    int64_t side, thread_side;
    int64_t lane_stride; /* threads that follow each other on the same fragment */
    bool transposes;
} Panel;

static int64_t element_bytes(const GpuBlock *block) {
    return dtype_bytes((Dtype)block->dtype);
}

static int64_t panel_loads(const GpuBlock *block, const Panel *panel) {
    return ceil_div(panel->side * block->tile_k * element_bytes(block),
                    block->warps * WARP_LANES * SM_VECTOR_BYTES);
}

/* In a small tile only some of the warps have anything to load. */
static double busy_share(const GpuBlock *block, const Panel *panel) {
    return (double)(panel->side * block->tile_k * element_bytes(block)) /
           (double)(panel_loads(block, panel) * block->warps * WARP_LANES * SM_VECTOR_BYTES);
}

static void write_fetch(const SmWriter *writer, const Panel *panel) {
    const GpuBlock *block = writer->block;
    const int64_t row_bytes = (panel->transposes ? block->tile_k : panel->side) * element_bytes(block);
    const double lines =
        (double)WARP_LANES * SM_VECTOR_BYTES / (double)clamp64(row_bytes, SM_VECTOR_BYTES, SM_LINE_BYTES);
    const int64_t loads = panel_loads(block, panel);
    sm_write_alu(writer, loads * LOAD_INSTRUCTIONS, "addresses and bounds");
    sm_write(writer, WARP_LD_GLOBAL, loads,
             lines * busy_share(block, panel) * writer->machine->value[SM_LINE_CYCLES], "16 bytes a lane");
}

static int transposing_passes(const GpuBlock *block, const Panel *panel) {
    const int64_t size = element_bytes(block);
    const int64_t vectors_a_row = ceil_div(block->tile_k * size, SM_VECTOR_BYTES);
    int64_t addresses[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++) {
        const int64_t k = lane % vectors_a_row * (SM_VECTOR_BYTES / size);
        addresses[lane] = k * (panel->side * size + PADDING_BYTES) + lane / vectors_a_row * size;
    }
    return warp_bank_passes(addresses, (int)size, SM_BANKS);
}

static void write_stash(const SmWriter *writer, const Panel *panel, bool conflicts) {
    const GpuBlock *block = writer->block;
    const int64_t loads = panel_loads(block, panel);
    const double share = busy_share(block, panel);
    if (panel->transposes)
        sm_write_shared(writer, WARP_ST_SHARED, loads * SM_VECTOR_BYTES / element_bytes(block),
                        share * (conflicts ? transposing_passes(block, panel) : 1),
                        share * WARP_LANES * (double)element_bytes(block), "transposing");
    else
        sm_write_shared(writer, WARP_ST_SHARED, loads, share * SM_VECTOR_BYTES / SM_WORD_BYTES,
                        share * WARP_LANES * SM_VECTOR_BYTES, "16 bytes a lane");
}

static int fragment_passes(const Panel *panel, int64_t width_bytes, bool conflicts) {
    const int64_t fragments = panel->side / panel->thread_side;
    const int64_t unpaired = max64(1, width_bytes / SM_WORD_BYTES);
    if (!conflicts)
        return (int)(panel->lane_stride == 1 && fragments > 2 ? unpaired : max64(1, unpaired / 2));
    int64_t addresses[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++)
        addresses[lane] = lane / panel->lane_stride % fragments * width_bytes;
    return warp_bank_passes(addresses, (int)width_bytes, SM_BANKS);
}

static WarpInstruction fragment_loads(const SmWriter *writer, const Panel *panel, bool conflicts,
                                      const char *note) {
    const int64_t bytes = panel->thread_side * element_bytes(writer->block);
    const int64_t width_bytes = min64(bytes & -bytes, SM_VECTOR_BYTES);
    const int64_t distinct =
        min64(panel->side / panel->thread_side, ceil_div(WARP_LANES, panel->lane_stride));
    WarpInstruction loads = *sm_write_shared(writer, WARP_LD_SHARED, bytes / width_bytes,
                                             fragment_passes(panel, width_bytes, conflicts),
                                             (double)(distinct * width_bytes), note);
    writer->program->count--;
    loads.issue_cycles *=
        1 + writer->machine->value[SM_LOAD_ISSUE_SLOTS] * (double)ceil_div(width_bytes, SM_WORD_BYTES);
    return loads;
}

static void write_products(const SmWriter *writer, const Panel panels[2], bool conflicts) {
    const Machine *machine = writer->machine;
    const GpuBlock *block = writer->block;
    const double fma_cycles = WARP_LANES * machine->value[GPU_SCHEDULERS] / sm_fmas_per_cycle(machine, block);
    SmSlice slice;
    slice.loads[0] = fragment_loads(writer, &panels[0], conflicts, "rows of A");
    slice.loads[1] = fragment_loads(writer, &panels[1], conflicts, "columns of B");
    slice.math = *sm_write(writer, WARP_FMA, block->thread_m * block->thread_n, fma_cycles, "one k");
    writer->program->count--;
    slice.math.issue_cycles *= machine->value[SM_FMA_ISSUE_SLOTS];
    slice.math.warp_cycles = machine->value[SM_FMA_WARP_SLOTS] * machine->value[SM_ISSUE_CYCLES];
    sm_write_slices(writer, &slice, block->tile_k);
}

static void write_epilogue(const SmWriter *writer) {
    const GpuBlock *block = writer->block;
    const int64_t row_bytes = block->thread_n * gpu_store_element_bytes(block);
    const int64_t width_bytes =
        block->atomic ? gpu_store_element_bytes(block) : min64(row_bytes & -row_bytes, SM_VECTOR_BYTES);
    const int64_t stores = block->thread_m * ceil_div(row_bytes, width_bytes);
    const double cycles =
        (double)ceil_div(width_bytes * WARP_LANES, SM_LINE_BYTES) * writer->machine->value[SM_LINE_CYCLES];
    sm_write_alu(writer, stores * STORE_INSTRUCTIONS, "addresses and bounds");
    sm_write(writer, block->atomic ? WARP_RED_GLOBAL : WARP_ST_GLOBAL, stores, cycles, "C");
}

void sm_generate_simt(const Machine *machine, const GpuBlock *block, bool conflicts, SmKernel *kernel) {
    const Panel panels[] = {
        {block->tile_m, block->thread_m, block->tile_n / block->thread_n, !block->a_transposed},
        {block->tile_n, block->thread_n, 1, block->b_transposed},
    };
    const SmWriter step = {machine, block, &kernel->step};
    kernel->step.count = kernel->epilogue.count = 0;
    write_fetch(&step, &panels[0]);
    write_fetch(&step, &panels[1]);
    kernel->fetch_count = kernel->step.count;
    write_stash(&step, &panels[0], conflicts);
    write_stash(&step, &panels[1], conflicts);
    sm_write_barrier(&step, "the tiles are whole");
    kernel->stash_count = kernel->step.count - kernel->fetch_count;
    write_products(&step, panels, conflicts);
    sm_write_alu(&step, LOOP_INSTRUCTIONS, "the loop");
    if (block->stages == 1)
        sm_write_barrier(&step, "the buffer is free");
    write_epilogue(&(SmWriter){machine, block, &kernel->epilogue});
    kernel->setup_instructions =
        SM_SHORTEST_SETUP_INSTRUCTIONS + (int64_t)sm_thread_loads(block) * LOAD_INSTRUCTIONS;
}
