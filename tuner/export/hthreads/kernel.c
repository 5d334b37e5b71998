#include "tuner/export/hthreads/kernel.h"

#include "base/arith.h"
#include "isa/text/words.h"
#include "models/dsp/schedule.h"

#include <inttypes.h>
#include <string.h>

/* How a buffer stores its tiles: in lines that run along one dimension. */
typedef struct {
    Dim across, along;
    int64_t pitch;
} Storage;

typedef struct {
    const Job *job;
    const Trace *trace;
    Text *text;
    Storage storage[TRACE_MOST_BUFFERS];
} Printer;

static const char *const dim_names[DIM_COUNT] = {"DIM_BATCH", "DIM_M", "DIM_N", "DIM_K"};
static const char *const ddr_names[OPERAND_COUNT] = {"a_ddr", "b_ddr", "c_ddr"};

static bool is_in(const Buffer *buffer, const char *memory) {
    return strcmp(buffer->memory, memory) == 0;
}

static Storage storage_of(const AxisList *axes) {
    return (Storage){(Dim)axes->at[axes->count - 2], (Dim)axes->at[axes->count - 1]};
}

/* The loop around a statement at a depth from 1 up, or NULL for 0. */
static const Statement *loop_at(const Trace *trace, const Statement *statement, int depth) {
    for (int at = statement->start; at >= 0; at = trace->statements[at].start) {
        if (trace->statements[at].depth + 1 == depth)
            return &trace->statements[at];
    }
    return NULL;
}

static const char *loop_name(const Printer *printer, const Statement *statement, int depth) {
    const Statement *loop = loop_at(printer->trace, statement, depth);
    return loop ? loop->loop.name : "all";
}

/* Lines in AM start on a vector wherever the slot has room for that, which it has if a micro-kernel reads it.
 */
static Storage storage_after(const Printer *printer, const Statement *fill) {
    const Trace *trace = printer->trace;
    const Buffer *buffer = &trace->buffers[fill->to];
    Storage storage = storage_of(&buffer->axes);
    storage.pitch = statement_longest_tile(trace, fill, (int)storage.along);
    const int64_t lines = statement_longest_tile(trace, fill, (int)storage.across) * fill->deal.ways;
    const int64_t padded = round_up(storage.pitch, dsp_lanes(printer->job));
    if (is_in(buffer, "am") && lines * padded * dtype_bytes(buffer->dtype) <= buffer->slot_bytes)
        storage.pitch = padded;
    return storage;
}

static void print_gsm_arrays(const Printer *printer) {
    for (int i = 0; i < printer->trace->buffer_count; i++) {
        const Buffer *buffer = &printer->trace->buffers[i];
        if (is_in(buffer, "gsm"))
            text_printf(printer->text, "__gsm__ static Element %s_space%s[%d * %" PRId64 "];\n", buffer->name,
                        buffer->sharing == SHARING_TEAM ? "" : "[CORES]", buffer->slots,
                        buffer->slot_bytes / dtype_bytes(buffer->dtype));
    }
}

static void print_operand(const Printer *printer, Operand operand) {
    static const char *const entries[OPERAND_COUNT] = {"M * K", "K * N", "C_ENTRY_ELEMENTS"};
    const Storage storage = storage_of(&printer->trace->tensors[operand].axes);
    const char *pitch = operand == OPERAND_C ? "C_PITCH" : dim_names[storage.along] + strlen("DIM_");
    text_printf(printer->text,
                "    const Buffer %s = {%c_data, DDR, %s, %s, .pitch = %s, .entry_elements = %s};\n",
                ddr_names[operand], ddr_names[operand][0], dim_names[storage.across],
                dim_names[storage.along], pitch, entries[operand]);
}

