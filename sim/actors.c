/* An actor blocks, and is woken. */
#include "base/arith.h"
#include "sim/run.h"

void actor_make_ready(Run *run, Actor *actor) {
    actor->state = ACTOR_READY;
    actor->next_ready = NULL;
    *(run->first_ready ? &run->last_ready->next_ready : &run->first_ready) = actor;
    run->last_ready = actor;
}

void actor_put_first(Run *run, Actor *actor) {
    actor->next_ready = run->first_ready;
    run->last_ready = run->first_ready ? run->last_ready : actor;
    run->first_ready = actor;
}

static bool has_free_slot(const Run *run, const Actor *actor, int queue) {
    int64_t released = run->releasers[queue] ? INT64_MAX : 0;
    for (int role = 0; role < actor->team->size; role++)
        if (run->releasers[queue] & (1U << role))
            released = min64(released, actor->team->actors[role].released[queue]);
    return run_loads(run, actor, queue)->issued - released < run->trace->buffers[queue].slots;
}

static bool may_proceed(const Run *run, const Actor *actor) {
    const Statement *statement = actor->next;
    if (statement == actor->end)
        return actor->pending == 0;
    switch (statement->op) {
    case OP_COPY: return actor->pending < run->platform->channels;
    case OP_ACQUIRE: return has_free_slot(run, actor, statement->to);
    case OP_WAIT: {
        const Stream *loads = run_loads(run, actor, statement->to);
        const int64_t waited = actor->waited[statement->to];
        return loads->completed > waited ||
               (loads->issued == waited && !trace_is_queue(run->trace, statement->to));
    }
    case OP_DRAIN: {
        const Stream *stores = run_stores(actor, statement->from);
        return stores->issued - stores->completed <= statement->keep;
    }
    case OP_AWAIT: return *actor->awaited >= statement->posts;
    default: return false; /* a barrier lets its team go itself */
    }
}

bool actor_proceed_or_block(const Run *run, Actor *actor) {
    if (may_proceed(run, actor))
        return true;
    actor->state = ACTOR_BLOCKED;
    return false;
}

void actor_wake(Run *run, Actor *actor, int cause) {
    if (actor->state != ACTOR_BLOCKED || !may_proceed(run, actor))
        return;
    if (cause != CAUSE_SYNCHRONISATION)
        actor->tally[TALLY_STARVED] += (double)max64(run->now - actor->clock, 0);
    actor_spend(run, actor, SPAN_STALL, cause, run->now - actor->clock);
    actor_make_ready(run, actor);
}
