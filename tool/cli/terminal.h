/* Standard error and the keyboard: messages, the progress line, Ctrl-C. */
#ifndef TOOL_CLI_TERMINAL_H
#define TOOL_CLI_TERMINAL_H

#include "base/error.h"
#include "base/parallel.h"

/* Prints "tilesim: MESSAGE" on standard error. Control characters in it are made harmless. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);
Warnings terminal_warnings(void);

typedef struct {
    double next_draw_s;
} Terminal;

/* A monitor that draws progress if standard error is a terminal, and that SIGINT and SIGTERM stop from now
 * on. The same signal a second later ends the program. */
Monitor terminal_monitor(Terminal *terminal);
/* Rubs out the progress line. Messages and results do this themselves. */
void terminal_clear(void);
/* The signal that stopped the monitor, or 0. */
int terminal_signal(void);

#endif
