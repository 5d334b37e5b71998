/* The tuner, for a study that wants one result from it. */
#ifndef TUNER_BEST_H
#define TUNER_BEST_H

#include "tuner/tuner.h"

/* The schedule of this rank; 1 is the best. A search that is stopped is ERROR_INTERRUPTED, so that its best
 * so far is never taken for the answer. */
bool best_result(const Job *job, const TuneOptions *options, int rank, Result *result, Error *error);

#endif
