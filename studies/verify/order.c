#include "studies/verify/order.h"

#include <stdlib.h>

static bool is_in_team(const Knowledge *knowledge, const Access *access) {
    return access->actor >= knowledge->leader && access->actor - knowledge->leader < knowledge->members;
}

static bool knowledge_covers(const Knowledge *knowledge, const Access *access) {
    if (access->number == 0)
        return true;
    if (!is_in_team(knowledge, access))
        return false;
    const int member = access->actor - knowledge->leader;
    return (member == knowledge->member && access->number <= knowledge->own[access->stream]) ||
           access->number <= knowledge->at_barrier[member][access->stream] ||
           (member < TRACE_MOST_ROLES && access->number <= knowledge->heard.of_role[member][access->stream]);
}

static void merge(Horizon to, const Horizon from) {
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        to[stream] = from[stream] > to[stream] ? from[stream] : to[stream];
}

void knowledge_tell(const Knowledge *knowledge, Clock *clock) {
    for (int role = 0; role < knowledge->members; role++)
        merge(clock->of_role[role], knowledge->heard.of_role[role]);
    merge(clock->of_role[knowledge->member], knowledge->own);
}

void knowledge_hear(Knowledge *knowledge, const Clock *clock) {
    for (int role = 0; role < knowledge->members; role++)
        merge(knowledge->heard.of_role[role], clock->of_role[role]);
}

void knowledge_meet(const Knowledge *knowledge) {
    merge(knowledge->at_barrier[knowledge->member], knowledge->own);
    for (int role = 0; role < knowledge->members && role < TRACE_MOST_ROLES; role++)
        merge(knowledge->at_barrier[role], knowledge->heard.of_role[role]);
}

/* Returns 0 when out of memory. */
static int32_t take_entry(AccessPool *pool) {
    const int32_t reused = pool->first_free;
    if (reused != 0) {
        pool->first_free = pool->entries[reused].next;
        return reused;
    }
    if (pool->count + 1 >= pool->room) {
        const int32_t room = 2 * pool->room + 256;
        struct PoolEntry *grown = realloc(pool->entries, (size_t)room * sizeof *grown);
        pool->failed |= !grown;
        if (!grown)
            return 0;
        pool->entries = grown;
        pool->room = room;
    }
    return ++pool->count;
}

void history_clear(History *history, AccessPool *pool) {
    while (history->others != 0) {
        const int32_t entry = history->others;
        history->others = pool->entries[entry].next;
        pool->entries[entry].next = pool->first_free;
        pool->first_free = entry;
    }
    history->write = (Access){0};
}

/* The list stays short. A later event of a stream stands for the earlier ones, and an event of a team that
 * has ended, which nobody will ever know of, stands for all of its kind. */
static void remember(History *history, AccessPool *pool, const Knowledge *knowledge, const Access *access) {
    for (int32_t entry = history->others; entry != 0; entry = pool->entries[entry].next) {
        Access *other = &pool->entries[entry].access;
        if (other->kind == access->kind && !is_in_team(knowledge, other))
            return;
        if (other->kind == access->kind && other->actor == access->actor && other->stream == access->stream) {
            *other = *access;
            return;
        }
    }
    const int32_t entry = take_entry(pool);
    if (entry != 0) {
        pool->entries[entry] = (struct PoolEntry){*access, history->others};
        history->others = entry;
    }
}

const Access *history_add(History *history, AccessPool *pool, const Knowledge *knowledge,
                          const Access *access) {
    if (!knowledge_covers(knowledge, &history->write))
        return &history->write;
    for (int32_t entry = history->others; entry != 0; entry = pool->entries[entry].next) {
        const Access *other = &pool->entries[entry].access;
        if (other->kind != access->kind && !knowledge_covers(knowledge, other))
            return other;
    }
    if (access->kind == ACCESS_WRITE) {
        history_clear(history, pool);
        history->write = *access;
    } else {
        remember(history, pool, knowledge, access);
    }
    return NULL;
}
