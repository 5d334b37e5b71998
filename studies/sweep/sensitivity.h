/* How far each machine key moves the time, when it alone is nudged down and up. */
#ifndef STUDIES_SWEEP_SENSITIVITY_H
#define STUDIES_SWEEP_SENSITIVITY_H

#include "studies/sweep/sweep.h"

#define SENSITIVITY_STEP 0.1 /* of a key's value; a whole number moves by at least 1 */

typedef enum { SIDE_LOW, SIDE_HIGH, SIDE_COUNT } Side;

typedef struct {
    int key;
    double value[SIDE_COUNT];          /* NAN where the key cannot move */
    double change_percent[SIDE_COUNT]; /* of the time; NAN there too, and where the design is refused */
    double effect_percent;             /* the larger change without its sign, scaled to a step of a tenth */
    char refusal[256];                 /* why a side has no result, or "" */
} Influence;

typedef struct {
    double time_us; /* on the unchanged machine */
    int count;
    Influence influences[MACHINE_MOST_KEYS]; /* largest first */
    double assumed_percent;                  /* the assumed keys' effects, added as independent errors */
    Error unread;                            /* a row of the workload that was left out, if any */
} Sensitivity;

/* For a sweep without axes. Leaves `count` 0 on a rank other than the first. */
bool sensitivity_run(Sweep *sweep, Sensitivity *sensitivity, Error *error);

#endif
