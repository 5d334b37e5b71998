/* Parses a trace file: its declarations here, and its statements in trace_statement.c. */
#include "base/arith.h"
#include "isa/text/statement.h"
#include "isa/text/words.h"

#include <string.h>

typedef struct {
    Trace *trace;
    Line line;
    bool has_version, has_actors, in_role;
} Parser;

static bool has_room(const Line *line, int count, int most, const char *what) {
    return count < most || error_set(line->error, ERROR_INPUT, "at most %d %s are allowed", most, what);
}

static bool parse_version(Parser *parser) {
    Line *line = &parser->line;
    int64_t version = 0;
    if (!line_take_literal(line, "tilesim-trace"))
        return error_set(line->error, ERROR_INPUT, "this is not a trace: one starts with 'tilesim-trace %d'",
                         TRACE_VERSION);
    const char *text = line_take_word(line, "a version");
    if (!text || !line_parse_number(line, "the version", text, 1, INT32_MAX, &version))
        return false;
    parser->has_version = true;
    return version <= TRACE_VERSION ||
           error_set(line->error, ERROR_INPUT, "the trace has version %s; this tilesim reads up to %d", text,
                     TRACE_VERSION);
}

/* Keeps what follows the first word as it is written. */
static bool keep_rest(Line *line, char *to, size_t size) {
    const char *rest = line->text + strspn(line->text, " \t");
    rest += strcspn(rest, " \t");
    rest += strspn(rest, " \t");
    if (to[0])
        return error_set(line->error, ERROR_INPUT, "this is declared twice");
    if (strlen(rest) >= size)
        return error_set(line->error, ERROR_INPUT, "this holds at most %zu bytes, not %zu", size - 1,
                         strlen(rest));
    text_copy(to, size, rest);
    line->word_count = 0;
    return true;
}

static bool parse_family(Parser *parser) {
    return keep_rest(&parser->line, parser->trace->family, sizeof parser->trace->family);
}

static bool parse_problem(Parser *parser) {
    return keep_rest(&parser->line, parser->trace->problem, sizeof parser->trace->problem);
}

static bool parse_schedule(Parser *parser) {
    return keep_rest(&parser->line, parser->trace->schedule, sizeof parser->trace->schedule);
}

static bool declare_actors(Parser *parser) {
    if (parser->has_actors)
        return error_set(parser->line.error, ERROR_INPUT, "a trace has one 'actors' or 'grid' line");
    parser->has_actors = true;
    return true;
}

static bool parse_actors(Parser *parser) {
    Trace *trace = parser->trace;
    return declare_actors(parser) &&
           line_take_int(&parser->line, "teams", 1, TRACE_MOST_MEMBERS, &trace->teams) &&
           line_take_int(&parser->line, "members", 1, TRACE_MOST_MEMBERS, &trace->members);
}

static bool parse_grid(Parser *parser) {
    enum { MOST_CLUSTER = 64 };
    Line *line = &parser->line;
    Grid *grid = &parser->trace->grid;
    parser->trace->has_grid = true;
    *grid = (Grid){.slices = 1, .band = 1, .cluster_m = 1, .cluster_n = 1};
    return declare_actors(parser) && line_take_number(line, "tile_m", 1, INT32_MAX, &grid->tile_m) &&
           line_take_number(line, "tile_n", 1, INT32_MAX, &grid->tile_n) &&
           line_take_number(line, "slice_k", 1, TRACE_MOST_SIZE, &grid->slice_k) &&
           line_take_number(line, "slices", 1, 1 << 20, &grid->slices) &&
           line_take_number(line, "band", 1, INT32_MAX, &grid->band) &&
           line_take_number(line, "cluster_m", 1, MOST_CLUSTER, &grid->cluster_m) &&
           line_take_number(line, "cluster_n", 1, MOST_CLUSTER, &grid->cluster_n) &&
           line_take_number(line, "blocks", 0, INT32_MAX, &grid->blocks);
}

static bool is_place(const Trace *trace, const char *name) {
    bool found = false;
    for (int i = 0; i < trace->buffer_count; i++)
        found |= strcmp(name, trace->buffers[i].name) == 0;
    for (int i = 0; i < OPERAND_COUNT; i++)
        found |= strcmp(name, trace_operand_words[i]) == 0;
    return found;
}

static bool parse_buffer(Parser *parser) {
    Line *line = &parser->line;
    const char *name = line_take_name(line, "the buffer's name");
    if (!name || !has_room(line, parser->trace->buffer_count, TRACE_MOST_BUFFERS, "buffers"))
        return false;
    if (is_place(parser->trace, name))
        return error_set(line->error, ERROR_INPUT, "the name '%s' is in use", name);
    const char *memory = line_take_value(line, "memory");
    if (!memory)
        return error_set(line->error, ERROR_INPUT, "memory= is missing");
    const char *sharing_word = line_take_value(line, "sharing");
    const int sharing =
        sharing_word ? line_choose(line, "sharing", sharing_word, trace_sharing_words, SHARING_COUNT) : 0;
    const int operand =
        line_choose(line, "operand", line_take_value(line, "operand"), trace_operand_words, OPERAND_COUNT);
    if (sharing < 0 || operand < 0 || !line_check_name(line, memory))
        return false;
    if (sharing == (parser->trace->has_grid ? SHARING_TEAM : SHARING_QUEUE))
        return error_set(line->error, ERROR_INPUT,
                         "sharing=queue goes with a grid, sharing=team with actors");
    Buffer buffer = {.operand = (Operand)operand, .sharing = (Sharing)sharing, .slots = 1};
    text_copy(buffer.name, sizeof buffer.name, name);
    text_copy(buffer.memory, sizeof buffer.memory, memory);
    if (!line_take_int(line, "slots", 1, TRACE_MOST_SLOTS, &buffer.slots) ||
        !line_take_number(line, "bytes", 1, TRACE_MOST_SIZE, &buffer.slot_bytes) ||
        !line_take_int(line, "element_bytes", 1, 8, &buffer.element_bytes))
        return false;
    trace_add_buffer(parser->trace, &buffer);
    return true;
}

