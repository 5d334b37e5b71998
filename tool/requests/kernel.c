#include "tool/requests/frame/results.h"

#include <stdio.h>

static json_t *record_kernel(const Cli *cli, const Problem *tile, const KernelReport *report) {
    json_t *record = json_pack("{so sI sI sI ss sI so so}", "machine", record_string(cli->machine->name), "m",
                               (json_int_t)tile->m, "n", (json_int_t)tile->n, "k", (json_int_t)tile->k,
                               "dtype", dtype_name(tile->dtype), "cycles", (json_int_t)report->cycles,
                               "peak_fraction", record_number(report->peak_fraction), "validation",
                               record_string(cli->machine->validation));
    if (cli->format == FORMAT_JSON)
        json_object_set_new(record, "listing", record_string(text_string(&report->listing)));
    return record;
}

static bool run_kernel(Cli *cli, Error *error) {
    const Family *family = cli->machine->family;
    Problem tile;
    Schedule schedule;
    KernelReport report = {0};
    const Job job = {cli->machine, &tile};
    bool ok = cli_problem(cli, &tile, error) && cli_schedule(cli, &schedule, error) &&
              family->accepts(&job, error) && family->kernel(&job, &schedule, &report, error) &&
              (!report.listing.failed || error_out_of_memory(error));
    if (ok && cli->format == FORMAT_TEXT) {
        show_title(cli, &tile);
        printf("%s\n", text_string(&report.listing));
        output_field("cycles", "%s, a call included", FIGURE(STYLE_COUNT, report.cycles));
        output_field("speed", "%s of one core's peak", FIGURE(STYLE_SHARE, report.peak_fraction));
    } else if (ok) {
        ok = output_record(cli->format, record_kernel(cli, &tile, &report), error);
    }
    text_free(&report.listing);
    return ok;
}

const Command kernel_command = {
    .name = "kernel",
    .summary = "Show a micro-kernel's instructions, timed cycle by cycle",
    .usage = "--machine M --dtype T --tile MxNxK [--schedule S]",
    .details = "The tile is mr x nr x depth on a DSP, and a block's tile on a GPU.",
    .examples = "tilesim kernel --machine ft-m7032 --dtype fp64 --tile 6x48x512\n"
                "tilesim kernel --machine h100 --dtype bf16 --tile 128x128x32 --schedule kernel=multistage\n",
    .options = OPTIONS_MACHINE | OPT(TILE) | OPT(DTYPE) | OPT(OUT_DTYPE) | OPT(LAYOUT) | OPT(BETA) |
               OPT(SCHEDULE) | OPT(FORMAT),
    .required = OPT(MACHINE) | OPT(TILE),
    .run = run_kernel,
};
