/* Robust, bounded least squares for residuals that are costly to compute and slightly rough. */
#ifndef STUDIES_CALIBRATE_FIT_H
#define STUDIES_CALIBRATE_FIT_H

#include "base/error.h"

#include <stdint.h>

enum { FIT_MOST_UNKNOWNS = 64 };

typedef enum {
    FIT_DETERMINED,
    FIT_NO_EFFECT,  /* no residual depends on it; it keeps its starting value */
    FIT_CONFOUNDED, /* other unknowns, above all `partner`, can stand in for it */
    FIT_WEAK,       /* its uncertainty is above the tolerance */
    FIT_FLAT,       /* no residual tells it from somewhat larger, or somewhat smaller, values */
    FIT_UNSETTLED,  /* the budget ran out */
    FIT_AT_BOUND,
} FitVerdict;

typedef struct {
    double value; /* the start, and then the answer, to four digits */
    double least, most;
    bool whole;
    FitVerdict verdict;
    int partner;
    double uncertainty; /* as a share of the value; not finite if the slopes set no limit */
} Unknown;

typedef struct {
    int unknown_count;
    Unknown *unknowns;
    int64_t residual_count;
    /* Residuals are logarithms of ratios. NAN marks one that these values make impossible. */
    bool (*residuals)(void *context, const double *values, double *residuals, Error *error);
    void *context;
    int most_evaluations; /* calls of `residuals`; one round and the verdicts are taken whatever it says */
    int evaluations;      /* set by fit_solve, as is all that follows */
    bool converged;
    double scatter;   /* of the residuals */
    double tolerance; /* the most uncertainty that counts as determined; it grows with the scatter */
} Fit;

/* Descends from the start, and again from nearby points while that may lead to an exact fit. */
bool fit_solve(Fit *fit, Error *error);
/* One descent, to the nearest minimum. It adds to `evaluations`. */
bool fit_descend(Fit *fit, Error *error);

/* Sets the tolerance, the uncertainties and the verdicts that slopes can give. `slopes` holds, for each
 * unknown in turn, every residual's change for each unit of the unknown's logarithm. */
void fit_judge(Fit *fit, const double *slopes, const double *residuals);

#endif
