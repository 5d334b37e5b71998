/* Saves what a stretch has done, and does it again. One walk over the island's state serves both, so that the
 * two cannot disagree. */
#include "sim/stretch.h"

#include <assert.h>
#include <math.h>
#include <string.h>

typedef struct {
    Run *run;
    Stretch stretch;
    unsigned char *bytes;
    size_t size;
    bool is_loading;
} Walk;

static void pass(Walk *walk, void *field, size_t size) {
    if (walk->is_loading)
        memcpy(field, walk->bytes + walk->size, size);
    else if (walk->bytes)
        memcpy(walk->bytes + walk->size, field, size);
    walk->size += size;
}

/* NOLINTNEXTLINE(bugprone-sizeof-expression): pointers are saved as they are */
#define PASS(walk, field) pass(walk, (void *)&(field), sizeof(field))

static bool pass_answer(Walk *walk, bool answer) {
    PASS(walk, answer);
    return answer;
}

static void pass_any_time(Walk *walk, int64_t *at) {
    int64_t cycles = *at - walk->stretch.began_at;
    PASS(walk, cycles);
    *at = walk->stretch.began_at + cycles;
}

/* A time from before the stretch is not of its making, and stays. */
static void pass_time(Walk *walk, int64_t *at) {
    int64_t own = *at;
    pass_any_time(walk, &own);
    if (own > walk->stretch.began_at)
        *at = own;
}

static void pass_sums(Walk *walk, double *restrict sums, const double *restrict before, int count) {
    double gains[TALLY_COUNT];
    static_assert((int)PATH_COUNT <= TALLY_COUNT, "a path fits");
    for (int i = 0; !walk->is_loading && i < count; i++)
        gains[i] = sums[i] - before[i];
    pass(walk, gains, (size_t)count * sizeof *gains);
    for (int i = 0; walk->is_loading && i < count; i++)
        sums[i] = before[i] + gains[i];
}

static void pass_path(Walk *walk, Path *path, const Sums *before) {
    pass_sums(walk, path->cycles, before->path.cycles, PATH_COUNT);
}

static void pass_transfer(Walk *walk, Transfer *transfer, const Sums *before) {
    Transfer copy = *transfer;
    PASS(walk, copy);
    pass_any_time(walk, &copy.issued_at);
    pass_any_time(walk, &copy.ready_at);
    copy.next = transfer->next;
    copy.path = transfer->path;
    *transfer = copy;
    pass_path(walk, transfer->path, before);
    if (pass_answer(walk, transfer->actor->open_load == transfer))
        transfer->actor->open_load = transfer;
}

static void pass_flows(Walk *walk, Stream *stream) {
    Run *run = walk->run;
    PASS(walk, stream->moving_legs);
    for (int leg = 0; stream->moving_legs >> leg; leg++) {
        if (!(stream->moving_legs >> leg & 1U))
            continue;
        double bytes =
            walk->is_loading ? 0 : run->engine->remaining_bytes(run->engine, stream_flow(run, stream, leg));
        PASS(walk, bytes);
        if (walk->is_loading)
            stream_start_leg(run, stream, leg, (int64_t)ceil(bytes));
    }
}

/* Only the differences between its counts matter, and those were the same at the outset. */
static void pass_stream(Walk *walk, Stream *stream, const Sums *before) {
    const int64_t began_at = walk->stretch.began_at;
    PASS(walk, stream->issued);
    PASS(walk, stream->completed);
    if (!pass_answer(walk, stream->head || stream->last_at > began_at || stream->arrives_at > began_at))
        return;
    PASS(walk, stream->last);
    PASS(walk, stream->last_sent_cycles);
    PASS(walk, stream->sent_cycles);
    PASS(walk, stream->arriving);
    PASS(walk, stream->wait_cause);
    PASS(walk, stream->held_cycles);
    PASS(walk, stream->lag_cycles);
    pass_time(walk, &stream->last_at);
    pass_time(walk, &stream->arrives_at);
    if (pass_answer(walk, stream->arrives_at > walk->run->now))
        pass_path(walk, stream->path, before);
    for (Transfer **link = &stream->head; pass_answer(walk, *link != NULL); link = &(*link)->next) {
        if (walk->is_loading)
            stream->tail = *link = transfer_take(walk->run);
        pass_transfer(walk, *link, before);
    }
    pass_flows(walk, stream);
}

static void pass_units(Walk *walk, Unit *units) {
    const Run *run = walk->run;
    for (Unit *first = units; first < units + run->site_units; first += PLATFORM_MOST_RESOURCES) {
        for (Unit *unit = first; unit < first + run->platform->resource_count; unit++) {
            if (pass_answer(walk, unit->free_at > run->now)) {
                pass_time(walk, &unit->free_at);
                PASS(walk, unit->holder);
                PASS(walk, unit->statement);
            }
        }
    }
}

static void pass_actor(Walk *walk, Actor *actor, const Sums *before) {
    const int buffers = walk->run->trace->buffer_count;
    PASS(walk, actor->state);
    PASS(walk, actor->next);
    PASS(walk, actor->parts_done);
    PASS(walk, actor->pending);
    PASS(walk, actor->next_ready);
    pass_time(walk, &actor->clock);
    pass_time(walk, &actor->active_at);
    pass_time(walk, &actor->done_at);
    pass(walk, actor->waited, (size_t)buffers * sizeof *actor->waited);
    pass_sums(walk, actor->tally, before->tally, TALLY_COUNT);
    pass_path(walk, actor->path, before);
    for (int depth = walk->stretch.depth + 1; actor->next != actor->end && depth <= actor->next->depth;
         depth++)
        PASS(walk, actor->cursor.levels[depth]);
    for (int i = 0; i < 2 * buffers; i++)
        pass_stream(walk, &actor->streams[i], before);
    pass_units(walk, actor->units);
}

static void pass_island(Walk *walk) {
    Run *run = walk->run;
    pass_time(walk, &run->now);
    PASS(walk, run->first_ready);
    PASS(walk, run->last_ready);
    PASS(walk, run->unfinished);
    PASS(walk, run->flows_moving);
    PASS(walk, run->moving_at_depth);
    PASS(walk, run->teams->arrived);
    PASS(walk, run->timers.count);
    for (Timer *timer = run->timers.heap; timer < run->timers.heap + run->timers.count; timer++) {
        PASS(walk, timer->id);
        pass_any_time(walk, &timer->at_cycles);
    }
    for (int i = 0; i < run->actor_count; i++)
        pass_actor(walk, &run->actors[i], &walk->stretch.sums[i]);
}

size_t outcome_save(Run *run, const Stretch *stretch, void *bytes) {
    Walk walk = {run, *stretch, bytes};
    pass_island(&walk);
    return walk.size;
}

void outcome_load(Run *run, const Stretch *stretch, void *bytes) {
    Walk walk = {run, *stretch, bytes, .is_loading = true};
    transfers_drop(run);
    pass_island(&walk);
    run->engine_lag += run->now - stretch->began_at;
}
