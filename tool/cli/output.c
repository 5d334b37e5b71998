#include "tool/cli/output.h"

#include "base/file.h"
#include "studies/cases/record.h"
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

bool output_record(Format format, json_t *record, Error *error) {
    if (!record)
        return error_out_of_memory(error);
    Text text = {0};
    if (format == FORMAT_CSV) {
        record_csv_header(record, &text);
        record_csv_row(record, record, &text);
    } else {
        record_json(record, JSON_INDENT(2), &text);
        text_append(&text, "\n", 1);
    }
    const bool failed = text.failed;
    terminal_clear();
    fputs(failed ? "" : text_string(&text), stdout);
    text_free(&text);
    json_decref(record);
    return !failed || error_out_of_memory(error);
}

bool output_file(const char *path, Text *text, Error *error) {
    bool ok = !text->failed || error_out_of_memory(error);
    if (ok && strcmp(path, "-") == 0)
        fputs(text_string(text), stdout);
    else if (ok)
        ok = file_replace(path, text_string(text), text->length, error);
    text_free(text);
    return ok;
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
