#include "tool/requests/sweep.h"

#include "base/arith.h"
#include "tool/requests/frame/results.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool varies(const Sweep *sweep, const char *field) {
    for (int i = 0; i < sweep->axis_count; i++)
        if (sweep->axes[i].varied == VARIES_PROBLEM && strcmp(sweep->axes[i].name, field) == 0)
            return true;
    return false;
}

/* A size that is varied shows as its letter: "Mx4096x4096 fp16". */
static void describe_varied_problem(const Sweep *sweep, Text *title) {
    const Problem *problem = &sweep->problem;
    const int64_t sizes[] = {problem->m, problem->n, problem->k};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        if (sizes[i] == 0 || varies(sweep, (const char[]){"mnk"[i], '\0'}) || varies(sweep, "gemm"))
            text_printf(title, "%s%c", i ? "x" : "", "MNK"[i]);
        else
            text_printf(title, "%s%" PRId64, i ? "x" : "", sizes[i]);
    }
    if (!varies(sweep, "dtype"))
        text_printf(title, " %s", dtype_name(problem->dtype));
}

void show_sweep_title(const Cli *cli, const Sweep *sweep) {
    Text title = {0};
    Problem problem = sweep->problem;
    bool one_problem = problem_finish(&problem, NULL);
    for (int i = 0; i < sweep->axis_count; i++)
        one_problem &= sweep->axes[i].varied != VARIES_PROBLEM;
    if (sweep->cases)
        text_printf(&title, "%s", option_text(&cli->arguments, OPTION_WORKLOAD));
    else if (one_problem)
        describe_problem(&problem, &title);
    else
        describe_varied_problem(sweep, &title);
    text_printf(&title, " on %s, %s", cli->machine->name,
                sweep->runner.options.tunes ? "tuned at each point" : "with the schedule held");
    pictures_set_title(cli->pictures, text_string(&title));
    if (cli->format == FORMAT_TEXT) {
        terminal_clear();
        output_wrapped(text_string(&title), 0);
        putchar('\n');
    }
    text_free(&title);
}

/* Varied keys may stand in for --gemm, so the problem stays unfinished; a trial shows that it can be. */
static bool read_problem(const Cli *cli, Sweep *sweep, Error *error) {
    const char *gemm = option_text(&cli->arguments, OPTION_GEMM);
    const char *conv = option_text(&cli->arguments, OPTION_CONV);
    Problem trial = sweep->problem;
    for (int i = 0; i < sweep->axis_count; i++) {
        const SweepAxis *axis = &sweep->axes[i];
        AxisWord last;
        if (axis->varied == VARIES_PROBLEM)
            problem_set(&trial, axis->name, sweep_axis_format(axis, axis->count - 1, last), NULL);
    }
    if (!gemm && !conv && trial.m > 0 && trial.n > 0 && trial.k > 0)
        return true;
    return cli_problem(cli, &trial, error) &&
           problem_set(&sweep->problem, gemm ? "gemm" : "conv", gemm ? gemm : conv, error);
}

static bool read_sweep(const Cli *cli, Sweep *sweep, Cases *cases, Error *error) {
    const Arguments *arguments = &cli->arguments;
    if (!(arguments->given & (OPT(VARY) | OPT(SENSITIVITY))))
        return error_set(error, ERROR_INPUT, "sweep needs --vary KEY=VALUES or --sensitivity");
    if (!option_excludes(arguments, OPTION_VARY, OPT(SENSITIVITY), error) ||
        !option_excludes(arguments, OPTION_SCHEDULE, OPT(FIX), error) ||
        !option_excludes(arguments, OPTION_WORKLOAD, OPT(GEMM) | OPT(CONV), error) ||
        !cli_problem_defaults(cli, &sweep->problem, error) || !cli_schedule(cli, &sweep->schedule, error))
        return false;
    for (int i = 0; option_text_at(arguments, OPTION_VARY, i); i++)
        if (!sweep_add_axis(sweep, option_text_at(arguments, OPTION_VARY, i), error))
            return error_prefix(error, "--vary %.80s: ", option_text_at(arguments, OPTION_VARY, i));
    if (!option_given(arguments, OPTION_WORKLOAD))
        return read_problem(cli, sweep, error);
    sweep->cases = cases;
    return cli_cases(cli, option_text(arguments, OPTION_WORKLOAD), cases, error);
}

static bool run_sweep(Cli *cli, Error *error) {
    const Arguments *arguments = &cli->arguments;
    Cases cases = {0};
    Sweep sweep = {.provenance = cli->provenance,
                   .runner.options = {.tunes = !option_given(arguments, OPTION_SCHEDULE),
                                      .engine = cli->sim.engine,
                                      .exact = cli->sim.exact,
                                      .jobs = cli->jobs,
                                      .store_path = option_text(arguments, OPTION_STORE),
                                      .monitor = &cli->monitor}};
    const bool done = read_sweep(cli, &sweep, &cases, error) &&
                      (sweep.axis_count > 0 ? print_grid : print_sensitivity)(cli, &sweep, error);
    const Runner *runner = &sweep.runner;
    if (runner->rank > 0) {
        pictures_discard(cli->pictures);
        cli->pictures = NULL;
    } else if (runner->store && runner->options.store_path) {
        fflush(stdout);
        terminal_say("points: %s run, %s taken from %s", FIGURE(STYLE_COUNT, runner->ran),
                     FIGURE(STYLE_COUNT, runner->recalled), runner->options.store_path);
    }
    sweep_free(&sweep);
    cases_free(&cases);
    return done;
}

const Command sweep_command = {
    .name = "sweep",
    .summary = "Vary machine keys, schedule keys or sizes, and find the Pareto front",
    .usage = "--machine M (--vary KEY=VALUES... | --sensitivity) (PROBLEM | --workload FILE|NAME)",
    .details =
        "Every combination of the values is a point, and each is tuned unless --schedule is given. A key "
        "that is both a machine's and a schedule's needs a prefix: machine.cores, schedule.cores. An "
        "illegal point is a row with its reason. At most 1,000,000 points. Under mpirun or srun the "
        "points are spread over the ranks.",
    .examples =
        "tilesim sweep --machine mt3000 --gemm 1024x1024x1024 --vary dram.gb_per_s=20:60:20\n"
        "tilesim sweep --machine h100 --gemm 4096x4096x4096 --dtype fp16 --sensitivity --schedule stages=3\n",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(WORKLOAD) | OPT(SCHEDULE) | OPT(FIX) | OPT(VARY) |
               OPT(SENSITIVITY) | OPT(STORE) | OPT(FORMAT) | OPTIONS_SIMULATION | OPTIONS_PICTURES,
    .required = OPT(MACHINE),
    .run = run_sweep,
};
