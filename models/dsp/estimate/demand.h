/* What a loop nest's copies ask of each memory over the whole run, and how much of that the buffers hide. */
#ifndef MODELS_DSP_ESTIMATE_DEMAND_H
#define MODELS_DSP_ESTIMATE_DEMAND_H

#include "models/dsp/estimate/census.h"

enum { INPUT_STREAMS = 2 };

/* A copy statement that uses DDR, and how much of it its buffers hide. */
typedef struct {
    double count, hidden_count;
    double ahead; /* tiles that are requested before they are needed */
    double flows;
    double link_cycles, hidden_cycles;
    double
        resting; /* the share of the core's work that comes after its last load, or before its first store */
} Stream;

/* The cycles for which the core waits for transfers that nothing hides. */
typedef struct {
    double moving, latency;
} Waits;

/* Cycles of the first core, DDR, GSM, and the core's port and engines. */
typedef struct {
    double core, ddr, gsm, port, engine;
    Waits ddr_waits, gsm_waits;
    double hidden_latency; /* of which more buffers hide more */
    double core_copies;    /* on GSM, of the copies from there */
    int stream_count;
    Stream streams[INPUT_STREAMS + 2]; /* A's, B's, then C's */
} Demand;

void demand_add_copies(const Census *census, Demand *demand);

#endif
