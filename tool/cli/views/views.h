/* The table of views. */
#ifndef TOOL_CLI_VIEWS_VIEWS_H
#define TOOL_CLI_VIEWS_VIEWS_H

#include "tool/cli/views/view.h"

/* NULL for a command whose text is only what it writes to standard output. */
const View *view_of(const char *command);

#endif
