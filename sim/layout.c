#include "sim/layout.h"

#include "base/arith.h"

#include <stdlib.h>
#include <string.h>

/* The lengths that one actor's tiles can have along one axis. Each loop adds at most one. */
typedef struct {
    int count;
    int64_t lengths[TRACE_MOST_DEPTH + 2];
} Lengths;

int layout_island_count(const Trace *trace) {
    return trace->has_grid ? 1 : trace->teams;
}

int layout_sites_per_island(const Trace *trace, const Platform *platform) {
    return trace->has_grid ? platform->sites : trace->members;
}

/* Whole rounds are the same for all places, so actors differ only by their tiles of last rounds. */
static uint64_t hash_loop(const Statement *loop, int64_t actor, const Lengths *outer, Lengths *inner,
                          uint64_t hash) {
    const int64_t place = actor / loop->deal.stride % loop->deal.ways;
    bool has_whole_round = false;
    inner->count = 0;
    for (int i = 0; i < outer->count; i++) {
        const int64_t last = loop_last_length(loop, outer->lengths[i], place);
        has_whole_round |= outer->lengths[i] >= loop->loop.size * loop->deal.ways;
        hash = hash_mix(hash, (uint64_t)last);
        if (last > 0)
            inner->lengths[inner->count++] = last;
    }
    if (has_whole_round)
        inner->lengths[inner->count++] = loop->loop.size;
    return hash + (loop->loop.first_differs && place == 0);
}

static uint64_t hash_body(const Trace *trace, int64_t actor, int first, int end, const Range *whole);

/* An actor that has tiles of unlike lengths in one class is like no other. */
static uint64_t hash_tiles(const Trace *trace, const Statement *tiles, int64_t actor) {
    uint64_t hash = (uint64_t)(actor / tiles->deal.stride % tiles->deal.ways);
    for (const TileClass *each = trace->classes; each < trace->classes + trace->class_count; each++) {
        Range range[TRACE_MOST_AXES];
        work_list_tile(trace, each->first, range);
        hash = hash_mix(
            hash, tile_class_is_even(trace, each)
                      ? hash_body(trace, actor, (int)(tiles - trace->statements) + 1, tiles->loop.end, range)
                      : (uint64_t)actor);
    }
    return hash;
}

static uint64_t hash_body(const Trace *trace, int64_t actor, int first, int end, const Range *whole) {
    Lengths stacks[TRACE_MOST_AXES][TRACE_MOST_DEPTH + 1];
    int top[TRACE_MOST_AXES] = {0};
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
        stacks[axis][0] = (Lengths){1, {whole[axis].length}};
    uint64_t hash = 0;
    for (int i = first; i < end; i++) {
        const Statement *statement = &trace->statements[i];
        if (statement->op == OP_TILES) {
            hash = hash_mix(hash, hash_tiles(trace, statement, actor));
            i = statement->loop.end;
        } else if (statement->op == OP_END && trace->statements[statement->start].op == OP_LOOP) {
            top[trace->statements[statement->start].loop.axis]--;
        } else if (statement->op == OP_LOOP) {
            Lengths *outer = &stacks[statement->loop.axis][top[statement->loop.axis]++];
            hash = hash_loop(statement, actor, outer, outer + 1, hash);
            /* Where bounds make lengths depend on positions, no two places are alike. */
            if (statement->loop.steers || (trace->bounded_axes & AXIS_BIT(statement->loop.axis)))
                hash = hash_mix(hash, (uint64_t)(actor / statement->deal.stride % statement->deal.ways));
        }
    }
    return hash;
}

static uint64_t hash_member(const Trace *trace, int64_t actor) {
    Range whole[TRACE_MOST_AXES];
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
        whole[axis] = (Range){0, trace->axes[axis].extent};
    return hash_body(trace, actor, 0, trace->statement_count, whole);
}

static uint64_t hash_slots(const Trace *trace, const Platform *platform, int site) {
    uint64_t hash = 0;
    for (int slot = 0; platform->class_trips && slot < platform->slots; slot++) {
        const int64_t *trips = platform_class_trips(platform, trace, site, slot);
        for (int i = 0; i < trace->class_count; i++)
            hash = hash_mix(hash, (uint64_t)trips[i]);
    }
    return hash;
}

uint64_t layout_hash_work(const Trace *trace, const Platform *platform, int island, uint64_t *work) {
    const int sites = layout_sites_per_island(trace, platform);
    uint64_t hash = 0;
    for (int site = 0; site < sites; site++) {
        work[site] = trace->has_grid ? hash_slots(trace, platform, site)
                                     : hash_member(trace, (int64_t)island * sites + site);
        hash = hash_mix(hash, work[site]);
    }
    return hash;
}

static int span_of(const Resource *resource, int sites) {
    return resource->span > 0 && resource->span < sites ? resource->span : sites;
}

/* The same for any order of the link's users. */
static uint64_t hash_users(const uint64_t *work, int first, int end) {
    uint64_t hash = 0;
    for (int site = first; site < end; site++)
        hash += hash_mix(0, work[site]);
    return hash;
}

/* Tells sites apart by the company that they keep on their links. One pass for each partly shared link
 * settles spans that nest. */
