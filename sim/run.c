/* Sets an island up and runs its events. */
#include "sim/run.h"
#include "sim/actors.h"

#include "base/arith.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ACTORS = 1 << 16 };

static void survey_trace(Run *run) {
    const Trace *trace = run->trace;
    for (int role = 0; role < trace->role_count; role++) {
        for (int i = trace->roles[role].first; i < trace->roles[role].end; i++) {
            run->depth = (int)max64(run->depth, trace->statements[i].depth);
            if (trace->statements[i].op == OP_RELEASE)
                run->releasers[trace->statements[i].to] |= 1U << role;
        }
    }
}

static void add_actor(Run *run, int site, Team *team, int slot, int role) {
    const Trace *trace = run->trace;
    const ptrdiff_t index = run->actor_count++;
    Actor *actor = &run->actors[index];
    actor->site = &run->layout.sites[site];
    actor->role = role;
    actor->slot = slot;
    actor->next = &trace->statements[trace->roles[role].first];
    actor->end = &trace->statements[trace->roles[role].end];
    actor->units = &run->units[(ptrdiff_t)site * run->site_units];
    actor->streams = &run->streams[index * 2 * trace->buffer_count];
    actor->path = run->paths ? &run->paths[run->stream_count + index] : NULL;
    actor->team = team;
    actor->leads = team->size++ == 0;
    if (actor->leads)
        team->actors = actor;
    for (int buffer = 0; buffer < trace->buffer_count; buffer++)
        actor->loads[buffer] =
            &(trace_is_queue(trace, buffer) ? team->actors : actor)->streams[2 * (ptrdiff_t)buffer];
    cursor_init(&actor->cursor, trace, (int64_t)run->island * trace->members + actor->site->number);
}

/* Returns whether the slot has any work. */
static bool add_block(Run *run, int site, Team *team, int slot) {
    const Trace *trace = run->trace;
    const Platform *platform = run->platform;
    const int number = run->layout.sites[site].number;
    const int64_t block = (int64_t)slot * platform->sites + number;
    const int64_t *trips = platform->class_trips ? platform_class_trips(platform, trace, number, slot) : NULL;
    bool has_work = !trips && block < work_list_blocks(trace);
    for (int i = 0; trips && i < trace->class_count; i++)
        has_work |= trips[i] > 0;
    for (int role = 0; has_work && role < trace->role_count; role++) {
        add_actor(run, site, team, slot, role);
        Cursor *cursor = &run->actors[run->actor_count - 1].cursor;
        cursor->actor = block;
        cursor->class_trips = trips;
    }
    return has_work;
}

static void add_actors(Run *run) {
    Team *team = run->teams;
    for (int site = 0; site < run->layout.site_count; site++) {
        if (!run->trace->has_grid)
            add_actor(run, site, team, 0, 0);
        for (int slot = 0; run->trace->has_grid && slot < run->platform->slots; slot++)
            team += add_block(run, site, team, slot);
    }
}

static bool allocate(Run *run) {
    const Trace *trace = run->trace;
    const size_t sites = (size_t)run->layout.site_count;
    const size_t actors = sites * (trace->has_grid ? (size_t)(run->platform->slots * trace->role_count) : 1);
    const size_t streams = actors * 2 * (size_t)trace->buffer_count;
    if (actors > MOST_ACTORS)
        return error_set(run->error, ERROR_INPUT, "a run holds at most %d actors; this one has %zu",
                         MOST_ACTORS, actors);
    run->stream_count = (int)streams;
    run->actors = calloc(actors + 1, sizeof(Actor));
    run->teams = calloc(actors + 1, sizeof(Team));
    run->site_units = PLATFORM_MOST_RESOURCES;
    for (int i = 0; i < run->platform->resource_count; i++)
        run->site_units = (int)max64(run->site_units,
                                     (int64_t)run->platform->resources[i].engines * PLATFORM_MOST_RESOURCES);
    run->units = calloc(sites * (size_t)run->site_units, sizeof(Unit));
    run->streams = calloc(streams + 1, sizeof(Stream));
    run->paths = trace->has_grid ? NULL : calloc(streams + actors + 1, sizeof(Path));
    for (size_t i = 0; run->streams && run->paths && i < streams; i++)
        run->streams[i].path = &run->paths[i];
    run->timers.heap = malloc((actors + streams + 1) * sizeof(Timer));
    run->prices = malloc(((size_t)trace->statement_count + 1) * sizeof(PriceCache));
    for (int i = 0; run->prices && i < trace->statement_count; i++) {
        run->prices[i].count = 0;
        run->prices[i].last_shape = 0;
    }
    return (run->actors && run->teams && run->units && run->streams && run->timers.heap && run->prices &&
            (run->paths || trace->has_grid)) ||
           error_out_of_memory(run->error);
}

