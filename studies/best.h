/* The tuner, for a study that wants one result from it. */
#ifndef STUDIES_BEST_H
#define STUDIES_BEST_H

#include "models/evaluate.h"

/* The schedule of this rank (1 is the best) among those that keep the keys set in `fixed`, in a search for
 * the `top` best (0 is as usual). A search that is stopped is ERROR_INTERRUPTED, so that its best so far is
 * never taken for the answer. */
bool best_result(const Job *job, const Schedule *fixed, int rank, int top, const SimOptions *sim, int jobs,
                 Result *result, Error *error);

#endif
