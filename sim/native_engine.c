/* The native engine. Flows on one route all get the same rate, so shares are solved for routes, by
 * progressive filling, and only for a mix of flows that has not been seen lately. Times are kept relative to
 * the present whole cycle, so that they lose no precision in a long run. */
#include "sim/engine.h"

#include "base/arith.h"

#include <math.h>
#include <stdlib.h>

enum { MIX_BITS = 8, MIXES_KEPT = 1 << MIX_BITS };

typedef struct {
    double bytes; /* still to send at `settled_at` */
    int id, route, weight;
} Flow;

typedef struct {
    double cycles_per_byte, bytes_per_cycle; /* of each of its flows */
} RouteShare;

typedef struct {
    int64_t weight; /* of its flows */
    uint64_t hash;
} RouteLoad;

typedef struct {
    double spare_bytes_per_cycle;
    int64_t weight; /* of the flows that have no rate yet */
} LinkShare;

typedef struct {
    Engine engine;
    const Network *network;
    int64_t now_cycles;
    double settled_at, next_end;
    bool changed;
    int flow_count;
    Flow *flows;
    RouteLoad *loads;
    uint64_t mix; /* the sum of the routes' hashes, each times its weight */
    uint64_t kept_mixes[MIXES_KEPT];
    RouteShare *kept_shares; /* a row for each of those */
    RouteShare *routes;      /* the row in force */
    LinkShare *links;
    int *open_routes, *ended;
} Native;

/* Ends this close together are one end, whatever rounding did to them. */
static double slack(double cycles) {
    return 1e-7 + 1e-10 * fabs(cycles);
}

static double fair_share(const Native *native, const Route *route) {
    double share = INFINITY;
    for (int i = 0; i < route->link_count; i++) {
        const LinkShare *link = &native->links[route->links[i]];
        const double own = link->spare_bytes_per_cycle / (double)link->weight;
        share = own < share ? own : share;
    }
    return share;
}

static int open_routes(Native *native) {
    const Network *network = native->network;
    for (int i = 0; i < network->link_count; i++)
        native->links[i] = (LinkShare){network->bytes_per_cycle[i], 0};
    int count = 0;
    for (int r = 0; r < network->route_count; r++) {
        if (native->loads[r].weight == 0)
            continue;
        native->open_routes[count++] = r;
        for (int i = 0; i < network->routes[r].link_count; i++)
            native->links[network->routes[r].links[i]].weight += native->loads[r].weight;
    }
    return count;
}

static void close_route(Native *native, int index) {
    const Route *route = &native->network->routes[index];
    RouteShare *share = &native->routes[index];
    share->cycles_per_byte = 1 / share->bytes_per_cycle;
    for (int i = 0; i < route->link_count; i++) {
        LinkShare *link = &native->links[route->links[i]];
        link->spare_bytes_per_cycle -= share->bytes_per_cycle * (double)native->loads[index].weight;
        link->weight -= native->loads[index].weight;
    }
}

static void share_links(Native *native) {
    for (int count = open_routes(native); count > 0;) {
        double least = INFINITY;
        for (int i = 0; i < count; i++) {
            const int route = native->open_routes[i];
            const double share = fair_share(native, &native->network->routes[route]);
            native->routes[route].bytes_per_cycle = share;
            least = share < least ? share : least;
        }
        int kept = 0;
        for (int i = 0; i < count; i++) {
            const int route = native->open_routes[i];
            if (native->routes[route].bytes_per_cycle > least * (1 + 1e-12))
                native->open_routes[kept++] = route;
            else
                close_route(native, route);
        }
        count = kept;
    }
}

static void plan(Native *native) {
    const size_t row = native->mix >> (64 - MIX_BITS);
    native->routes = &native->kept_shares[row * (size_t)native->network->route_count];
    if (native->kept_mixes[row] != native->mix)
        share_links(native);
    native->kept_mixes[row] = native->mix;
    double soonest = INFINITY;
    for (int i = 0; i < native->flow_count; i++) {
        const double cycles = native->flows[i].bytes * native->routes[native->flows[i].route].cycles_per_byte;
        soonest = cycles < soonest ? cycles : soonest;
    }
    native->next_end = native->settled_at + soonest;
    native->changed = false;
}

static void settle_to_now(Native *native) {
    for (int i = 0; native->settled_at != 0 && i < native->flow_count; i++)
        native->flows[i].bytes += native->settled_at * native->routes[native->flows[i].route].bytes_per_cycle;
    native->settled_at = 0;
}

