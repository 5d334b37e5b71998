#include "base/arith.h"
#include "tool/requests/frame/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* No machine is named here, so a column that any family would read earns no warning. */
static bool some_command_reads(const void *context, const char *name) {
    (void)context;
    for (int i = 0; family_at(i); i++)
        if (keys_find(family_at(i)->schedule_keys, "", name, NULL) >= 0)
            return true;
    return strcmp(name, "schedule") == 0 || record_is_result_field(name);
}

static bool list_suites(const Cli *cli, Error *error) {
    static const Column columns[] = {{"name", "name"}, {"description", "description"}};
    Rows rows = {cli->format, columns, COUNT_OF(columns)};
    bool ok = true;
    for (int i = 0; ok && workload_suite(i); i++) {
        const SuiteInfo *suite = workload_suite(i);
        ok = rows_add(&rows, json_pack("{ss ss}", "name", suite->name, "description", suite->description),
                      error);
    }
    return rows_end(&rows, ok ? error : NULL) && ok;
}

static json_t *layer_record(const Layer *layer, Format format) {
    json_t *record = json_pack("{so so}", "name", record_string(layer->name), "status",
                               record_string(layer->fault ? layer->fault : "ok"));
    if (json_object_update_new(record, record_problem(&layer->problem)) != 0 ||
        json_object_set_new(record, "count", json_integer(layer->count)) != 0) {
        json_decref(record);
        return NULL;
    }
    if (format == FORMAT_TEXT)
        json_object_set(record, "remark", json_object_get(record, layer->fault ? "status" : "conv"));
    return record;
}

static bool print_layers(const Cli *cli, const Workload *workload, Error *error) {
    static const Column columns[] = {
        {"name", "name"},     {"count", "count"}, {"m", "m"},         {"n", "n"},
        {"k", "k"},           {"batch", "batch"}, {"dtype", "dtype"}, {"out_dtype", "out"},
        {"layout", "layout"}, {"beta", "beta"},   {"remark", ""},
    };
    Rows rows = {cli->format, columns, COUNT_OF(columns), .indent = 2};
    bool ok = true;
    for (int64_t i = 0; ok && i < workload->layer_count; i++)
        ok = rows_add(&rows, layer_record(&workload->layers[i], cli->format), error);
    return rows_end(&rows, ok ? error : NULL) && ok;
}

static bool conclude(Cli *cli, const Workload *workload) {
    const char *first_fault = NULL;
    int64_t fault_count = 0;
    double flops = 0;
    double runs = 0;
    for (int64_t i = 0; i < workload->layer_count; i++) {
        const Layer *layer = &workload->layers[i];
        if (layer->fault) {
            first_fault = fault_count++ == 0 ? layer->fault : first_fault;
        } else {
            flops += (double)layer->count * problem_flops(&layer->problem);
            runs += (double)layer->count;
        }
    }
    if (cli->format == FORMAT_TEXT)
        printf("\n%s layer%s, repeats included; %s GFLOP\n", FIGURE(STYLE_COUNT, runs), runs == 1 ? "" : "s",
               FIGURE(STYLE_REAL, flops / 1e9));
    return fault_count == 0 ||
           cli_answer_no(cli, "cannot read %" PRId64 " of %" PRId64 " rows%s %s", fault_count,
                         workload->layer_count, fault_count > 1 ? "; the first:" : ":", first_fault);
}

static bool run_workload(Cli *cli, Error *error) {
    if (!cli->arguments.operand)
        return list_suites(cli, error);
    WorkloadOptions options = {.reads_column = some_command_reads, .warnings = &cli->warnings};
    Workload workload = {0};
    bool ok = cli_problem_defaults(cli, &options.defaults, error) &&
              workload_load(cli->arguments.operand, &options, &workload, error);
    if (ok && cli->format == FORMAT_TEXT)
        printf("%s\n\n", workload.format);
    ok = ok && print_layers(cli, &workload, error) && conclude(cli, &workload);
    workload_free(&workload);
    return ok;
}

const Command workload_command = {
    .name = "workload",
    .summary = "Show the layers of a file or built-in suite as they were understood",
    .usage = "[FILE|NAME]",
    .details =
        "A file is recognised by its content: a table with columns m, n and k, a SCALE-Sim topology, a "
        "DeepBench list, or rocblas-bench or hipblaslt-bench commands. Column-major sizes become row-major. "
        "The options fill in what the file leaves out. With no name, lists the built-in suites.",
    .examples = "tilesim workload resnet50 --batch 8 --dtype fp16\n"
                "tilesim workload bert-large --format csv\n",
    .options = OPTIONS_PROBLEM_DEFAULTS | OPT(FORMAT),
    .operand = "FILE|NAME",
    .operand_is_optional = true,
    .run = run_workload,
};
