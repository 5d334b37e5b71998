/* Runs each distinct island, and reports the one that ends last. */
#include "base/arith.h"
#include "sim/run.h"

#include <math.h>
#include <stdlib.h>

/* Below this share of the run, nothing is busy enough to be called the limit. */
#define LEAST_LIMITING_SHARE 0.5

typedef struct {
    uint64_t work;
    Counters counters;
} Island;

/* A block's last role is the one that does its products. */
static const Actor *last_to_end(const Run *run) {
    const Actor *last = run->actors;
    for (const Actor *actor = run->actors; actor < run->actors + run->actor_count; actor++)
        if (actor->clock > last->clock || (actor->clock == last->clock && actor->role > last->role))
            last = actor;
    return last;
}

static void break_down(const Run *run, SimResult *result) {
    const Actor *actor = last_to_end(run);
    const Actor *worker =
        run->trace->has_grid && actor->team ? &actor->team->actors[actor->team->size - 1] : actor;
    result->cycles = actor->clock;
    result->cause_count = run->platform->cause_count;
    int largest = 0;
    int64_t unassigned = worker->clock; /* jumps leave fractions of cycles in the tallies */
    for (int cause = 0; cause < result->cause_count; cause++) {
        result->causes[cause] = run->platform->causes[cause];
        result->breakdown_cycles[cause] = llround(worker->tally[TALLY_CAUSES + cause]);
        unassigned -= result->breakdown_cycles[cause];
        if (result->breakdown_cycles[cause] > result->breakdown_cycles[largest])
            largest = cause;
    }
    result->breakdown_cycles[largest] += unassigned;
    result->breakdown_cycles[CAUSE_SYNCHRONISATION] += actor->clock - worker->clock;
}

static double busiest_cycles(const Run *run, int resource) {
    const bool is_link = run->platform->resources[resource].bytes_per_cycle > 0;
    double busiest = 0;
    for (const Site *site = run->layout.sites; site < run->layout.sites + run->layout.site_count; site++) {
        if (is_link && site > run->layout.sites && site[-1].links[resource] == site->links[resource])
            continue;
        double load = 0;
        for (const Actor *actor = run->actors; actor < run->actors + run->actor_count; actor++)
            if (is_link ? actor->site->links[resource] == site->links[resource] : actor->site == site)
                load += actor->tally[TALLY_LOADS + resource];
        busiest = fmax(busiest, is_link ? load / run->layout.bytes_per_cycle[site->links[resource]] : load);
    }
    return busiest;
}

static void find_bottleneck(const Run *run, SimResult *result) {
    const double cycles = (double)max64(result->cycles, 1);
    /* Time spent computing includes queueing for a unit, so a resource that is nearly as busy is the cause.
     */
    double share = 0.97 * (double)result->breakdown_cycles[CAUSE_COMPUTE] / cycles;
    result->bottleneck = "compute";
    result->resource_count = run->platform->resource_count;
    for (int r = 0; r < result->resource_count; r++) {
        result->resources[r] = run->platform->resources[r].name;
        result->utilisation[r] = fmin(1, busiest_cycles(run, r) / cycles);
        if (result->utilisation[r] > share) {
            share = result->utilisation[r];
            result->bottleneck = result->resources[r];
        }
    }
    const double startup = (double)result->breakdown_cycles[CAUSE_STARTUP] / cycles;
    if (share < LEAST_LIMITING_SHARE)
        result->bottleneck = startup >= LEAST_LIMITING_SHARE ? "startup" : "latency";
}

static void collect(Run *run, Island *island, SimResult *result) {
    for (const Actor *actor = run->actors; actor < run->actors + run->actor_count; actor++)
        for (int i = 0; i < COUNTER_COUNT; i++)
            island->counters.of[i] += actor->tally[TALLY_COUNTERS + i];
    result->events += run->events;
    if (run->island > 0 && last_to_end(run)->clock <= result->cycles)
        return;
    break_down(run, result);
    find_bottleneck(run, result);
    if (run->timeline) {
        const Timeline earlier = *run->options->timeline;
        *run->options->timeline = *run->timeline;
        *run->timeline = earlier;
    }
}

static bool run_island(Run *run, uint64_t *work, Island *island, SimResult *result) {
    Timeline timeline = {0};
    if (run->options->timeline) {
        timeline.most_spans = run->options->timeline->most_spans;
        run->timeline = &timeline;
    }
    const int sites = layout_sites_per_island(run->trace, run->platform);
    const bool keeps_apart = run->options->exact || run->trace->signal_count > 0;
    const bool ok = layout_build(run->platform, work, sites, keeps_apart, &run->layout, run->error) &&
                    run_prepare(run) && run_to_end(run);
    if (ok)
        collect(run, island, result);
    run->timeline = NULL;
    timeline_free(&timeline);
    run_free(run);
    return ok;
}

bool sim_run(const Trace *trace, const Platform *platform, const SimOptions *options, SimResult *result,
             Error *error) {
    const int count = layout_island_count(trace);
    Island *islands = calloc((size_t)count, sizeof *islands);
    uint64_t *work = calloc((size_t)layout_sites_per_island(trace, platform), sizeof *work);
    bool ok = islands && work;
    if (!ok)
        error_out_of_memory(error);
    *result = (SimResult){0};
    for (int i = 0; ok && i < count; i++) {
        islands[i].work = layout_hash_work(trace, platform, i, work);
        int twin = options->exact ? i : 0;
        while (islands[twin].work != islands[i].work)
            twin++;
        if (twin == i) {
            Run run = {.trace = trace, .platform = platform, .options = options, .error = error, .island = i};
            ok = run_island(&run, work, &islands[i], result);
        }
        counters_add(&result->counters, &islands[twin].counters, 1);
    }
    result->dram_read_bytes = result->counters.of[COUNTER_READ_BYTES + LEVEL_MAIN];
    result->dram_write_bytes = result->counters.of[COUNTER_WRITE_BYTES + LEVEL_MAIN];
    free(islands);
    free(work);
    return ok;
}