static void add_weight(Native *native, int route, int weight) {
    native->loads[route].weight += weight;
    native->mix += native->loads[route].hash * (uint64_t)weight;
}

static int end_flows(Native *native, int ended_count) {
    const double elapsed = native->next_end - native->settled_at;
    const double margin = slack(elapsed);
    int kept = 0;
    for (int i = 0; i < native->flow_count; i++) {
        Flow flow = native->flows[i];
        const RouteShare *route = &native->routes[flow.route];
        flow.bytes -= elapsed * route->bytes_per_cycle;
        if (flow.bytes > margin * route->bytes_per_cycle) {
            native->flows[kept++] = flow;
        } else {
            native->ended[ended_count++] = flow.id;
            add_weight(native, flow.route, -flow.weight);
        }
    }
    native->flow_count = kept;
    native->settled_at = native->next_end;
    native->changed = true;
    return ended_count;
}

static void start(Engine *engine, int flow, int route, int64_t bytes, int weight) {
    Native *native = (Native *)engine;
    settle_to_now(native);
    native->flows[native->flow_count++] = (Flow){(double)bytes, flow, route, weight};
    add_weight(native, route, weight);
    native->changed = true;
}

static bool advance(Engine *engine, int64_t deadline_cycles, Ended *ended, Error *error) {
    (void)error;
    Native *native = (Native *)engine;
    int64_t step = deadline_cycles - native->now_cycles;
    int count = 0;
    while (native->flow_count > 0) {
        if (native->changed)
            plan(native);
        const double end = native->next_end - slack(native->next_end);
        if (end >= (double)step)
            break;
        step = end > 0 ? (int64_t)ceil(end) : 0;
        count = end_flows(native, count);
    }
    native->now_cycles += step;
    native->settled_at -= (double)step;
    native->next_end -= (double)step;
    *ended = (Ended){native->now_cycles, count, native->ended};
    return true;
}

static Flow *find_flow(const Native *native, int id) {
    Flow *flow = native->flows;
    while (flow->id != id)
        flow++;
    return flow;
}

static double remaining_bytes(const Engine *engine, int id) {
    const Native *native = (const Native *)engine;
    const Flow *flow = find_flow(native, id);
    if (native->settled_at == 0) /* its route may have no rate yet */
        return flow->bytes;
    return flow->bytes + native->settled_at * native->routes[flow->route].bytes_per_cycle;
}

static void skip_bytes(Engine *engine, int id, double bytes) {
    Native *native = (Native *)engine;
    settle_to_now(native);
    find_flow(native, id)->bytes -= bytes;
    native->changed = true;
}

static void drop_flows(Engine *engine) {
    Native *native = (Native *)engine;
    for (const Flow *flow = native->flows; flow < native->flows + native->flow_count; flow++)
        add_weight(native, flow->route, -flow->weight);
    native->flow_count = 0;
}

static void destroy(Engine *engine) {
    Native *native = (Native *)engine;
    free(native->flows);
    free(native->loads);
    free(native->kept_shares);
    free(native->links);
    free(native->open_routes);
    free(native->ended);
    free(native);
}

Engine *native_engine_create(const Network *network, Error *error) {
    Native *native = malloc(sizeof *native);
    if (!native) {
        error_out_of_memory(error);
        return NULL;
    }
    const size_t flows = (size_t)network->most_flows + 1;
    const size_t routes = (size_t)network->route_count + 1;
    *native = (Native){.engine = {start, advance, remaining_bytes, skip_bytes, drop_flows, destroy},
                       .network = network,
                       .flows = malloc(flows * sizeof(Flow)),
                       .loads = malloc(routes * sizeof(RouteLoad)),
                       .kept_shares = malloc(MIXES_KEPT * routes * sizeof(RouteShare)),
                       .links = calloc((size_t)network->link_count + 1, sizeof(LinkShare)),
                       .open_routes = malloc(routes * sizeof(int)),
                       .ended = malloc(flows * sizeof(int))};
    for (size_t r = 0; native->loads && r < routes; r++)
        native->loads[r] = (RouteLoad){0, hash_mix(0, r)};
    if (native->flows && native->loads && native->kept_shares && native->links && native->open_routes &&
        native->ended)
        return &native->engine;
    destroy(&native->engine);
    error_out_of_memory(error);
    return NULL;
}
