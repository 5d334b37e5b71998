/* Independent pieces of work on several threads, and the means to watch and stop long work. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Runs task(context, 0 .. count - 1) on up to `jobs` threads, the caller's among them; 0 jobs means one a
 * processor. Tasks start in order, and run in the caller's locale. */
void parallel_for(int jobs, int64_t count, void (*task)(void *context, int64_t index), void *context);

int parallel_processors(void);

/* Any member may be NULL. `progress` is called from one thread at a time. */
typedef struct {
    const atomic_bool *stop;
    void (*progress)(void *context, const char *activity, double fraction_done);
    void *context;
} Monitor;

bool monitor_stopped(const Monitor *monitor);
void monitor_progress(const Monitor *monitor, const char *activity, double fraction_done);

/* Seconds on a clock that never goes back. */
double monotonic_seconds(void);

#endif
