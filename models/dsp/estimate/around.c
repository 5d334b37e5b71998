#include "models/dsp/estimate/around.h"

#include "models/dsp/dma.h"
#include "models/dsp/work.h"
#include "workloads/parts.h"

double dsp_cycles_around(const Job *job, const Schedule *schedule, const Nest *nest) {
    const Machine *machine = job->machine;
    const Problem *problem = job->problem;
    const int64_t ways = dsp_cluster_ways(schedule, DIM_K);
    const double before = schedule->value[DSP_KEY_LAUNCH] == LAUNCH_SHARED ? dma_meeting_cycles(machine) : 0;
    if (ways == 1)
        return before;
    const double bytes = (double)problem->m * (double)problem->n * (double)problem->batch *
                         dtype_bytes(problem->dtype) * (dsp_sender_count(job, nest) + 1 + problem->beta) *
                         (double)ways / (double)schedule->value[DSP_KEY_CLUSTERS];
    return before + dma_meeting_cycles(machine) + 2 * dma_ddr_latency_cycles(machine) +
           bytes / dma_ddr_bytes_per_cycle(machine);
}

Job dsp_even_job(const Job *job, const Schedule *schedule, Problem *average, double *us_a_cycle) {
    double factor = 1;
    const bool is_even = problem_has_like_tiles(job->problem);
    if (!is_even)
        *average = dsp_average_work(job->problem, schedule->value[DSP_KEY_CLUSTERS_BATCH], &factor);
    *us_a_cycle = factor / job->machine->value[MACHINE_CLOCK_MHZ];
    return is_even ? *job : (Job){job->machine, average};
}
