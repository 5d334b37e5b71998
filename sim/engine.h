/* An engine moves bytes over links and keeps time. The interpreter does everything else. */
#ifndef SIM_ENGINE_H
#define SIM_ENGINE_H

#include "sim/platform.h"

typedef enum { ENGINE_NATIVE, ENGINE_SIMGRID } EngineKind;

typedef struct {
    int link_count, route_count;
    const double *bytes_per_cycle; /* of each link */
    const Route *routes;
    int most_flows; /* flow numbers stay below this, and are used again once a flow has ended */
} Network;

/* The flows that ended, in any order. The list is the engine's; the caller may sort it until the next
 * advance. */
typedef struct {
    int64_t now_cycles;
    int count;
    int *flows;
} Ended;

typedef struct Engine Engine;
struct Engine {
    /* Starts, now, `weight` equal flows of `bytes` each, which share links max-min fairly with all others. */
    void (*start)(Engine *engine, int flow, int route, int64_t bytes, int weight);
    /* Moves on to `deadline_cycles`, or to the first whole cycle by which a flow has ended if that is sooner.
     * A flow gives up its share at the moment it ends, between cycles. INT64_MAX is no deadline, and is only
     * given while a flow is under way. */
    bool (*advance)(Engine *engine, int64_t deadline_cycles, Ended *ended, Error *error);
    /* All three are NULL if the engine cannot show or move a flow under way. */
    double (*remaining_bytes)(const Engine *engine, int flow);
    void (*skip_bytes)(Engine *engine, int flow, double bytes);
    void (*drop_flows)(Engine *engine);
    void (*destroy)(Engine *engine);
};

/* Both start at cycle 0, and return NULL on failure. The network must outlive the engine. */
Engine *native_engine_create(const Network *network, Error *error);
/* Starts the helper program that holds SimGrid. */
Engine *simgrid_engine_create(const Network *network, Error *error);

#endif
