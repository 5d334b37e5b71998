/* The parts of the tune command. */
#ifndef TOOL_CLI_TUNE_H
#define TOOL_CLI_TUNE_H

#include "tool/requests/frame/results.h"

/* One search, as text for people. */
bool show_tuning(const Cli *cli, const Tuning *tuning, Error *error);
/* Tunes and prints each layer of --workload, and the total. */
bool tune_workload(Cli *cli, const TuneOptions *options, Error *error);

#endif
