/* Shares a last, short round of tiles over the cores. */
#ifndef MODELS_DSP_EDGES_H
#define MODELS_DSP_EDGES_H

#include "models/dsp/schedule.h"

/* The cycles of one core's tile, if its length in `dim` is `length`. */
double dsp_tile_cycles(const Job *job, const Schedule *schedule, Dim dim, int64_t length);

/* The tile size for the last round that gives the busiest core the fewest cycles, and among those all cores
 * together the fewest; 0 if the usual size does. */
int64_t dsp_best_edge(const Job *job, const Schedule *schedule, Dim dim);

/* Family.edges */
bool dsp_describe_edges(const Job *job, const Schedule *schedule, Text *description, Schedule *padded);

#endif
