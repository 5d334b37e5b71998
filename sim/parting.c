/* Folding in space, for a while. The sites of a grid often differ only in their last tiles, and until the
 * first of those they do the same at the same times. So one site is run for all, and the others then take its
 * state. */
#include "base/arith.h"
#include "sim/actors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool looks_across_tiles(const Trace *trace) {
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++)
        for (int at = each->start; each->ahead_most > 0 && at >= 0; at = trace->statements[at].start)
            if (trace->statements[at].op == OP_TILES && trace->statements[at].depth >= each->within)
                return true;
    return false;
}

/* Counts, by class, the tiles with which the slot begins on every site. Returns whether any site has more. */
static bool count_common_tiles(const Run *run, int slot, int64_t *common) {
    bool parts = false;
    for (int i = 0; i < run->trace->class_count && !parts; i++) {
        common[i] = platform_class_trips(run->platform, run->trace, 0, slot)[i];
        for (const Site *site = run->layout.sites; site < run->layout.sites + run->layout.site_count;
             site++) {
            const int64_t trips = platform_class_trips(run->platform, run->trace, site->number, slot)[i];
            parts |= trips != common[i];
            common[i] = min64(common[i], trips);
        }
    }
    return parts;
}

static bool has_tiles(const Trace *trace, const int64_t *trips) {
    for (int i = 0; i < trace->class_count; i++)
        if (trips[i] > 0)
            return true;
    return false;
}

/* False if some slot differs from its first tile on. */
static bool plan_slots(const Run *run, int64_t *common, bool *parts) {
    for (int slot = 0; slot < run->platform->slots; slot++, common += run->trace->class_count) {
        parts[slot] = count_common_tiles(run, slot, common);
        if (parts[slot] && !has_tiles(run->trace, common))
            return false;
    }
    return true;
}

/* ---- Taking the joint site's state ---- */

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

static void inherit_timeline(const Run *run, const Run *joint) {
    for (const Span *span = joint->timeline->spans;
         span < joint->timeline->spans + joint->timeline->span_count; span++)
        for (int track = span->track; track < run->actor_count;
             track += track < 0 ? run->actor_count + 1 : joint->actor_count)
            run_record(run, track < 0 ? NULL : &run->actors[track], span->kind, span->name,
                       span->start_cycles, span->end_cycles);
}

static bool inherit(Run *run, const Run *joint) {
    run->now = run->engine_lag = joint->now;
    run->events = joint->events;
    for (Actor *first = run->actors; first < run->actors + run->actor_count; first += joint->actor_count)
        if (!inherit_site(&(Heir){run, joint, first}))
            return false;
    if (run->timeline)
        inherit_timeline(run, joint);
    return true;
}

/* ---- The joint run ---- */

static bool run_jointly(Run *run, const int64_t *common, const bool *parts) {
    Timeline timeline = {.most_spans = run->timeline ? run->timeline->most_spans : 0};
    Run joint = {.trace = run->trace,
                 .platform = run->platform,
                 .options = run->options,
                 .error = run->error,
                 .timeline = run->timeline ? &timeline : NULL};
    bool ok = layout_join(run->platform, &joint.layout, run->error) && run_prepare(&joint);
    for (Actor *actor = joint.actors; ok && actor < joint.actors + joint.actor_count; actor++) {
        actor->cursor.class_trips = &common[(ptrdiff_t)actor->slot * run->trace->class_count];
        actor->parts = parts[actor->slot];
    }
    if (ok)
        run_begin(&joint);
    ok = ok && run_on(&joint) && inherit(run, &joint);
    timeline_free(&timeline);
    run_free(&joint);
    return ok;
}

bool run_until_sites_part(Run *run) {
    const Platform *platform = run->platform;
    const bool may_join = run->trace->has_grid && platform->class_trips && run->layout.site_count > 1 &&
                          !run->options->exact && run_can_move_flows(run) && layout_can_join(platform) &&
                          !looks_across_tiles(run->trace);
    int64_t *common =
        may_join ? calloc((size_t)platform->slots * (size_t)run->trace->class_count, sizeof *common) : NULL;
    bool *parts = may_join ? calloc((size_t)platform->slots, sizeof *parts) : NULL;
    bool ok = true;
    if (common && parts && plan_slots(run, common, parts))
        ok = run_jointly(run, common, parts);
    else if (may_join && !(common && parts))
        ok = error_out_of_memory(run->error);
    else
        run_begin(run);
    free(common);
    free(parts);
    return ok;
}
