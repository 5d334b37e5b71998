/* One command: its words become a request, and the library's reply is printed. */
#ifndef TOOL_CLI_COMMAND_H
#define TOOL_CLI_COMMAND_H

#include "base/error.h"
#include "tool/include/tilesim.h"

/* Takes the words that follow the command's name. The error's message is empty if it has been said. */
bool command_run(const TilesimCommand *command, int count, char *const *words, Error *error);

#endif