static bool parse_kernel(Parser *parser) {
    Line *line = &parser->line;
    Trace *trace = parser->trace;
    const char *name = line_take_name(line, "the kernel's name");
    const char *kind = name ? line_take_name(line, "the kernel's kind") : NULL;
    if (!kind || !has_room(line, trace->kernel_count, TRACE_MOST_KERNELS, "kernels"))
        return false;
    for (int i = 0; i < trace->kernel_count; i++)
        if (strcmp(name, trace->kernels[i].name) == 0)
            return error_set(line->error, ERROR_INPUT, "the name '%s' is in use", name);
    const int kernel = trace_add_kernel(trace, name, kind);
    for (int i = 0; i < line->word_count; i++) {
        Word *word = &line->words[i];
        int64_t value = 0;
        if (!word->value)
            continue;
        if (!has_room(line, trace->kernels[kernel].setting_count, TRACE_MOST_SETTINGS, "settings") ||
            !line_check_name(line, word->key) ||
            !line_parse_number(line, word->key, word->value, -1, INT32_MAX, &value))
            return false;
        trace_kernel_set(trace, kernel, word->key, value);
        word->taken = true;
    }
    return true;
}

static bool parse_role(Parser *parser) {
    Line *line = &parser->line;
    const char *name = line_take_name(line, "the role's name");
    const int most = parser->trace->has_grid ? TRACE_MOST_ROLES : 1;
    if (!name || !has_room(line, parser->trace->role_count, most, "roles"))
        return false;
    trace_begin_role(parser->trace, name);
    parser->in_role = true;
    return true;
}

static bool parse_declaration(Parser *parser) {
    static const struct {
        const char *word;
        bool (*parse)(Parser *parser);
        bool follows_actors;
    } declarations[] = {
        {"family", parse_family, false},     {"problem", parse_problem, false},
        {"schedule", parse_schedule, false}, {"actors", parse_actors, false},
        {"grid", parse_grid, false},         {"buffer", parse_buffer, true},
        {"kernel", parse_kernel, true},      {"role", parse_role, true},
    };
    const char *words[COUNT_OF(declarations)];
    for (int i = 0; i < COUNT_OF(declarations); i++)
        words[i] = declarations[i].word;
    Line *line = &parser->line;
    const int found = line_choose(line, "declaration", line_take_word(line, ""), words, COUNT_OF(words));
    if (found < 0)
        return false;
    if (declarations[found].follows_actors && !parser->has_actors)
        return error_set(line->error, ERROR_INPUT, "an 'actors' or 'grid' line must come before this");
    return declarations[found].parse(parser);
}

static bool parse_line(Parser *parser, int number) {
    Trace *trace = parser->trace;
    if (parser->line.word_count == 0)
        return true;
    if (!parser->has_version)
        return parse_version(parser);
    if (!parser->in_role)
        return parse_declaration(parser);
    if (trace->open_loop < 0 && strcmp(parser->line.words[0].key, "end") == 0) {
        parser->in_role = false;
        return line_take_literal(&parser->line, "end");
    }
    if (!trace_parse_statement(trace, &parser->line))
        return false;
    trace->statements[trace->statement_count - 1].line = number;
    return true;
}

static const char *missing_part(const Parser *parser) {
    if (!parser->has_version)
        return "the line 'tilesim-trace' and its version";
    if (parser->in_role)
        return "an 'end' for each loop and role";
    if (!parser->trace->family[0])
        return "a 'family' line";
    if (!parser->trace->problem[0])
        return "a 'problem' line";
    return parser->trace->role_count == 0 ? "a role" : NULL;
}

bool trace_parse(const char *source, const char *path, Trace *trace, Error *error) {
    Parser parser = {.trace = trace};
    trace_init(trace, "");
    int number = 0;
    for (const char *start = source; *start;) {
        const size_t length = strcspn(start, "\n");
        number++;
        if (!line_split(&parser.line, start, length, error) || !parse_line(&parser, number) ||
            !line_finish(&parser.line))
            return error_prefix(error, "%s:%d: ", path, number);
        start += length + (start[length] == '\n');
    }
    const char *missing = missing_part(&parser);
    if (missing)
        return error_set(error, ERROR_INPUT, "%s:%d: the trace ends without %s", path, number + !number,
                         missing);
    trace_finish(trace);
    return true;
}
