/* The counters of a trace's signals, each made when it is first named. */
#include "sim/run.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t key[TRACE_MOST_AXES + 1];
    int64_t posts;
} SignalCounter;

static int compare_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof((const SignalCounter *)a)->key);
}

int64_t *signals_counter(Run *run, const Statement *statement, const Tile *tile) {
    SignalCounter wanted = {.key[TRACE_MOST_AXES] = statement->signal};
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
        wanted.key[axis] = statement->axes & AXIS_BIT(axis) ? tile->range[axis].start : 0;
    SignalCounter *const *found = tfind(&wanted, &run->signal_counters, compare_keys);
    if (found)
        return &(*found)->posts;
    SignalCounter *made = malloc(sizeof *made);
    if (made)
        *made = wanted;
    if (made && tsearch(made, &run->signal_counters, compare_keys))
        return &made->posts;
    free(made);
    run->failed = !error_out_of_memory(run->error);
    return NULL;
}

void signals_free(Run *run) {
    while (run->signal_counters) {
        SignalCounter *root = *(SignalCounter **)run->signal_counters;
        tdelete(root, &run->signal_counters, compare_keys);
        free(root);
    }
}
