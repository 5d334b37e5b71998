/* Folding in time, first half: each actor watches each of its loops over windows of iterations.
 *
 * Windows lie within an epoch, a stretch in which nothing has happened outside the loops of that depth. They
 * start at one iteration and grow, to find longer periods and to average over irregular ones. */
#ifndef SIM_WINDOW_H
#define SIM_WINDOW_H

#include "sim/run.h"

enum { MOST_PROBES = 24, PERIODS_KEPT = 3, LEAST_IRREGULAR_WINDOW = 8 };

/* A flow that was started outside the loop, and so does not repeat with it. */
typedef struct {
    int flow;
    double remaining_bytes, bytes_per_cycle;
} Probe;

/* Those of one depth. The last actor to begin watching in an epoch measures them over each of its windows,
 * and only it can then start a jump. */
struct Probes {
    const Actor *prober;
    int count; /* -1 if there are too many, or the engine cannot show them */
    Probe of[MOST_PROBES];
};

/* Sums of cycles, which are kept apart so that a shift in one cannot hide a shift in another. */
typedef struct {
    int64_t progress; /* since an actor's streams last moved on */
    int64_t copies;   /* the ages of those under way */
    int64_t backlog;  /* of its units */
} Phase;

struct Window {
    /* The open window, as it began: */
    int64_t epoch, index, length, run_end, began_at;
    uint64_t shape; /* a hash of how full the actor's buffers were */
    Phase phase;
    double tally[TALLY_COUNT];
    Path path;
    /* The last window that closed, if `closed` is not 0: */
    int closed;
    int64_t last_length, last_began_at;
    bool repeats;                 /* it ended as it began */
    bool drifts;                  /* it ended far from how it began, and may be on its way somewhere */
    int64_t ageing_cycles;        /* by how much its copies were older at its end */
    double periods[PERIODS_KEPT]; /* cycles an iteration, in it and in those before it */
    double per_iteration[TALLY_COUNT];
    Path path_per_iteration;
    /* While a jump is planned: */
    bool running;
    int64_t skip;
};

/* Notes the start of an iteration. True if that closed a window. */
bool window_observe(Run *run, Actor *actor, int depth);

#endif
