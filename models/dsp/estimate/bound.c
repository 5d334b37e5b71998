/* A time that a schedule cannot beat, from only the work and the traffic that must be. */
#include "base/real.h"
#include "models/dsp/dma.h"
#include "models/dsp/dsp.h"
#include "models/dsp/estimate/around.h"
#include "models/dsp/estimate/demand.h"
#include "workloads/parts.h"

/* Folding may come out this much below the exact time. */
#define FOLDING_MARGIN 0.995

/* All that is sure of unlike tiles is their multiply-adds, and one reading of each group's B. */
static double bound_of_work_list(const Job *job, const Schedule *schedule) {
    const Problem *problem = job->problem;
    const double clusters = (double)schedule->value[DSP_KEY_CLUSTERS];
    const double gflops = dsp_core_gflops(job) * clusters * (double)schedule->value[DSP_KEY_CORES];
    const double gb_per_s = job->machine->value[MACHINE_DRAM_GB_PER_S] * clusters;
    return FOLDING_MARGIN *
           greater(problem_flops(problem) / gflops,
                   problem_b_bytes(problem, problem->groups.filled) / gb_per_s) /
           1e3;
}

/* Where the edges are still open, an even split is the least work for a core, and none the least traffic. */
double dsp_bound_us(const Job *job, const Schedule *schedule) {
    if (!problem_has_like_tiles(job->problem))
        return bound_of_work_list(job, schedule);
    Census census;
    census_take(job, schedule, &census);
    Demand even = {.core = census_compute_cycles(&census, true)};
    demand_add_copies(&census, &even);
    Schedule unsplit = *schedule;
    for (Dim dim = DIM_M; dim < DIM_COUNT; dim++)
        unsplit.value[dsp_edge_key(dim)] = max64(schedule->value[dsp_edge_key(dim)], 0);
    census_take(job, &unsplit, &census);
    Demand fewest = {0};
    demand_add_copies(&census, &fewest);
    /* Nothing moves before the first latency has passed. */
    const double latency = dma_ddr_latency_cycles(job->machine);
    return FOLDING_MARGIN *
           (latency + dsp_cycles_around(job, schedule, &census.nest) + greater(even.core, fewest.ddr)) /
           job->machine->value[MACHINE_CLOCK_MHZ];
}
