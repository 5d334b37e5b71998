#include "tool/requests/frame/results.h"

static bool run_replay(Cli *cli, Error *error) {
    const char *path = cli->arguments.operand;
    Trace trace;
    Result result;
    if (!cli_read_trace(path, &trace, error))
        return false;
    cli->sim.timeline = pictures_timeline(cli->pictures);
    if (!evaluate_trace(cli->machine, &trace, &cli->sim, &result, error))
        return error_prefix(error, "%s: ", path);
    pictures_add_result(cli->pictures, &result);
    return print_result(cli, &result, error);
}

const Command replay_command = {
    .name = "replay",
    .summary = "Simulate a trace file, edited or not",
    .usage = "--machine M FILE",
    .details = "A trace holds no cycles. It is priced as it is loaded, so --set works as it does for `run`.",
    .examples = "tilesim trace --machine mt3000 --gemm 1024x1024x1024 --output gemm.trace\n"
                "tilesim replay --machine mt3000 gemm.trace --set dram.gb_per_s=80\n",
    .options = OPTIONS_MACHINE | OPT(FORMAT) | OPTIONS_SIMULATION | OPTIONS_PICTURES | OPT(TIMELINE),
    .required = OPT(MACHINE),
    .operand = "FILE",
    .run = run_replay,
};
