/* Help, from the library's tables of commands and flags. */
#ifndef TOOL_CLI_HELP_H
#define TOOL_CLI_HELP_H

#include "tool/include/tilesim.h"

void help_overview(void);
void help_command(const TilesimCommand *command);

#endif
