/* What lies outside one cluster's loop nest. */
#ifndef MODELS_DSP_ESTIMATE_AROUND_H
#define MODELS_DSP_ESTIMATE_AROUND_H

#include "models/dsp/nest.h"

/* How many clusters have a part of K. */
static inline double dsp_sender_count(const Job *job, const Nest *nest) {
    return (double)ceil_div(dsp_problem_extent(job->problem, DIM_K), nest->extent[DIM_K]);
}

/* The least that passes before and after the nest: meetings of the clusters, and adding up their sums. */
double dsp_cycles_around(const Job *job, const Schedule *schedule, const Nest *nest);

/* In a workload, a search counts the launch of the kernel that adds up the clusters' sums. */
static inline double dsp_further_launch_us(const Job *job, const Schedule *schedule) {
    const bool is_counted = job->machine->workload_bytes > 0 && dsp_cluster_ways(schedule, DIM_K) > 1 &&
                            schedule->value[DSP_KEY_LAUNCH] != LAUNCH_SHARED;
    return is_counted ? job->machine->value[MACHINE_LAUNCH_US] : 0;
}

/* Unlike tiles are taken to be all as their average, which is kept in `average`. Returns the job to time, and
 * the microseconds that each of its cycles stands for. */
Job dsp_even_job(const Job *job, const Schedule *schedule, Problem *average, double *us_a_cycle);

#endif
