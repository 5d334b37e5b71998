#include "studies/verify/verify.h"
#include "tool/requests/frame/results.h"

static json_t *record_verdict(const Cli *cli, const Trace *trace, const Verdict *verdict,
                              const char *summary) {
    return json_pack("{ss so so so sb sI sI sI sI ss}", "status", "ok", "machine",
                     record_string(cli->machine->name), "problem", record_string(trace->problem), "schedule",
                     record_string(trace->schedule), "with_numbers", verdict->with_numbers, "actors",
                     (json_int_t)verdict->actors, "copies", (json_int_t)verdict->copies, "computes",
                     (json_int_t)verdict->computes, "compared", (json_int_t)verdict->compared, "summary",
                     summary);
}

static bool run_verify(Cli *cli, Error *error) {
    const char *path = cli->arguments.operand;
    if (path && cli->arguments.given & (OPTIONS_PROBLEM | OPT(SCHEDULE)))
        return error_set(error, ERROR_INPUT,
                         "give a trace file or a problem, not both: a trace names its own");
    Trace trace;
    Verdict verdict;
    Problem problem;
    if (!(path ? cli_read_trace(path, &trace, error) : cli_lower(cli, &trace, error)) ||
        !verify_trace(cli->machine, &trace, path, &verdict, error) ||
        !evaluate_trace_problem(cli->machine, &trace, &problem, error))
        return false;
    Text summary = {0};
    verdict_describe(&verdict, &summary);
    bool ok = true;
    if (cli->format == FORMAT_TEXT) {
        show_title(cli, &problem);
        if (*trace.schedule)
            output_field("schedule", "%s", trace.schedule);
        output_field("ok", "%s", text_string(&summary));
    } else {
        ok = output_record(cli->format, record_verdict(cli, &trace, &verdict, text_string(&summary)), error);
    }
    text_free(&summary);
    return ok;
}

const Command verify_command = {
    .name = "verify",
    .summary = "Prove that a schedule or a trace computes its product",
    .usage = "--machine M ((--gemm MxNxK | --conv SIZES) [--schedule S] | FILE)",
    .details =
        "Runs the trace on small random integers and compares exactly with a plain GEMM. Order is judged "
        "by waits and barriers, not by one timing. Large problems are checked for coverage and order only.",
    .examples = "tilesim verify --machine mt3000 --gemm 211x307x401 --dtype fp64 --layout nt\n",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(SCHEDULE) | OPT(FORMAT),
    .required = OPT(MACHINE),
    .operand = "FILE",
    .operand_is_optional = true,
    .run = run_verify,
};
