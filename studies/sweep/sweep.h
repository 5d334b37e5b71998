/* A sweep runs the same layers on each of several designs. A point is one layer on one design. The designs
 * are a grid of varied keys, or each machine key nudged in turn (sensitivity.h). */
#ifndef STUDIES_SWEEP_SWEEP_H
#define STUDIES_SWEEP_SWEEP_H

#include "studies/cases/cases.h"
#include "studies/sweep/axis.h"
#include "studies/sweep/runner.h"

enum { SWEEP_MOST_AXES = 12 };

typedef struct {
    Provenance provenance; /* the machine to vary */
    const Cases *cases;    /* the layers; or NULL for one, given by the next two */
    Problem problem;       /* unfinished; varied keys may supply its sizes */
    Schedule schedule;
    Runner runner; /* set its `options` */
    /* The rest starts as zero: */
    int axis_count;
    SweepAxis axes[SWEEP_MOST_AXES];
    int64_t design_count;
    double *time_us; /* of each design, as sweep_design gives it */
    bool *on_front;  /* NULL unless a machine key is varied and every point has been run */
} Sweep;

/* Takes "KEY=VALUES". Designs count through the last axis fastest. */
bool sweep_add_axis(Sweep *sweep, const char *text, Error *error);
/* Runs the grid. After ERROR_INTERRUPTED the finished points can still be read. */
bool sweep_run(Sweep *sweep, Error *error);
void sweep_free(Sweep *sweep);

int64_t sweep_layer_count(const Sweep *sweep);
/* The design's place along an axis. */
int sweep_coordinate(const Sweep *sweep, int64_t design, int axis);

/* The varied keys, then record_row, `count` and `workload_us` (with a workload), and `pareto`. NULL if
 * the point has not been run. */
bool sweep_row(const Sweep *sweep, int64_t design, int64_t layer, json_t **row, Error *error);

/* ---- For any set of designs ---- */

/* The layer on the unchanged machine, with its problem not yet finished. */
void sweep_plain_point(const Sweep *sweep, int64_t layer, Point *point);
/* Refuses too many points, and otherwise runs them. `make` is given the sweep. */
bool sweep_run_designs(Sweep *sweep, double design_count, void (*make)(const void *, int64_t, Point *),
                       Error *error);

typedef struct {
    /* One layer's time, or a workload's total with launches, leaving out rows that could not be read.
     * INFINITY if a layer has no result, and NAN if one has not been run. */
    double time_us;
    Error refusal; /* of the first layer without a result */
} Design;

bool sweep_design(const Sweep *sweep, int64_t index, Design *design, Error *error);

#endif
