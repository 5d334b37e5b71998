/* Standard error and the keyboard: messages, the progress line, Ctrl-C. */
#ifndef TOOL_CLI_TERMINAL_H
#define TOOL_CLI_TERMINAL_H

#include "base/error.h"
#include "tool/include/tilesim.h"

/* Prints "tilesim: MESSAGE" on standard error. Control characters in it are made harmless. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);

typedef struct {
    double next_draw_s;
} Terminal;

/* Work with these options draws its progress if standard error is a terminal, and SIGINT and SIGTERM cancel
 * it from now on. The same signal a second later ends the program. */
void terminal_watch(Terminal *terminal, TilesimOptions *options);
/* Call before the options are freed. */
void terminal_unwatch(void);
/* Rubs out the progress line. Messages and results do this themselves. */
void terminal_clear(void);
/* The signal that cancelled the work, or 0. */
int terminal_signal(void);

#endif
