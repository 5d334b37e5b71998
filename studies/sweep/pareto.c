/* The designs form a full grid, so running minima along each axis take the place of comparing all pairs. */
#include "studies/sweep/pareto.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double cost;
    int index;
} Step;

/* For each design, the least time among those that cost no more, and among those that also cost less in some
 * resource; both as far as the axes seen so far go. */
typedef struct {
    double no_dearer_us, cheaper_us;
} Rivals;

static bool is_delay(const char *unit) {
    return strcmp(unit, "cycles") == 0 || strcmp(unit, "ns") == 0 || strcmp(unit, "us") == 0;
}

static int by_cost(const void *a, const void *b) {
    const Step *first = a, *second = b;
    return (first->cost > second->cost) - (first->cost < second->cost);
}

static void sort_steps(const SweepAxis *axis, Step *steps) {
    for (int i = 0; i < axis->count; i++) {
        const double amount = axis->varied == VARIES_MACHINE && axis->numbers ? axis->numbers[i] : 0;
        steps[i] = (Step){is_delay(axis->unit) ? -amount : amount, i};
    }
    qsort(steps, (size_t)axis->count, sizeof *steps, by_cost);
}

static void spread_along(const Step *steps, int count, Rivals *line, int64_t stride) {
    double below_us = INFINITY;
    for (int first = 0, end = 0; first < count; first = end) {
        Rivals tied = {below_us, below_us};
        for (; end < count && steps[end].cost == steps[first].cost; end++) {
            const Rivals *rivals = &line[steps[end].index * stride];
            tied = (Rivals){fmin(tied.no_dearer_us, rivals->no_dearer_us),
                            fmin(tied.cheaper_us, rivals->cheaper_us)};
        }
        for (int i = first; i < end; i++)
            line[steps[i].index * stride] = tied;
        below_us = tied.no_dearer_us;
    }
}

static bool spread(const SweepAxis *axis, int64_t stride, int64_t designs, Rivals *rivals) {
    Step *steps = calloc((size_t)axis->count, sizeof *steps);
    if (!steps)
        return false;
    sort_steps(axis, steps);
    for (int64_t block = 0; block < designs; block += stride * axis->count)
        for (int64_t offset = 0; offset < stride; offset++)
            spread_along(steps, axis->count, rivals + block + offset, stride);
    free(steps);
    return true;
}

bool pareto_mark(const SweepAxis *axes, int axis_count, const double *time_us, bool *on_front, Error *error) {
    int64_t designs = 1;
    for (int i = 0; i < axis_count; i++)
        designs *= axes[i].count;
    Rivals *rivals = calloc((size_t)designs, sizeof *rivals);
    if (!rivals)
        return error_out_of_memory(error);
    for (int64_t design = 0; design < designs; design++)
        rivals[design] = (Rivals){time_us[design], INFINITY};
    bool done = true;
    int64_t stride = designs;
    for (int i = 0; i < axis_count && done; i++) {
        stride /= axes[i].count;
        done = axes[i].varied == VARIES_PROBLEM || spread(&axes[i], stride, designs, rivals);
    }
    for (int64_t design = 0; design < designs; design++)
        on_front[design] =
            time_us[design] <= rivals[design].no_dearer_us && time_us[design] < rivals[design].cheaper_us;
    free(rivals);
    return done || error_out_of_memory(error);
}
