/* The table of commands, which tilesim.h also shows. */
#ifndef TOOL_REQUESTS_COMMANDS_H
#define TOOL_REQUESTS_COMMANDS_H

#include "tool/requests/frame/request.h"

/* NULL, with the nearest name, if there is none. */
const Command *command_find(const char *name, Error *error);

#endif
