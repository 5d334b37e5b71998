/* tune --workload: each layer, and the total with a launch for every time that a layer runs. */
#include "base/arith.h"
#include "tool/requests/tune.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    Cli *cli;
    const Cases *cases;
    CaseLog log;
    Rows rows;
    json_t *layers; /* for JSON, which puts them beside the total */
    double launches, device_us, launch_us, flops;
} Totals;

static bool add_layer(void *context, int64_t index, const Outcome *outcome, Error *error) {
    Totals *totals = context;
    const Cli *cli = totals->cli;
    const Result *result = outcome->result;
    const int64_t count = totals->cases->workload.layers[index].count;
    case_log_add(&totals->log, totals->cases, index, outcome);
    pictures_add_layer(cli->pictures, outcome->name, count, result, outcome->status);
    if (result) {
        totals->launches += (double)count;
        totals->device_us += (double)count * result->time_us;
        totals->launch_us += (double)count * result->launch_us;
        totals->flops += (double)count * problem_flops(&result->problem);
    }
    json_t *row = case_record(cli, outcome);
    json_object_set_new(row, "fixed", record_schedule(cli->machine->family, outcome->schedule));
    json_object_set_new(row, "count", json_integer(count));
    json_object_set_new(row, "total_us",
                        record_number(result ? (double)count * (result->time_us + result->launch_us) : NAN));
    if (cli->format == FORMAT_JSON)
        return json_array_append_new(totals->layers, row) == 0 || error_out_of_memory(error);
    return rows_add(&totals->rows, row, error);
}

static bool print_total(const Totals *totals, Error *error) {
    const Cli *cli = totals->cli;
    const double total_us = totals->device_us + totals->launch_us;
    const double gflops = total_us > 0 ? totals->flops / total_us / 1e3 : 0;
    pictures_add_figure(cli->pictures, "Total, launches included", "%s", FIGURE(STYLE_TIME_US, total_us));
    if (cli->format == FORMAT_JSON)
        return output_record(
            FORMAT_JSON,
            json_pack("{sO s{sI sI so sf sf sf sf}}", "layers", totals->layers, "total", "layers",
                      (json_int_t)totals->log.count, "refused", (json_int_t)totals->log.failed_count,
                      "launches", record_number(totals->launches), "time_us", totals->device_us, "launch_us",
                      totals->launch_us, "total_us", total_us, "gflops", gflops),
            error);
    if (cli->format == FORMAT_TEXT) {
        printf("\nThe whole workload on %s\n", cli->machine->name);
        output_field("total", "%s: %s on the device, and %s for the host's %s launches",
                     FIGURE(STYLE_TIME_US, total_us), FIGURE(STYLE_TIME_US, totals->device_us),
                     FIGURE(STYLE_TIME_US, totals->launch_us), FIGURE(STYLE_COUNT, totals->launches));
        output_field("speed", "%s GFLOPS", FIGURE(STYLE_REAL, gflops));
        if (totals->log.failed_count > 0)
            output_field("left out", "%s of %s layers, which have no result",
                         FIGURE(STYLE_COUNT, totals->log.failed_count),
                         FIGURE(STYLE_COUNT, totals->log.count));
        show_basis(cli, totals->log.caveat);
    }
    return true;
}

bool tune_workload(Cli *cli, const TuneOptions *options, Error *error) {
    static const Column columns[] = {
        {"name", "layer"},
        {"problem", "problem"},
        {"time_us", "time", STYLE_TIME_US},
        {"count", "runs", STYLE_COUNT},
        {"total_us", "total", STYLE_TIME_US},
        {"gflops", "GFLOPS", STYLE_REAL},
        {"peak_fraction", "of peak", STYLE_SHARE},
        {"bottleneck", "limited by"},
        {"remark", "schedule"},
    };
    Cases cases;
    Totals totals = {cli, &cases, .rows = {cli->format, columns, COUNT_OF(columns)}, .layers = json_array()};
    bool ok = cli_cases(cli, option_text(&cli->arguments, OPTION_WORKLOAD), &cases, error) &&
              cases_tune(&cases, cli->machine, options, add_layer, &totals, error);
    if (cli->format != FORMAT_JSON)
        ok = rows_end(&totals.rows, ok ? error : NULL) && ok;
    ok = ok && print_total(&totals, error);
    json_decref(totals.layers);
    cases_free(&cases);
    if (ok && terminal_signal())
        return error_set(error, ERROR_INTERRUPTED, "interrupted: these are the best so far");
    return ok && case_log_conclude(cli, &totals.log);
}
