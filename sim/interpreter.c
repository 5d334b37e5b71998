/* What each statement does. Every step returns false if the actor cannot go on; the statement is then tried
 * again when the actor is resumed. */
#include "base/arith.h"
#include "base/real.h"
#include "sim/actors.h"

#include <math.h>

static void wake_team(Run *run, const Team *team) {
    for (int i = 0; i < team->size; i++)
        actor_wake(run, &team->actors[i], CAUSE_SYNCHRONISATION);
}

/* Returns when the unit starts on this request. */
static int64_t book_unit(Actor *actor, int index, int64_t cycles) {
    Unit *unit = &actor->units[index];
    const int64_t start = max64(actor->clock, unit->free_at);
    *unit = (Unit){start + cycles, actor, actor->next};
    actor->tally[TALLY_LOADS + index % PLATFORM_MOST_RESOURCES] += (double)cycles;
    return start;
}

static int64_t take_owed(Actor *actor, int tally) {
    const double cycles = lesser(actor->tally[tally], SIM_MOST_CYCLES / 4);
    actor->tally[tally] = 0;
    return (int64_t)(cycles + 0.5);
}

static void wait_for_unit(Run *run, Actor *actor, const RoundedPrice *price, int64_t held) {
    int64_t stall = book_unit(actor, price->unit, held) - actor->clock;
    if (price->idle_cycles > 0) {
        const int64_t idle =
            (int64_t)((double)stall * (double)price->idle_cycles / (double)(held + price->idle_cycles));
        actor->units[price->unit].free_at += price->idle_cycles;
        actor->tally[TALLY_LOADS + run->platform->idling] += (double)price->idle_cycles;
        actor_spend(run, actor, SPAN_STALL, price->wait_cause, idle);
        stall -= idle;
    }
    actor_spend(run, actor, SPAN_STALL, price->cause, stall);
}

static bool pay(Run *run, Actor *actor, const RoundedPrice *price) {
    if (price->unit != NO_UNIT && !actor_catch_up(run, actor))
        return false;
    actor->tally[TALLY_OWED_UNIT] += price->unit_cycles;
    actor->tally[TALLY_OWED_SIDE] += price->side_cycles;
    actor->tally[TALLY_OWED_DEALT] += price->dealt_cycles;
    int64_t cycles = price->cycles;
    if (price->unit != NO_UNIT) {
        const int64_t held = max64(take_owed(actor, TALLY_OWED_UNIT), take_owed(actor, TALLY_OWED_SIDE));
        wait_for_unit(run, actor, price, held);
        cycles += take_owed(actor, TALLY_OWED_DEALT);
    }
    actor_spend(run, actor, SPAN_BUSY, price->cause, cycles);
    return true;
}

/* Returns when the queue has passed the copy on. */
static int64_t pass_queue(const Run *run, Actor *actor, const RoundedPrice *price) {
    const Resource *resource = &run->platform->resources[price->queue];
    const int engines = resource->engines;
    int unit = price->queue;
    for (int other = unit + PLATFORM_MOST_RESOURCES; other < engines * PLATFORM_MOST_RESOURCES;
         other += PLATFORM_MOST_RESOURCES)
        if (actor->units[unit].free_at > max64(actor->units[other].free_at, actor->clock))
            unit = other;
    const int64_t start = book_unit(actor, unit, price->queue_cycles);
    if (run->timeline && engines > 0 && price->queue_cycles > 0)
        run_record_engine(run, actor, price->queue, unit / PLATFORM_MOST_RESOURCES, start,
                          start + price->queue_cycles);
    return resource->only_orders ? start : start + price->queue_cycles;
}

/* What is left of a collective copy for one who does not lead. */
static const RoundedPrice *members_part(Run *run, const Statement *copy, const RoundedPrice *price,
                                        RoundedPrice *part) {
    if (run->trace->has_grid)
        return run_price(run, copy, &(Tile){.idle = true});
    *part = *price;
    part->leg_count = price->member_legs;
    part->overhead_bytes = 0;
    part->counters = (Counters){0};
    return part;
}

