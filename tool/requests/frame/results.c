#include "tool/requests/frame/results.h"

#include "base/arith.h"
#include "models/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BAR_COLUMNS = 30, MOST_NAMED_KEYS = 6 };

void describe_problem(const Problem *problem, Text *text) {
    if (problem->batch > 1)
        text_printf(text, "%" PRId64 " of ", problem->batch);
    text_printf(text, "%" PRId64 "x%" PRId64 "x%" PRId64 " %s", problem->m, problem->n, problem->k,
                dtype_name(problem->dtype));
    if (problem->out_dtype != problem->dtype && problem->out_dtype < DTYPE_COUNT)
        text_printf(text, "->%s", dtype_name(problem->out_dtype));
    text_printf(text, " %s%s", problem->is_convolution ? "conv" : problem_layout_name(problem),
                problem->beta ? " beta=1" : "");
}

void show_title(const Cli *cli, const Problem *problem) {
    Text title = {0};
    describe_problem(problem, &title);
    if (problem->is_convolution) {
        text_printf(&title, " (");
        problem_format_convolution(problem, &title);
        text_printf(&title, ")");
    }
    text_printf(&title, " on %s", cli->machine->name);
    terminal_clear();
    output_wrapped(text_string(&title), 0);
    putchar('\n');
    text_free(&title);
}

static void show_bottleneck(const SimResult *sim) {
    for (int i = 0; i < sim->resource_count; i++) {
        if (strcmp(sim->resources[i], sim->bottleneck) == 0) {
            output_field("limited by", "%s, busy %s of the time", sim->bottleneck,
                         FIGURE(STYLE_SHARE, sim->utilisation[i]));
            return;
        }
    }
    output_field("limited by", "%s", sim->bottleneck);
}

void show_breakdown(const SimResult *sim) {
    static const Column columns[] = {
        {"cause", ""}, {"cycles", "", STYLE_COUNT}, {"share", "", STYLE_SHARE}, {"bar", ""}};
    printf("\nWhere the cycles go, on the core that ends last\n");
    Rows rows = {FORMAT_TEXT, columns, COUNT_OF(columns), .indent = 2};
    for (int i = 0; i < sim->cause_count; i++) {
        if (sim->breakdown_cycles[i] <= 0)
            continue;
        const double share = (double)sim->breakdown_cycles[i] / (double)sim->cycles;
        char bar[BAR_COLUMNS + 1] = {0};
        memset(bar, '#', (size_t)lround(fmin(share, 1) * BAR_COLUMNS));
        rows_add(&rows,
                 json_pack("{ss sI sf ss}", "cause", sim->causes[i], "cycles",
                           (json_int_t)sim->breakdown_cycles[i], "share", share, "bar", bar),
                 NULL);
    }
    rows_end(&rows, NULL);
}

void show_result(const Cli *cli, const Result *result) {
    Text schedule = {0};
    schedule_format(cli->machine->family, &result->schedule, &schedule);
    if (schedule.length > 0)
        output_field("schedule", "%s", text_string(&schedule));
    text_free(&schedule);
    output_field("cycles", "%s", FIGURE(STYLE_COUNT, result->sim.cycles));
    output_field("time", "%s, and %g us for the host to launch it", FIGURE(STYLE_TIME_US, result->time_us),
                 result->launch_us);
    output_field("speed", "%s GFLOPS, %s of the peak of the cores in use", FIGURE(STYLE_REAL, result->gflops),
                 FIGURE(STYLE_SHARE, result->peak_fraction));
    show_bottleneck(&result->sim);
    output_field("main memory", "%s read, %s written", FIGURE(STYLE_BYTES, result->sim.dram_read_bytes),
                 FIGURE(STYLE_BYTES, result->sim.dram_write_bytes));
    if (result->blocks_per_core > 0)
        output_field("occupancy", "%d block%s a core", result->blocks_per_core,
                     result->blocks_per_core > 1 ? "s" : "");
    output_field("engine", "%s, %s", engine_name(result->engine), result->exact ? "exact" : "folded");
}

static void show_assumed(const Machine *machine) {
    const KeyTable keys = machine->family->machine_keys;
    Text names = {0};
    int count = 0;
    for (int i = 0; i < keys.count; i++)
        if (machine->origin[i] == ORIGIN_ASSUMED && ++count <= MOST_NAMED_KEYS)
            text_printf(&names, "%s%s", count > 1 ? ", " : "", keys.keys[i].name);
    if (count > MOST_NAMED_KEYS)
        text_printf(&names, " and %d more (see `tilesim machines %s`)", count - MOST_NAMED_KEYS,
                    machine->path ? machine->path : machine->name);
    if (count > 0)
        output_field("assumed", "%s", text_string(&names));
    text_free(&names);
}

void show_basis(const Cli *cli, const char *caveat) {
    printf("\nWhat this rests on\n");
    output_field("machine", "%s", cli->machine->validation);
    if (*cli->provenance.overrides)
        output_field("changed", "%s, which that does not cover", cli->provenance.overrides);
    show_assumed(cli->machine);
    if (caveat)
        output_field("note", "%s", caveat);
}

bool print_result(const Cli *cli, const Result *result, Error *error) {
    if (cli->format != FORMAT_TEXT)
        return output_record(cli->format, case_record(cli, &(Outcome){.result = result}), error);
    show_title(cli, &result->problem);
    show_result(cli, result);
    show_breakdown(&result->sim);
    show_basis(cli, result->caveat);
    return true;
}

json_t *case_record(const Cli *cli, const Outcome *outcome) {
    if (cli->format == FORMAT_JSON)
        return record_detailed(&cli->provenance, outcome);
    json_t *record = record_row(&cli->provenance, outcome);
    if (cli->format == FORMAT_TEXT) {
        const Problem *problem = outcome->result ? &outcome->result->problem : outcome->problem;
        Text text = {0};
        if (problem->m > 0 && problem->n > 0 && problem->k > 0)
            describe_problem(problem, &text);
        json_object_set_new(record, "problem", record_string(text_string(&text)));
        json_object_set(record, "remark", json_object_get(record, outcome->result ? "schedule" : "status"));
        text_free(&text);
    }
    return record;
}

void case_log_add(CaseLog *log, const Cases *cases, int64_t index, const Outcome *outcome) {
    log->count++;
    if (outcome->result && outcome->result->caveat)
        log->caveat = outcome->result->caveat;
    if (outcome->result || log->failed_count++ > 0)
        return;
    const Table *table = &cases->workload.table;
    error_set(&log->first_failure, ERROR_REFUSED, "%s", outcome->status);
    if (table->column_count > 0 && strncmp(outcome->status, table->path, strlen(table->path)) != 0)
        table_locate(table, index, -1, &log->first_failure);
}

bool case_log_conclude(Cli *cli, const CaseLog *log) {
    return log->failed_count == 0 ||
           cli_answer_no(cli, "no result for %" PRId64 " of %" PRId64 " rows%s %s", log->failed_count,
                         log->count, log->failed_count > 1 ? "; the first:" : ":",
                         log->first_failure.message);
}
