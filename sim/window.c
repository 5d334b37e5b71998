#include "sim/window.h"

#include "base/arith.h"

#include <stdlib.h>
#include <string.h>

/* A shift in phase of this share of a window means a period that is off by no more. */
#define PHASE_TOLERANCE 0.001
#define DRIFT_TOLERANCE 0.01

static bool is_inside(const Run *run, const Statement *loop, const Statement *statement) {
    if (statement->uses_queue)
        return statement->depth > loop->depth; /* another role's */
    return loop_holds(run->trace, loop, statement);
}

static void add_stream_phase(const Run *run, const Stream *stream, const Statement *loop, Phase *phase) {
    if (stream->last && is_inside(run, loop, stream->last))
        phase->progress += run->now - stream->last_at + 4 * stream->last_sent_cycles;
    for (const Transfer *transfer = stream->head; transfer; transfer = transfer->next)
        if (is_inside(run, loop, transfer->statement))
            phase->copies += 2 * (run->now - transfer->ready_at);
}

static double phase_shift(Phase from, Phase to) {
    return (double)(llabs(to.progress - from.progress) + llabs(to.copies - from.copies) +
                    llabs(to.backlog - from.backlog));
}

/* A shift over a long window is taken for jitter, unless the copies keep growing older, or younger. */
static void note_drift(Window *window, Phase phase, double elapsed) {
    const int64_t ageing = phase.copies - window->phase.copies;
    const bool goes_on = (double)ageing * (double)window->ageing_cycles > 0;
    const double shift = window->length < LEAST_IRREGULAR_WINDOW ? phase_shift(window->phase, phase)
                         : goes_on                               ? (double)llabs(ageing)
                                                                 : 0;
    window->drifts = shift > DRIFT_TOLERANCE * elapsed;
    window->ageing_cycles = ageing;
}

static Phase measure_state(const Run *run, const Actor *actor, const Statement *loop, uint64_t *shape) {
    Phase phase = {0};
    *shape = 0;
    for (int buffer = 0; buffer < run->trace->buffer_count; buffer++) {
        const Stream *loads = actor->loads[buffer];
        const Stream *stores = actor_stores(actor, buffer);
        const int64_t unwaited = actor->waited[buffer] > 0 ? loads->issued - actor->waited[buffer] : 0;
        *shape = *shape * 1000003 + (uint64_t)(unwaited * 4096 + (loads->issued - loads->completed) * 64 +
                                               stores->issued - stores->completed);
        add_stream_phase(run, loads, loop, &phase);
        add_stream_phase(run, stores, loop, &phase);
    }
    for (int first = 0; first < run->site_units; first += PLATFORM_MOST_RESOURCES)
        for (int unit = first; unit < first + run->platform->resource_count; unit++)
            phase.backlog += max64(0, actor->units[unit].free_at - run->now);
    return phase;
}

/* The same flows are found in the same order throughout an epoch. */
static void probe_flows(const Run *run, const Actor *actor, int depth, int64_t elapsed) {
    Probes *probes = &run->probes[depth];
    int outer = 0;
    for (int shallower = 0; shallower < depth; shallower++)
        outer += run->moving_at_depth[shallower];
    probes->prober = actor;
    probes->count = 0;
    for (const Stream *stream = run->streams; outer > 0; stream++) {
        if (!stream->moving_legs || stream->head->statement->depth >= depth)
            continue;
        outer--;
        for (int leg = 0; leg < PRICE_MOST_LEGS; leg++) {
            if (!(stream->moving_legs & (1U << leg)))
                continue;
            if (probes->count == MOST_PROBES || !run_can_move_flows(run)) {
                probes->count = -1;
                return;
            }
            Probe *probe = &probes->of[probes->count++];
            probe->flow = stream_flow(run, stream, leg);
            const double remaining = run->engine->remaining_bytes(run->engine, probe->flow);
            probe->bytes_per_cycle = elapsed > 0 ? (probe->remaining_bytes - remaining) / (double)elapsed : 0;
            probe->remaining_bytes = remaining;
        }
    }
}

static int64_t window_length(int closed) {
    static const int64_t first_lengths[] = {1, 1, 1, 2, 2, 3, 4, 4, 6};
    const int later = closed - COUNT_OF(first_lengths);
    return later < 0 ? first_lengths[closed] : (int64_t)(later % 2 ? 12 : 8) << min64(later / 2, 40);
}

static void close_window(const Run *run, const Actor *restrict actor, Window *restrict window, uint64_t shape,
                         Phase phase) {
    const double elapsed = (double)(run->now - window->began_at);
    const double share = 1 / (double)window->length;
    window->closed++;
    window->last_length = window->length;
    window->last_began_at = window->began_at;
    window->repeats =
        shape == window->shape && phase_shift(window->phase, phase) <= PHASE_TOLERANCE * elapsed;
    note_drift(window, phase, elapsed);
    memmove(window->periods + 1, window->periods, sizeof window->periods - sizeof *window->periods);
    window->periods[0] = elapsed * share;
    for (int i = 0; i < TALLY_COUNT; i++) {
        const double count = actor->tally[i];
        window->per_iteration[i] = (count - window->tally[i]) * share;
        window->tally[i] = count;
    }
    for (int i = 0; actor->path && i < PATH_COUNT; i++)
        window->path_per_iteration.cycles[i] = (actor->path->cycles[i] - window->path.cycles[i]) * share;
    if (actor->path)
        window->path = *actor->path;
}

static void begin_watching(const Actor *actor, Window *window) {
    window->closed = 0;
    window->ageing_cycles = 0;
    memcpy(window->tally, actor->tally, sizeof window->tally);
    if (actor->path)
        window->path = *actor->path;
}

bool window_observe(Run *run, Actor *actor, int depth) {
    Window *window = &actor->windows[depth];
    const Level *level = &actor->cursor.levels[depth];
    if (level->index == window->run_end)
        run_disturb(run, depth - 1);
    run_begin_epochs(run);

    const bool is_open = window->epoch == run->epochs[depth];
    if (is_open && level->index < window->index + window->length)
        return false;
    window->run_end = cursor_run_end(&actor->cursor, depth);
    if (window->run_end - level->index < (is_open ? 2 : 3)) { /* too near the end to gain from a jump */
        window->epoch = -1;
        return false;
    }
    uint64_t shape = 0;
    const Phase phase = measure_state(run, actor, level->loop, &shape);
    if (is_open)
        close_window(run, actor, window, shape, phase);
    else
        begin_watching(actor, window);
    if (!is_open || run->probes[depth].prober == actor)
        probe_flows(run, actor, depth, is_open ? run->now - window->began_at : 0);
    window->epoch = run->epochs[depth];
    window->index = level->index;
    window->length = window_length(window->closed);
    window->began_at = run->now;
    window->shape = shape;
    window->phase = phase;
    return is_open;
}
