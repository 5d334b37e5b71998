/* Records as JSON and CSV text. */
#include "studies/cases/record.h"

#include <string.h>

enum { SIGNIFICANT_DIGITS = 12 };

static int append_piece(const char *bytes, size_t length, void *text) {
    text_append(text, bytes, length);
    return 0;
}

void record_json(const json_t *record, size_t flags, Text *text) {
    flags |= JSON_REAL_PRECISION(SIGNIFICANT_DIGITS) | JSON_ENCODE_ANY;
    text->failed |= json_dump_callback(record, append_piece, text, flags) != 0;
}

static void append_cell(Text *text, const char *cell) {
    const char first = cell[strspn(cell, "'")];
    const bool is_formula = first && strchr("=+-@\t\r", first);
    /* Other separators and comment marks are quoted too, so that no reader has to guess. */
    const bool quoted = strpbrk(cell, ",\"\n\r;\t|#") || cell[0] == ' ';
    if (quoted)
        text_append(text, "\"", 1);
    if (is_formula)
        text_append(text, "'", 1);
    for (const char *quote = strchr(cell, '"'); quote; quote = strchr(cell, '"')) {
        text_append(text, cell, (size_t)(quote + 1 - cell));
        text_append(text, "\"", 1);
        cell = quote + 1;
    }
    text_append(text, cell, strlen(cell));
    if (quoted)
        text_append(text, "\"", 1);
}

static void append_value(Text *text, const json_t *value) {
    char number[40] = "";
    if (json_is_string(value))
        append_cell(text, json_string_value(value));
    else if (json_is_integer(value))
        snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        snprintf(number, sizeof number, "%.*g", SIGNIFICANT_DIGITS, json_real_value(value));
    else if (json_is_boolean(value))
        number[0] = json_is_true(value) ? '1' : '0';
    if (*number)
        text_append(text, number, strlen(number));
}

/* Columns before `status` are a sweep's varied keys, whatever their names. */
static bool add_columns(const json_t *first, bool later, json_t *columns) {
    const char *field = NULL;
    const json_t *value = NULL;
    bool is_in_result = false;
    json_object_foreach((json_t *)first, field, value) {
        is_in_result |= strcmp(field, "status") == 0;
        if (json_is_object(value) || json_is_array(value) ||
            (is_in_result && field_is(FIELD_IS_LATER, field)) != later)
            continue;
        if (json_array_append_new(columns, json_string_nocheck(field)) != 0)
            return false;
    }
    return true;
}

json_t *record_csv_columns(const json_t *first) {
    json_t *columns = json_array();
    if (add_columns(first, false, columns) && add_columns(first, true, columns))
        return columns;
    json_decref(columns);
    return NULL;
}

/* Most columns follow each other as the fields do, so the field at `*next` is tried before any is looked up.
 */
static const json_t *next_field(json_t *row, void **next, const char *name) {
    void *field =
        *next && strcmp(json_object_iter_key(*next), name) == 0 ? *next : json_object_iter_at(row, name);
    *next = json_object_iter_next(row, field);
    return json_object_iter_value(field);
}

/* A NULL row is the header. */
static void append_line(const json_t *columns, const json_t *row, Text *text) {
    const size_t count = json_array_size(columns);
    text->failed |= !columns;
    void *next = NULL;
    for (size_t i = 0; i < count; i++) {
        const json_t *name = json_array_get(columns, i);
        text_append(text, ",", i > 0 ? 1 : 0);
        append_value(text, row ? next_field((json_t *)row, &next, json_string_value(name)) : name);
    }
    text_append(text, "\n", 1);
}

void record_csv_header(const json_t *columns, Text *text) {
    append_line(columns, NULL, text);
}

void record_csv_row(const json_t *columns, const json_t *row, Text *text) {
    append_line(columns, row, text);
}