bool run_prepare(Run *run) {
    survey_trace(run);
    if (!allocate(run))
        return false;
    add_actors(run);
    if ((!run->options->exact && !fold_prepare(run)) || (run->timeline && !run_name_tracks(run)))
        return false;
    run->layout.network.most_flows = run->stream_count * PRICE_MOST_LEGS;
    run->engine = run->options->engine == ENGINE_SIMGRID
                      ? simgrid_engine_create(&run->layout.network, run->error)
                      : native_engine_create(&run->layout.network, run->error);
    return run->engine && (run->options->exact || recall_prepare(run));
}

void run_free(Run *run) {
    if (run->engine)
        run->engine->destroy(run->engine);
    transfers_free(run);
    signals_free(run);
    layout_free(&run->layout);
    free(run->actors);
    free(run->teams);
    free(run->units);
    free(run->streams);
    free(run->paths);
    free(run->timers.heap);
    free(run->prices);
    free(run->windows);
    free(run->probes);
    recall_free(run->recall);
}

static int compare_ints(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static bool is_in_order(const Ended *ended) {
    for (int i = 1; i < ended->count; i++)
        if (ended->flows[i] < ended->flows[i - 1])
            return false;
    return true;
}

static bool advance_flows(Run *run, int64_t deadline) {
    Ended ended;
    const int64_t engine_deadline = deadline == INT64_MAX ? INT64_MAX : deadline - run->engine_lag;
    if (!run->engine->advance(run->engine, engine_deadline, &ended, run->error))
        return false;
    run->now = min64(ended.now_cycles, (int64_t)SIM_MOST_CYCLES) + run->engine_lag;
    if (!is_in_order(&ended)) /* engines list them in different orders */
        qsort(ended.flows, (size_t)ended.count, sizeof *ended.flows, compare_ints);
    for (int i = 0; i < ended.count; i++) {
        flow_ended(run, ended.flows[i]);
        run_count_event(run);
    }
    return true;
}

static bool advance_time(Run *run) {
    const int64_t horizon = (int64_t)SIM_MOST_CYCLES;
    const int64_t deadline = run->timers.count > 0 ? min64(run->timers.heap[0].at_cycles, horizon) : horizon;
    if (run->flows_moving > 0) {
        if (!advance_flows(run, run->timers.count > 0 ? deadline : INT64_MAX))
            return false;
    } else if (run->timers.count > 0) {
        run->engine_lag += deadline - run->now;
        run->now = deadline;
    } else {
        return run_report_deadlock(run);
    }
    if (run->now >= horizon)
        return error_set(run->error, ERROR_INPUT, "the run takes more than %g cycles", SIM_MOST_CYCLES);
    while (run->timers.count > 0 && run->timers.heap[0].at_cycles <= run->now) {
        const int id = timers_pop(&run->timers);
        if (id < run->stream_count)
            stream_advance(run, &run->streams[id]);
        else
            actor_make_ready(run, &run->actors[id - run->stream_count]);
        run_count_event(run);
    }
    return true;
}

/* An actor whose loads were over before their legs stands for sites that had their turns later. Those catch
 * up while its last stores are held up. */
static void wait_for_last_site(Run *run, Actor *actor) {
    int64_t done_at = actor->done_at;
    int64_t held_cycles = 0;
    for (int buffer = 0; buffer < run->trace->buffer_count; buffer++) {
        done_at = max64(done_at, actor_stores(actor, buffer)->arrives_at);
        held_cycles = max64(held_cycles, actor_stores(actor, buffer)->held_cycles);
    }
    for (int buffer = 0; buffer < run->trace->buffer_count; buffer++) {
        const Stream *loads = actor->loads[buffer];
        actor_spend(run, actor, SPAN_STALL, loads->wait_cause,
                    done_at + loads->lag_cycles - held_cycles - actor->clock);
    }
}

void run_end(Run *run) {
    for (int i = 0; i < run->actor_count; i++)
        wait_for_last_site(run, &run->actors[i]);
}

void run_begin(Run *run) {
    run->unfinished = run->actor_count;
    for (int i = 0; i < run->actor_count; i++) {
        actor_spend(run, &run->actors[i], SPAN_STALL, CAUSE_STARTUP, llround(run->platform->startup_cycles));
        actor_make_ready(run, &run->actors[i]);
    }
}

bool run_on(Run *run) {
    for (;;) {
        while (run->first_ready && !run->failed && !run->is_parting) {
            Actor *actor = run->first_ready;
            run->first_ready = actor->next_ready;
            actor_resume(run, actor);
        }
        if (run->failed || run->is_parting || run->unfinished == 0)
            return !run->failed;
        if (!advance_time(run))
            return false;
    }
}
