/* The two kinds of sweep, as the command runs and prints them. */
#ifndef TOOL_CLI_SWEEP_H
#define TOOL_CLI_SWEEP_H

#include "studies/sweep/sweep.h"
#include "tool/requests/frame/request.h"

bool print_grid(Cli *cli, Sweep *sweep, Error *error);
bool print_sensitivity(Cli *cli, Sweep *sweep, Error *error);

/* "PROBLEM on MACHINE, tuned at each point": the pictures' title and, in text, the first line. */
void show_sweep_title(const Cli *cli, const Sweep *sweep);

#endif
