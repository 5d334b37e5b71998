#include "base/arith.h"
#include "tool/requests/frame/results.h"

typedef struct {
    Cli *cli;
    const Cases *cases;
    Rows rows;
    CaseLog log;
} Printing;

static bool print_case(void *context, int64_t index, const Outcome *outcome, Error *error) {
    Printing *printing = context;
    case_log_add(&printing->log, printing->cases, index, outcome);
    pictures_add_layer(printing->cli->pictures, outcome->name, printing->cases->workload.layers[index].count,
                       outcome->result, outcome->status);
    return rows_add(&printing->rows, case_record(printing->cli, outcome), error);
}

static bool run_cases(Cli *cli, const char *source, Error *error) {
    static const Column columns[] = {
        {"name", "name"},
        {"problem", "problem"},
        {"cycles", "cycles", STYLE_COUNT},
        {"time_us", "time", STYLE_TIME_US},
        {"gflops", "GFLOPS", STYLE_REAL},
        {"peak_fraction", "of peak", STYLE_SHARE},
        {"bottleneck", "limited by"},
        {"remark", "schedule"},
    };
    Cases cases;
    Printing printing = {cli, &cases, {cli->format, columns, COUNT_OF(columns)}};
    bool ok = cli_cases(cli, source, &cases, error) &&
              cases_run(&cases, cli->machine, &cli->sim, cli->jobs, print_case, &printing, error);
    ok = rows_end(&printing.rows, ok ? error : NULL) && ok;
    cases_free(&cases);
    if (ok && cli->format == FORMAT_TEXT)
        show_basis(cli, printing.log.caveat);
    return ok && case_log_conclude(cli, &printing.log);
}

static bool run_run(Cli *cli, Error *error) {
    const Option table = option_given(&cli->arguments, OPTION_CASES) ? OPTION_CASES : OPTION_WORKLOAD;
    const char *source = option_text(&cli->arguments, table);
    const OptionSet rivals =
        OPT(GEMM) | OPT(CONV) | OPT(TIMELINE) | (table == OPTION_CASES ? OPT(WORKLOAD) : 0);
    if (source)
        return option_excludes(&cli->arguments, table, rivals, error) && run_cases(cli, source, error);
    Problem problem;
    Schedule schedule;
    Result result;
    cli->sim.timeline = pictures_timeline(cli->pictures);
    if (!cli_problem(cli, &problem, error) || !cli_schedule(cli, &schedule, error) ||
        !evaluate_schedule(&(Job){cli->machine, &problem}, &schedule, &cli->sim, &result, error))
        return false;
    pictures_add_result(cli->pictures, &result);
    return print_result(cli, &result, error);
}

const Command run_command = {
    .name = "run",
    .summary = "Simulate one schedule, or a table of cases",
    .usage = "--machine M ((--gemm MxNxK | --conv SIZES) [--schedule S] | --cases FILE.csv)",
    .details =
        "`tilesim machines M --keys` lists the schedule keys. With --cases, the other options fill in "
        "what a row leaves out, and a bad row does not stop the rest. The CSV output is a baseline for "
        "`tilesim check`.",
    .examples = "tilesim run --machine mt3000 --gemm 4096x4096x4096 --dtype fp64 --schedule scheme=regular\n"
                "tilesim run --machine h100 --gemm 4096x4096x4096 --dtype bf16 --set dram.gb_per_s=2000\n"
                "tilesim run --machine h100 --cases bert-large --format csv > baseline.csv\n",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(SCHEDULE) | OPT(CASES) | OPT(WORKLOAD) | OPT(FORMAT) |
               OPTIONS_SIMULATION | OPTIONS_PICTURES | OPT(TIMELINE),
    .required = OPT(MACHINE),
    .run = run_run,
};
