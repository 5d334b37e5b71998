#include "base/progress.h"

#include <stddef.h>

const Monitor *tally_start(Tally *tally, const Monitor *monitor, const char *activity, int64_t total) {
    *tally = (Tally){monitor, {.stop = monitor ? monitor->stop : NULL}, activity, total};
    return &tally->silent;
}

void tally_step(Tally *tally) {
    const int64_t done = ++tally->done;
    if (atomic_exchange(&tally->reporting, true))
        return;
    monitor_progress(tally->monitor, tally->activity, (double)done / (double)tally->total);
    tally->reporting = false;
}
