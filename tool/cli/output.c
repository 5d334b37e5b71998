#include "tool/cli/output.h"

#include "base/arith.h"
#include "base/file.h"
#include "studies/cases/record.h"
#include "tool/cli/terminal.h"

#include <errno.h>
#include <math.h>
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

static void format_count(double value, char text[FIGURE_BYTES]) {
    if (!(fabs(value) < 1e15)) {
        snprintf(text, FIGURE_BYTES, "%.3g", value);
        return;
    }
    char digits[FIGURE_BYTES / 2];
    const int length = snprintf(digits, sizeof digits, "%.0f", value);
    int at = 0;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0 && digits[i - 1] != '-')
            text[at++] = ',';
        text[at++] = digits[i];
    }
    text[at] = '\0';
}

static void format_real(double value, const char *unit, char text[FIGURE_BYTES]) {
    const double size = fabs(value);
    if (!(size < 999.95))
        format_count(value, text);
    else if (size < 1e-3)
        snprintf(text, FIGURE_BYTES, "%.3g", value);
    else
        snprintf(text, FIGURE_BYTES, "%.*f", 3 - (int)floor(log10(size)), value);
    const size_t length = strlen(text);
    snprintf(text + length, FIGURE_BYTES - length, "%s", unit);
}

static void format_bytes(double bytes, char text[FIGURE_BYTES]) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    snprintf(text, FIGURE_BYTES, "%.4g %s", bytes, units[unit]);
}

const char *output_figure(Style style, double value, char text[FIGURE_BYTES]) {
    switch (style) {
    case STYLE_TEXT: snprintf(text, FIGURE_BYTES, "%.15g", value); break;
    case STYLE_COUNT: format_count(value, text); break;
    case STYLE_ROUGH:
        if (value < 1e6)
            format_count(value, text);
        else
            snprintf(text, FIGURE_BYTES, "%.1e", value);
        break;
    case STYLE_REAL: format_real(value, "", text); break;
    case STYLE_SHARE: snprintf(text, FIGURE_BYTES, "%.1f%%", 100 * value); break;
    case STYLE_PERCENT: snprintf(text, FIGURE_BYTES, "%.1f%%", value); break;
    case STYLE_CHANGE: snprintf(text, FIGURE_BYTES, "%+.2f%%", value); break;
    case STYLE_BYTES: format_bytes(value, text); break;
    case STYLE_TIME_US:
        if (value >= 1e6)
            format_real(value / 1e6, " s", text);
        else
            format_real(value >= 1e3 ? value / 1e3 : value, value >= 1e3 ? " ms" : " us", text);
        break;
    }
    return text;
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
