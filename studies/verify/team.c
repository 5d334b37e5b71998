/* Runs the teams' actors in turn: their loops, and the statements that put their events in order. */
#include "studies/verify/checker.h"

#include <stdlib.h>
#include <string.h>

static void share_out_slots(const Checker *checker, const CheckedTeam *team) {
    const Trace *trace = checker->trace;
    Slot *slot = team->slots;
    for (int i = 0; i < checker->members * trace->buffer_count; i++) {
        const int buffer = i % trace->buffer_count;
        const Contents empty = {.axes = contents_axes(trace, trace->buffers[buffer].axes.set),
                                .has_ledger = checker->flow.ledgers & BUFFER_BIT(buffer)};
        team->rings[i] = (Ring){slot, dtype_bits(trace->buffers[buffer].dtype)};
        for (int left = trace->buffers[buffer].slots; left > 0; left--)
            slot++->contents = empty;
    }
}

static bool create_queues(const Trace *trace, CheckedTeam *team) {
    for (int i = 0; i < trace->buffer_count; i++) {
        Queue *queue = &team->queues[i];
        if (!trace_is_queue(trace, i))
            continue;
        queue->filled = calloc(2 * (size_t)trace->buffers[i].slots, sizeof(Clock));
        if (!queue->filled)
            return false;
        queue->released = queue->filled + trace->buffers[i].slots;
    }
    for (int role = 0; role < trace->role_count; role++) {
        for (int i = trace->roles[role].first; i < trace->roles[role].end; i++) {
            if (trace->statements[i].op == OP_RELEASE)
                team->queues[trace->statements[i].to].releasers |= 1U << role;
        }
    }
    return true;
}

static bool create_team(Checker *checker, CheckedTeam *team) {
    const Trace *trace = checker->trace;
    const size_t members = (size_t)checker->members;
    for (int i = 0; i < trace->buffer_count; i++)
        team->slot_count += checker->members * trace->buffers[i].slots;
    checker->spare_bytes -= team->slot_count * (int64_t)sizeof(Slot);
    if (checker->spare_bytes < 0)
        return limits_refuse_memory(checker);
    team->actors = calloc(members, sizeof(CheckedActor));
    team->at_barrier = calloc(members, sizeof(Horizon));
    team->rings = calloc(members * TRACE_MOST_BUFFERS, sizeof(Ring));
    team->slots = calloc((size_t)team->slot_count + 1, sizeof(Slot));
    if (!team->actors || !team->at_barrier || !team->rings || !team->slots || !create_queues(trace, team))
        return limits_refuse_memory(checker);
    share_out_slots(checker, team);
    return true;
}

static void free_team(CheckedTeam *team) {
    for (int i = 0; team->slots && i < team->slot_count; i++)
        contents_free(&team->slots[i].contents);
    for (int i = 0; i < TRACE_MOST_BUFFERS; i++)
        free(team->queues[i].filled);
    free(team->actors);
    free(team->at_barrier);
    free(team->rings);
    free(team->slots);
}

static void start_actor(Checker *checker, CheckedTeam *team, int64_t number, int member) {
    const Trace *trace = checker->trace;
    const Role *role = &trace->roles[trace->has_grid ? member : 0];
    const int32_t leader = (int32_t)number * checker->members;
    CheckedActor *actor = &team->actors[member];
    cursor_init(&actor->cursor, trace, trace->has_grid ? number : leader + member);
    actor->knowledge = (Knowledge){.leader = leader,
                                   .member = member,
                                   .members = checker->members,
                                   .at_barrier = team->at_barrier,
                                   .archive = checker->has_signals ? &checker->archive : NULL};
    actor->team = team;
    actor->next = &trace->statements[role->first];
    actor->end = &trace->statements[role->end];
    for (int i = 0; i < trace->buffer_count; i++) {
        const int owner = trace->buffers[i].sharing == SHARING_PRIVATE ? member : 0;
        actor->holdings[i] =
            (Holding){.ring = &team->rings[owner * trace->buffer_count + i], .current = NO_TURN};
        actor->holdings[i].ring->turns = 0;
    }
}

