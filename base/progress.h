/* Progress of many pieces of work on several threads, told to a monitor by one thread at a time. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include "base/parallel.h"

typedef struct {
    const Monitor *monitor;
    Monitor silent;
    const char *activity;
    int64_t total;
    _Atomic int64_t done;
    atomic_bool reporting;
} Progress;

/* Returns the monitor for the pieces themselves: it stops with `monitor`, and reports nothing. */
const Monitor *progress_start(Progress *progress, const Monitor *monitor, const char *activity,
                              int64_t total);
/* Counts one more piece as done. */
void progress_step(Progress *progress);

#endif
