#include "isa/text/statement.h"

#include "isa/text/words.h"

#include <stdio.h>
#include <string.h>

static bool refuse(const Line *line, const char *reason) {
    return error_set(line->error, ERROR_INPUT, "%s", reason);
}

static const Statement *find_open_loop(const Trace *trace, int innermost, const char *name) {
    for (int at = innermost; at >= 0; at = trace->statements[at].start)
        if (strcmp(trace->statements[at].loop.name, name) == 0)
            return &trace->statements[at];
    return NULL;
}

/* A buffer's name, or, if `may_be_memory`, an operand's. */
static bool parse_place(const Trace *trace, Line *line, bool may_be_memory, int *buffer, Operand *operand) {
    const char *names[TRACE_MOST_BUFFERS + OPERAND_COUNT];
    int count = 0;
    for (; count < trace->buffer_count; count++)
        names[count] = trace->buffers[count].name;
    for (int i = 0; may_be_memory && i < OPERAND_COUNT; i++)
        names[count++] = trace_operand_words[i];
    const int found = line_choose(line, "buffer", line_take_word(line, "a buffer"), names, count);
    if (found < 0)
        return false;
    *buffer = found < trace->buffer_count ? found : TRACE_MEMORY;
    *operand =
        *buffer == TRACE_MEMORY ? (Operand)(found - trace->buffer_count) : trace->buffers[found].operand;
    return true;
}

static bool parse_buffer(const Trace *trace, Line *line, int *buffer) {
    Operand operand = OPERAND_A;
    return parse_place(trace, line, false, buffer, &operand);
}

static bool parse_level(const Trace *trace, Line *line, const Statement *statement, Dim dim, int *level) {
    const char *name = line_take_word(line, "two loops between brackets");
    if (!name)
        return false;
    const Statement *loop = find_open_loop(trace, statement->start, name);
    *level = loop ? loop->depth + 1 : 0;
    if (loop ? loop->op == OP_GRID || loop->loop.dim == dim : strcmp(name, trace_dim_words[dim]) == 0)
        return true;
    return error_set(line->error, ERROR_INPUT, "'%s' is not a loop over %s around this line", name,
                     trace_dim_words[dim]);
}

/* "[rows,columns]". `seen` holds the dimensions that the statement has named already. */
static bool parse_tile(const Trace *trace, Line *line, Statement *statement, Operand operand,
                       unsigned *seen) {
    const Dim dims[] = {operand_row_dim(operand), operand_column_dim(operand)};
    for (int i = 0; i < 2; i++) {
        int level = 0;
        if (!parse_level(trace, line, statement, dims[i], &level))
            return false;
        if ((*seen & (1U << dims[i])) && level != statement->level[dims[i]])
            return error_set(line->error, ERROR_INPUT, "the tiles name different loops over %s",
                             trace_dim_words[dims[i]]);
        *seen |= 1U << dims[i];
        statement->level[dims[i]] = level;
    }
    return true;
}

static bool parse_buffer_tile(const Trace *trace, Line *line, Statement *statement, int *buffer,
                              unsigned *seen) {
    return parse_buffer(trace, line, buffer) &&
           parse_tile(trace, line, statement, trace->buffers[*buffer].operand, seen);
}

static bool parse_deal(Line *line, Statement *statement) {
    return line_take_int(line, "ways", 1, TRACE_MOST_MEMBERS, &statement->deal.ways) &&
           line_take_int(line, "stride", 1, TRACE_MOST_MEMBERS, &statement->deal.stride);
}

