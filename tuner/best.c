#include "tuner/best.h"

#include <stdlib.h>

bool best_result(const Job *job, const TuneOptions *options, int rank, Result *result, Error *error) {
    Tuning *tuning = malloc(sizeof *tuning);
    if (!tuning)
        return error_out_of_memory(error);
    const bool found =
        tune(job, options, tuning, error) &&
        (!tuning->stopped_early || error_set(error, ERROR_INTERRUPTED, "interrupted")) &&
        (rank <= tuning->top_count ||
         error_set(error, ERROR_REFUSED, "the search finds %d schedules, not %d", tuning->top_count, rank));
    if (found)
        *result = tuning->top[rank - 1];
    free(tuning);
    return found;
}
