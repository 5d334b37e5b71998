#include "isa/trace.h"

#include <stddef.h>
#include <string.h>

void trace_init(Trace *trace, const char *family) {
    memset(trace, 0, offsetof(Trace, buffers)); /* the arrays are filled as they grow */
    text_copy(trace->family, sizeof trace->family, family);
    trace->teams = trace->members = 1;
    trace->open_loop = -1;
}

int trace_add_buffer(Trace *trace, const Buffer *buffer) {
    trace->buffers[trace->buffer_count] = *buffer;
    return trace->buffer_count++;
}

int trace_add_kernel(Trace *trace, const char *name, const char *kind) {
    Kernel *kernel = &trace->kernels[trace->kernel_count];
    text_copy(kernel->name, sizeof kernel->name, name);
    text_copy(kernel->kind, sizeof kernel->kind, kind);
    kernel->setting_count = 0;
    return trace->kernel_count++;
}

void trace_kernel_set(Trace *trace, int kernel, const char *name, int64_t value) {
    Kernel *owner = &trace->kernels[kernel];
    text_copy(owner->settings[owner->setting_count].name, TRACE_NAME_BYTES, name);
    owner->settings[owner->setting_count++].value = value;
}

void trace_begin_role(Trace *trace, const char *name) {
    Role *role = &trace->roles[trace->role_count++];
    text_copy(role->name, sizeof role->name, name);
    role->first = role->end = trace->statement_count;
}

int trace_depth(const Trace *trace) {
    return trace->open_loop < 0 ? 0 : trace->statements[trace->open_loop].depth + 1;
}

Statement *trace_append(Trace *trace, Op op, int from, int to) {
    const int depth = trace_depth(trace);
    Statement *statement = &trace->statements[trace->statement_count++];
    *statement = (Statement){.op = op,
                             .from = from,
                             .other = TRACE_MEMORY,
                             .to = to,
                             .kernel = TRACE_NO_KERNEL,
                             .level = {depth, depth, depth, depth},
                             .deal = {1, 1},
                             .depth = depth,
                             .start = trace->open_loop};
    trace->roles[trace->role_count - 1].end = trace->statement_count;
    return statement;
}

static Statement *open_loop(Trace *trace, Op op, const char *name) {
    Statement *statement = trace_append(trace, op, TRACE_MEMORY, TRACE_MEMORY);
    text_copy(statement->loop.name, sizeof statement->loop.name, name);
    trace->open_loop = trace->statement_count - 1;
    return statement;
}

Statement *trace_begin_loop(Trace *trace, const char *name, Dim dim, int64_t size) {
    Statement *statement = open_loop(trace, OP_LOOP, name);
    statement->loop.dim = dim;
    statement->loop.size = size;
    return statement;
}

Statement *trace_begin_grid(Trace *trace) {
    return open_loop(trace, OP_GRID, "tile");
}

void trace_end_loop(Trace *trace) {
    Statement *loop = &trace->statements[trace->open_loop];
    loop->loop.end = trace->statement_count;
    trace_append(trace, OP_END, TRACE_MEMORY, TRACE_MEMORY);
    trace->open_loop = loop->start;
}

void trace_finish(Trace *trace) {
    for (int i = 0; i < trace->statement_count; i++) {
        const Statement *inner = &trace->statements[i];
        const bool synchronises = inner->op == OP_BARRIER || trace_is_queue(trace, inner->to);
        for (int at = inner->start; at >= 0; at = trace->statements[at].start) {
            Statement *outer = &trace->statements[at];
            outer->loop.synchronises |= synchronises;
            outer->loop.first_differs |= inner->fresh && outer->op == OP_LOOP && outer->loop.dim == DIM_K;
            if (!inner->first_only && outer->depth >= inner->within && inner->ahead_most > outer->loop.reach)
                outer->loop.reach = inner->ahead_most;
        }
    }
}

int64_t kernel_setting(const Kernel *kernel, const char *name, int64_t otherwise) {
    for (int i = 0; i < kernel->setting_count; i++)
        if (strcmp(kernel->settings[i].name, name) == 0)
            return kernel->settings[i].value;
    return otherwise;
}

Dim operand_row_dim(Operand operand) {
    return operand == OPERAND_B ? DIM_K : DIM_M;
}

Dim operand_column_dim(Operand operand) {
    return operand == OPERAND_A ? DIM_K : DIM_N;
}

Operand statement_operand(const Trace *trace, const Statement *statement) {
    return trace->buffers[statement->to == TRACE_MEMORY ? statement->from : statement->to].operand;
}

bool statement_is_collective(const Trace *trace, const Statement *statement) {
    if (statement->op != OP_COPY || statement->to == TRACE_MEMORY)
        return false;
    return statement->mode == COPY_BROADCAST || statement->mode == COPY_SEGMENT ||
           trace->buffers[statement->to].sharing == SHARING_TEAM;
}
