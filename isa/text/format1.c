#include "isa/text/format1.h"

#include "base/arith.h"
#include "isa/product.h"
#include "isa/text/declaration.h"

#include <string.h>

enum { MOST_SLICES = 1 << 20, USUAL_WARPS = 4, FORMAT1_MOST_STATEMENTS = 256 };

bool format1_declare_grid(Trace *trace, Line *line) {
    Grid *grid = &trace->grid;
    *grid = (Grid){.cluster = {1, 1}, .warps = USUAL_WARPS};
    trace->has_grid = true;
    TileClass *tiles = trace_add_class(trace, "all");
    tiles->band = 1;
    int64_t size[DIM_COUNT] = {[DIM_BATCH] = 1};
    int64_t slices = 1;
    if (!line_take_number(line, "tile_m", 1, INT32_MAX, &size[DIM_M]) ||
        !line_take_number(line, "tile_n", 1, INT32_MAX, &size[DIM_N]) ||
        !line_take_number(line, "slice_k", 1, TRACE_MOST_SIZE, &size[DIM_K]) ||
        !line_take_number(line, "slices", 1, MOST_SLICES, &slices) ||
        !line_take_number(line, "band", 1, INT32_MAX, &tiles->band) ||
        !line_take_number(line, "cluster_m", 1, GRID_MOST_CLUSTER, &grid->cluster[0]) ||
        !line_take_number(line, "cluster_n", 1, GRID_MOST_CLUSTER, &grid->cluster[1]) ||
        !line_take_number(line, "blocks", 0, INT32_MAX, &grid->blocks))
        return false;
    product_cut_tiles(trace, tiles, size, slices);
    return true;
}

/* The operand's own type if it has that size, and otherwise the least that is large enough. */
static Dtype dtype_of_size(Dtype operands, int bytes) {
    static const Dtype by_size[] = {DTYPE_INT8, DTYPE_FP16, DTYPE_FP32, DTYPE_FP64};
    int found = 0;
    while (dtype_bytes(by_size[found]) < bytes)
        found++;
    return dtype_bytes(operands) == bytes ? operands : by_size[found];
}

bool format1_declare_buffer(Trace *trace, Line *line) {
    const char *name = line_take_name(line, "the buffer's name");
    const int operand =
        name ? LINE_CHOOSE(line, "operand", line_take_value(line, "operand"), trace->tensors, OPERAND_COUNT)
             : -1;
    int element_bytes = 0;
    if (operand < 0 || !line_take_int(line, "element_bytes", 1, dtype_bytes(DTYPE_FP64), &element_bytes))
        return false;
    const Tensor *tensor = &trace->tensors[operand];
    const Dtype own = operand == OPERAND_C ? dtype_stored(tensor->dtype) : tensor->dtype;
    return declare_buffer_options(
        trace, line, name,
        (Buffer){.axes = tensor->axes, .dtype = dtype_of_size(own, element_bytes), .tensor = operand});
}

void format1_interleave_copies(Trace *trace) {
    if (!trace->has_grid || trace->statement_count < 2)
        return;
    const Statement pair[] = {trace->statements[trace->statement_count - 2],
                              trace->statements[trace->statement_count - 1]};
    const int more = 2 * (pair[0].ahead_most - pair[0].ahead_least);
    if (pair[0].tensor != OPERAND_A || pair[1].tensor != OPERAND_B || pair[0].start != pair[1].start ||
        pair[0].ahead_least != pair[1].ahead_least || pair[0].ahead_most != pair[1].ahead_most ||
        trace->statement_count - 2 < trace->roles[trace->role_count - 1].first ||
        trace->statement_count + more > TRACE_MOST_STATEMENTS - FORMAT1_MOST_STATEMENTS)
        return;
    trace->statement_count -= 2;
    for (int i = 0; i < more + 2; i++) {
        Statement *copy = trace_append(trace, OP_COPY, TRACE_MEMORY, TRACE_MEMORY);
        *copy = pair[i % 2];
        copy->ahead_least = copy->ahead_most = pair[0].ahead_least + i / 2;
    }
}

static bool is_moved(const Trace *trace, int buffer) {
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++)
        if (each->op == OP_MOVE && (each->from == buffer || each->to == buffer))
            return true;
    return false;
}

/* A buffer lay as its operand does, unless a core without a grid moved tiles between it and a product: such a
 * move always turned them. */
static void give_buffers_an_order(Trace *trace, const Problem *problem) {
    unsigned multiplied = 0;
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++)
        if (each->op == OP_COMPUTE)
            multiplied |= 1U << each->from | 1U << each->other | 1U << each->to;
    for (Operand operand = OPERAND_A; operand < OPERAND_COUNT; operand++)
        trace->tensors[operand].axes = operand_axes(operand, operand_is_transposed(problem, operand));
    for (int i = 0; i < trace->buffer_count; i++) {
        const Operand operand = (Operand)trace->buffers[i].tensor;
        const bool is_turned = !trace->has_grid && (multiplied >> i & 1U) && is_moved(trace, i);
        trace->buffers[i].axes = operand_axes(operand, operand_is_transposed(problem, operand) != is_turned);
    }
}

static void name_sums(Buffer *buffer, const Problem *problem) {
    if (dtype_bits(buffer->dtype) == dtype_bits(dtype_of_sums(problem->dtype)))
        buffer->dtype = dtype_of_sums(problem->dtype);
}

/* A block's one kernel ran everything. A call after a store was the block's end.
 */
static void upgrade_block_statement(Trace *trace, Statement *statement, const Problem *problem) {
    const Op op = statement->op;
    if (op == OP_COMPUTE || statement->mode == COPY_ACCUMULATE)
        name_sums(&trace->buffers[op == OP_COMPUTE ? statement->to : statement->from], problem);

    if (trace->kernel_count > 0 && (op == OP_COPY || op == OP_MOVE || op == OP_CLEAR || op == OP_ADD))
        statement->kernel = 0;
    if (op == OP_CALL && statement > trace->statements && statement[-1].op == OP_COPY &&
        statement[-1].to == TRACE_MEMORY) {
        statement->op = OP_FLUSH;
        statement->from = statement[-1].from;
        memcpy(statement->level, statement[-1].level, sizeof statement->level);
    }
}

/* The kernel carried what holds for the whole block. */
static void move_settings_to_grid(Trace *trace, Kernel *kernel) {
    static const char *const names[] = {"warps", "registers", "shared_bytes"};
    int64_t *const places[] = {&trace->grid.warps, &trace->grid.registers, &trace->grid.shared_bytes};
    int kept = 0;
    for (int i = 0; i < kernel->setting_count; i++) {
        const int found = text_find_name("", kernel->settings[i].name, names, COUNT_OF(names), NULL);
        if (found < 0)
            kernel->settings[kept++] = kernel->settings[i];
        else if (kernel->settings[i].value > 0)
            *places[found] = kernel->settings[i].value;
    }
    kernel->setting_count = kept;
    if (trace->role_count > 1 && kept < TRACE_MOST_SETTINGS && kernel_setting(kernel, "producer", -1) < 0)
        trace_kernel_set(trace, 0, "producer", 1);
}

void format1_upgrade(Trace *trace, const Problem *problem) {
    give_buffers_an_order(trace, problem);
    for (Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++) {
        if (trace->has_grid)
            upgrade_block_statement(trace, each, problem);
        else if (each->op != OP_COMPUTE && each->op != OP_CALL)
            each->kernel = TRACE_NO_KERNEL;
    }
    if (trace->has_grid && trace->kernel_count > 0)
        move_settings_to_grid(trace, &trace->kernels[0]);
}
