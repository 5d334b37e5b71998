/* Happens-before, by vector clocks.
 *
 * An actor has several strands of events, each in order: what its core does, and for every buffer its loads
 * and its stores. It knows an event to be over if its own wait or drain covered it, or if word of that has
 * reached it through a barrier, a queue or a signal. Two accesses race unless the later one knows of the
 * earlier. */
#ifndef STUDIES_VERIFY_ORDER_H
#define STUDIES_VERIFY_ORDER_H

#include "isa/trace.h"

#include <stddef.h>

enum {
    STRAND_CORE,
    STRAND_FIRST_LOAD,
    STRAND_FIRST_STORE = STRAND_FIRST_LOAD + TRACE_MOST_BUFFERS,
    STRAND_COUNT = STRAND_FIRST_STORE + TRACE_MOST_BUFFERS,
};

/* How many events of each of an actor's strands are over. */
typedef uint32_t Horizon[STRAND_COUNT];

/* The latest post of each actor that has been heard of, with what its poster knew. It never changes, and so
 * can be shared. NULL is none. */
typedef struct News News;

/* Memory that lasts until the run is over. Starts as {0}, but for the limit. */
typedef struct {
    struct ArchiveEntry *newest;
    int64_t spare_bytes; /* below 0 once the limit has been met */
    bool failed;         /* for that reason, or out of memory */
} Archive;

/* What the roles of a block tell each other through a queue. */
typedef struct {
    Horizon of_role[TRACE_MOST_ROLES];
    const News *news;
} Clock;

typedef struct {
    int32_t leader, member; /* its team's first actor, and its place in the team */
    int32_t members;
    Horizon own;
    Horizon *at_barrier; /* of each member, shared by the team */
    Clock heard;
    Archive *archive; /* NULL without signals: teams then run one by one, and never hear of each other */
} Knowledge;

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ACCUMULATE } AccessKind;

typedef struct {
    int32_t actor;
    uint32_t number; /* in its strand, from 1; 0 is no access at all */
    uint16_t statement;
    uint8_t strand, kind;
} Access;

/* The last write to a place, and the accesses since that need no order among themselves. Starts as {0}. */
typedef struct {
    Access write;
    int32_t others; /* a list in the pool */
} History;

/* Starts as {0}. Entry 0 ends a list. */
typedef struct {
    struct PoolEntry {
        Access access;
        int32_t next;
    } * entries;
    int32_t count, room, first_free;
    int64_t visits; /* to entries, as a measure of time */
    bool failed;    /* out of memory */
} AccessPool;

/* Zeroed memory, or NULL once it has failed. */
void *archive_take(Archive *archive, size_t bytes);
void archive_free(Archive *archive);
/* All that either says. Incomplete if the archive has failed. */
const News *news_merge(Archive *archive, const News *a, const News *b);

/* Adds all that an actor knows to a clock; and the other way. */
void knowledge_tell(const Knowledge *knowledge, Clock *clock);
void knowledge_hear(Knowledge *knowledge, const Clock *clock);
/* Shares what an actor knows of its team with that team, once all have reached a barrier. */
void knowledge_meet(const Knowledge *knowledge);
/* All that an actor knows, in the form that other blocks can hear. */
const News *knowledge_publish(const Knowledge *knowledge);

/* Records an access, unless it races with an earlier one: then returns that. */
const Access *history_add(History *history, AccessPool *pool, const Knowledge *knowledge,
                          const Access *access);
void history_clear(History *history, AccessPool *pool);

#endif
