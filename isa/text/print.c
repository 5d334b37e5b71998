#include "isa/text/words.h"

#include <inttypes.h>

const char *const trace_dim_words[DIM_COUNT] = {"batch", "m", "n", "k"};
const char *const trace_operand_words[OPERAND_COUNT] = {"A", "B", "C"};
const char *const trace_sharing_words[SHARING_COUNT] = {"private", "team", "queue"};
const char *const trace_mode_words[COPY_MODE_COUNT] = {"plain",  "broadcast",  "segment",
                                                       "gather", "accumulate", "multicast"};
const char *const trace_op_words[OP_COUNT] = {
    [OP_LOOP] = "loop",       [OP_GRID] = "tiles",      [OP_END] = "end",   [OP_COPY] = "copy",
    [OP_WAIT] = "wait",       [OP_DRAIN] = "drain",     [OP_MOVE] = "move", [OP_CLEAR] = "clear",
    [OP_COMPUTE] = "compute", [OP_ADD] = "add",         [OP_CALL] = "call", [OP_BARRIER] = "barrier",
    [OP_ACQUIRE] = "acquire", [OP_RELEASE] = "release",
};

/* The loop whose tile the statement means in `dim`, or NULL for the whole problem. */
static const Statement *selecting_loop(const Trace *trace, const Statement *statement, Dim dim) {
    for (int at = statement->start; at >= 0; at = trace->statements[at].start) {
        const Statement *loop = &trace->statements[at];
        if (loop->depth < statement->level[dim] && (loop->op == OP_GRID || loop->loop.dim == dim))
            return loop;
    }
    return NULL;
}

static void print_place(const Trace *trace, const Statement *statement, int buffer, Text *text) {
    text_printf(text, " %s",
                buffer == TRACE_MEMORY ? trace_operand_words[statement_operand(trace, statement)]
                                       : trace->buffers[buffer].name);
}

static void print_tile(const Trace *trace, const Statement *statement, int buffer, Text *text) {
    const Operand operand =
        buffer == TRACE_MEMORY ? statement_operand(trace, statement) : trace->buffers[buffer].operand;
    const Dim dims[] = {operand_row_dim(operand), operand_column_dim(operand)};
    print_place(trace, statement, buffer, text);
    for (int i = 0; i < 2; i++) {
        const Statement *loop = selecting_loop(trace, statement, dims[i]);
        text_printf(text, "%s%s", i ? "," : "[", loop ? loop->loop.name : trace_dim_words[dims[i]]);
    }
    text_printf(text, "]");
}

static void print_copy_options(const Trace *trace, const Statement *copy, Text *text) {
    if (copy->ahead_least != copy->ahead_most)
        text_printf(text, " ahead=%d..%d", copy->ahead_least, copy->ahead_most);
    else if (copy->ahead_most > 0)
        text_printf(text, " ahead=%d", copy->ahead_most);
    if (copy->first_only)
        text_printf(text, " first");
    for (int at = copy->start; at >= 0 && (copy->first_only || copy->ahead_most > 0);
         at = trace->statements[at].start)
        if (trace->statements[at].depth + 1 == copy->within)
            text_printf(text, " within=%s", trace->statements[at].loop.name);
    if (copy->fresh)
        text_printf(text, " fresh");
    if (copy->mode != COPY_PLAIN)
        text_printf(text, " mode=%s", trace_mode_words[copy->mode]);
}

