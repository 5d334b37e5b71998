/* The Pareto front of a sweep: the designs that no design as cheap in every resource can match. */
#ifndef STUDIES_SWEEP_PARETO_H
#define STUDIES_SWEEP_PARETO_H

#include "studies/sweep/axis.h"

/* `time_us` has an entry for each combination of the axes' values, the last axis running fastest; INFINITY
 * where there is no result. Machine keys are resources: more costs more, except that a shorter delay does.
 * Schedule keys are free, and each problem has a front of its own. */
bool pareto_mark(const SweepAxis *axes, int axis_count, const double *time_us, bool *on_front, Error *error);

#endif
