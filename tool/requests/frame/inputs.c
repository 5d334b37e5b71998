/* Options and files, read into what the library takes. */
#include "base/arith.h"
#include "base/file.h"
#include "models/schedule.h"
#include "tool/requests/frame/request.h"

enum { TRACE_MOST_FILE_BYTES = 1 << 20 };

static const struct {
    Option option;
    const char *field;
} problem_fields[] = {
    {OPTION_BATCH, "batch"},   {OPTION_DTYPE, "dtype"}, {OPTION_OUT_DTYPE, "out_dtype"},
    {OPTION_LAYOUT, "layout"}, {OPTION_BETA, "beta"},
};

static bool set_field(const Cli *cli, Option option, const char *field, Problem *problem, Error *error) {
    const char *text = option_text(&cli->arguments, option);
    return !text || problem_set(problem, field, text, error) ||
           error_prefix(error, "%s: ", option_row(option)->key.name);
}

bool cli_problem_defaults(const Cli *cli, Problem *problem, Error *error) {
    *problem = problem_default();
    for (int i = 0; i < COUNT_OF(problem_fields); i++)
        if (!set_field(cli, problem_fields[i].option, problem_fields[i].field, problem, error))
            return false;
    return true;
}

bool cli_problem(const Cli *cli, Problem *problem, Error *error) {
    if (!(cli->arguments.given & (OPT(GEMM) | OPT(CONV) | OPT(TILE))))
        return error_set(error, ERROR_INPUT, "no problem given; add one such as --gemm 4096x4096x4096");
    return option_excludes(&cli->arguments, OPTION_GEMM, OPT(CONV), error) &&
           cli_problem_defaults(cli, problem, error) && set_field(cli, OPTION_GEMM, "gemm", problem, error) &&
           set_field(cli, OPTION_TILE, "gemm", problem, error) &&
           set_field(cli, OPTION_CONV, "conv", problem, error) && problem_finish(problem, error);
}

bool cli_schedule(const Cli *cli, Schedule *schedule, Error *error) {
    *schedule = schedule_empty();
    for (int i = 0; i < cli->arguments.count; i++) {
        const Option option = cli->arguments.list[i].option;
        if ((option == OPTION_SCHEDULE || option == OPTION_FIX) &&
            !schedule_parse(cli->machine->family, cli->arguments.list[i].text, schedule, error))
            return error_prefix(error, "%s: ", option_row(option)->key.name);
    }
    return true;
}

bool cli_cases(const Cli *cli, const char *source, Cases *cases, Error *error) {
    *cases = (Cases){0};
    CaseOptions options = {.family = cli->machine->family, .warnings = &cli->warnings};
    return cli_problem_defaults(cli, &options.problem, error) &&
           cli_schedule(cli, &options.schedule, error) && cases_load(source, &options, cases, error);
}

bool cli_read_trace(const char *path, Trace *trace, Error *error) {
    Text source = {0};
    const bool ok = file_read_text(path, TRACE_MOST_FILE_BYTES, &source, error) &&
                    trace_parse(text_string(&source), path, trace, error);
    text_free(&source);
    return ok;
}

bool cli_lower(const Cli *cli, Trace *trace, Error *error) {
    Problem problem;
    Schedule schedule;
    return cli_problem(cli, &problem, error) && cli_schedule(cli, &schedule, error) &&
           evaluate_lower(&(Job){cli->machine, &problem}, &schedule, trace, error);
}
