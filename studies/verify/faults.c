/* Puts faults into words. */
#include "studies/verify/checker.h"

#include "isa/product.h"
#include "isa/text/print.h"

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

bool fault(const Checker *checker, const CheckedActor *actor, const Statement *statement, const char *format,
           ...) {
    char reason[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    Text text = {0};
    if (actor) {
        text_printf(&text, "on ");
        print_actor(checker, checked_actor_number(actor), &text);
        text_printf(&text, ", ");
    }
    if (statement)
        print_quoted(checker, statement, &text);
    text_printf(&text, "%s%s", statement ? " " : "", reason);
    return refuse(checker, statement, &text);
}

static const char *finish_text(Text *words, char *text, size_t bytes) {
    text_copy(text, bytes, text_string(words));
    text_free(words);
    return text;
}

static void print_box(const char *name, const AxisList *axes, const Range *box, bool with_ends, Text *text) {
    text_printf(text, "%s", name);
    for (int i = 0; i < axes->count; i++) {
        const Range range = box[axes->at[i]];
        text_printf(text, "%s%" PRId64, i == 0 ? "[" : ",", range.start);
        if (with_ends)
            text_printf(text, "..%" PRId64, range.start + range.length - 1);
    }
    text_printf(text, "%s", axes->count > 0 ? "]" : "");
}

/* A tile of a problem's operand goes by that operand's name, and by its rows and columns in any layout. */
const char *describe_box(const Checker *checker, int place, const Range *box, char text[BOX_TEXT_BYTES]) {
    const Trace *trace = checker->trace;
    const Buffer *buffer = place >= TRACE_MOST_TENSORS ? &trace->buffers[place - TRACE_MOST_TENSORS] : NULL;
    const int tensor = buffer ? buffer->tensor : place;
    Text words = {0};
    if (checker->problem && tensor >= 0 && tensor < OPERAND_COUNT &&
        place_axes(trace, place)->set == trace->tensors[tensor].axes.set) {
        const AxisList sides = contents_axes(trace, trace->tensors[tensor].axes.set & ~AXIS_BIT(DIM_BATCH));
        print_box(trace->tensors[tensor].name, &sides, box, true, &words);
        if (checker->problem->batch > 1)
            text_printf(&words, " of batch entry %" PRId64, box[DIM_BATCH].start);
    } else {
        print_box(buffer ? buffer->name : trace->tensors[place].name, place_axes(trace, place), box, true,
                  &words);
    }
    return finish_text(&words, text, BOX_TEXT_BYTES);
}

const char *describe_cell(const Checker *checker, int tensor, int64_t index, char text[BOX_TEXT_BYTES]) {
    Range box[TRACE_MOST_AXES] = {0};
    borders_box_of_cell(checker->rules.borders, &checker->memory[tensor].axes, index, box);
    return describe_box(checker, tensor, box, text);
}

const char *describe_element(const char *name, const AxisList *axes, const Range *box,
                             char text[BOX_TEXT_BYTES]) {
    Text words = {0};
    print_box(name, axes, box, false, &words);
    return finish_text(&words, text, BOX_TEXT_BYTES);
}

const char *describe_counter(const Checker *checker, const PostCount *count, char text[BOX_TEXT_BYTES]) {
    const Signal *signal = &checker->trace->signals[count->signal];
    return describe_element(signal->name, &signal->axes, count->place, text);
}

const char *describe_access(const Checker *checker, const Access *access, char text[ACCESS_TEXT_BYTES]) {
    Text words = {0};
    print_with_line(checker, &checker->trace->statements[access->statement], &words);
    text_printf(&words, " on ");
    print_actor(checker, access->actor, &words);
    return finish_text(&words, text, ACCESS_TEXT_BYTES);
}

/* What would have put the two in order. */
static const char *remedy(const Checker *checker, const Access *access, const Access *earlier) {
    const bool is_store = earlier->strand >= STRAND_FIRST_STORE;
    const int buffer = checker->trace->statements[earlier->statement].to;
    const bool fills_queue = !is_store && checker->trace->buffers[buffer].sharing == SHARING_QUEUE;
    if (earlier->actor == access->actor && !fills_queue)
        return is_store ? "a drain" : "a wait";
    const bool is_in_team = earlier->actor / checker->members == access->actor / checker->members;
    if (!is_in_team && checker->trace->signal_count == 0)
        return NULL;
    if (!is_in_team)
        return is_store ? "a drain, then a post and an await" : "a wait, then a post and an await";
    if (checker->trace->has_grid)
        return "a release and an acquire";
    if (earlier->strand == STRAND_CORE)
        return "a barrier";
    return is_store ? "a drain and then a barrier" : "a wait and then a barrier";
}

bool fault_race(const Checker *checker, const CheckedActor *actor, const Access *access,
                const Access *earlier, const char *place) {
    static const char *const verbs[] = {"reads", "overwrites", "adds to"};
    const char *missing = remedy(checker, access, earlier);
    char other[ACCESS_TEXT_BYTES];
    return fault(
        checker, actor, actor->next, "%s %s while %s may still be %s it: %s%s", verbs[access->kind], place,
        describe_access(checker, earlier, other), earlier->kind == ACCESS_READ ? "reading" : "writing",
        missing ? missing : "nothing orders different teams or blocks", missing ? " must come between" : "");
}

static void print_stuck(const Checker *checker, const CheckedActor *actor, Text *text) {
    print_actor(checker, checked_actor_number(actor), text);
    if (actor->next == actor->end) {
        text_printf(text, " has ended");
        return;
    }
    text_printf(text, " is stuck at ");
    print_with_line(checker, actor->next, text);
    char counter[BOX_TEXT_BYTES];
    if (actor->awaited)
        text_printf(text, " with %" PRId64 " of %d posts to %s", actor->awaited->posts, actor->next->posts,
                    describe_counter(checker, actor->awaited, counter));
}

static const Statement *first_blocked_in(const Checker *checker, const CheckedTeam *team) {
    for (int member = 0; member < checker->members; member++)
        if (team->actors[member].next != team->actors[member].end)
            return team->actors[member].next;
    return NULL;
}

bool fault_deadlock(const Checker *checker) {
    Text text = {0};
    const Statement *first_blocked = NULL;
    int listed = 0;
    int64_t unlisted_teams = 0;
    text_printf(&text, "deadlock");
    for (const CheckedTeam *team = checker->teams; team < checker->teams + checker->resident_teams; team++) {
        const Statement *blocked = first_blocked_in(checker, team);
        first_blocked = first_blocked ? first_blocked : blocked;
        unlisted_teams += blocked && listed == MOST_LISTED_ACTORS;
        for (int member = 0; blocked && member < checker->members && listed < MOST_LISTED_ACTORS; member++) {
            const CheckedActor *actor = &team->actors[member];
            if (member > 0 && actor->next == actor[-1].next && actor->end == actor[-1].end)
                continue;
            text_printf(&text, listed++ > 0 ? "; " : ": ");
            print_stuck(checker, actor, &text);
        }
    }
    if (unlisted_teams > 0)
        text_printf(&text, "; further blocks stuck: %" PRId64, unlisted_teams);
    return refuse(checker, first_blocked, &text);
}
