/* Stops a run that has been cancelled or does not fold, and tells how far it has come. */
#include "sim/run.h"

#include <inttypes.h>

enum { CHECKS_BETWEEN_REPORTS = 256 };

/* Judged by the first actor's loop counters. */
static double fraction_done(const Run *run) {
    const Actor *actor = run->actors;
    if (actor->next == actor->end)
        return 1;
    double done = 0;
    for (int depth = actor->next->depth; depth > 0; depth--)
        done = (done + (double)actor->cursor.levels[depth].index) / (double)actor->cursor.levels[depth].trips;
    return done;
}

bool run_check_limits(const Run *run) {
    if (monitor_stopped(run->options->monitor))
        return error_set(run->error, ERROR_INTERRUPTED, "interrupted");
    if (!run->options->exact && run->events > SIM_MOST_EVENTS)
        return error_set(run->error, ERROR_INPUT,
                         "this run does not fold and has passed %" PRId64 " events; --exact lifts the limit",
                         SIM_MOST_EVENTS);
    if (run->events % ((int64_t)EVENTS_BETWEEN_CHECKS * CHECKS_BETWEEN_REPORTS) == 0)
        monitor_progress(run->options->monitor, "simulating", fraction_done(run));
    return true;
}
