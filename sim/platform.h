/* What a model tells the simulator: the resources, where the actors sit, and what each statement costs. */
#ifndef SIM_PLATFORM_H
#define SIM_PLATFORM_H

#include "isa/cursor.h"

enum {
    PLATFORM_MOST_RESOURCES = 12,
    PLATFORM_MOST_ROUTES = 12,
    PLATFORM_MOST_CAUSES = 10,
    ROUTE_MOST_LINKS = 3,
    PRICE_MOST_LEGS = 3,
    NO_UNIT = -1,
};

/* Causes that every platform has. A model's own, such as waiting for one of its memories, follow them. */
enum { CAUSE_COMPUTE, CAUSE_SYNCHRONISATION, CAUSE_STARTUP, CAUSE_FIRST_OWN };

/* A link is shared max-min fairly. A unit serves first come, first served, and each site has its own. */
typedef struct {
    const char *name;       /* a string constant, as are the names of causes */
    double bytes_per_cycle; /* a link's; 0 makes it a unit */
    int span;               /* neighbouring sites that share a link; 0 is the whole island */
} Resource;

typedef struct {
    int link_count;
    int links[ROUTE_MOST_LINKS];
} Route;

/* The actor waits for `unit` and goes on `cycles` after getting it, while others may have it after
 * `unit_cycles`. Then, without the actor, a copy takes its turn at `queue`, lets `latency_cycles` pass, waits
 * for earlier copies into (or out of) the same buffer, and sends all its legs at once. It ends with the last.
 * Times are rounded to whole cycles. */
typedef struct {
    double cycles;
    int cause; /* of the time that the actor is held */
    int unit;
    double unit_cycles;
    int queue;
    double queue_cycles, latency_cycles;
    int leg_count;
    struct {
        int route;
        double bytes; /* overheads included */
    } legs[PRICE_MOST_LEGS];
    int wait_cause; /* of the time spent waiting for this copy */
    double dram_read_bytes, dram_write_bytes;
} Price;

/* A site is a core. Islands share nothing. Without a grid, each team of the trace is an island and each
 * member a site. With one, there is one island, and each of its sites holds `slots` blocks at a time. */
typedef struct {
    int64_t extent[DIM_COUNT];
    int sites, slots; /* with a grid */
    int channels;     /* copies that an actor can have under way; more block it */
    double startup_cycles;
    int resource_count, route_count, cause_count;
    Resource resources[PLATFORM_MOST_RESOURCES];
    Route routes[PLATFORM_MOST_ROUTES];
    const char *causes[PLATFORM_MOST_CAUSES];

    void *model;
    /* Fills in a cost that starts as nothing. It may depend on the tile's lengths and on `fresh`, not on its
     * position; tiles of a grid are priced as whole ones. Idle tiles and loops are never priced. */
    void (*price)(void *model, const Statement *statement, const Tile *tile, Price *price);
    /* With a grid: the tiles that pass through one slot of one site. */
    int64_t (*grid_trips)(void *model, int site, int slot);
} Platform;

/* An empty platform with the common causes. The others return the new index. */
void platform_init(Platform *platform);
int platform_add_link(Platform *platform, const char *name, double bytes_per_cycle, int span);
int platform_add_unit(Platform *platform, const char *name);
int platform_add_route(Platform *platform, Route route);
int platform_add_cause(Platform *platform, const char *name);

/* Adds a leg, unless it is smaller than a byte. */
void price_add_leg(Price *price, int route, double bytes);

#endif
