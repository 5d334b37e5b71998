#include "studies/verify/verify.h"
#include "isa/text/print.h"
#include "models/schedule.h"
#include "studies/cases/library.h"
#include "studies/verify/rank_memory.h"
#include "studies/verify/ranks.h"
#include "tool/requests/export.h"
#include "tool/requests/frame/results.h"

static json_t *record_verdict(const Request *request, const char *problem, const char *schedule,
                              const Verdict *verdict, const char *summary) {
    return json_pack("{ss so so so sb sI sI sI sI ss sb sb sI}", "status", "ok", "machine",
                     record_string(request->machine->name), "problem", record_string(problem), "schedule",
                     record_string(schedule), "with_numbers", verdict->with_numbers, "actors",
                     (json_int_t)verdict->actors, "copies", (json_int_t)verdict->copies, "computes",
                     (json_int_t)verdict->computes, "compared", (json_int_t)verdict->compared, "summary",
                     summary, "with_coverage", verdict->with_coverage, "is_exact", verdict->is_exact,
                     "formulas", (json_int_t)verdict->formulas);
}

static bool verify_distributed(Request *request, const Problem *problem, Error *error) {
    const Job job = {request->machine, problem};
    Schedule schedule;
    Result result;
    RankVerdict verdict;
    if (!rank_memory_check_size(problem, job_ranks(&job), error) ||
        !request_schedule(request, &schedule, error) ||
        !library_choose(&job, &schedule, request->jobs, request->sim.monitor, error) ||
        !evaluate_schedule(&job, &schedule, &request->sim, &result, error) ||
        !verify_ranks(request->machine, &result, request->sim.monitor, &verdict, error))
        return false;
    Text name = {0}, label = {0}, summary = {0};
    problem_format(problem, &name);
    schedule_format(request->machine->family, &result.schedule, &label);
    rank_verdict_describe(&verdict, &result, &summary);
    const Verdict plain = {true,
                           true,
                           true,
                           result.ranks.count,
                           verdict.messages,
                           verdict.products,
                           .compared = verdict.compared};
    caption_title(request, problem);
    const bool ok = reply_record(
        request->reply,
        record_verdict(request, text_string(&name), text_string(&label), &plain, text_string(&summary)),
        error);
    text_free(&name);
    text_free(&label);
    text_free(&summary);
    return ok;
}

static bool verify_and_export(Request *request, const Export *export, Error *error) {
    const char *path = request->arguments.operand;
    if (path && request->arguments.given & (OPTIONS_PROBLEM | OPT(SCHEDULE)))
        return error_set(error, ERROR_INPUT,
                         "give a trace file or a problem, not both: a trace names its own");
    if (export->exporter && !export->exporter->write_trace)
        return error_set(error, ERROR_INPUT, "--export %s writes the picks of `tune`, and not a trace",
                         export->exporter->name);
    Trace trace;
    Verdict verdict;
    Problem problem;
    if (!path && request_problem(request, &problem, NULL) &&
        job_is_distributed(&(Job){request->machine, &problem}))
        return export->exporter ? exporter_takes(export->exporter, &(Job){request->machine, &problem}, error)
                                : verify_distributed(request, &problem, error);
    if (!(path ? request_read_trace(request, path, &trace, error) : request_lower(request, &trace, error)) ||
        !verify_trace(request->machine, &trace, path, request->sim.monitor, &verdict, error) ||
        !evaluate_trace_problem(request->machine, &trace, &problem, error) ||
        !export_write_trace(export, &trace, path, error))
        return false;
    Schedule label = schedule_empty();
    if (path && !evaluate_matches_label(&(Job){request->machine, &problem}, &trace, &label))
        trace.schedule[0] = '\0';
    Text summary = {0};
    verdict_describe(&verdict, &summary);
    caption_title(request, &problem);
    const bool ok = reply_record(
        request->reply,
        record_verdict(request, trace.problem, trace.schedule, &verdict, text_string(&summary)), error);
    text_free(&summary);
    return ok;
}

static bool run_verify(Request *request, Error *error) {
    Export export;
    const bool ok = export_open(request, &export, error) && verify_and_export(request, &export, error);
    export_close(&export);
    return ok;
}

const Command verify_command = {
    .about.name = "verify",
    .about.summary = "Prove that a schedule or a trace computes what it should",
    .about.usage = "--machine M ((--gemm MxNxK | --conv SIZES | ...) [--schedule S] | FILE)",
    .about.details = "Runs the trace on random numbers, and compares with a plain GEMM or with its `expect` "
                     "lines. Order is judged by waits, barriers and signals, not by one timing. Large "
                     "products are checked for coverage and order only. --export hthreads then writes what "
                     "was proved as C.",
    .about.examples = "tilesim verify --machine mt3000 --gemm 211x307x401 --dtype fp64 --layout nt\n",
    .about.operand_key = "trace",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(SCHEDULE) | OPT(EXPORT) | OPT(OUTPUT) | OPT(FORMAT),
    .required = OPT(MACHINE),
    .operand = "FILE",
    .operand_is_optional = true,
    .answer = run_verify,
};