static bool copy_one(Run *run, Actor *actor, const Statement *copy, int ahead) {
    const RoundedPrice *price = run_price_ahead(run, actor, copy, ahead);
    if (!price)
        return true;
    const bool shares_queue = price->queue != NO_UNIT && run->trace->has_grid;
    if (!actor_block_unless(actor, actor_has_channel(run, actor)) ||
        (shares_queue && !actor_catch_up(run, actor)) || !pay(run, actor, price))
        return false;
    RoundedPrice part;
    if (!actor->leads && statement_is_collective(run->trace, copy))
        price = members_part(run, copy, price, &part);
    const int64_t ready_at = price->queue != NO_UNIT ? pass_queue(run, actor, price) : actor->clock;
    const bool only_queues = price == &part && price->leg_count == 0;
    transfer_issue(run, actor, copy, price, only_queues ? actor->clock : ready_at + price->latency_cycles);
    return true;
}

static bool step_copy(Run *run, Actor *actor, const Statement *copy) {
    if (copy->first_only) {
        if (run->recall) /* deeper stretches do not know whether this is a first iteration */
            recall_end_stretches(run, actor, copy->depth + 1);
        if (!cursor_is_first(&actor->cursor, copy))
            return true;
        run_disturb(run, copy->within);
    }
    for (; copy->ahead_least + actor->parts_done <= copy->ahead_most; actor->parts_done++)
        if (!copy_one(run, actor, copy, copy->ahead_least + actor->parts_done))
            return false;
    actor->parts_done = 0;
    return true;
}

static bool step_work(Run *run, Actor *actor, const Statement *statement) {
    const RoundedPrice *price = run_price_ahead(run, actor, statement, 0);
    if (!pay(run, actor, price))
        return false;
    if (statement->fills && statement->uses_queue)
        transfer_issue(run, actor, statement, price, actor->clock);
    else
        actor_add_counters(actor, &price->counters, actor->site->weight);
    return true;
}

static bool step_wait(Run *run, Actor *actor, const Statement *wait) {
    if (!actor_block_unless(actor, actor_has_load(actor, wait)))
        return false;
    const Stream *loads = actor->loads[wait->to];
    actor->waited[wait->to] += loads->completed > actor->waited[wait->to];
    if (actor->waited[wait->to] == loads->completed)
        actor_await_arrival(run, actor, loads);
    return true;
}

static bool step_drain(Run *run, Actor *actor, const Statement *drain) {
    if (!actor_block_unless(actor, actor_has_drained(actor, drain)))
        return false;
    const Stream *stores = actor_stores(actor, drain->from);
    if (stores->issued - stores->completed == drain->keep)
        actor_await_arrival(run, actor, stores);
    return true;
}

static bool step_release(Run *run, Actor *actor, const Statement *release) {
    if (!actor_catch_up(run, actor))
        return false;
    actor->released[release->to] =
        max64(actor->released[release->to], actor->waited[release->to] - release->keep);
    wake_team(run, actor->team);
    return true;
}

/* Others see a post once its price has been paid; an await pays for its last look at the counter. */
static bool step_signal(Run *run, Actor *actor, const Statement *statement) {
    Tile tile;
    cursor_tile(&actor->cursor, statement, 0, &tile);
    if (tile.idle)
        return true;
    int64_t *counter = signals_counter(run, statement, &tile);
    actor->awaited = counter;
    if (!counter || statement->op == OP_AWAIT)
        return counter && actor_block_unless(actor, actor_may_proceed(run, actor)) &&
               step_work(run, actor, statement);
    if (actor->parts_done == 0 && !step_work(run, actor, statement))
        return false;
    actor->parts_done = 1;
    if (!actor_catch_up(run, actor))
        return false;
    actor->parts_done = 0;
    ++*counter;
    for (Actor *other = run->actors; other < run->actors + run->actor_count; other++)
        if (other->awaited == counter)
            actor_wake(run, other, CAUSE_SYNCHRONISATION);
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
    const Actor *last = actor;
    for (int i = 0; i < team->size; i++)
        last = team->actors[i].clock > last->clock ? &team->actors[i] : last;
    const int64_t latest = last->clock;
    for (int i = 0; i < team->size; i++) {
        Actor *member = &team->actors[i];
        actor_spend(run, member, SPAN_STALL, CAUSE_SYNCHRONISATION, latest + price->cycles - member->clock);
        actor_add_counters(member, &price->counters, member->site->weight);
        member->next++;
        actor_make_ready(run, member);
    }
    for (int i = 0; i < team->size; i++)
        path_take(team->actors[i].path, last->path);
    return false;
}

