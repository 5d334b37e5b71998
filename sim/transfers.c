/* The life of a copy: in line, its latency, its legs, and waking whoever waits for it. */
#include "base/arith.h"
#include "sim/actors.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    BLOCK_TRANSFERS = 32,
    ROUNDING_CYCLES =
        2, /* by which the ready times of a group's loads may differ, each being a sum of rounded ones */
    START_FLOWS = 16, /* towards `most_flows`, a start's own events count as this many flows */
};

struct TransferBlock {
    TransferBlock *next;
    Transfer transfers[BLOCK_TRANSFERS];
    Path paths[]; /* as many, without a grid */
};

static bool add_spare_transfers(Run *run) {
    TransferBlock *block = malloc(sizeof *block + (run->paths ? BLOCK_TRANSFERS * sizeof(Path) : 0));
    if (!block) {
        run->failed = !error_out_of_memory(run->error);
        return false;
    }
    block->next = run->transfer_blocks;
    run->transfer_blocks = block;
    for (int i = 0; i < BLOCK_TRANSFERS; i++) {
        block->transfers[i].next = i + 1 < BLOCK_TRANSFERS ? &block->transfers[i + 1] : NULL;
        block->transfers[i].path = run->paths ? &block->paths[i] : NULL;
    }
    run->spare_transfers = block->transfers;
    return true;
}

Transfer *transfer_take(Run *run) {
    if (!run->spare_transfers && !add_spare_transfers(run))
        return NULL;
    Transfer *transfer = run->spare_transfers;
    run->spare_transfers = transfer->next;
    transfer->next = NULL;
    return transfer;
}

void transfers_drop(Run *run) {
    run->engine->drop_flows(run->engine);
    for (Stream *stream = run->streams; stream < run->streams + run->stream_count; stream++) {
        if (!stream->head)
            continue;
        stream->head->actor->open_load = NULL;
        stream->tail->next = run->spare_transfers;
        run->spare_transfers = stream->head;
        stream->head = NULL;
        stream->moving_legs = 0;
        stream->sent_cycles = 0;
    }
}

