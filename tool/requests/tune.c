#include "tool/requests/tune.h"
#include "tuner/export/exporter.h"

#include <stdlib.h>
#include <string.h>

static bool find_exporter(const Cli *cli, const Exporter **exporter, Error *error) {
    const char *name = option_text(&cli->arguments, OPTION_EXPORT);
    *exporter = name ? exporter_of(cli->machine->family) : NULL;
    if (!name || (*exporter && strcmp((*exporter)->name, name) == 0))
        return true;
    if (!*exporter)
        return error_set(error, ERROR_INPUT, "--export: schedules of %s cannot be exported",
                         cli->machine->name);
    return error_set(error, ERROR_INPUT, "--export: schedules of %s can be exported as %s, not as '%.64s'",
                     cli->machine->name, (*exporter)->name, name);
}

static bool export_schedules(const Job *job, const Exporter *exporter, const Tuning *tuning, const char *path,
                             Error *error) {
    Schedule schedules[TUNE_MOST_TOP];
    for (int i = 0; i < tuning->top_count; i++)
        schedules[i] = tuning->top[i].schedule;
    Text source = {0};
    const bool ok = exporter->write(job, schedules, tuning->top_count, &source, error) &&
                    output_file(path, &source, error);
    text_free(&source);
    return ok;
}

/* The winner alone is a baseline for `check`; --top adds a row for each of the others. */
static bool print_csv(const Cli *cli, const TuneOptions *options, const Tuning *tuning, Error *error) {
    const int count = option_given(&cli->arguments, OPTION_TOP) ? tuning->top_count : 1;
    Rows rows = {FORMAT_CSV};
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        json_t *row = record_row(&cli->provenance, &(Outcome){.result = &tuning->top[i]});
        json_object_set_new(row, "fixed", record_schedule(cli->machine->family, &options->fixed));
        json_object_set_new(row, "export", record_string(option_text(&cli->arguments, OPTION_EXPORT)));
        json_object_set_new(row, "rank", json_integer(i + 1));
        json_object_set_new(row, "tied", json_boolean(i < tuning->tie_count));
        json_object_set_new(row, "simgrid_cycles",
                            i == 0 && tuning->simgrid_cycles ? json_integer(tuning->simgrid_cycles)
                                                             : json_null());
        json_object_set_new(row, "stopped_early", json_boolean(tuning->stopped_early));
        ok = rows_add(&rows, row, error);
    }
    return rows_end(&rows, ok ? error : NULL) && ok;
}

static bool print_tuning(const Cli *cli, const TuneOptions *options, const Tuning *tuning, Error *error) {
    if (cli->format == FORMAT_JSON)
        return output_record(FORMAT_JSON, record_tuning(&cli->provenance, tuning), error);
    return cli->format == FORMAT_CSV ? print_csv(cli, options, tuning, error)
                                     : show_tuning(cli, tuning, error);
}

static bool tune_problem(Cli *cli, TuneOptions *options, Tuning *tuning, Error *error) {
    Problem problem;
    const Job job = {cli->machine, &problem};
    const Exporter *exporter = NULL;
    if (!cli_problem(cli, &problem, error) || !cli_schedule(cli, &options->fixed, error) ||
        !find_exporter(cli, &exporter, error))
        return false;
    options->extra = exporter ? exporter->constraint : NULL;
    if (!tune(&job, options, tuning, error))
        return false;
    if (!options->confirm)
        text_copy(tuning->simgrid_skipped, sizeof tuning->simgrid_skipped, "--engine native was given");
    if (!terminal_signal())
        pictures_add_tuning(cli->pictures, tuning);
    const char *path = option_text(&cli->arguments, OPTION_OUTPUT);
    const bool source_alone = exporter && strcmp(path, "-") == 0;
    if (!source_alone && !print_tuning(cli, options, tuning, error))
        return false;
    if (terminal_signal())
        return error_set(error, ERROR_INTERRUPTED, "interrupted: this is the best so far%s",
                         exporter ? ", and nothing was exported" : "");
    return !exporter || export_schedules(&job, exporter, tuning, path, error);
}

static bool run_tune(Cli *cli, Error *error) {
    const Arguments *arguments = &cli->arguments;
    const OptionSet for_one_problem = OPT(GEMM) | OPT(CONV) | OPT(TOP) | OPT(EXPORT) | OPT(TIMELINE);
    if (!option_excludes(arguments, OPTION_WORKLOAD, for_one_problem, error) ||
        !option_needs(arguments, OPTION_EXPORT, OPTION_OUTPUT, error) ||
        !option_needs(arguments, OPTION_OUTPUT, OPTION_EXPORT, error))
        return false;
    TuneOptions options = {
        .top = (int)option_number(arguments, OPTION_TOP, 0),
        .jobs = cli->jobs,
        .exhaustive = option_given(arguments, OPTION_EXHAUSTIVE),
        .time_limit_s = option_number(arguments, OPTION_TIME_LIMIT, 0),
        .engine = cli->sim.engine,
        .exact = cli->sim.exact,
        .confirm = !option_given(arguments, OPTION_ENGINE) || cli->sim.engine == ENGINE_SIMGRID,
        .monitor = &cli->monitor,
    };
    if (option_given(arguments, OPTION_WORKLOAD))
        return tune_workload(cli, &options, error);
    Tuning *tuning = calloc(1, sizeof *tuning);
    const bool ok = tuning ? tune_problem(cli, &options, tuning, error) : error_out_of_memory(error);
    free(tuning);
    return ok;
}

const Command tune_command = {
    .name = "tune",
    .summary = "Search for the fastest schedule of a problem, or of each layer of a workload",
    .usage = "--machine M (--gemm MxNxK | --conv SIZES | --workload FILE|NAME) [--fix KEY=VALUE]...",
    .details =
        "The winner of a single search is run again on SimGrid, unless --engine native is given. Ctrl-C "
        "prints the best so far. Without --time-limit, the answer is the same for any --jobs. "
        "`tilesim machines M --keys` lists the keys that --fix takes.",
    .examples =
        "tilesim tune --machine mt3000 --gemm 4096x4096x4096 --dtype fp64\n"
        "tilesim tune --machine h100 --gemm 2048x2048x512 --dtype bf16 --export triton --output configs.py\n"
        "tilesim tune --machine mi250x --workload bert-large --dtype fp16\n",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(WORKLOAD) | OPT(FIX) | OPT(TOP) | OPT(EXHAUSTIVE) |
               OPT(TIME_LIMIT) | OPT(EXPORT) | OPT(OUTPUT) | OPT(FORMAT) | OPTIONS_SIMULATION |
               OPTIONS_PICTURES | OPT(TIMELINE),
    .required = OPT(MACHINE),
    .run = run_tune,
};
