/* Each site of a run takes over the state of the one site that has stood for them all. */
#include "sim/actors.h"

#include <math.h>
#include <string.h>

typedef struct {
    Run *run;
    const Run *joint;
    Actor *actors; /* of the site that takes it, in the joint site's order */
} Heir;

static Actor *own_actor(const Heir *heir, const Actor *joint) {
    return joint ? &heir->actors[joint - heir->joint->actors] : NULL;
}

static void inherit_tally(const Heir *heir, Actor *actor, const Actor *joint) {
    const double share = (double)actor->site->weight / joint->site->weight;
    const Platform *platform = heir->run->platform;
    memcpy(actor->tally, joint->tally, sizeof actor->tally);
    for (int i = 0; i < platform->resource_count; i++)
        actor->tally[TALLY_LOADS + i] *= platform->resources[i].bytes_per_cycle > 0 ? share : 1;
    for (int i = 0; i < COUNTER_COUNT; i++)
        actor->tally[TALLY_COUNTERS + i] *= share;
}

/* The loop over tiles is entered anew, since its trips are the site's own. */
static void inherit_loops(Cursor *cursor, const Cursor *joint, int inner) {
    for (int depth = 1; depth <= inner; depth++) {
        cursor->levels[depth] = joint->levels[depth];
        if (joint->levels[depth].loop->op == OP_TILES && cursor_enter(cursor, joint->levels[depth].loop))
            cursor_seek(cursor, depth, joint->levels[depth].index);
    }
}

static bool inherit_stream(const Heir *heir, Stream *stream, const Stream *joint) {
    *stream = *joint;
    Transfer **link = &stream->head;
    for (const Transfer *each = joint->head; each; each = each->next, link = &stream->tail->next) {
        stream->tail = *link = transfer_take(heir->run);
        if (!stream->tail)
            return false;
        **link = *each;
        stream->tail->actor = own_actor(heir, each->actor);
        stream->tail->weight = heir->actors->site->weight;
        if (each->actor->open_load == each)
            stream->tail->actor->open_load = stream->tail;
    }
    Engine *engine = heir->joint->engine;
    for (int leg = 0; leg < PRICE_MOST_LEGS; leg++)
        if (stream->moving_legs >> leg & 1U)
            stream_start_leg(
                heir->run, stream, leg,
                (int64_t)ceil(engine->remaining_bytes(engine, stream_flow(heir->joint, joint, leg))));
    return true;
}

static bool inherit_actor(const Heir *heir, const Actor *joint) {
    Actor *actor = own_actor(heir, joint);
    actor->state = joint->state;
    actor->next = joint->next;
    actor->parts_done = joint->parts_done;
    actor->clock = joint->clock;
    actor->active_at = joint->active_at;
    actor->done_at = joint->done_at;
    actor->pending = joint->pending;
    actor->team->arrived = joint->team->arrived;
    memcpy(actor->waited, joint->waited, sizeof actor->waited);
    memcpy(actor->released, joint->released, sizeof actor->released);
    inherit_tally(heir, actor, joint);
    inherit_loops(&actor->cursor, &joint->cursor, joint->next == joint->end ? 0 : joint->next->depth);
    for (int i = 0; i < 2 * heir->run->trace->buffer_count; i++)
        if (!inherit_stream(heir, &actor->streams[i], &joint->streams[i]))
            return false;
    return true;
}

static void inherit_timers(const Heir *heir) {
    Run *run = heir->run;
    const Run *joint = heir->joint;
    for (const Timer *timer = joint->timers.heap; timer < joint->timers.heap + joint->timers.count; timer++) {
        const ptrdiff_t id =
            timer->id < joint->stream_count
                ? heir->actors->streams - run->streams + timer->id
                : run->stream_count + (heir->actors - run->actors) + timer->id - joint->stream_count;
        timers_push(&run->timers, (Timer){timer->at_cycles, (int)id});
    }
}

static bool inherit_site(const Heir *heir) {
    Run *run = heir->run;
    const Run *joint = heir->joint;
    for (int i = 0; i < joint->actor_count; i++)
        if (!inherit_actor(heir, &joint->actors[i]))
            return false;
    for (int i = 0; i < run->site_units; i++) {
        heir->actors->units[i] = joint->units[i];
        heir->actors->units[i].holder = own_actor(heir, joint->units[i].holder);
    }
    inherit_timers(heir);
    for (const Actor *ready = joint->first_ready; ready; ready = ready->next_ready)
        actor_make_ready(run, own_actor(heir, ready));
    run->unfinished += joint->unfinished;
    run->flows_moving += joint->flows_moving;
    for (int depth = 0; depth <= run->depth; depth++)
        run->moving_at_depth[depth] += joint->moving_at_depth[depth];
    return true;
}

static void inherit_span(const Run *run, const Run *joint, const Span *span) {
    if (span->kind == SPAN_SKIPPED)
        run_record(run, NULL, span->kind, span->name, span->start_cycles, span->end_cycles);
    for (int track = span->track; span->kind != SPAN_SKIPPED && track < run->actor_count;
         track += joint->actor_count)
        run_record(run, &run->actors[track], span->kind, span->name, span->start_cycles, span->end_cycles);
}

bool run_inherit(Run *run, const Run *joint) {
    run->now = run->engine_lag = joint->now;
    run->events = joint->events;
    for (Actor *first = run->actors; first < run->actors + run->actor_count; first += joint->actor_count)
        if (!inherit_site(&(Heir){run, joint, first}))
            return false;
    for (int64_t i = 0; run->timeline && i < joint->timeline->span_count; i++)
        inherit_span(run, joint, &joint->timeline->spans[i]);
    return true;
}
