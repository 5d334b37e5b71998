/* What each statement does. Every step returns false if the actor cannot go on; the statement is then tried
 * again when the actor is resumed. */
#include "base/arith.h"
#include "sim/run.h"

void actor_spend(Run *run, Actor *actor, SpanKind kind, int cause, int64_t cycles) {
    if (cycles <= 0)
        return;
    if (run->timeline)
        run_record(run, actor, kind, run->platform->causes[cause], actor->clock, actor->clock + cycles);
    actor->tally[TALLY_CAUSES + cause] += (double)cycles;
    actor->clock += cycles;
}

void actor_make_ready(Run *run, Actor *actor) {
    actor->state = ACTOR_READY;
    actor->next_ready = NULL;
    *(run->first_ready ? &run->last_ready->next_ready : &run->first_ready) = actor;
    run->last_ready = actor;
}

static bool catch_up(Run *run, Actor *actor) {
    if (actor->clock <= run->now)
        return true;
    actor->state = ACTOR_ASLEEP;
    timers_push(&run->timers, (Timer){actor->clock, run->stream_count + (int)(actor - run->actors)});
    return false;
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
    default: return false; /* a barrier lets its team go itself */
    }
}

static bool proceed_or_block(const Run *run, Actor *actor) {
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

static void wake_team(Run *run, const Team *team) {
    for (int i = 0; i < team->size; i++)
        actor_wake(run, &team->actors[i], CAUSE_SYNCHRONISATION);
}

/* Returns when the unit starts on this request. */
static int64_t book_unit(Actor *actor, int index, int64_t cycles) {
    Unit *unit = &actor->units[index];
    const int64_t start = max64(actor->clock, unit->free_at);
    *unit = (Unit){start + cycles, actor, actor->next};
    actor->tally[TALLY_LOADS + index] += (double)cycles;
    return start;
}

static bool pay(Run *run, Actor *actor, const RoundedPrice *price) {
    if ((price->unit != NO_UNIT || price->queue != NO_UNIT) && !catch_up(run, actor))
        return false;
    if (price->unit != NO_UNIT)
        actor_spend(run, actor, SPAN_STALL, price->cause,
                    book_unit(actor, price->unit, price->unit_cycles) - actor->clock);
    actor_spend(run, actor, SPAN_BUSY, price->cause, price->cycles);
    return true;
}

static bool copy_one(Run *run, Actor *actor, const Statement *copy, int ahead) {
    Tile tile;
    const bool exists = copy->mode == COPY_SEGMENT ? cursor_round_tile(&actor->cursor, copy, ahead, &tile)
                                                   : cursor_tile(&actor->cursor, copy, ahead, &tile);
    if (!exists)
        return true;
    const RoundedPrice *price = run_price(run, copy, &tile);
    if (!proceed_or_block(run, actor) || !pay(run, actor, price))
        return false;
    if (!actor->leads && statement_is_collective(run->trace, copy)) {
        tile.idle = true;
        price = run_price(run, copy, &tile);
    }
    int64_t ready_at = actor->clock;
    if (price->queue != NO_UNIT)
        ready_at = book_unit(actor, price->queue, price->queue_cycles) + price->queue_cycles;
    transfer_issue(run, actor, copy, price, ready_at + price->latency_cycles);
    return true;
}

static bool step_copy(Run *run, Actor *actor, const Statement *copy) {
    if (copy->first_only) {
        if (!cursor_is_first(&actor->cursor, copy))
            return true;
        run_disturb(run, copy->within);
    }
    for (; copy->ahead_least + actor->copies_done <= copy->ahead_most; actor->copies_done++)
        if (!copy_one(run, actor, copy, copy->ahead_least + actor->copies_done))
            return false;
    actor->copies_done = 0;
    return true;
}

static bool step_work(Run *run, Actor *actor, const Statement *statement) {
    Tile tile;
    cursor_tile(&actor->cursor, statement, 0, &tile);
    const RoundedPrice *price = run_price(run, statement, &tile);
    const bool fills_queue =
        (statement->op == OP_MOVE || statement->op == OP_CLEAR) && trace_is_queue(run->trace, statement->to);
    if (!pay(run, actor, price))
        return false;
    if (fills_queue)
        transfer_issue(run, actor, statement, price, actor->clock);
    return true;
}

static bool step_wait(const Run *run, Actor *actor, const Statement *wait) {
    if (!proceed_or_block(run, actor))
        return false;
    actor->waited[wait->to] += run_loads(run, actor, wait->to)->completed > actor->waited[wait->to];
    return true;
}

static bool step_release(Run *run, Actor *actor, const Statement *release) {
    if (!catch_up(run, actor))
        return false;
    actor->released[release->to] =
        max64(actor->released[release->to], actor->waited[release->to] - release->keep);
    wake_team(run, actor->team);
    return true;
}

/* The last to arrive sends everyone on, itself included. */
static bool step_barrier(Run *run, Actor *actor, const Statement *barrier) {
    Team *team = actor->team;
    actor->state = ACTOR_BLOCKED;
    if (++team->arrived < team->size)
        return false;
    team->arrived = 0;
    const RoundedPrice *price = run_price(run, barrier, &(Tile){0});
    int64_t latest = 0;
    for (int i = 0; i < team->size; i++)
        latest = max64(latest, team->actors[i].clock);
    for (int i = 0; i < team->size; i++) {
        Actor *member = &team->actors[i];
        actor_spend(run, member, SPAN_STALL, CAUSE_SYNCHRONISATION, latest + price->cycles - member->clock);
        member->next++;
        actor_make_ready(run, member);
    }
    return false;
}

static bool step_loop(const Run *run, Actor *actor, const Statement *loop) {
    if (!cursor_enter(&actor->cursor, loop))
        actor->next = &run->trace->statements[loop->loop.end];
    return true;
}

static bool step_end(Run *run, Actor *actor, const Statement *end) {
    const Level *level = &actor->cursor.levels[end->depth];
    if (level->index + 1 >= level->trips)
        return true;
    if (!catch_up(run, actor))
        return false;
    cursor_next(&actor->cursor, end->depth);
    actor->next = level->loop;
    if (!run->options->exact)
        fold_iteration(run, actor, end->depth);
    run_count_event(run);
    return !run->failed;
}

static bool step(Run *run, Actor *actor, const Statement *statement) {
    switch (statement->op) {
    case OP_LOOP:
    case OP_GRID: return step_loop(run, actor, statement);
    case OP_END: return step_end(run, actor, statement);
    case OP_COPY: return step_copy(run, actor, statement);
    case OP_WAIT: return step_wait(run, actor, statement);
    case OP_DRAIN:
    case OP_ACQUIRE: return proceed_or_block(run, actor);
    case OP_RELEASE: return step_release(run, actor, statement);
    case OP_BARRIER: return step_barrier(run, actor, statement);
    default: return step_work(run, actor, statement);
    }
}

void actor_resume(Run *run, Actor *actor) {
    actor->active_at = run->now;
    for (; actor->next != actor->end; actor->next++) {
        run_disturb(run, actor->next->depth);
        if (!step(run, actor, actor->next))
            return;
    }
    run_disturb(run, 0);
    if (proceed_or_block(run, actor)) {
        actor->state = ACTOR_FINISHED;
        run->unfinished--;
    }
}
