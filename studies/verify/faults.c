/* Puts faults into words. */
#include "studies/verify/checker.h"

#include "isa/text/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_LISTED_ACTORS = 4 };

static void print_actor(const Checker *checker, int32_t number, Text *text) {
    if (checker->trace->has_grid)
        text_printf(text, "%s %d", checker->trace->roles[number % checker->members].name,
                    number / checker->members);
    else
        text_printf(text, "%s %d", checker->trace->roles[0].name, number);
}

static int32_t number_of(const Actor *actor) {
    return actor->knowledge.leader + actor->knowledge.member;
}

static void print_quoted(const Checker *checker, const Statement *statement, Text *text) {
    text_printf(text, "'");
    trace_print_statement(checker->trace, statement, text);
    text_printf(text, "'");
}

static void print_with_line(const Checker *checker, const Statement *statement, Text *text) {
    print_quoted(checker, statement, text);
    if (statement->line > 0)
        text_printf(text, " (line %d)", statement->line);
}

static bool refuse(const Checker *checker, const Statement *statement, Text *text) {
    error_set(checker->error, ERROR_REFUSED, "%s", text_string(text));
    text_free(text);
    if (checker->path && statement)
        return error_prefix(checker->error, "%s:%d: ", checker->path, statement->line);
    return checker->path && error_prefix(checker->error, "%s: ", checker->path);
}

bool fault(const Checker *checker, const Actor *actor, const Statement *statement, const char *format, ...) {
    char reason[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    Text text = {0};
    if (actor) {
        text_printf(&text, "on ");
        print_actor(checker, number_of(actor), &text);
        text_printf(&text, ", ");
    }
    if (statement)
        print_quoted(checker, statement, &text);
    text_printf(&text, "%s%s", statement ? " " : "", reason);
    return refuse(checker, statement, &text);
}

const char *describe_box(const Checker *checker, Operand operand, const Box *box, char text[BOX_TEXT_BYTES]) {
    const Range rows = box->side[SIDE_ROWS];
    const Range columns = box->side[SIDE_COLUMNS];
    const int length = snprintf(text, BOX_TEXT_BYTES, "%s[%" PRId64 "..%" PRId64 ",%" PRId64 "..%" PRId64 "]",
                                trace_operand_words[operand], rows.start, rows.start + rows.length - 1,
                                columns.start, columns.start + columns.length - 1);
    if (checker->extent[DIM_BATCH] > 1)
        snprintf(text + length, (size_t)(BOX_TEXT_BYTES - length), " of batch entry %" PRId64,
                 box->side[SIDE_BATCH].start);
    return text;
}

const char *describe_access(const Checker *checker, const Access *access, char text[ACCESS_TEXT_BYTES]) {
    Text words = {0};
    print_with_line(checker, &checker->trace->statements[access->statement], &words);
    text_printf(&words, " on ");
    print_actor(checker, access->actor, &words);
    text_copy(text, ACCESS_TEXT_BYTES, text_string(&words));
    text_free(&words);
    return text;
}

/* What would have put the two in order. */
static const char *remedy(const Checker *checker, const Access *access, const Access *earlier) {
    const bool is_store = earlier->stream >= STREAM_FIRST_STORE;
    const int buffer = checker->trace->statements[earlier->statement].to;
    const bool fills_queue = !is_store && checker->trace->buffers[buffer].sharing == SHARING_QUEUE;
    if (earlier->actor == access->actor && !fills_queue)
        return is_store ? "a drain" : "a wait";
    if (earlier->actor / checker->members != access->actor / checker->members)
        return NULL;
    if (checker->trace->has_grid)
        return "a release and an acquire";
    if (earlier->stream == STREAM_CORE)
        return "a barrier";
    return is_store ? "a drain and then a barrier" : "a wait and then a barrier";
}

bool fault_race(const Checker *checker, const Actor *actor, const Access *access, const Access *earlier,
                const char *place) {
    static const char *const verbs[] = {"reads", "overwrites", "adds to"};
    const char *missing = remedy(checker, access, earlier);
    char other[ACCESS_TEXT_BYTES];
    return fault(
        checker, actor, actor->next, "%s %s while %s may still be %s it: %s%s", verbs[access->kind], place,
        describe_access(checker, earlier, other), earlier->kind == ACCESS_READ ? "reading" : "writing",
        missing ? missing : "nothing orders different teams or blocks", missing ? " must come between" : "");
}

bool fault_deadlock(const Checker *checker) {
    Text text = {0};
    const Statement *first_blocked = NULL;
    text_printf(&text, "deadlock");
    for (int member = 0, listed = 0; member < checker->members && listed < MOST_LISTED_ACTORS; member++) {
        const Actor *actor = &checker->actors[member];
        if (member > 0 && actor->next == actor[-1].next && actor->end == actor[-1].end)
            continue;
        text_printf(&text, listed++ > 0 ? "; " : ": ");
        print_actor(checker, number_of(actor), &text);
        if (actor->next == actor->end) {
            text_printf(&text, " has ended");
            continue;
        }
        text_printf(&text, " is stuck at ");
        print_with_line(checker, actor->next, &text);
        first_blocked = first_blocked ? first_blocked : actor->next;
    }
    return refuse(checker, first_blocked, &text);
}