static void start_team(Checker *checker, CheckedTeam *team, int64_t number) {
    memset(team->at_barrier, 0, (size_t)checker->members * sizeof(Horizon));
    for (int i = 0; i < team->slot_count; i++) {
        history_clear(&team->slots[i].history, &checker->pool);
        team->slots[i].turn = NO_TURN;
    }
    for (int member = 0; member < checker->members; member++)
        start_actor(checker, team, number, member);
}

static Step wait_for_queue(const Checker *checker, CheckedActor *actor, int buffer) {
    Holding *holding = &actor->holdings[buffer];
    if (holding->turns == holding->ring->turns)
        return STEP_BLOCKED;
    holding->current = holding->turns++;
    knowledge_hear(
        &actor->knowledge,
        &actor->team->queues[buffer].filled[holding->current % checker->trace->buffers[buffer].slots]);
    return STEP_DONE;
}

/* Only the leader's events stand for a collective copy, so the others learn nothing by waiting for one. */
static Step wait_for_load(const Checker *checker, CheckedActor *actor, int buffer) {
    Holding *holding = &actor->holdings[buffer];
    if (checker->trace->buffers[buffer].sharing == SHARING_QUEUE)
        return wait_for_queue(checker, actor, buffer);
    if (holding->unwaited != 0) {
        const int oldest = 63 - __builtin_clzll(holding->unwaited);
        holding->unwaited ^= UINT64_C(1) << oldest;
        holding->current = holding->turns - 1 - oldest;
        actor->knowledge.own[STRAND_FIRST_LOAD + buffer] = (uint32_t)holding->current + 1;
    }
    return STEP_DONE;
}

static void drain(CheckedActor *actor, const Statement *statement) {
    uint32_t *drained = &actor->knowledge.own[STRAND_FIRST_STORE + statement->from];
    *drained = (uint32_t)max64(*drained, (int64_t)actor->holdings[statement->from].stores - statement->keep);
}

static Step acquire(const Checker *checker, CheckedActor *actor, int buffer) {
    const Queue *queue = &actor->team->queues[buffer];
    const int slots = checker->trace->buffers[buffer].slots;
    const int64_t previous_turn = actor->holdings[buffer].ring->turns - slots;
    if (previous_turn < 0)
        return STEP_DONE;
    if (queue->releasers == 0)
        return STEP_BLOCKED;
    for (int role = 0; role < checker->members; role++) {
        if ((queue->releasers >> role & 1U) &&
            actor->team->actors[role].holdings[buffer].released <= previous_turn)
            return STEP_BLOCKED;
    }
    knowledge_hear(&actor->knowledge, &queue->released[previous_turn % slots]);
    return STEP_DONE;
}

static void release(const Checker *checker, CheckedActor *actor, const Statement *statement) {
    Holding *holding = &actor->holdings[statement->to];
    Clock *clocks = actor->team->queues[statement->to].released;
    for (; holding->released < holding->turns - statement->keep; holding->released++)
        knowledge_tell(&actor->knowledge,
                       &clocks[holding->released % checker->trace->buffers[statement->to].slots]);
}

static Step step(Checker *checker, CheckedActor *actor) {
    const Statement *statement = actor->next;
    switch (statement->op) {
    case OP_LOOP:
    case OP_TILES:
    case OP_WHEN:
        if (!cursor_enter(&actor->cursor, statement))
            actor->next = &checker->trace->statements[statement->loop.end];
        return STEP_DONE;
    case OP_END:
        if (cursor_next(&actor->cursor, statement->depth))
            actor->next = actor->cursor.levels[statement->depth].loop;
        return limits_check_progress(checker) ? STEP_DONE : STEP_FAULT;
    case OP_COPY: return run_copy(checker, actor) ? STEP_DONE : STEP_FAULT;
    case OP_MOVE:
    case OP_CLEAR: return run_move(checker, actor) ? STEP_DONE : STEP_FAULT;
    case OP_WAIT: return wait_for_load(checker, actor, statement->to);
    case OP_DRAIN: drain(actor, statement); return STEP_DONE;
    case OP_ACQUIRE: return acquire(checker, actor, statement->to);
    case OP_RELEASE: release(checker, actor, statement); return STEP_DONE;
    case OP_BARRIER: return STEP_BLOCKED;
    case OP_POST:
    case OP_AWAIT: return run_signal(checker, actor);
    case OP_FLUSH:
    case OP_CALL: return STEP_DONE;
    default: return run_arithmetic(checker, actor) ? STEP_DONE : STEP_FAULT;
    }
}