static void print_operands(const Trace *trace, const Statement *statement, Text *text) {
    const Loop *loop = &statement->loop;
    switch (statement->op) {
    case OP_LOOP:
        text_printf(text, " %s over %s size=%" PRId64, loop->name, trace_dim_words[loop->dim], loop->size);
        if (loop->edge > 0)
            text_printf(text, " edge=%" PRId64, loop->edge);
        break;
    case OP_COPY:
    case OP_MOVE:
        print_tile(trace, statement, statement->from, text);
        text_printf(text, " ->");
        print_place(trace, statement, statement->to, text);
        print_copy_options(trace, statement, text);
        break;
    case OP_CLEAR: print_tile(trace, statement, statement->to, text); break;
    case OP_COMPUTE:
        print_tile(trace, statement, statement->to, text);
        text_printf(text, " +=");
        print_tile(trace, statement, statement->from, text);
        text_printf(text, " *");
        print_tile(trace, statement, statement->other, text);
        break;
    case OP_ADD:
        print_tile(trace, statement, statement->to, text);
        text_printf(text, " +=");
        print_place(trace, statement, statement->from, text);
        break;
    case OP_WAIT:
    case OP_ACQUIRE:
    case OP_RELEASE: print_place(trace, statement, statement->to, text); break;
    case OP_DRAIN: print_place(trace, statement, statement->from, text); break;
    default: break;
    }
}

void trace_print_statement(const Trace *trace, const Statement *statement, Text *text) {
    text_printf(text, "%s", trace_op_words[statement->op]);
    print_operands(trace, statement, text);
    if (statement->deal.ways > 1)
        text_printf(text, " ways=%d", statement->deal.ways);
    if (statement->deal.ways > 1 && statement->deal.stride > 1)
        text_printf(text, " stride=%d", statement->deal.stride);
    if (statement->keep > 0)
        text_printf(text, " keep=%d", statement->keep);
    if (statement->kernel != TRACE_NO_KERNEL)
        text_printf(text, " kernel=%s", trace->kernels[statement->kernel].name);
}

static void print_declarations(const Trace *trace, Text *text) {
    const Grid *grid = &trace->grid;
    if (trace->has_grid)
        text_printf(text,
                    "grid tile_m=%" PRId64 " tile_n=%" PRId64 " slice_k=%" PRId64 " slices=%" PRId64
                    " band=%" PRId64 " cluster_m=%" PRId64 " cluster_n=%" PRId64 " blocks=%" PRId64 "\n\n",
                    grid->tile_m, grid->tile_n, grid->slice_k, grid->slices, grid->band, grid->cluster_m,
                    grid->cluster_n, grid->blocks);
    else
        text_printf(text, "actors teams=%d members=%d\n\n", trace->teams, trace->members);
    for (int i = 0; i < trace->buffer_count; i++) {
        const Buffer *buffer = &trace->buffers[i];
        text_printf(text, "buffer %s operand=%s memory=%s slots=%d bytes=%" PRId64 " element_bytes=%d",
                    buffer->name, trace_operand_words[buffer->operand], buffer->memory, buffer->slots,
                    buffer->slot_bytes, buffer->element_bytes);
        if (buffer->sharing != SHARING_PRIVATE)
            text_printf(text, " sharing=%s", trace_sharing_words[buffer->sharing]);
        text_printf(text, "\n");
    }
    for (int i = 0; i < trace->kernel_count; i++) {
        const Kernel *kernel = &trace->kernels[i];
        text_printf(text, "kernel %s %s", kernel->name, kernel->kind);
        for (int j = 0; j < kernel->setting_count; j++)
            text_printf(text, " %s=%" PRId64, kernel->settings[j].name, kernel->settings[j].value);
        text_printf(text, "\n");
    }
}

void trace_print(const Trace *trace, Text *text) {
    text_printf(text, "tilesim-trace %d\nfamily %s\nproblem %s\n", TRACE_VERSION, trace->family,
                trace->problem);
    if (trace->schedule[0])
        text_printf(text, "schedule %s\n", trace->schedule);
    print_declarations(trace, text);
    for (int r = 0; r < trace->role_count; r++) {
        const Role *role = &trace->roles[r];
        text_printf(text, "\nrole %s\n", role->name);
        for (int i = role->first; i < role->end; i++) {
            const Statement *statement = &trace->statements[i];
            text_printf(text, "%*s", 2 * (statement->depth + (statement->op != OP_END)), "");
            trace_print_statement(trace, statement, text);
            text_printf(text, "\n");
        }
        text_printf(text, "end\n");
    }
}