/* A block's roles start a tile side by side. For each tile after its first, the leader books any unit. */
static void begin_iteration(Run *run, Actor *actor, const Statement *loop) {
    if (loop->op != OP_TILES)
        return;
    const RoundedPrice *price = run_price(run, loop, &(Tile){0});
    if (actor->leads && price->unit != NO_UNIT && actor->cursor.levels[loop->depth + 1].index > 0)
        actor_spend(run, actor, SPAN_STALL, price->cause,
                    book_unit(actor, price->unit, llround(price->unit_cycles)) - actor->clock);
    actor_spend(run, actor, SPAN_BUSY, price->cause, price->cycles);
    actor->tally[TALLY_TILE_STARTS] += (double)price->cycles;
    actor_add_counters(actor, &price->counters, actor->site->weight);
}

static bool step_loop(Run *run, Actor *actor, const Statement *loop) {
    if (run->recall)
        recall_end_stretches(run, actor, loop->depth + 1);
    if (!cursor_enter(&actor->cursor, loop)) {
        actor->next = &run->trace->statements[loop->loop.end];
        return true;
    }
    begin_iteration(run, actor, loop);
    return !(run->recall && recall_stretch(run, actor, loop->depth + 1));
}

static bool step_end(Run *run, Actor *actor, const Statement *end) {
    const Level *level = &actor->cursor.levels[end->depth];
    if (level->index + 1 >= level->trips) {
        run->is_parting = actor->parts && level->loop->op == OP_TILES;
        if (run->is_parting)
            actor_put_first(run, actor);
        return !run->is_parting;
    }
    if (!actor_catch_up(run, actor))
        return false;
    if (run->recall)
        recall_end_stretches(run, actor, end->depth);
    cursor_next(&actor->cursor, end->depth);
    actor->next = level->loop;
    if (!run->options->exact)
        fold_iteration(run, actor, end->depth);
    begin_iteration(run, actor, level->loop);
    run_count_event(run);
    if (run->failed || (run->recall && recall_stretch(run, actor, end->depth)))
        return false;
    actor->next += level->loop->loop.prologue;
    return true;
}

static bool step(Run *run, Actor *actor, const Statement *statement) {
    switch (statement->op) {
    case OP_LOOP:
    case OP_TILES:
    case OP_WHEN: return step_loop(run, actor, statement);
    case OP_END: return step_end(run, actor, statement);
    case OP_COPY: return step_copy(run, actor, statement);
    case OP_WAIT: return step_wait(run, actor, statement);
    case OP_DRAIN: return step_drain(run, actor, statement);
    case OP_ACQUIRE: return actor_block_unless(actor, actor_has_slot(run, actor, statement->to));
    case OP_RELEASE: return step_release(run, actor, statement);
    case OP_POST:
    case OP_AWAIT: return step_signal(run, actor, statement);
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
        if (actor->next->is_spare) /* its price takes no unit, so this cannot put it to sleep */
            step_work(run, actor, actor->next);
    }
    run_disturb(run, 0);
    actor_spend(run, actor, SPAN_BUSY, CAUSE_COMPUTE, take_owed(actor, TALLY_OWED_DEALT));
    actor->done_at = actor->done_at ? actor->done_at : actor->clock;
    if (actor_block_unless(actor, actor->pending == 0)) {
        actor->state = ACTOR_FINISHED;
        run->unfinished--;
    }
}
