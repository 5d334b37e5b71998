#include "studies/best.h"

#include "tuner/tuner.h"

#include <stdlib.h>

bool best_result(const Job *job, const Schedule *fixed, int rank, int top, const SimOptions *sim, int jobs,
                 Result *result, Error *error) {
    const TuneOptions options = {.fixed = *fixed,
                                 .top = top,
                                 .jobs = jobs,
                                 .engine = sim->engine,
                                 .exact = sim->exact,
                                 .monitor = sim->monitor};
    Tuning *tuning = malloc(sizeof *tuning);
    if (!tuning)
        return error_out_of_memory(error);
    const bool found =
        tune(job, &options, tuning, error) &&
        (!tuning->stopped_early || error_set(error, ERROR_INTERRUPTED, "interrupted")) &&
        (rank <= tuning->top_count ||
         error_set(error, ERROR_REFUSED, "the search finds %d schedules, not %d", tuning->top_count, rank));
    if (found)
        *result = tuning->top[rank - 1];
    free(tuning);
    return found;
}
