#include "studies/cases/advice.h"

#include "base/figure.h"
#include "models/schedule.h"
#include "studies/cases/record.h"
#include "tuner/best.h"
#include "workloads/padding.h"

/* Less than this is within the model's error, and not worth a change of shape. */
static const double LEAST_SPEEDUP = 1.1;

typedef struct {
    const Machine *machine;
    bool searches;
    TuneOptions options; /* `fixed` is the schedule of a run too */
    double deadline_s;   /* 0 is none */
} Trial;

bool advice_applies(const Family *family, const Problem *problem) {
    return family->row_bytes[0] > 0 && padding_unaligned(problem, family->row_bytes[0]);
}

static bool simulate(const Trial *trial, const Problem *problem, double wanted_us, Result *result) {
    const Job job = {trial->machine, problem};
    TuneOptions options = trial->options;
    Error ignored;
    if (!trial->searches)
        return evaluate_schedule(&job, &options.fixed, &(SimOptions){.monitor = options.monitor}, result,
                                 &ignored);
    options.wanted_us = job_is_distributed(&job) ? 0 : wanted_us;
    options.time_limit_s = trial->deadline_s > 0 ? trial->deadline_s - monotonic_seconds() : 0;
    return (trial->deadline_s == 0 || options.time_limit_s > 0) &&
           best_result(&job, &options, 1, result, &ignored);
}

static json_t *record_advice(const Trial *trial, const Result *result, const Result *padded, int bytes) {
    const double speedup = result->time_us / padded->time_us;
    Text sentence = {0};
    text_printf(&sentence, "Pad ");
    padding_describe(&result->problem, &padded->problem, &sentence);
    text_printf(&sentence,
                ", so that rows are multiples of %d bytes. %s, that takes %s and is %.1f times as fast, "
                "without the copying into padded arrays.",
                bytes, trial->searches ? "Tuned anew" : "With the same schedule",
                FIGURE(STYLE_TIME_US, padded->time_us), speedup);
    json_t *record = record_problem(&padded->problem);
    const int failed = json_object_update_new(
        record, json_pack("{si so so so so}", "row_bytes", bytes, "schedule",
                          record_schedule(trial->machine->family, &padded->schedule), "time_us",
                          record_number(padded->time_us), "speedup", record_number(speedup), "advice",
                          record_string(text_string(&sentence))));
    text_free(&sentence);
    if (failed)
        json_decref(record);
    return failed ? NULL : record;
}

/* Each wider row is tried only while the last one has gained. */
static json_t *advise(const Trial *trial, const Result *result) {
    const Family *family = trial->machine->family;
    if (!advice_applies(family, &result->problem))
        return NULL;
    Result best = *result, next;
    int best_bytes = 0;
    for (int i = 0; i < FAMILY_MOST_ROW_SIZES && family->row_bytes[i] > 0; i++) {
        Problem padded;
        if (!padding_apply(&result->problem, family->row_bytes[i], &padded))
            break;
        if (problem_equal(&padded, &best.problem))
            continue;
        const double wanted_us = best.time_us / LEAST_SPEEDUP;
        if (!simulate(trial, &padded, wanted_us, &next) || next.time_us > wanted_us)
            break;
        best = next;
        best_bytes = family->row_bytes[i];
    }
    return best_bytes > 0 ? record_advice(trial, result, &best, best_bytes) : NULL;
}

json_t *advice_for_run(const Machine *machine, const Result *result, const Schedule *asked, int jobs,
                       const Monitor *monitor) {
    if (schedule_sets_no_key(&result->schedule)) /* an edited trace */
        return NULL;
    const bool searches = asked && asked->asks_for_library;
    const TuneOptions options = {
        .fixed = searches ? schedule_pinned(asked) : result->schedule, .jobs = jobs, .monitor = monitor};
    return advise(&(Trial){machine, searches, options}, result);
}

json_t *advice_for_tuning(const Machine *machine, const Tuning *tuning, const TuneOptions *options) {
    if (tuning->stopped_early)
        return NULL;
    const TuneOptions again = {.fixed = options->fixed,
                               .exporter = options->exporter,
                               .jobs = options->jobs,
                               .monitor = options->monitor};
    const double deadline_s =
        options->time_limit_s > 0 ? monotonic_seconds() + options->time_limit_s - tuning->search_seconds : 0;
    return advise(&(Trial){machine, true, again, deadline_s}, &tuning->top[0]);
}