void transfers_free(Run *run) {
    for (TransferBlock *block = run->transfer_blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
}

static void note_progress(Run *run, Stream *stream) {
    stream->last = stream->head->statement;
    stream->last_at = run->now;
    run_disturb(run, stream->last->depth);
}

static void count_arrival(Run *run, Stream *stream, const Transfer *transfer, const Statement *copy,
                          int64_t at) {
    path_take(stream->path, transfer->path);
    stream->completed++;
    stream->arriving = copy;
    stream->arrives_at = at;
    stream->wait_cause = transfer->wait_cause;
    if (run->timeline && transfer->leg_count > 0)
        run_record_transfer(run, transfer, copy, at);
}

/* Actors may run ahead of the island's clock, so they can be told now of an arrival that is still to come. */
static void deliver(Run *run, Stream *stream, const Transfer *transfer, int64_t at) {
    Actor *actor = transfer->actor;
    const int64_t clock = actor->clock;
    count_arrival(run, stream, transfer, transfer->statement, at);
    if (transfer->partner)
        count_arrival(run, actor->loads[transfer->partner->to], transfer, transfer->partner, at);
    if (transfer->statement->uses_queue)
        for (int i = 0; i < actor->team->size; i++)
            actor_wake(run, &actor->team->actors[i], transfer->wait_cause);
    else
        actor_wake(run, actor, transfer->wait_cause);
    if (actor->clock > clock)
        path_take(actor->path, transfer->path);
}

static void complete_head(Run *run, Stream *stream) {
    Transfer *transfer = stream->head;
    note_progress(run, stream);
    stream->head = transfer->next;
    transfer->actor->pending--;
    if (transfer->turn_cycles > 0)
        actor_wake(run, transfer->actor, transfer->wait_cause);
    else
        deliver(run, stream, transfer, run->now);
    stream->held_cycles = stream->arrives_at - transfer->ready_at - transfer->turn_cycles;
    stream->lag_cycles = max64(0, run->now - stream->arrives_at);
    if (stream->head && stream->head->ready_at < run->now)
        path_take(stream->head->path, transfer->path);
    transfer->next = run->spare_transfers;
    run->spare_transfers = transfer;
}

void stream_start_leg(Run *run, const Stream *stream, int leg, int64_t bytes) {
    const Transfer *transfer = stream->head;
    run->engine->start(run->engine, stream_flow(run, stream, leg),
                       transfer->actor->site->routes[transfer->routes[leg]], bytes,
                       transfer_senders(transfer, leg));
}

static void start_legs(Run *run, Stream *stream) {
    const Transfer *transfer = stream->head;
    if (transfer->actor->open_load == transfer)
        transfer->actor->open_load = NULL;
    note_progress(run, stream);
    for (int leg = 0; leg < transfer->leg_count; leg++)
        stream_start_leg(run, stream, leg, transfer->bytes[leg]);
    if (transfer->turn_cycles > 0)
        deliver(run, stream, transfer, run->now + transfer->turn_cycles);
    stream->moving_legs = (1U << transfer->leg_count) - 1;
    run->flows_moving += transfer->leg_count;
    run->moving_at_depth[transfer->statement->depth]++;
    run->flows_started += (int64_t)transfer->leg_count * (transfer->weight + START_FLOWS) +
                          (int64_t)transfer->member_legs * (transfer->actor->site->weight - transfer->weight);
    if (run->options->most_flows > 0 && run->flows_started > run->options->most_flows)
        run->failed = !error_set(run->error, ERROR_REFUSED, "the run needs more than %" PRId64 " flows",
                                 run->options->most_flows);
}

void stream_advance(Run *run, Stream *stream) {
    while (stream->head && stream->head->ready_at <= run->now && stream->head->leg_count == 0)
        complete_head(run, stream);
    if (!stream->head)
        return;
    if (stream->head->ready_at <= run->now)
        start_legs(run, stream);
    else
        timers_push(&run->timers, (Timer){stream->head->ready_at, (int)(stream - run->streams)});
}

void flow_ended(Run *run, int flow) {
    Stream *stream = &run->streams[flow / PRICE_MOST_LEGS];
    const int depth = stream->head->statement->depth;
    run->flows_moving--;
    run_disturb(run, depth);
    stream->moving_legs &= ~(1U << flow % PRICE_MOST_LEGS);
    stream->sent_cycles += run->now - stream->last_at;
    if (stream->moving_legs)
        return;
    run->moving_at_depth[depth]--;
    if (stream->head->path)
        stream->head->path->cycles[PATH_ROUTES + stream->head->routes[flow % PRICE_MOST_LEGS]] +=
            (double)(run->now - stream->last_at);
    stream->last_sent_cycles = stream->sent_cycles;
    stream->sent_cycles = 0;
    complete_head(run, stream);
    stream_advance(run, stream);
}

static void tally_traffic(const Run *run, Actor *actor, const RoundedPrice *price, int weight) {
    actor_add_counters(actor, &price->counters, weight);
    actor->tally[TALLY_CHAIN] += price->chain_cycles;
    for (int leg = 0; leg < price->leg_count; leg++) {
        const Route *route = &run->platform->routes[price->routes[leg]];
        const int senders = leg < price->member_legs ? actor->site->weight : weight;
        for (int i = 0; i < route->link_count; i++)
            actor->tally[TALLY_LOADS + route->links[i]] += (double)price->bytes[leg] * senders;
        if (price->overhead_bytes > 0 && leg + 1 == price->leg_count)
            actor->tally[TALLY_LOADS + run->platform->resources[route->links[0]].overhead] +=
                price->overhead_bytes * senders;
    }
}

static bool close_group(Actor *actor, const Statement *copy, const RoundedPrice *price, int64_t ready_at,
                        const Stream *stream) {
    Transfer *first = actor->open_load;
    actor->open_load = NULL;
    if (!first || price->grouping != LOAD_CLOSES_GROUP || stream->head || price->leg_count != 1 ||
        price->routes[0] != first->routes[0] || ready_at > first->ready_at + ROUNDING_CYCLES)
        return false;
    first->partner = copy;
    first->turn_cycles += price->turn_cycles;
    first->bytes[0] += price->bytes[0];
    return true;
}

static void begin_path(const Transfer *transfer, const RoundedPrice *price) {
    const int64_t delay = transfer->ready_at - transfer->issued_at;
    const int64_t latency = min64(price->latency_cycles, delay);
    *transfer->path = *transfer->actor->path;
    transfer->path->cycles[PATH_LATENCY] += (double)latency;
    transfer->path->cycles[PATH_QUEUE] += (double)(delay - latency);
}

void transfer_issue(Run *run, Actor *actor, const Statement *copy, const RoundedPrice *price,
                    int64_t ready_at) {
    Stream *stream = copy->to == TRACE_MEMORY ? actor_stores(actor, copy->from) : actor->loads[copy->to];
    const int weight = statement_is_collective(run->trace, copy) ? 1 : actor->site->weight;
    tally_traffic(run, actor, price, weight);
    stream->issued++;
    if (close_group(actor, copy, price, ready_at, stream))
        return;
    if (!stream->head && price->leg_count == 0 && ready_at <= actor->clock && !copy->uses_queue) {
        stream->completed++;
        return;
    }
    Transfer *transfer = transfer_take(run);
    if (!transfer)
        return;
    /* Every field is named: zeroing the whole first costs a fiftieth of a run. */
    static_assert(PRICE_MOST_LEGS == 4, "each leg is listed");
    *transfer = (Transfer){NULL,
                           copy,
                           NULL,
                           actor,
                           actor->clock,
                           ready_at,
                           price->leg_count > 0 ? price->turn_cycles : 0,
                           weight,
                           price->wait_cause,
                           price->leg_count,
                           {price->routes[0], price->routes[1], price->routes[2], price->routes[3]},
                           {price->bytes[0], price->bytes[1], price->bytes[2], price->bytes[3]},
                           price->member_legs,
                           transfer->path};
    if (transfer->path)
        begin_path(transfer, price);
    if (price->grouping == LOAD_OPENS_GROUP && price->leg_count == 1)
        actor->open_load = transfer;
    actor->pending++;
    const bool is_first = !stream->head;
    *(is_first ? &stream->head : &stream->tail->next) = transfer;
    stream->tail = transfer;
    if (is_first &&
        actor->open_load == transfer) /* even if it is ready, it stays until the actor has had its turn */
        timers_push(&run->timers, (Timer){max64(ready_at, run->now), (int)(stream - run->streams)});
    else if (is_first)
        stream_advance(run, stream);
}
