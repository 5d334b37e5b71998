#include "studies/verify/order.h"

#include <stdlib.h>
#include <string.h>

struct ArchiveEntry {
    struct ArchiveEntry *older;
    uint64_t words[];
};

/* What an actor knew of its own block when it posted. */
typedef struct {
    int32_t poster;
    uint32_t number; /* of the post, among the events of its core */
    Horizon of_role[TRACE_MOST_ROLES];
} Notice;

struct News {
    int count;
    const Notice *notices[]; /* in the order of their posters */
};

void *archive_take(Archive *archive, size_t bytes) {
    bytes += sizeof(struct ArchiveEntry);
    archive->spare_bytes -= (int64_t)bytes;
    struct ArchiveEntry *entry = archive->spare_bytes >= 0 ? calloc(1, bytes) : NULL;
    archive->failed |= !entry;
    if (!entry)
        return NULL;
    entry->older = archive->newest;
    archive->newest = entry;
    return entry->words;
}

void archive_free(Archive *archive) {
    while (archive->newest) {
        struct ArchiveEntry *entry = archive->newest;
        archive->newest = entry->older;
        free(entry);
    }
}

static News *create_news(Archive *archive, int room) {
    return archive_take(archive, sizeof(News) + (size_t)room * sizeof(Notice *));
}

/* The index of the first notice from this poster or a later one. */
static int find_notice(const News *news, int32_t poster) {
    int low = 0;
    for (int high = news->count; low < high;) {
        const int middle = (low + high) / 2;
        if (news->notices[middle]->poster < poster)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool says_all_of(const News *news, const News *other) {
    for (int i = 0, at = 0; i < other->count; i++) {
        const Notice *notice = other->notices[i];
        while (at < news->count && news->notices[at]->poster < notice->poster)
            at++;
        if (at == news->count || news->notices[at]->poster != notice->poster ||
            news->notices[at]->number < notice->number)
            return false;
    }
    return true;
}

const News *news_merge(Archive *archive, const News *a, const News *b) {
    if (!b || a == b)
        return a;
    if (!a || says_all_of(b, a))
        return b;
    News *both = says_all_of(a, b) ? NULL : create_news(archive, a->count + b->count);
    if (!both)
        return a;
    for (int i = 0, j = 0; i < a->count || j < b->count;) {
        const bool takes_a = j == b->count || (i < a->count && a->notices[i]->poster < b->notices[j]->poster);
        const Notice *next = takes_a ? a->notices[i++] : b->notices[j++];
        if (both->count == 0 || both->notices[both->count - 1]->poster != next->poster)
            both->notices[both->count++] = next;
        else if (both->notices[both->count - 1]->number < next->number)
            both->notices[both->count - 1] = next;
    }
    return both;
}

static bool news_covers(const Knowledge *knowledge, const Access *access) {
    const News *news = knowledge->heard.news;
    const int member = access->actor % knowledge->members;
    const int32_t leader = access->actor - member;
    for (int i = find_notice(news, leader);
         i < news->count && news->notices[i]->poster < leader + knowledge->members; i++)
        if (access->number <= news->notices[i]->of_role[member][access->strand])
            return true;
    return false;
}

static bool is_in_team(const Knowledge *knowledge, const Access *access) {
    return access->actor >= knowledge->leader && access->actor - knowledge->leader < knowledge->members;
}

static bool team_covers(const Knowledge *knowledge, const Access *access) {
    if (!is_in_team(knowledge, access))
        return false;
    const int member = access->actor - knowledge->leader;
    return (member == knowledge->member && access->number <= knowledge->own[access->strand]) ||
           access->number <= knowledge->at_barrier[member][access->strand] ||
           (member < TRACE_MOST_ROLES && access->number <= knowledge->heard.of_role[member][access->strand]);
}

static inline bool knowledge_covers(const Knowledge *knowledge, const Access *access) {
    return access->number == 0 || team_covers(knowledge, access) ||
           (knowledge->heard.news && news_covers(knowledge, access));
}

static void merge(Horizon to, const Horizon from) {
    for (int strand = 0; strand < STRAND_COUNT; strand++)
        to[strand] = from[strand] > to[strand] ? from[strand] : to[strand];
}

void knowledge_tell(const Knowledge *knowledge, Clock *clock) {
    for (int role = 0; role < knowledge->members; role++)
        merge(clock->of_role[role], knowledge->heard.of_role[role]);
    merge(clock->of_role[knowledge->member], knowledge->own);
    clock->news = news_merge(knowledge->archive, clock->news, knowledge->heard.news);
}

void knowledge_hear(Knowledge *knowledge, const Clock *clock) {
    for (int role = 0; role < knowledge->members; role++)
        merge(knowledge->heard.of_role[role], clock->of_role[role]);
    knowledge->heard.news = news_merge(knowledge->archive, knowledge->heard.news, clock->news);
}

void knowledge_meet(const Knowledge *knowledge) {
    merge(knowledge->at_barrier[knowledge->member], knowledge->own);
    for (int role = 0; role < knowledge->members && role < TRACE_MOST_ROLES; role++)
        merge(knowledge->at_barrier[role], knowledge->heard.of_role[role]);
}

const News *knowledge_publish(const Knowledge *knowledge) {
    Notice *notice = archive_take(knowledge->archive, sizeof *notice);
    News *news = notice ? create_news(knowledge->archive, 1) : NULL;
    if (!news)
        return NULL;
    notice->poster = knowledge->leader + knowledge->member;
    notice->number = knowledge->own[STRAND_CORE];
    memcpy(notice->of_role, knowledge->heard.of_role, sizeof notice->of_role);
    for (int role = 0; role < knowledge->members; role++)
        merge(notice->of_role[role], knowledge->at_barrier[role]);
    merge(notice->of_role[knowledge->member], knowledge->own);
    news->notices[news->count++] = notice;
    return news_merge(knowledge->archive, knowledge->heard.news, news);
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

/* The list stays short. A later event of a strand stands for the earlier ones, and without signals an event
 * of a team that has ended, which nobody will ever know of, stands for all of its kind. */
static void remember(History *history, AccessPool *pool, const Knowledge *knowledge, const Access *access) {
    for (int32_t entry = history->others; entry != 0; entry = pool->entries[entry].next) {
        Access *other = &pool->entries[entry].access;
        if (other->kind == access->kind && !knowledge->archive && !is_in_team(knowledge, other))
            return;
        if (other->kind == access->kind && other->actor == access->actor && other->strand == access->strand) {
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
        pool->visits++;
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