static void refine_by_links(const Platform *platform, uint64_t *work, int sites) {
    for (int r = 0; r < platform->resource_count; r++) {
        const int span = span_of(&platform->resources[r], sites);
        for (int first = 0; span > 1 && span < sites && first < sites; first += span) {
            const int end = (int)min64(first + span, sites);
            const uint64_t users = hash_users(work, first, end);
            for (int site = first; site < end; site++)
                work[site] = hash_mix(work[site], users);
        }
    }
}

/* The index of `hash` among the first `*count`, where it is added if it is new. */
static int intern(uint64_t *hashes, int *count, uint64_t hash) {
    for (int i = *count - 1; i >= 0; i--)
        if (hashes[i] == hash)
            return i;
    hashes[*count] = hash;
    return (*count)++;
}

static void merge_sites(Layout *layout, const uint64_t *work, int sites, uint64_t *seen) {
    for (int site = 0; site < sites; site++) {
        const int known = layout->site_count;
        const int index = intern(seen, &layout->site_count, work[site]);
        if (index == known)
            layout->sites[index] = (Site){.number = site};
        layout->sites[index].weight++;
    }
}

static void add_own_links(Layout *layout, const Resource *resource, int index) {
    for (Site *site = layout->sites; site < layout->sites + layout->site_count; site++) {
        site->links[index] = layout->network.link_count++;
        layout->bytes_per_cycle[site->links[index]] = resource->bytes_per_cycle * site->weight;
    }
}

static void merge_links(Layout *layout, const Resource *resource, int index, const uint64_t *work, int sites,
                        uint64_t *seen) {
    const int span = span_of(resource, sites);
    double *rates = layout->bytes_per_cycle + layout->network.link_count;
    int count = 0;
    int next_site = 0;
    for (int first = 0; first < sites; first += span) {
        const int end = (int)min64(first + span, sites);
        const int known = count;
        const int link = intern(seen, &count, span == sites ? 0 : hash_users(work, first, end));
        rates[link] = (link == known ? 0 : rates[link]) + resource->bytes_per_cycle;
        for (; next_site < layout->site_count && layout->sites[next_site].number < end; next_site++)
            layout->sites[next_site].links[index] = layout->network.link_count + link;
    }
    layout->network.link_count += count;
}

static void add_routes(Layout *layout, const Route *pattern, int index) {
    for (int s = 0; s < layout->site_count; s++) {
        Site *site = &layout->sites[s];
        Route route = {.link_count = pattern->link_count};
        for (int i = 0; i < route.link_count; i++)
            route.links[i] = site->links[pattern->links[i]];
        if (s == 0 || memcmp(&route, &layout->routes[layout->network.route_count - 1], sizeof route) != 0)
            layout->routes[layout->network.route_count++] = route;
        site->routes[index] = layout->network.route_count - 1;
    }
}

bool layout_build(const Platform *platform, uint64_t *work, int sites, bool exact, Layout *layout,
                  Error *error) {
    const size_t count = (size_t)sites;
    uint64_t *seen = malloc(count * sizeof *seen);
    *layout = (Layout){.sites = malloc(count * sizeof(Site)),
                       .bytes_per_cycle = malloc(count * PLATFORM_MOST_RESOURCES * sizeof(double)),
                       .routes = malloc(count * PLATFORM_MOST_ROUTES * sizeof(Route))};
    if (!seen || !layout->sites || !layout->bytes_per_cycle || !layout->routes) {
        free(seen);
        return error_out_of_memory(error);
    }
    for (int site = 0; exact && site < sites; site++)
        work[site] = (uint64_t)site;
    refine_by_links(platform, work, sites);
    merge_sites(layout, work, sites, seen);
    for (int r = 0; r < platform->resource_count; r++) {
        const Resource *resource = &platform->resources[r];
        if (resource->bytes_per_cycle > 0 && resource->span == 1)
            add_own_links(layout, resource, r);
        else if (resource->bytes_per_cycle > 0)
            merge_links(layout, resource, r, work, sites, seen);
    }
    for (int r = 0; r < platform->route_count; r++)
        add_routes(layout, &platform->routes[r], r);
    layout->network.bytes_per_cycle = layout->bytes_per_cycle;
    layout->network.routes = layout->routes;
    free(seen);
    return true;
}

bool layout_can_join(const Platform *platform) {
    for (int r = 0; r < platform->resource_count; r++)
        if (platform->resources[r].span > 1 && platform->resources[r].span < platform->sites)
            return false;
    return true;
}

bool layout_join(const Platform *platform, Layout *joint, Error *error) {
    if (!layout_build(platform, &(uint64_t){0}, 1, false, joint, error))
        return false;
    joint->sites->weight = platform->sites;
    for (int r = 0; r < platform->resource_count; r++)
        if (platform->resources[r].bytes_per_cycle > 0 && platform->resources[r].span == 1)
            joint->bytes_per_cycle[joint->sites->links[r]] *= platform->sites;
    return true;
}

void layout_free(Layout *layout) {
    free(layout->sites);
    free(layout->bytes_per_cycle);
    free(layout->routes);
}
