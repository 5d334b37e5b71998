/* The command line's words, as a request. */
#ifndef TOOL_CLI_FLAGS_H
#define TOOL_CLI_FLAGS_H

#include "base/error.h"
#include "tool/include/tilesim.h"

#include <jansson.h>

/* Takes "--name value" and "--name=value". Keys keep their dashes, so that the library's messages spell them
 * as the user did. Only the syntax is judged here: all else is the library's to refuse. */
bool flags_parse(const TilesimCommand *command, int count, char *const *words, json_t *request, Error *error);

/* NULL unless the command takes a flag of this name. */
const TilesimFlag *flags_find(const TilesimCommand *command, const char *name);

#endif