static void print_buffer(const Printer *printer, int index) {
    const Buffer *buffer = &printer->trace->buffers[index];
    const Storage *storage = &printer->storage[index];
    Text *text = printer->text;
    text_printf(text, "    Buffer %s = {", buffer->name);
    if (is_in(buffer, "gsm"))
        text_printf(text, "%s_space%s, GSM", buffer->name,
                    buffer->sharing == SHARING_TEAM ? "" : "[core.id]");
    else
        text_printf(text,
                    is_in(buffer, "am") ? "vector_malloc(%d * %" PRId64 "), AM"
                                        : "scalar_malloc(%d * %" PRId64 "), SM",
                    buffer->slots, buffer->slot_bytes);
    text_printf(text,
                ", %s, %s, .pitch = %" PRId64 ",\n        .slots = %d, .slot_elements = %" PRId64 "%s};\n",
                dim_names[storage->across], dim_names[storage->along], storage->pitch, buffer->slots,
                buffer->slot_bytes / dtype_bytes(buffer->dtype),
                buffer->sharing == SHARING_TEAM ? ", .is_shared = true" : "");
}

static void indent(const Printer *printer, int levels) {
    text_printf(printer->text, "%*s", 4 * (levels + 1), "");
}

static void print_loop(const Printer *printer, const Statement *statement) {
    const Loop *loop = &statement->loop;
    const Deal deal = statement->deal;
    Text *text = printer->text;
    text_printf(text, "for (Loop %s = %s(&%s, %s, %" PRId64, loop->name,
                deal.ways > 1 ? "dealt_loop" : "plain_loop", loop_name(printer, statement, statement->depth),
                dim_names[loop->axis], loop->size);
    if (deal.ways > 1) {
        text_printf(text, ", (Deal){.ways = %d, .place = rank", deal.ways);
        if (deal.stride > 1)
            text_printf(text, " / %d", deal.stride);
        text_printf(text, " %% %d", deal.ways);
        if (loop->edge > 0)
            text_printf(text, ", .edge = %" PRId64, loop->edge);
        text_printf(text, "%s});\n", loop->synchronises ? ", .meets = true" : "");
        indent(printer, statement->depth + 1);
    } else {
        text_printf(text, ");");
    }
    text_printf(text, " more(&%s); next(&%s)) {\n", loop->name, loop->name);
}

/* The last argument of a call, and the end of its line. */
static void print_tile(const Printer *printer, const Statement *statement, int ahead) {
    const char *loop = loop_name(printer, statement, statement->depth);
    bool is_wide = false;
    for (Dim dim = DIM_M; dim < DIM_COUNT; dim++) {
        for (int depth = statement->level[dim] + 1; depth <= statement->depth; depth++)
            is_wide |= loop_at(printer->trace, statement, depth)->loop.axis == (int)dim;
    }
    if (!is_wide && ahead == 0) {
        text_printf(printer->text, "%s.tile);\n", loop);
        return;
    }
    text_printf(printer->text, "%stile_ahead(%d, &%s, &%s", is_wide ? "wide_" : "", ahead, loop,
                loop_name(printer, statement, statement->within));
    for (Dim dim = DIM_M; is_wide && dim < DIM_COUNT; dim++)
        text_printf(printer->text, ", &%s", loop_name(printer, statement, statement->level[dim]));
    text_printf(printer->text, "));\n");
}

static const char *place_name(const Printer *printer, const Statement *statement, int buffer) {
    return buffer == TRACE_MEMORY ? ddr_names[statement->tensor] : printer->trace->buffers[buffer].name;
}

static const char *copy_function(const Statement *copy) {
    if (copy->to == TRACE_MEMORY)
        return "store";
    if (copy->mode == COPY_BROADCAST || copy->mode == COPY_GATHER)
        return trace_mode_words[copy->mode];
    return copy->fresh ? "load_or_zero" : "load";
}

static void print_copy(const Printer *printer, const Statement *copy) {
    Text *text = printer->text;
    const bool has_braces = copy->first_only && copy->ahead_most > copy->ahead_least;
    if (copy->first_only)
        text_printf(text, "if (is_first(&%s, &%s))%s\n", loop_name(printer, copy, copy->depth),
                    loop_name(printer, copy, copy->within), has_braces ? " {" : "");
    for (int ahead = copy->ahead_least; ahead <= copy->ahead_most; ahead++) {
        if (copy->first_only || ahead > copy->ahead_least)
            indent(printer, copy->depth + copy->first_only);
        text_printf(text, "%s(&core, &%s, &%s, ", copy_function(copy), place_name(printer, copy, copy->to),
                    place_name(printer, copy, copy->from));
        if (copy->mode == COPY_GATHER)
            text_printf(text, "%d, %d, ", copy->deal.ways, copy->deal.stride);
        print_tile(printer, copy, ahead);
    }
    if (has_braces) {
        indent(printer, copy->depth);
        text_printf(text, "}\n");
    }
}

