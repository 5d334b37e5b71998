#include "tool/requests/tune.h"

#include "models/range.h"
#include "studies/cases/advice.h"
#include "tool/requests/frame/results.h"
#include "tool/requests/frame/whole.h"
#include "tool/requests/totals.h"

#include <stdlib.h>
#include <string.h>

/* The winner alone is a baseline for `check`; --top adds a row for each of the others. */
static json_t *csv_rows(const Request *request, const TuneOptions *options, const Tuning *tuning) {
    const int count = option_given(&request->arguments, OPTION_TOP) ? tuning->top_count : 1;
    json_t *rows = json_array();
    for (int i = 0; i < count; i++) {
        json_t *row = record_row(&request->provenance, &(Outcome){.result = &tuning->top[i]});
        json_object_set_new(row, "fixed", record_schedule(request->machine->family, &options->fixed));
        json_object_set_new(row, "export", record_string(option_text(&request->arguments, OPTION_EXPORT)));
        json_object_set_new(row, "rank", json_integer(i + 1));
        json_object_set_new(row, "tied", json_boolean(i < tuning->tie_count));
        json_object_set_new(row, "simgrid_cycles",
                            i == 0 && tuning->simgrid_cycles ? json_integer(tuning->simgrid_cycles)
                                                             : json_null());
        json_object_set_new(row, "stopped_early", json_boolean(tuning->stopped_early));
        json_object_set_new(row, "objective", json_string(objective_names[tuning->objective]));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *record_differences(const Family *family, const Schedule *best, const Schedule *other) {
    Schedule differences = *other;
    for (int i = 0; i < SCHEDULE_MOST_KEYS; i++)
        if (other->value[i] == best->value[i])
            differences.value[i] = SCHEDULE_UNSET;
    for (int i = 0; i < WAY_KEY_COUNT; i++)
        if (other->way[i] == best->way[i])
            differences.way[i] = SCHEDULE_UNSET;
    return record_schedule(family, &differences);
}

static json_t *runners_up(const Family *family, const Tuning *tuning) {
    const Result *best = &tuning->top[0];
    json_t *list = json_array();
    for (int i = 1; i < tuning->top_count; i++) {
        const Result *result = &tuning->top[i];
        json_array_append_new(
            list, json_pack("{si sf sf so sf sb so}", "rank", i + 1, "time_us", result->time_us, "joules",
                            result->energy.joules, "gflops", record_number(result->gflops), "slower",
                            100 * (result->time_us / best->time_us - 1), "tied", i < tuning->tie_count,
                            "changes", record_differences(family, &best->schedule, &result->schedule)));
    }
    return list;
}

/* What is left is counted from the end, where the numbers are small enough to be exact. */
static json_t *stages_of(const Funnel *funnel) {
    json_t *list = json_array();
    double left = (double)funnel->simulated;
    for (int i = funnel->stage_count - 1; i >= 0; i--) {
        if (funnel->stages[i].removed >= 0.5)
            json_array_insert_new(list, 0,
                                  json_pack("{ss sf sf}", "stage", funnel->stages[i].name, "removed",
                                            funnel->stages[i].removed, "left", left));
        left += funnel->stages[i].removed;
    }
    json_array_insert_new(list, 0, json_pack("{ss sf}", "stage", "the whole space", "left", funnel->raw));
    return list;
}

static bool answer_tuning(const Request *request, const TuneOptions *options, const Tuning *tuning,
                          Error *error) {
    const char *format =
        options->exporter && !options->exporter->spares_search ? options->exporter->name : NULL;
    caption_result(request, &tuning->top[0]);
    basis_tell_of_result(request, &tuning->top[0]);
    if (wants_text(request))
        reply_caption(request->reply, json_pack("{so so so}", "limited_to", caption_text(format),
                                                "runners_up", runners_up(request->machine->family, tuning),
                                                "stages", stages_of(&tuning->funnel)));
    if (request->reply->format == FORMAT_CSV &&
        !reply_csv_rows(request->reply, csv_rows(request, options, tuning), error))
        return false;
    json_t *record = record_tuning(&request->provenance, tuning);
    if (wants_advice(request))
        add_padding(request, record, advice_for_tuning(request->machine, tuning, options));
    const Subject subject = {.result = &tuning->top[0],
                             .asked = &options->fixed,
                             .was_searched = true,
                             .keeps_schedule = tuning->objective != OBJECTIVE_TIME || options->exporter};
    return add_explanation(request, subject, !tuning->stopped_early, record, error) &&
           reply_record(request->reply, record, error);
}

static bool search(const Request *request, const Job *job, TuneOptions options, Export *export,
                   Tuning *tuning, Error *error) {
    if ((export->exporter && !exporter_takes(export->exporter, job, error)) ||
        !tune(job, &options, tuning, error))
        return false;
    /* A range takes two more runs, which on many ranks only the winner is worth. If stopped, none has one. */
    for (int i = 0; i < (job_is_distributed(job) ? 1 : tuning->top_count); i++)
        range_find(job->machine, NULL, options.monitor, &tuning->top[i], NULL);
    if (!options.confirm && option_given(&request->arguments, OPTION_ENGINE))
        text_copy(tuning->simgrid_skipped, sizeof tuning->simgrid_skipped, "--engine native was given");
    if (!monitor_stopped(options.monitor))
        pictures_add_tuning(request->pictures, tuning);
    if (!answer_tuning(request, &options, tuning, error))
        return false;
    if (monitor_stopped(options.monitor))
        return error_set(error, ERROR_INTERRUPTED, "interrupted: this is the best so far%s",
                         export->exporter ? ", and nothing was exported" : "");
    return export_add_tuning(export, tuning, options, error) && export_write(export, error);
}

bool tune_problem(const Request *request, const Problem *problem, TuneOptions options, Export *export,
                  Error *error) {
    Tuning *tuning = calloc(1, sizeof *tuning);
    const bool ok = tuning
                        ? search(request, &(Job){request->machine, problem}, options, export, tuning, error)
                        : error_out_of_memory(error);
    free(tuning);
    return ok;
}

static bool tune_workload(Request *request, const TuneOptions *options, Export *export, Error *error) {
    Cases cases;
    const bool ok = request_workload(request, &cases, error) &&
                    export_check_workload(export, &cases.workload, error) &&
                    answer_totals(request, &cases, options, export, error);
    cases_free(&cases);
    return ok;
}

static bool tune_subject(Request *request, Export *export, Error *error) {
    const Arguments *arguments = &request->arguments;
    TuneOptions options = {
        .exporter = export->exporter,
        .objective = (Objective)option_number(arguments, OPTION_OBJECTIVE, OBJECTIVE_TIME),
        .top = (int)option_number(arguments, OPTION_TOP, 0),
        .jobs = request->jobs,
        .exhaustive = option_given(arguments, OPTION_EXHAUSTIVE),
        .time_limit_s = option_number(arguments, OPTION_TIME_LIMIT, 0),
        .engine = request->sim.engine,
        .exact = request->sim.exact,
        .confirm = !option_given(arguments, OPTION_ENGINE) || request->sim.engine == ENGINE_SIMGRID,
        .monitor = &request->reply->monitor,
    };
    if (option_given(arguments, OPTION_WORKLOAD))
        return tune_workload(request, &options, export, error);
    Problem problem;
    return request_problem(request, &problem, error) && request_schedule(request, &options.fixed, error) &&
           tune_problem(request, &problem, options, export, error);
}

static bool run_tune(Request *request, Error *error) {
    if (!option_excludes(&request->arguments, OPTION_WORKLOAD, OPTIONS_SUBJECT | OPT(TOP) | OPT(TIMELINE),
                         error))
        return false;
    Export export;
    const bool ok = export_open(request, &export, error) && tune_subject(request, &export, error);
    export_close(&export);
    return ok;
}

const Command tune_command = {
    .about.name = "tune",
    .about.summary = "Search for the fastest schedule of a problem, or of each layer of a workload",
    .about.usage =
        "--machine M (--gemm MxNxK | --conv SIZES | ... | --workload FILE|NAME) [--fix KEY=VALUE]...",
    .about.details =
        "The winner of a single search is run again on SimGrid, unless --engine native is given. Ctrl-C "
        "prints the best so far. Without --time-limit, the answer is the same for any --jobs. "
        "`tilesim machines M --keys` lists the keys that --fix takes.",
    .about.examples =
        "tilesim tune --machine mt3000 --gemm 4096x4096x4096 --dtype fp64\n"
        "tilesim tune --machine h100 --gemm 2048x2048x512 --dtype bf16 --export triton --output kernels.py\n"
        "tilesim tune --machine mi250x --workload bert-large --dtype fp16\n",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(WORKLOAD) | OPTIONS_STEP | OPT(FIX) | OPT(OBJECTIVE) |
               OPT(TOP) | OPT(EXHAUSTIVE) | OPT(TIME_LIMIT) | OPT(EXPORT) | OPT(OUTPUT) | OPT(FORMAT) |
               OPT(EXPLAIN) | OPTIONS_SIMULATION | OPTIONS_PICTURES | OPT(TIMELINE),
    .required = OPT(MACHINE),
    .answer = run_tune,
};
