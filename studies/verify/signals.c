/* Posts and awaits.
 *
 * An await learns what its posters knew. That holds under every timing only if the same posts always let it
 * pass, so each other post to its counter must be known to come before it or after it. */
#include "studies/verify/slots.h"

#include <string.h>

enum { BUCKETS = 1 << 16 };

/* NULL if the archive has failed. */
static PostCount *find_count(Checker *checker, const Statement *statement, const Tile *tile) {
    if (!checker->post_counts)
        checker->post_counts = archive_take(&checker->archive, BUCKETS * sizeof(PostCount *));
    if (!checker->post_counts)
        return NULL;
    PostCount wanted = {.signal = statement->signal};
    uint64_t hash = (uint64_t)statement->signal;
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++) {
        if (statement->axes & AXIS_BIT(axis))
            wanted.place[axis] = (Range){tile->range[axis].start, 1};
        hash = hash_mix(hash, (uint64_t)wanted.place[axis].start);
    }
    PostCount **link = &checker->post_counts[hash % BUCKETS];
    while (*link && ((*link)->signal != wanted.signal ||
                     memcmp((*link)->place, wanted.place, sizeof wanted.place) != 0))
        link = &(*link)->next;
    if (!*link && (*link = archive_take(&checker->archive, sizeof wanted)))
        **link = wanted;
    return *link;
}

static bool record(Visit *visit, PostCount *count, AccessKind kind) {
    Checker *checker = visit->checker;
    visit->event.kind = (uint8_t)kind;
    const Access *other =
        history_add(&count->history, &checker->pool, &visit->actor->knowledge, &visit->event);
    if (!other)
        return true;
    char counter[BOX_TEXT_BYTES];
    char words[ACCESS_TEXT_BYTES];
    describe_counter(checker, count, counter);
    describe_access(checker, other, words);
    if (kind == ACCESS_READ)
        return fault(
            checker, visit->actor, visit->statement,
            "depends on timing: %s gets more posts than it waits for, so it may pass with or without %s",
            counter, words);
    return fault(
        checker, visit->actor, visit->statement,
        "makes an await depend on timing: %s gets more posts than %s waits for, and this one may come "
        "before or after that",
        counter, words);
}

static bool post(Visit *visit, PostCount *count) {
    count->posts++;
    count->news =
        news_merge(&visit->checker->archive, count->news, knowledge_publish(&visit->actor->knowledge));
    return record(visit, count, ACCESS_ACCUMULATE);
}

static bool pass_await(Visit *visit, PostCount *count) {
    Checker *checker = visit->checker;
    Clock *heard = &visit->actor->knowledge.heard;
    if (count->posts == visit->statement->posts)
        heard->news = news_merge(&checker->archive, heard->news, count->news);
    return checker->archive.failed ? limits_refuse_memory(checker) : record(visit, count, ACCESS_READ);
}

Step run_signal(Checker *checker, CheckedActor *actor) {
    const Statement *statement = actor->next;
    PostCount *count = actor->awaited;
    if (!count) {
        Tile tile;
        cursor_tile(&actor->cursor, statement, 0, &tile);
        if (tile.idle)
            return STEP_DONE;
        count = find_count(checker, statement, &tile);
    }
    if (!count) {
        limits_refuse_memory(checker);
        return STEP_FAULT;
    }
    actor->awaited = statement->op == OP_AWAIT && count->posts < statement->posts ? count : NULL;
    if (actor->awaited)
        return STEP_BLOCKED;
    Visit visit = visit_begin_on_core(checker, actor);
    return (statement->op == OP_POST ? post(&visit, count) : pass_await(&visit, count)) ? STEP_DONE
                                                                                        : STEP_FAULT;
}
