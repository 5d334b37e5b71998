/* An actor spends time, blocks, and is woken. Every statement passes through here, so all of it is inline. */
#ifndef SIM_ACTORS_H
#define SIM_ACTORS_H

#include "base/arith.h"
#include "sim/run.h"

/* ---- Its time and counts ---- */

static inline void path_take(Path *path, const Path *awaited) {
    if (path && awaited)
        *path = *awaited;
}

static inline void actor_spend(Run *run, Actor *actor, SpanKind kind, int cause, int64_t cycles) {
    if (cycles <= 0)
        return;
    if (run->timeline)
        run_record(run, actor, kind, run->platform->causes[cause], actor->clock, actor->clock + cycles);
    actor->tally[TALLY_CAUSES + cause] += (double)cycles;
    actor->clock += cycles;
    if (actor->path) /* a stall is soon replaced by the path of what it waited for */
        actor->path->cycles[cause == CAUSE_COMPUTE                ? PATH_COMPUTE
                            : cause == CAUSE_STARTUP              ? PATH_STARTUP
                            : cause == run->platform->issue_cause ? PATH_ISSUE
                                                                  : PATH_LATENCY] += (double)cycles;
}

/* Waits for the copy that the stream counted as completed last. */
static inline void actor_await_arrival(Run *run, Actor *actor, const Stream *stream) {
    const int64_t cycles = stream->arrives_at - actor->clock;
    if (cycles <= 0)
        return;
    actor->tally[TALLY_STARVED] += (double)cycles;
    actor_spend(run, actor, SPAN_STALL, stream->wait_cause, cycles);
    path_take(actor->path, stream->path);
}

/* False if it has to sleep until the island's clock reaches its own. */
static inline bool actor_catch_up(Run *run, Actor *actor) {
    if (actor->clock <= run->now)
        return true;
    actor->state = ACTOR_ASLEEP;
    timers_push(&run->timers, (Timer){actor->clock, run->stream_count + (int)(actor - run->actors)});
    return false;
}

static inline void actor_add_counters(Actor *restrict actor, const Counters *restrict counters, int weight) {
    for (int i = 0; i < COUNTER_COUNT; i++)
        actor->tally[TALLY_COUNTERS + i] += counters->of[i] * weight;
}

/* ---- Its states ---- */

static inline void actor_make_ready(Run *run, Actor *actor) {
    actor->state = ACTOR_READY;
    actor->next_ready = NULL;
    *(run->first_ready ? &run->last_ready->next_ready : &run->first_ready) = actor;
    run->last_ready = actor;
}

/* For one that was running, and is to go on before all others. */
static inline void actor_put_first(Run *run, Actor *actor) {
    actor->next_ready = run->first_ready;
    run->last_ready = run->first_ready ? run->last_ready : actor;
    run->first_ready = actor;
}

static inline bool actor_has_channel(const Run *run, const Actor *actor) {
    return actor->pending < run->platform->channels;
}

static inline bool actor_has_slot(const Run *run, const Actor *actor, int queue) {
    int64_t released = run->releasers[queue] ? INT64_MAX : 0;
    for (int role = 0; role < actor->team->size; role++)
        if (run->releasers[queue] & (1U << role))
            released = min64(released, actor->team->actors[role].released[queue]);
    return actor->loads[queue]->issued - released < run->trace->buffers[queue].slots;
}

static inline bool actor_has_load(const Actor *actor, const Statement *wait) {
    const Stream *loads = actor->loads[wait->to];
    const int64_t waited = actor->waited[wait->to];
    return loads->completed > waited || (loads->issued == waited && !wait->uses_queue);
}

static inline bool actor_has_drained(const Actor *actor, const Statement *drain) {
    const Stream *stores = actor_stores(actor, drain->from);
    return stores->issued - stores->completed <= drain->keep;
}

static inline bool actor_may_proceed(const Run *run, const Actor *actor) {
    const Statement *statement = actor->next;
    if (statement == actor->end)
        return actor->pending == 0;
    switch (statement->op) {
    case OP_COPY: return actor_has_channel(run, actor);
    case OP_ACQUIRE: return actor_has_slot(run, actor, statement->to);
    case OP_WAIT: return actor_has_load(actor, statement);
    case OP_DRAIN: return actor_has_drained(actor, statement);
    case OP_AWAIT: return *actor->awaited >= statement->posts;
    default: return false; /* a barrier lets its team go itself */
    }
}

/* Returns the condition. */
static inline bool actor_block_unless(Actor *actor, bool may_proceed) {
    if (!may_proceed)
        actor->state = ACTOR_BLOCKED;
    return may_proceed;
}

/* Readies a blocked actor if what it waits for has happened, and charges the stall to `cause`. */
static inline void actor_wake(Run *run, Actor *actor, int cause) {
    if (actor->state != ACTOR_BLOCKED || !actor_may_proceed(run, actor))
        return;
    if (cause != CAUSE_SYNCHRONISATION)
        actor->tally[TALLY_STARVED] += (double)max64(run->now - actor->clock, 0);
    actor_spend(run, actor, SPAN_STALL, cause, run->now - actor->clock);
    actor_make_ready(run, actor);
}

#endif
