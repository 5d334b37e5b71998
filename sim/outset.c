/* Describes the state in which a stretch begins, leaving out what the stretch cannot see. */
#include "base/arith.h"
#include "sim/stretch.h"

#include <math.h>

static void add_key(Outset *outset, int64_t value) {
    const uint64_t mixed = (outset->key ^ (uint64_t)value) * 0x9e3779b97f4a7c15U;
    outset->key = mixed ^ mixed >> 29;
}

static void add_time(Outset *outset, double cycles) {
    outset->times[outset->count++] = cycles > 0 ? (float)cycles : 0;
}

static int64_t number_of(const Run *run, const Actor *actor) {
    return actor ? actor - run->actors : -1;
}

static bool is_near_end(const Level *level) {
    return level->index + level->loop->loop.reach >= level->whole_rounds || level->index + 1 >= level->trips;
}

/* The index of a loop around the stretch shows only through the loops inside it: to a copy for first
 * iterations if they are all in their first, and to one that looks ahead if they are all near their ends. */
static void add_loops(const Cursor *cursor, int inner, int depth, Outset *outset) {
    bool shows_start = true;
    bool shows_end = true;
    for (int at = inner; at > 0; at--) {
        const Level *level = &cursor->levels[at];
        shows_start &= at > depth || (level->index == 0 && level->loop->loop.primes);
        shows_end &= at > depth || is_near_end(level);
        add_key(outset, shows_start || shows_end ? level->index : -1);
        for (AxisSet axes = cursor->trace->fresh_axes; axes != 0; axes &= axes - 1)
            add_key(outset, level->range[__builtin_ctz(axes)].start == 0);
    }
    add_key(outset, (int64_t)cursor->levels[inner].shape);
}

/* At the least: the flow may have to share. */
static double cycles_left(const Run *run, const Stream *stream, int leg) {
    const Transfer *transfer = stream->head;
    const Route *route = &run->layout.routes[transfer->actor->site->routes[transfer->routes[leg]]];
    double bytes_per_cycle = INFINITY;
    for (int i = 0; i < route->link_count; i++)
        bytes_per_cycle = fmin(bytes_per_cycle, run->layout.bytes_per_cycle[route->links[i]]);
    return run->engine->remaining_bytes(run->engine, stream_flow(run, stream, leg)) *
           transfer_senders(transfer, leg) / bytes_per_cycle;
}

static void add_stream(const Run *run, const Stream *stream, Outset *outset) {
    add_key(outset, (stream->issued - stream->completed) << PRICE_MOST_LEGS | stream->moving_legs);
    add_time(outset, (double)(stream->arrives_at - run->now));
    for (int leg = 0; stream->moving_legs >> leg; leg++)
        if (stream->moving_legs >> leg & 1U)
            add_time(outset, cycles_left(run, stream, leg));
    for (const Transfer *transfer = stream->head; transfer; transfer = transfer->next) {
        add_key(outset, transfer->statement - run->trace->statements);
        add_key(outset, transfer->turn_cycles * 4 + (transfer->partner != NULL) * 2 +
                            (transfer->actor->open_load == transfer));
        for (int leg = 0; leg < transfer->leg_count; leg++)
            add_key(outset, transfer->bytes[leg] * PLATFORM_MOST_ROUTES + transfer->routes[leg]);
        add_time(outset, (double)(transfer->ready_at - run->now));
    }
}

static void add_actor(const Run *run, const Actor *actor, Outset *outset) {
    add_key(outset, (actor->next - run->trace->statements) * 4 + actor->state);
    add_key(outset, actor->parts_done);
    add_key(outset, actor->state == ACTOR_READY ? number_of(run, actor->next_ready) : 0);
    add_time(outset, (double)(actor->clock - run->now));
    for (int owed = TALLY_OWED_UNIT; owed <= TALLY_OWED_DEALT; owed++)
        add_time(outset, actor->tally[owed]);
    for (int buffer = 0; buffer < run->trace->buffer_count; buffer++) {
        add_key(outset, actor->loads[buffer]->completed - actor->waited[buffer]);
        add_stream(run, actor->loads[buffer], outset);
        add_stream(run, actor_stores(actor, buffer), outset);
    }
    for (int first = 0; first < run->site_units; first += PLATFORM_MOST_RESOURCES)
        for (int unit = 0; unit < run->platform->resource_count; unit++)
            if (run->platform->resources[unit].bytes_per_cycle == 0)
                add_time(outset, (double)(actor->units[first + unit].free_at - run->now));
}

int outset_most_times(const Run *run) {
    const int of_actor = 2 + (TALLY_COUNT - TALLY_OWED_UNIT) + run->site_units;
    int count = run->actor_count * of_actor + run->stream_count + run->flows_moving;
    for (int i = 0; i < run->actor_count; i++)
        count += run->actors[i].pending;
    return count;
}

void outset_describe(const Run *run, const Actor *starter, int depth, Outset *outset) {
    outset->key = 0;
    outset->count = 0;
    add_key(outset, number_of(run, starter) * (TRACE_MOST_DEPTH + 1) + depth);
    add_key(outset, number_of(run, run->first_ready));
    for (int i = 0; i < run->actor_count; i++)
        add_time(outset, (double)(run->now - run->actors[i].clock));
    for (const Actor *actor = run->actors; actor < run->actors + run->actor_count; actor++) {
        add_actor(run, actor, outset);
        if (actor->next != actor->end)
            add_loops(&actor->cursor, actor == starter ? depth : actor->next->depth, depth, outset);
    }
}
