/* Standard output. Views may also printf: the stream is checked after each row and at the end. */
#ifndef TOOL_CLI_OUTPUT_H
#define TOOL_CLI_OUTPUT_H

#include "base/text.h"

enum { OUTPUT_COLUMNS = 100 };

/* Flushes. A full disk is ERROR_SYSTEM; a closed pipe is ERROR_INTERRUPTED, which ends the program quietly.
 */
bool output_check(Error *error);

/* "  label      text", wrapped under itself at spaces. */
void output_field(const char *label, const char *format, ...) PRINTF_LIKE(2, 3);
/* Text wrapped at spaces; the cursor is already at column `indent`. Ends the line. */
void output_wrapped(const char *text, int indent);

#endif
