#include "tool/requests/frame/request.h"

static bool run_trace(Cli *cli, Error *error) {
    Trace trace;
    if (!cli_lower(cli, &trace, error))
        return false;
    const char *path = option_text(&cli->arguments, OPTION_OUTPUT);
    Text text = {0};
    trace_print(&trace, &text);
    return output_file(path ? path : "-", &text, error);
}

const Command trace_command = {
    .name = "trace",
    .summary = "Write a schedule as a trace: the program that each core runs",
    .usage = "--machine M (--gemm MxNxK | --conv SIZES) [--schedule S] [--output FILE]",
    .details =
        "The trace can be read, edited, and given to `replay` and `verify`. Without --output it goes to "
        "standard output.",
    .examples = "tilesim trace --machine mt3000 --gemm 1024x1024x1024 --output gemm.trace\n",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(SCHEDULE) | OPT(OUTPUT),
    .required = OPT(MACHINE),
    .run = run_trace,
};