static void print_work(const Printer *printer, const Statement *statement) {
    const char *to = place_name(printer, statement, statement->to);
    const char *from = statement->op == OP_CLEAR ? NULL : place_name(printer, statement, statement->from);
    if (statement->op == OP_MOVE)
        text_printf(printer->text, "transpose(&%s, &%s, ", to, from);
    else if (statement->op == OP_CLEAR)
        text_printf(printer->text, "clear(&%s, ", to);
    else if (statement->op == OP_ADD)
        text_printf(printer->text, "add_parts(&%s, &%s, %d, ", to, from, statement->deal.ways);
    else
        text_printf(printer->text, "multiply(&%s, &%s, &%s, ", to, from,
                    place_name(printer, statement, statement->other));
    print_tile(printer, statement, 0);
}

static void print_statement(const Printer *printer, const Statement *statement) {
    const Buffer *buffers = printer->trace->buffers;
    Text *text = printer->text;
    indent(printer, statement->depth - (statement->op == OP_END));
    switch (statement->op) {
    case OP_LOOP: print_loop(printer, statement); break;
    case OP_END: text_printf(text, "}\n"); break;
    case OP_COPY: print_copy(printer, statement); break;
    case OP_WAIT: text_printf(text, "wait_for(&core, &%s);\n", buffers[statement->to].name); break;
    case OP_DRAIN:
        text_printf(text, "drain(&core, &%s, %d);\n", buffers[statement->from].name, statement->keep);
        break;
    case OP_BARRIER: text_printf(text, "group_barrier(core.barrier);\n"); break;
    default: print_work(printer, statement); break;
    }
}

static void print_opening(const Printer *printer) {
    const Trace *trace = printer->trace;
    text_printf(
        printer->text,
        "\n__global__ void tilesim_kernel(long cluster, long barrier, Element *a_data, Element *b_data,\n"
        "                               Element *c_data, Element *zeroes) {\n"
        "    Core core = {.id = get_thread_id(), .barrier = (unsigned)barrier, .zeroes = zeroes};\n"
        "    %s\n"
        "    const Loop all = {.tile = {{{0, BATCH}, {0, M}, {0, N}, {0, K}}, .exists = true}};\n",
        trace->teams * trace->members > 1 ? "const long rank = cluster * CORES + core.id;"
                                          : "(void)cluster;");
    for (Operand operand = OPERAND_A; operand < OPERAND_COUNT; operand++)
        print_operand(printer, operand);
    for (int i = 0; i < trace->buffer_count; i++)
        print_buffer(printer, i);
    for (int i = 0; i < trace->buffer_count; i++) {
        if (!is_in(&trace->buffers[i], "gsm"))
            text_printf(printer->text, "    require(%s.base);\n", trace->buffers[i].name);
    }
    text_printf(printer->text, "\n");
}

void export_kernel(const Job *job, const Trace *trace, Text *text) {
    Printer printer = {.job = job, .trace = trace, .text = text};
    for (int i = 0; i < trace->statement_count; i++) {
        const Statement *fill = &trace->statements[i];
        if (fill->fills)
            printer.storage[fill->to] = storage_after(&printer, fill);
    }
    print_gsm_arrays(&printer);
    print_opening(&printer);
    for (int i = 0; i < trace->statement_count; i++)
        print_statement(&printer, &trace->statements[i]);
    text_printf(text, "\n");
    for (int i = trace->buffer_count - 1; i >= 0; i--) {
        const Buffer *buffer = &trace->buffers[i];
        if (!is_in(buffer, "gsm"))
            text_printf(text, "    %s_free(%s.base);\n", is_in(buffer, "am") ? "vector" : "scalar",
                        buffer->name);
    }
    text_printf(text, "}\n");
}
