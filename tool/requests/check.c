#include "studies/check/check.h"
#include "base/arith.h"
#include "tool/requests/frame/results.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_TOLERANCE_PERCENT 0.5

static json_t *record_checked(const Check *check, int64_t index) {
    const CheckedRow *row = &check->rows[index];
    const Layer *layer = &check->baseline.layers[index];
    Text problem = {0}, changed = {0};
    if (!layer->fault)
        describe_problem(&layer->problem, &problem);
    text_printf(&changed, "%s%s%s", row->machine_changed ? " machine" : "",
                row->model_changed ? " model" : "", row->schedule_changed ? " schedule" : "");
    json_t *record = json_pack(
        "{sI so so so ss so so so so so so so}", "line", (json_int_t)check->baseline.table.rows[index].line,
        "name", record_string(layer->name), "machine", record_string(check_machine_name(check, index)),
        "problem", record_string(text_string(&problem)), "verdict", check_verdict_name(row->verdict),
        "baseline_cycles", record_number(row->was_cycles), "cycles", record_number(row->cycles),
        "baseline_time_us", record_number(row->was_time_us), "time_us", record_number(row->time_us),
        "drift_percent", record_number(row->drift_percent), "changed",
        record_string(changed.length ? changed.data + 1 : NULL), "failure", record_string(row->failure));
    text_free(&problem);
    text_free(&changed);
    return record;
}

static void add_to_pictures(Pictures *pictures, const Check *check) {
    pictures_label_comparison(pictures, "baseline (cycles)", "now (cycles)");
    for (const CheckedRow *row = check->rows; row < check->rows + check->baseline.layer_count; row++)
        if (!isnan(row->was_cycles) && !isnan(row->cycles))
            pictures_add_comparison(pictures, check_verdict_name(row->verdict), row->was_cycles, row->cycles);
    pictures_add_figure(pictures, "Cases", "%s", FIGURE(STYLE_COUNT, check->baseline.layer_count));
    pictures_add_figure(pictures, "Drifted", "%s", FIGURE(STYLE_COUNT, check->counts[CHECK_DRIFTED]));
}

static void show_summary(const Check *check, bool after_rows) {
    double largest_percent = 0;
    for (int64_t row = 0; row < check->baseline.layer_count; row++)
        largest_percent = fmax(largest_percent, fabs(check->rows[row].drift_percent));
    printf("%s%s of %s cases are within %g%% of the baseline; the largest drift is %.2f%%.\n",
           after_rows ? "\n" : "", FIGURE(STYLE_COUNT, check->counts[CHECK_SAME]),
           FIGURE(STYLE_COUNT, check->baseline.layer_count - check->counts[CHECK_SKIPPED]),
           check->options.tolerance_percent, largest_percent);
    if (check->counts[CHECK_SKIPPED] > 0)
        printf("Skipped, since the baseline has no result for them: %s.\n",
               FIGURE(STYLE_COUNT, check->counts[CHECK_SKIPPED]));
}

/* Text lists only the cases that need a look. */
static bool print_check(const Cli *cli, const Check *check, Error *error) {
    static const Column columns[] = {
        {"line", "line", STYLE_COUNT},
        {"name", "name"},
        {"machine", "machine"},
        {"problem", "problem"},
        {"baseline_cycles", "cycles before", STYLE_COUNT},
        {"cycles", "now", STYLE_COUNT},
        {"drift_percent", "drift", STYLE_CHANGE},
        {"changed", "changed"},
        {"failure", "no result"},
    };
    Rows rows = {cli->format, columns, COUNT_OF(columns)};
    bool printed = true;
    for (int64_t row = 0; printed && row < check->baseline.layer_count; row++) {
        const CheckVerdict verdict = check->rows[row].verdict;
        if (cli->format != FORMAT_TEXT || verdict == CHECK_DRIFTED || verdict == CHECK_FAILED)
            printed = rows_add(&rows, record_checked(check, row), error);
    }
    printed = rows_end(&rows, printed ? error : NULL) && printed;
    if (printed && cli->format == FORMAT_TEXT)
        show_summary(check, rows.count > 0);
    return printed;
}

static bool write_junit(const char *path, const Check *check, Error *error) {
    if (!path)
        return true;
    Text xml = {0};
    check_write_junit(check, &xml);
    return output_file(path, &xml, error);
}

static bool update_baseline(Cli *cli, const Check *check, Error *error) {
    const char *path = cli->arguments.operand;
    if (check->counts[CHECK_FAILED] > 0)
        return cli_answer_no(cli, "%s was left as it is, since not every case has a result", path);
    Text csv = {0};
    const bool written = check_write_baseline(check, &csv, error) && output_file(path, &csv, error);
    text_free(&csv);
    if (written)
        terminal_say("updated %s", path);
    return written;
}

static bool conclude(Cli *cli, const Check *check, Error *error) {
    fflush(stdout);
    if (option_given(&cli->arguments, OPTION_UPDATE))
        return update_baseline(cli, check, error);
    if (check->counts[CHECK_FAILED] > 0)
        return cli_answer_no(cli, "cases without a result: %s",
                             FIGURE(STYLE_COUNT, check->counts[CHECK_FAILED]));
    return check->counts[CHECK_DRIFTED] == 0 ||
           cli_answer_no(cli, "cases that drifted: %s; if that is intended, add --update",
                         FIGURE(STYLE_COUNT, check->counts[CHECK_DRIFTED]));
}

static bool run_check(Cli *cli, Error *error) {
    const Arguments *arguments = &cli->arguments;
    Check check = {
        .options = {
            .machine = option_text(arguments, OPTION_MACHINE),
            .overrides = cli->provenance.overrides,
            .engine = option_given(arguments, OPTION_ENGINE) ? &cli->sim.engine : NULL,
            .exact = cli->sim.exact,
            .retune = option_given(arguments, OPTION_RETUNE),
            .tolerance_percent = option_number(arguments, OPTION_TOLERANCE, DEFAULT_TOLERANCE_PERCENT),
            .jobs = cli->jobs,
            .monitor = &cli->monitor,
        }};
    const bool done = check_run(arguments->operand, &check, error) && print_check(cli, &check, error) &&
                      write_junit(option_text(arguments, OPTION_JUNIT), &check, error) &&
                      conclude(cli, &check, error);
    if (done)
        add_to_pictures(cli->pictures, &check);
    check_free(&check);
    return done;
}

const Command check_command = {
    .name = "check",
    .summary = "Rerun a baseline, and fail if a result has drifted",
    .usage = "BASELINE.csv [--retune] [--update] [--tolerance PERCENT] [--junit FILE]",
    .details = "A baseline is the CSV output of run, tune or sweep. Each row names its machine, overrides "
               "and engine; "
               "--machine, --set and --engine go on top of those. Drift either way, of the cycles or the "
               "time, fails.",
    .examples = "tilesim check tests/baselines/mt3000.csv --junit check.xml\n",
    .options = OPTIONS_MACHINE | OPT(RETUNE) | OPT(UPDATE) | OPT(TOLERANCE) | OPT(JUNIT) | OPT(FORMAT) |
               OPTIONS_SIMULATION | OPTIONS_PICTURES,
    .operand = "BASELINE.csv",
    .run = run_check,
};
