/* The hthreads export: one C file, with kernels for the DSP and a launcher for the host. Every kernel is
 * printed from a trace, which is a schedule's or a user's own. */
#include "tuner/export/exporter.h"

#include "models/evaluate.h"
#include "models/schedule.h"
#include "tuner/export/hthreads/fixed.h"
#include "tuner/export/hthreads/products.h"

#include <string.h>

static bool is_dsp(const Machine *machine, Error *why) {
    return strcmp(machine->family->name, "dsp") == 0 || error_set(why, ERROR_INPUT, "hthreads runs on DSPs");
}

static bool is_product(const Job *job, Error *why) {
    const Problem *problem = job->problem;
    if (problem->kind != PROBLEM_PRODUCT)
        return error_set(
            why, ERROR_REFUSED,
            "--export hthreads tunes products, and not %s; `verify` exports one schedule of that",
            problem_operator(problem));
    const char *lacking = problem->backward != BACKWARD_NONE   ? "backward"
                          : problem->groups.count > 0          ? "groups"
                          : problem->triangle != TRIANGLE_NONE ? "triangle"
                                                               : NULL;
    return !lacking || error_set(why, ERROR_REFUSED, "the hthreads export cannot express %s", lacking);
}

static bool is_launched_alone(const Job *job, const Schedule *schedule, Error *why) {
    (void)job;
    return schedule->value[DSP_KEY_LAUNCH] != LAUNCH_SHARED ||
           error_set(why, ERROR_REFUSED,
                     "the hthreads export cannot express launch=shared, since each call is a launch");
}

static const Constraint expressible = {"hthreads", KEY_BIT(DSP_KEY_LAUNCH), is_launched_alone};

static bool finish(Source *source, bool ok, Text *text) {
    if (ok)
        source_write(source, text);
    source_free(source);
    return ok;
}

static bool write_picks(const Picks *picks, Text *text, Error *error) {
    Source source = {picks->machine};
    bool ok = true;
    for (const Pick *pick = picks->list; ok && pick < picks->list + picks->count; pick++) {
        Schedule schedule = pick->schedules[0];
        ok = schedule_resolve(&(Job){picks->machine, &pick->problem}, &schedule, error) &&
             products_add_schedule(&source, &pick->problem, &schedule, error);
    }
    if (ok)
        products_finish(&source, picks->count == 1 ? &picks->list->problem : NULL);
    return finish(&source, ok, text);
}

static bool write_trace(const Machine *machine, const Trace *trace, Text *text, Error *error) {
    Problem problem;
    const Job job = {machine, &problem};
    if (!evaluate_trace_problem(machine, trace, &problem, error))
        return false;
    Schedule label = schedule_empty();
    if (trace_names_product(trace) && is_product(&job, NULL) && evaluate_matches_label(&job, trace, &label))
        return is_launched_alone(&job, &label, error) &&
               write_picks(&(Picks){machine, &(Pick){problem, &label, 1}, 1}, text, error);
    Source source = {machine};
    if (!trace_is_plain_product(&problem, trace))
        return finish(&source, fixed_add_trace(&source, &problem, trace, error), text);
    const bool ok = products_add_trace(&source, &problem, trace, error);
    if (ok)
        products_finish(&source, &problem);
    return finish(&source, ok, text);
}

const Exporter hthreads_exporter = {.name = "hthreads",
                                    .comment = "//",
                                    .serves = is_dsp,
                                    .takes = is_product,
                                    .constraint = &expressible,
                                    .write = write_picks,
                                    .write_trace = write_trace,
                                    .spares_search = true};