static bool parse_loop(Trace *trace, Line *line) {
    const char *name = line_take_name(line, "the loop's name");
    if (!name || !line_take_literal(line, "over"))
        return false;
    for (int dim = 0; dim < DIM_COUNT; dim++)
        if (strcmp(name, trace_dim_words[dim]) == 0 || find_open_loop(trace, trace->open_loop, name))
            return error_set(line->error, ERROR_INPUT, "the name '%s' is in use", name);
    const int dim = line_choose(line, "dimension", line_take_word(line, ""), trace_dim_words, DIM_COUNT);
    if (dim < 0)
        return false;
    Statement *loop = trace_begin_loop(trace, name, (Dim)dim, 0);
    if (!line_take_number(line, "size", 1, TRACE_MOST_SIZE, &loop->loop.size) ||
        !line_take_number(line, "edge", 0, loop->loop.size, &loop->loop.edge) || !parse_deal(line, loop))
        return false;
    return !trace->has_grid || loop->deal.ways == 1 ||
           refuse(line, "the grid shares out the work; a loop in a block takes no ways=");
}

static bool parse_grid_loop(Trace *trace, const Line *line) {
    if (!trace->has_grid || trace->open_loop >= 0)
        return refuse(line, "'tiles' needs a grid, and cannot stand inside a loop");
    trace_begin_grid(trace);
    return true;
}

static bool parse_ahead(Line *line, Statement *copy) {
    const char *text = line_take_value(line, "ahead");
    if (!text)
        return true;
    const char *dots = strstr(text, "..");
    char first[TRACE_NAME_BYTES];
    snprintf(first, sizeof first, "%.*s", (int)(dots ? (size_t)(dots - text) : strlen(text)), text);
    int64_t least = 0;
    int64_t most = 0;
    if (!line_parse_number(line, "ahead", first, 0, TRACE_MOST_SLOTS, &least) ||
        !line_parse_number(line, "ahead", dots ? dots + 2 : first, least, TRACE_MOST_SLOTS, &most))
        return false;
    copy->ahead_least = (int)least;
    copy->ahead_most = (int)most;
    return true;
}

static bool check_copy(const Trace *trace, const Line *line, const Statement *copy) {
    const bool is_store = copy->to == TRACE_MEMORY;
    if ((is_store || copy->fresh) && statement_operand(trace, copy) != OPERAND_C)
        return refuse(line, "only C can be stored or be fresh");
    if (is_store && (copy->ahead_most > 0 || copy->fresh))
        return refuse(line, "a store can neither look ahead nor be fresh");
    if (copy->mode != COPY_PLAIN && is_store != (copy->mode == COPY_ACCUMULATE))
        return refuse(line, "accumulate is the mode of a store, and the other modes are for loads");
    if (copy->mode == COPY_GATHER && copy->from == TRACE_MEMORY)
        return refuse(line, "a gather reads a buffer");
    return true;
}

static bool parse_copy_options(const Trace *trace, Line *line, Statement *copy) {
    copy->first_only = line_take_flag(line, "first");
    copy->fresh = line_take_flag(line, "fresh");
    const char *within = line_take_value(line, "within");
    const Statement *loop = within ? find_open_loop(trace, copy->start, within) : NULL;
    if (within && !loop)
        return error_set(line->error, ERROR_INPUT, "'%s' is not a loop around this line", within);
    copy->within = loop ? loop->depth + 1 : 0;
    const char *mode_word = line_take_value(line, "mode");
    const int mode = mode_word ? line_choose(line, "mode", mode_word, trace_mode_words, COPY_MODE_COUNT) : 0;
    if (mode < 0)
        return false;
    copy->mode = (CopyMode)mode;
    const bool has_deal = copy->mode == COPY_GATHER || copy->mode == COPY_MULTICAST;
    return parse_ahead(line, copy) && (!has_deal || parse_deal(line, copy)) && check_copy(trace, line, copy);
}

static bool parse_transfer(const Trace *trace, Line *line, Statement *statement) {
    const bool is_copy = statement->op == OP_COPY;
    Operand from = OPERAND_A;
    Operand to = OPERAND_A;
    unsigned seen = 0;
    if (!parse_place(trace, line, is_copy, &statement->from, &from) ||
        !parse_tile(trace, line, statement, from, &seen) || !line_take_literal(line, "->") ||
        !parse_place(trace, line, is_copy, &statement->to, &to))
        return false;
    if (from != to || statement->from == statement->to)
        return refuse(line, "the two ends must be different places that hold the same operand");
    return !is_copy || parse_copy_options(trace, line, statement);
}

