#include "tool/cli/output.h"

#include "tool/cli/terminal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LABEL_COLUMNS = 13, PIECE_BYTES = 4096 };

bool output_check(Error *error) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    /* The stream forgets why it failed. Another write finds out, and can do no more harm. */
    if (fputc('\n', stdout) == EOF || fflush(stdout) != 0)
        return error_set(error, errno == EPIPE ? ERROR_INTERRUPTED : ERROR_SYSTEM,
                         "cannot write to standard output: %s", strerror(errno));
    return error_set(error, ERROR_SYSTEM, "cannot write to standard output");
}

/* A word is never broken, so a schedule stays one piece that can be copied. */
void output_wrapped(const char *text, int indent) {
    for (int column = indent; *text;) {
        const int gap = (int)strspn(text, " \n");
        const int length = (int)strcspn(text + gap, " \n");
        if (column > indent && column + gap + length > OUTPUT_COLUMNS) {
            printf("\n%*s", indent, "");
            column = indent;
        } else if (length > 0) {
            column += printf("%*s", gap, "");
        }
        for (int i = gap; i < gap + length; i++)
            putchar((unsigned char)text[i] < ' ' ? '?' : text[i]);
        column += length;
        text += gap + length;
    }
    putchar('\n');
}

void output_field(const char *label, const char *format, ...) {
    char text[PIECE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    terminal_clear();
    output_wrapped(text, printf("  %-*s ", LABEL_COLUMNS - 1, label));
}