/* Sets `moved` if it got anywhere. */
static bool run_until_blocked(Checker *checker, CheckedActor *actor, bool *moved) {
    for (; actor->next != actor->end; actor->next++) {
        const Step outcome = step(checker, actor);
        if (outcome != STEP_DONE)
            return outcome == STEP_BLOCKED;
        *moved = true;
    }
    return true;
}

static bool pass_barrier(Checker *checker, const CheckedTeam *team) {
    CheckedActor *const end = team->actors + checker->members;
    for (const CheckedActor *actor = team->actors; actor < end; actor++)
        if (actor->next == actor->end || actor->next->op != OP_BARRIER)
            return false;
    const News *news = NULL;
    for (const CheckedActor *actor = team->actors; checker->has_signals && actor < end; actor++)
        news = news_merge(&checker->archive, news, actor->knowledge.heard.news);
    for (CheckedActor *actor = team->actors; actor < end; actor++) {
        knowledge_meet(&actor->knowledge);
        actor->knowledge.heard.news = news;
        actor->next++;
    }
    return true;
}

/* Until all of its actors are blocked or have ended. Sets `moved` if any got anywhere. */
static bool run_team(Checker *checker, const CheckedTeam *team, bool *moved) {
    for (bool goes_on = true; goes_on; *moved |= goes_on) {
        goes_on = false;
        for (int member = 0; member < checker->members; member++) {
            if (!run_until_blocked(checker, &team->actors[member], &goes_on))
                return false;
        }
        goes_on |= pass_barrier(checker, team);
    }
    return true;
}

static bool check_end(const Checker *checker, const CheckedActor *actor) {
    if (actor->next != actor->end)
        return fault_deadlock(checker);
    for (int i = 0; i < checker->trace->buffer_count; i++) {
        const Holding *holding = &actor->holdings[i];
        if (holding->last_store_number > actor->knowledge.own[STRAND_FIRST_STORE + i])
            return fault(checker, actor, holding->last_store,
                         "is never drained, and may be under way at the end");
    }
    return true;
}

/* The resident teams, which are those from number `first` on. */
static bool run_together(Checker *checker, int64_t first) {
    for (int64_t i = 0; i < checker->resident_teams; i++)
        start_team(checker, &checker->teams[i], first + i);
    bool moved = false;
    do {
        moved = false;
        for (int64_t i = 0; i < checker->resident_teams; i++)
            if (!run_team(checker, &checker->teams[i], &moved))
                return false;
    } while (moved && checker->has_signals);
    for (int64_t i = 0; i < checker->resident_teams; i++)
        for (int member = 0; member < checker->members; member++)
            if (!check_end(checker, &checker->teams[i].actors[member]))
                return false;
    return limits_check_progress(checker);
}

bool teams_run(Checker *checker) {
    const int64_t resident = checker->has_signals ? checker->team_count : 1;
    CheckedTeam *teams = calloc((size_t)resident, sizeof *teams);
    if (!teams)
        return error_out_of_memory(checker->error);
    checker->teams = teams;
    checker->resident_teams = resident;
    checker->spare_bytes = checker->archive.spare_bytes = VERIFY_MOST_BYTES;
    bool right = true;
    for (int64_t i = 0; right && i < resident; i++)
        right = create_team(checker, &teams[i]);
    for (int64_t first = 0; right && first < checker->team_count; first += resident)
        right = run_together(checker, first);
    /* What was then left unrecorded can hide a fault, or feign one. */
    if (checker->pool.failed || checker->archive.failed)
        right = limits_refuse_memory(checker);
    for (int64_t i = 0; i < resident; i++)
        free_team(&teams[i]);
    free(teams);
    checker->teams = NULL;
    archive_free(&checker->archive);
    return right;
}