static bool holds(const Trace *trace, const Line *line, int buffer, Operand operand) {
    return trace->buffers[buffer].operand == operand ||
           error_set(line->error, ERROR_INPUT, "'%s' must hold %s here", trace->buffers[buffer].name,
                     trace_operand_words[operand]);
}

static bool parse_update(const Trace *trace, Line *line, Statement *statement) {
    unsigned seen = 0;
    if (!parse_buffer_tile(trace, line, statement, &statement->to, &seen))
        return false;
    if (statement->op == OP_CLEAR)
        return true;
    if (!holds(trace, line, statement->to, OPERAND_C) || !line_take_literal(line, "+="))
        return false;
    if (statement->op == OP_ADD)
        return parse_buffer(trace, line, &statement->from) &&
               holds(trace, line, statement->from, OPERAND_C) && parse_deal(line, statement);
    return parse_buffer_tile(trace, line, statement, &statement->from, &seen) &&
           holds(trace, line, statement->from, OPERAND_A) && line_take_literal(line, "*") &&
           parse_buffer_tile(trace, line, statement, &statement->other, &seen) &&
           holds(trace, line, statement->other, OPERAND_B);
}

static bool parse_queue(const Trace *trace, Line *line, Statement *statement) {
    return parse_buffer(trace, line, &statement->to) &&
           (trace->buffers[statement->to].sharing == SHARING_QUEUE ||
            refuse(line, "only a buffer with sharing=queue is acquired and released"));
}

static bool parse_keep(Line *line, Statement *statement) {
    return line_take_int(line, "keep", 0, TRACE_MOST_SLOTS, &statement->keep);
}

static bool parse_operands(const Trace *trace, Line *line, Statement *statement) {
    switch (statement->op) {
    case OP_COPY:
    case OP_MOVE: return parse_transfer(trace, line, statement);
    case OP_CLEAR:
    case OP_COMPUTE:
    case OP_ADD: return parse_update(trace, line, statement);
    case OP_WAIT: return parse_buffer(trace, line, &statement->to);
    case OP_DRAIN: return parse_buffer(trace, line, &statement->from) && parse_keep(line, statement);
    case OP_ACQUIRE: return parse_queue(trace, line, statement);
    case OP_RELEASE: return parse_queue(trace, line, statement) && parse_keep(line, statement);
    default: return true;
    }
}

static bool parse_kernel_name(const Trace *trace, Line *line, Statement *statement) {
    const char *name = line_take_value(line, "kernel");
    if (!name)
        return (statement->op != OP_COMPUTE && statement->op != OP_CALL) ||
               refuse(line, "kernel= is missing");
    const char *names[TRACE_MOST_KERNELS];
    for (int i = 0; i < trace->kernel_count; i++)
        names[i] = trace->kernels[i].name;
    statement->kernel = line_choose(line, "kernel", name, names, trace->kernel_count);
    return statement->kernel >= 0;
}

bool trace_parse_statement(Trace *trace, Line *line) {
    const int op = line_choose(line, "statement", line_take_word(line, ""), trace_op_words, OP_COUNT);
    if (op < 0)
        return false;
    if (trace->statement_count == TRACE_MOST_STATEMENTS)
        return error_set(line->error, ERROR_INPUT, "a trace holds at most %d statements",
                         TRACE_MOST_STATEMENTS);
    if ((op == OP_LOOP || op == OP_GRID) && trace_depth(trace) == TRACE_MOST_DEPTH)
        return error_set(line->error, ERROR_INPUT, "loops nest at most %d deep", TRACE_MOST_DEPTH);
    if (op == OP_LOOP)
        return parse_loop(trace, line);
    if (op == OP_GRID)
        return parse_grid_loop(trace, line);
    if (op == OP_END) {
        trace_end_loop(trace);
        return true;
    }
    Statement *statement = trace_append(trace, (Op)op, TRACE_MEMORY, TRACE_MEMORY);
    return parse_operands(trace, line, statement) && parse_kernel_name(trace, line, statement);
}
