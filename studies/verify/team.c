/* Runs a team's actors in turn: their loops, and the statements that put their events in order. */
#include "studies/verify/checker.h"

#include "base/arith.h"

#include <stdlib.h>
#include <string.h>

typedef enum { STEP_DONE, STEP_BLOCKED, STEP_FAULT } Step;

static void share_out_slots(Checker *checker) {
    const Trace *trace = checker->trace;
    Slot *slots = checker->slots;
    for (int i = 0; i < checker->members * trace->buffer_count; i++) {
        checker->rings[i].slots = slots;
        slots += trace->buffers[i % trace->buffer_count].slots;
    }
    for (int role = 0; role < trace->role_count; role++) {
        for (int i = trace->roles[role].first; i < trace->roles[role].end; i++) {
            if (trace->statements[i].op == OP_RELEASE)
                checker->queues[trace->statements[i].to].releasers |= 1U << role;
        }
    }
}

bool team_create(Checker *checker) {
    const Trace *trace = checker->trace;
    const size_t members = (size_t)checker->members;
    for (int i = 0; i < trace->buffer_count; i++)
        checker->slot_count += checker->members * trace->buffers[i].slots;
    checker->actors = calloc(members, sizeof(Actor));
    checker->at_barrier = calloc(members, sizeof(Horizon));
    checker->rings = calloc(members * TRACE_MOST_BUFFERS, sizeof(Ring));
    checker->slots = calloc((size_t)checker->slot_count + 1, sizeof(Slot));
    checker->queues = calloc(TRACE_MOST_BUFFERS, sizeof(Queue));
    if (!checker->actors || !checker->at_barrier || !checker->rings || !checker->slots || !checker->queues)
        return error_out_of_memory(checker->error);
    share_out_slots(checker);
    return true;
}

void team_free(Checker *checker) {
    for (int i = 0; checker->slots && i < checker->slot_count; i++)
        block_free(&checker->slots[i].block);
    free(checker->actors);
    free(checker->at_barrier);
    free(checker->rings);
    free(checker->slots);
    free(checker->queues);
}

static void start_actor(const Checker *checker, int member, int64_t team, int64_t teams) {
    const Trace *trace = checker->trace;
    const Role *role = &trace->roles[trace->has_grid ? member : 0];
    const int32_t leader = (int32_t)team * checker->members;
    Actor *actor = &checker->actors[member];
    cursor_init(&actor->cursor, trace, checker->extent, trace->has_grid ? team : leader + member);
    if (trace->has_grid) {
        actor->cursor.grid_stride = teams;
        actor->cursor.grid_trips = ceil_div(grid_tile_count(&trace->grid, checker->extent) - team, teams);
    }
    actor->knowledge = (Knowledge){
        .leader = leader, .member = member, .members = checker->members, .at_barrier = checker->at_barrier};
    actor->next = &trace->statements[role->first];
    actor->end = &trace->statements[role->end];
    for (int i = 0; i < trace->buffer_count; i++) {
        const int owner = trace->buffers[i].sharing == SHARING_PRIVATE ? member : 0;
        actor->holdings[i] =
            (Holding){.ring = &checker->rings[owner * trace->buffer_count + i], .current = NO_TURN};
        actor->holdings[i].ring->turns = 0;
    }
}

static Step wait_for_queue(const Checker *checker, Actor *actor, int buffer) {
    Holding *holding = &actor->holdings[buffer];
    if (holding->turns == holding->ring->turns)
        return STEP_BLOCKED;
    holding->current = holding->turns++;
    knowledge_hear(&actor->knowledge,
                   &checker->queues[buffer].filled[holding->current % checker->trace->buffers[buffer].slots]);
    return STEP_DONE;
}

/* Only the leader's events stand for a collective copy, so the others learn nothing by waiting for one. */
static Step wait_for_load(const Checker *checker, Actor *actor, int buffer) {
    Holding *holding = &actor->holdings[buffer];
    if (checker->trace->buffers[buffer].sharing == SHARING_QUEUE)
        return wait_for_queue(checker, actor, buffer);
    if (holding->unwaited != 0) {
        const int oldest = 63 - __builtin_clzll(holding->unwaited);
        holding->unwaited ^= UINT64_C(1) << oldest;
        holding->current = holding->turns - 1 - oldest;
        actor->knowledge.own[STREAM_FIRST_LOAD + buffer] = (uint32_t)holding->current + 1;
    }
    return STEP_DONE;
}

