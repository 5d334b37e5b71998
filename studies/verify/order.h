/* Happens-before, by vector clocks.
 *
 * An actor has several streams of events, each in order: what its core does, and for every buffer its loads
 * and its stores. It knows an event to be over if its own wait or drain covered it, or if word of that has
 * reached it through a barrier or a queue. Two accesses race unless the later one knows of the earlier. */
#ifndef STUDIES_VERIFY_ORDER_H
#define STUDIES_VERIFY_ORDER_H

#include "isa/trace.h"

enum {
    STREAM_CORE,
    STREAM_FIRST_LOAD,
    STREAM_FIRST_STORE = STREAM_FIRST_LOAD + TRACE_MOST_BUFFERS,
    STREAM_COUNT = STREAM_FIRST_STORE + TRACE_MOST_BUFFERS,
};

/* How many events of each of an actor's streams are over. */
typedef uint32_t Horizon[STREAM_COUNT];

/* What the roles of a block tell each other through a queue. */
typedef struct {
    Horizon of_role[TRACE_MOST_ROLES];
} Clock;

typedef struct {
    int32_t leader, member; /* its team's first actor, and its place in the team */
    int32_t members;
    Horizon own;
    Horizon *at_barrier; /* of each member, shared by the team */
    Clock heard;
} Knowledge;

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ACCUMULATE } AccessKind;

typedef struct {
    int32_t actor;
    uint32_t number; /* in its stream, from 1; 0 is no access at all */
    uint16_t statement;
    uint8_t stream, kind;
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
    bool failed; /* out of memory */
} AccessPool;

/* Adds all that an actor knows to a clock; and the other way. */
void knowledge_tell(const Knowledge *knowledge, Clock *clock);
void knowledge_hear(Knowledge *knowledge, const Clock *clock);
/* Shares what an actor knows with its team, once all have reached a barrier. */
void knowledge_meet(const Knowledge *knowledge);

/* Records an access, unless it races with an earlier one: then returns that. Teams must run one by one. */
const Access *history_add(History *history, AccessPool *pool, const Knowledge *knowledge,
                          const Access *access);
void history_clear(History *history, AccessPool *pool);

#endif
