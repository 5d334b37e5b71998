/* Results on standard output. Commands may also printf: the frame checks the stream when they end. */
#ifndef TOOL_CLI_OUTPUT_H
#define TOOL_CLI_OUTPUT_H

#include "base/figure.h"
#include "base/text.h"

#include <jansson.h>

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_YAML } Format;

/* Flushes. A full disk is ERROR_SYSTEM; a closed pipe is ERROR_INTERRUPTED, which ends the program quietly.
 */
bool output_check(Error *error);

/* One record as JSON, or as a CSV header and row of its scalar fields. Releases it; NULL is out of memory. */
bool output_record(Format format, json_t *record, Error *error);

/* Replaces a file with the text, which it frees. "-" is standard output. */
bool output_file(const char *path, Text *text, Error *error);

/* ---- Text for people ---- */

enum { OUTPUT_COLUMNS = 100 };

/* "  label      text", wrapped under itself at spaces. */
void output_field(const char *label, const char *format, ...) PRINTF_LIKE(2, 3);
/* Text wrapped at spaces; the cursor is already at column `indent`. Ends the line. */
void output_wrapped(const char *text, int indent);

/* ---- Tables. Rows are records with the same fields, printed as they come, so memory stays flat. ---- */

enum { TABLE_MOST_SHOWN = 24 };

/* Text shows only these fields, and leaves out a column that is empty throughout. CSV shows every scalar
 * field of the first row, and JSON a list of the whole records. */
typedef struct {
    Format format;
    const Column *columns;
    int column_count;
    int indent; /* of text */
    /* The rest starts as zero: */
    int64_t count;
    json_t *first;   /* CSV: the row that gave the header */
    json_t *waiting; /* text: rows held back to find the columns' widths */
    int widths[TABLE_MOST_SHOWN];
} Rows;

/* Releases `row`; NULL is out of memory. */
bool rows_add(Rows *rows, json_t *row, Error *error);
/* Finishes the table. Call it after a failure too, with a NULL `error`. */
bool rows_end(Rows *rows, Error *error);
/* Prints a list of rows that stays the caller's, and finishes the table. */
bool rows_print(Rows *rows, const json_t *list, Error *error);

#endif
