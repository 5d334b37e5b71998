#include "base/progress.h"

#include <stddef.h>

const Monitor *progress_start(Progress *progress, const Monitor *monitor, const char *activity,
                              int64_t total) {
    *progress = (Progress){monitor, {.stop = monitor ? monitor->stop : NULL}, activity, total};
    return &progress->silent;
}

void progress_step(Progress *progress) {
    const int64_t done = ++progress->done;
    if (atomic_exchange(&progress->reporting, true))
        return;
    monitor_progress(progress->monitor, progress->activity, (double)done / (double)progress->total);
    progress->reporting = false;
}
