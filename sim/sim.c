/* Runs each distinct island, and reports the one that ends last. */
#include "base/arith.h"
#include "sim/run.h"

#include <math.h>
#include <stdlib.h>

/* Time spent computing includes queueing for a unit, so a resource that is nearly as busy is the cause. */
#define SATURATED_SHARE 0.97 /* speeding up anything else can then gain no more than the rest */
#define QUEUEING_DISCOUNT 0.97

typedef struct {
    uint64_t work;
    Counters counters;
} Island;

typedef struct {
    const char *name;
    double share; /* of the run */
} Limit;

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
    return busiest / fmax(run->platform->resources[resource].engines, 1);
}

/* The share of the run that a tally of cycles comes to, for the actor with the most of it. */
static double largest_share(const Run *run, int tally, double cycles) {
    double most = 0;
    for (const Actor *actor = run->actors; actor < run->actors + run->actor_count; actor++)
        most = fmax(most, actor->tally[tally]);
    return most / cycles;
}

/* Measures every resource. A link that loses more time than it uses goes by the name of that loss. */
static Limit busiest_resource(const Run *run, double cycles, SimResult *result) {
    Limit busiest = {0};
    result->resource_count = run->platform->resource_count;
    for (int r = 0; r < result->resource_count; r++) {
        result->resources[r] = run->platform->resources[r].name;
        result->utilisation[r] = fmin(1, busiest_cycles(run, r) / cycles);
    }
    for (int r = 0; r < result->resource_count; r++) {
        const int overhead = run->platform->resources[r].overhead;
        const bool is_mostly_lost = overhead && 2 * result->utilisation[overhead] > result->utilisation[r];
        if (result->utilisation[r] > busiest.share && !run->platform->resources[r].only_orders)
            busiest = (Limit){result->resources[is_mostly_lost ? overhead : r], result->utilisation[r]};
    }
    return busiest;
}

static Limit larger(Limit first, Limit second) {
    return second.share > first.share ? second : first;
}

/* Each limit is the share of the run that it would take alone. A kernel's set-up is the core's work, though
 * the breakdown has it under startup. */
static const char *limit_of_grid(const Run *run, const SimResult *result, double cycles, Limit resource) {
    const int64_t *spent = result->breakdown_cycles;
    const Limit startup = {"startup", run->platform->startup_cycles / cycles +
                                          largest_share(run, TALLY_TILE_STARTS, cycles)};
    const double set_up = fmax(0, (double)spent[CAUSE_STARTUP] / cycles - startup.share);
    const Limit computing = {"compute", QUEUEING_DISCOUNT * ((double)spent[CAUSE_COMPUTE] / cycles + set_up)};
    const Limit latency = {"latency", largest_share(run, TALLY_CHAIN, cycles)};
    return larger(larger(computing, resource), larger(startup, latency)).name;
}

static void find_bottleneck(const Run *run, SimResult *result) {
    const double cycles = (double)max64(result->cycles, 1);
    const Limit resource = busiest_resource(run, cycles, result);
    result->bottleneck = run->trace->has_grid ? limit_of_grid(run, result, cycles, resource)
                         : resource.share > SATURATED_SHARE
                             ? resource.name
                             : path_limit(last_to_end(run)->path, run->platform, result->utilisation);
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
                    run_prepare(run) && run_until_sites_part(run) && run_on(run);
    if (ok) {
        run_end(run);
        collect(run, island, result);
    }
    run->timeline = NULL;
    timeline_free(&timeline);
    run_free(run);
    return ok;
}

bool sim_run(const Trace *trace, const Platform *given, const SimOptions *options, SimResult *result,
             Error *error) {
    Platform own = *given;
    const Platform *platform = &own;
    own.class_trips = given->folded_trips && !options->exact ? given->folded_trips : given->class_trips;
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