static void drain(Actor *actor, const Statement *statement) {
    uint32_t *drained = &actor->knowledge.own[STREAM_FIRST_STORE + statement->from];
    *drained = (uint32_t)max64(*drained, (int64_t)actor->holdings[statement->from].stores - statement->keep);
}

static Step acquire(const Checker *checker, Actor *actor, int buffer) {
    const Queue *queue = &checker->queues[buffer];
    const int slots = checker->trace->buffers[buffer].slots;
    const int64_t previous_turn = actor->holdings[buffer].ring->turns - slots;
    if (previous_turn < 0)
        return STEP_DONE;
    if (queue->releasers == 0)
        return STEP_BLOCKED;
    for (int role = 0; role < checker->members; role++) {
        if ((queue->releasers >> role & 1U) &&
            checker->actors[role].holdings[buffer].released <= previous_turn)
            return STEP_BLOCKED;
    }
    knowledge_hear(&actor->knowledge, &queue->released[previous_turn % slots]);
    return STEP_DONE;
}

static void release(const Checker *checker, Actor *actor, const Statement *statement) {
    Holding *holding = &actor->holdings[statement->to];
    Clock *clocks = checker->queues[statement->to].released;
    for (; holding->released < holding->turns - statement->keep; holding->released++)
        knowledge_tell(&actor->knowledge,
                       &clocks[holding->released % checker->trace->buffers[statement->to].slots]);
}

static Step step(Checker *checker, Actor *actor) {
    const Statement *statement = actor->next;
    switch (statement->op) {
    case OP_LOOP:
    case OP_GRID:
        if (!cursor_enter(&actor->cursor, statement))
            actor->next = &checker->trace->statements[statement->loop.end];
        return STEP_DONE;
    case OP_END:
        if (cursor_next(&actor->cursor, statement->depth))
            actor->next = actor->cursor.levels[statement->depth].loop;
        return STEP_DONE;
    case OP_COPY: return run_copy(checker, actor) ? STEP_DONE : STEP_FAULT;
    case OP_WAIT: return wait_for_load(checker, actor, statement->to);
    case OP_DRAIN: drain(actor, statement); return STEP_DONE;
    case OP_ACQUIRE: return acquire(checker, actor, statement->to);
    case OP_RELEASE: release(checker, actor, statement); return STEP_DONE;
    case OP_BARRIER: return STEP_BLOCKED;
    case OP_CALL: return STEP_DONE;
    default: return run_work(checker, actor) ? STEP_DONE : STEP_FAULT;
    }
}

/* Sets `moved` if it got anywhere. */
static bool run_until_blocked(Checker *checker, Actor *actor, bool *moved) {
    for (; actor->next != actor->end; actor->next++) {
        const Step outcome = step(checker, actor);
        if (outcome != STEP_DONE)
            return outcome == STEP_BLOCKED;
        *moved = true;
    }
    return true;
}

static bool pass_barrier(const Checker *checker) {
    for (int member = 0; member < checker->members; member++) {
        const Actor *actor = &checker->actors[member];
        if (actor->next == actor->end || actor->next->op != OP_BARRIER)
            return false;
    }
    for (int member = 0; member < checker->members; member++) {
        knowledge_meet(&checker->actors[member].knowledge);
        checker->actors[member].next++;
    }
    return true;
}

static bool check_end(const Checker *checker, const Actor *actor) {
    if (actor->next != actor->end)
        return fault_deadlock(checker);
    for (int i = 0; i < checker->trace->buffer_count; i++) {
        const Holding *holding = &actor->holdings[i];
        if (holding->last_store_number > actor->knowledge.own[STREAM_FIRST_STORE + i])
            return fault(checker, actor, holding->last_store,
                         "is never drained, and may be under way at the end");
    }
    return true;
}

bool team_run(Checker *checker, int64_t team, int64_t teams) {
    memset(checker->at_barrier, 0, (size_t)checker->members * sizeof(Horizon));
    for (int i = 0; i < checker->slot_count; i++) {
        history_clear(&checker->slots[i].history, &checker->pool);
        checker->slots[i].turn = NO_TURN;
    }
    for (int member = 0; member < checker->members; member++)
        start_actor(checker, member, team, teams);
    for (bool moved = true; moved;) {
        moved = false;
        for (int member = 0; member < checker->members; member++) {
            if (!run_until_blocked(checker, &checker->actors[member], &moved))
                return false;
        }
        moved |= pass_barrier(checker);
    }
    for (int member = 0; member < checker->members; member++) {
        if (!check_end(checker, &checker->actors[member]))
            return false;
    }
    return !checker->pool.failed || error_out_of_memory(checker->error);
}
