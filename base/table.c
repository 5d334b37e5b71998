#include "base/table.h"

#include "base/arith.h"
#include "base/table_number.h"
#include "base/table_record.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_SEARCH_LINES = 200, HEADING_BYTES = 96, CELLS_IN_A_SHAPE = 3 };

struct TableCells {
    char headings[TABLE_MOST_COLUMNS][HEADING_BYTES];
    char separator;
    unsigned marks_shown; /* by cells that read with one decimal mark only */
    Text bytes;           /* every cell, each with its NUL */
    Text starts;          /* for each cell a uint32_t, its offset in `bytes` */
    int64_t row_capacity;
};

/* "Measured (ns)" gives "measured_ns". */
static void name_heading(const char *cell, char heading[HEADING_BYTES]) {
    size_t length = 0;
    bool gap = false;
    for (; *cell && length + 2 < HEADING_BYTES; cell++) {
        const unsigned char c = (unsigned char)*cell;
        const bool no_break_space = c == 0xC2 && (unsigned char)cell[1] == 0xA0;
        cell += no_break_space;
        if (no_break_space || (c < 0x80 && !isalnum(c) && c != '.')) {
            gap = length > 0;
            continue;
        }
        if (gap)
            heading[length++] = '_';
        heading[length++] = (char)(c < 0x80 ? tolower(c) : c);
        gap = false;
    }
    while (length > 0 && ((unsigned char)*cell & 0xC0U) == 0x80U) { /* cut within a character */
        length--;
        cell--;
    }
    heading[length] = '\0';
}

static int count_headings(const Records *records, TableHeading is_heading) {
    int count = 0;
    for (int i = 0; i < records->count; i++) {
        char heading[HEADING_BYTES];
        name_heading(records_cell(records, i), heading);
        count += is_heading(heading);
    }
    return count;
}

static bool has_numbers(const Records *records, int wanted) {
    for (int i = 0; i < records->count && wanted > 0; i++)
        wanted -= number_marks(records_cell(records, i)) != 0;
    return wanted == 0;
}

/* A spreadsheet's #N/A or #REF! is a bad cell, and opens no remark. */
static bool is_remark(const char *line) {
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    const size_t capitals = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const char after = line[1 + capitals];
    return strncmp(line, "#N/A", 4) != 0 && !(capitals > 0 && (after == '!' || after == '?'));
}

/* An empty line, or the rule or code fence of a table pasted from Markdown. */
static bool is_decoration(const char *line) {
    const char after = line[strspn(line, "-=|:+ \t")];
    return after == '\n' || after == '\0' || strncmp(line, "```", 3) == 0;
}

/* Higher for a likelier header. Spaces also part the words of a title, and those of one heading, so they
 * cannot outscore a real separator that yields a shape. */
static int header_score(const char *line, char separator, int known) {
    if (known == 0 || (separator == ' ' && strcspn(line, ",;\t|") < strcspn(line, "\n")))
        return 0;
    const int score = separator == ' ' ? 4 * (int)min64(known, CELLS_IN_A_SHAPE) : 4 * known + 2;
    return score + !is_remark(line);
}

/* Takes the likeliest line above the first row of numbers, and the separator that makes it so. */
static bool find_header(Table *table, const char *text, TableHeading is_heading, Records *records) {
    int best_score = 0;
    int best_known = 0;
    bool in_rows = false;
    for (int64_t line = 1; *text && line <= HEADER_SEARCH_LINES && !in_rows; line++) {
        for (const char *separator = ",;\t| "; *separator; separator++) {
            records->rest = text;
            records_next(records, *separator);
            const int known = count_headings(records, is_heading);
            const int score = header_score(text, *separator, known);
            if (score > best_score) {
                best_score = score;
                best_known = known;
                table->header_line = line;
                table->cells->separator = *separator;
            } else if (*separator == table->cells->separator && best_known > 1 && !is_remark(text)) {
                in_rows = has_numbers(records, CELLS_IN_A_SHAPE);
            }
        }
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return best_score > 0;
}

static bool take_header(Table *table, const Records *records, Error *error) {
    if (records->count > TABLE_MOST_COLUMNS)
        return error_set(error, ERROR_INPUT, "the header has more than %d columns", TABLE_MOST_COLUMNS);
    for (int i = 0; i < records->count; i++) {
        char *heading = table->cells->headings[i];
        name_heading(records_cell(records, i), heading);
        table->columns[table->column_count++] = heading;
    }
    return true;
}

static bool repeats_header(const Table *table, const Records *records) {
    for (int i = 0; i < records->count && i < table->column_count; i++) {
        char heading[HEADING_BYTES];
        name_heading(records_cell(records, i), heading);
        if (strcmp(heading, table->columns[i]) != 0)
            return false;
    }
    return records->count == table->column_count;
}

static bool take_row(Table *table, const Records *records, int64_t line, Error *error) {
    struct TableCells *cells = table->cells;
    if (table->row_count == TABLE_MOST_ROWS)
        return error_set(error, ERROR_INPUT, "a table may have at most %d rows", TABLE_MOST_ROWS);
    if (table->row_count == cells->row_capacity) {
        cells->row_capacity = 2 * cells->row_capacity + 64;
        TableRow *rows = realloc(table->rows, (size_t)cells->row_capacity * sizeof *rows);
        if (!rows)
            return error_out_of_memory(error);
        table->rows = rows;
    }
    TableRow *row = &table->rows[table->row_count++];
    *row = (TableRow){line, (int64_t)(cells->starts.length / sizeof(uint32_t)), 0, records->quote_is_open};
    for (; row->count < records->count; row->count++) {
        const char *cell = records_cell(records, row->count);
        if (row->count >= table->column_count && *cell == '#')
            break;
        const uint32_t start = (uint32_t)cells->bytes.length;
        text_append(&cells->starts, (const char *)&start, sizeof start);
        text_append(&cells->bytes, cell, strlen(cell) + 1);
        const unsigned marks = strpbrk(cell, ".,") ? number_marks(cell) : 0;
        cells->marks_shown |= marks == MARK_EITHER ? 0 : marks;
    }
    return !(cells->starts.failed || cells->bytes.failed) || error_out_of_memory(error);
}

static bool take_record(Table *table, Records *records, TableHeading is_heading, Error *error) {
    const char *const text = records->rest;
    const int64_t line = records->line;
    records_next(records, table->cells->separator);
    if (line < table->header_line && records->line > table->header_line) { /* a title with an open quote */
        records->rest = text + strcspn(text, "\n") + 1;
        records->line = line + 1;
        return true;
    }
    if (line == table->header_line)
        return take_header(table, records, error);
    if (records->count == 0 || is_decoration(text) || repeats_header(table, records))
        return true;
    if (line < table->header_line || is_remark(text)) {
        if (has_numbers(records, CELLS_IN_A_SHAPE - 1) && table->skipped_count++ == 0)
            table->first_skipped_line = line;
        return true;
    }
    if (!has_numbers(records, 1) && count_headings(records, is_heading) >= CELLS_IN_A_SHAPE)
        return error_set(error, ERROR_INPUT,
                         "this header differs from the one on line %" PRId64 "; give each table its own file",
                         table->header_line);
    return take_row(table, records, line, error);
}

static bool take_records(Table *table, const char *text, TableHeading is_heading, Records *records,
                         Error *error) {
    if (!text[strspn(text, " \t\n")])
        return error_set(error, ERROR_INPUT, "%s: the file is empty", table->path);
    if (!find_header(table, text, is_heading, records) && !records->bytes.failed)
        return error_set(error, ERROR_INPUT,
                         "%s: found no header, a line that names the columns, such as m,n,k", table->path);
    records->rest = text;
    records->line = 1;
    while (*records->rest && !records->bytes.failed) {
        const int64_t line = records->line;
        if (!take_record(table, records, is_heading, error))
            return error_prefix(error, "%s:%" PRId64 ": ", table->path, line);
    }
    return !records->bytes.failed || error_out_of_memory(error);
}

bool table_parse_loosely(const char *path, const char *text, TableHeading is_heading, Table *table,
                         Error *error) {
    *table = (Table){.path = strdup(path), .cells = calloc(1, sizeof *table->cells)};
    if (!table->path || !table->cells)
        return error_out_of_memory(error);
    Records records = {0};
    const bool ok = take_records(table, text, is_heading, &records, error);
    records_free(&records);
    return ok;
}

bool table_check_headings(const Table *table, Error *error) {
    for (int i = 0; i < table->column_count; i++) {
        const int twin = table_column(table, table->columns[i]);
        if (*table->columns[i] && twin < i)
            return error_set(error, ERROR_INPUT, "%s:%" PRId64 ": columns %d and %d are both called '%s'",
                             table->path, table->header_line, twin + 1, i + 1, table->columns[i]);
    }
    return true;
}

bool table_parse(const char *path, const char *text, TableHeading is_heading, Table *table, Error *error) {
    return table_parse_loosely(path, text, is_heading, table, error) && table_check_headings(table, error);
}

void table_free(Table *table) {
    if (table->cells) {
        text_free(&table->cells->bytes);
        text_free(&table->cells->starts);
    }
    free(table->cells);
    free(table->rows);
    free(table->path);
    *table = (Table){0};
}

int table_column(const Table *table, const char *name) {
    for (int i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i], name) == 0)
            return i;
    return -1;
}

bool table_locate(const Table *table, int64_t row, int column, Error *error) {
    if (column >= 0)
        error_prefix(error, "column %d (%s): ", column + 1, table->columns[column]);
    return error_prefix(error, "%s:%" PRId64 ": ", table->path, table->rows[row].line);
}

bool table_check_row(const Table *table, int64_t row, Error *error) {
    const TableRow *cells = &table->rows[row];
    int count = cells->count;
    while (count > table->column_count && !*table_cell(table, row, count - 1))
        count--;
    if (cells->quote_is_open)
        error_set(error, ERROR_INPUT, "column %d: a quote is never closed", count);
    else if (count > table->column_count)
        error_set(
            error, ERROR_INPUT,
            "column %d: the header has only %d columns; put quotes round a cell that holds the separator",
            count, table->column_count);
    else
        return true;
    return table_locate(table, row, -1, error);
}

bool table_check_whole(const Table *table, int64_t row, int column, Error *error) {
    static const char digits[] = "0123456789";
    const char *before = table_cell(table, row, column - 1), *cell = table_cell(table, row, column);
    if (table->cells->separator != ',' || *cell != '0' || strspn(cell, digits) != 3 || cell[3] ||
        *before == '0' || !*before || before[strspn(before, digits)] || strlen(before) > 3)
        return true;
    error_set(error, ERROR_INPUT,
              "'%s,%s' could be one number; leave out thousands separators and leading zeroes", before, cell);
    return table_locate(table, row, column, error);
}

const char *table_cell(const Table *table, int64_t row, int column) {
    if (column < 0 || column >= table->rows[row].count)
        return "";
    uint32_t start = 0;
    memcpy(&start, table->cells->starts.data + (size_t)(table->rows[row].first + column) * sizeof start,
           sizeof start);
    return table->cells->bytes.data + start;
}

void table_expect_whole(Table *table, int column) {
    if (table->cells->separator == ',') /* there "1.024" is a slip, and not a thousand */
        return;
    for (int64_t row = 0; row < table->row_count && table->cells->marks_shown == 0; row++) {
        const char *cell = table_cell(table, row, column);
        const char *mark = strpbrk(cell, ".,");
        if (mark && number_marks(cell) == MARK_EITHER && strcmp(mark + 1, "000") != 0 && !strpbrk(cell, "eE"))
            table->cells->marks_shown = *mark == ',' ? MARK_POINT : MARK_COMMA;
    }
}

/* For a cell such as "1,024" that reads with either mark, or 0 if there is no telling. */
static unsigned likely_mark(const struct TableCells *cells, const char *cell) {
    if (cells->marks_shown != 0)
        return cells->marks_shown == MARK_EITHER ? 0 : cells->marks_shown;
    if (cells->separator == ',')
        return MARK_POINT;
    /* Programs write 12.345 between tabs. Only a size such as 2.000 could then be misread in silence. */
    return cells->separator != ';' && strchr(cell, '.') && !strstr(cell, ".000") ? MARK_POINT : 0;
}

const char *table_value(const Table *table, int64_t row, int column, char number[TABLE_NUMBER_BYTES],
                        Error *error) {
    const char *cell = table_cell(table, row, column);
    if (number_is_plain(cell) && strlen(cell) < TABLE_NUMBER_BYTES)
        return memcpy(number, cell, strlen(cell) + 1);
    char with_comma[TABLE_NUMBER_BYTES];
    const bool point_reads = number_rewrite(cell, MARK_POINT, number);
    if (!number_rewrite(cell, MARK_COMMA, with_comma))
        return point_reads ? number : cell;
    const unsigned mark = !point_reads                      ? MARK_COMMA
                          : strcmp(number, with_comma) == 0 ? MARK_POINT
                                                            : likely_mark(table->cells, cell);
    if (mark == MARK_COMMA)
        text_copy(number, TABLE_NUMBER_BYTES, with_comma);
    if (mark != 0)
        return number;
    error_set(error, ERROR_INPUT,
              "'%s' could be %s or %s; leave out thousands separators, or add a 0 after the decimals", cell,
              number, with_comma);
    table_locate(table, row, column, error);
    return NULL;
}

bool table_number(const Table *table, int64_t row, int column, double *value, Error *error) {
    char number[TABLE_NUMBER_BYTES];
    const char *text = table_value(table, row, column, number, error);
    if (!text)
        return false;
    *value = text == number ? strtod(number, NULL) : NAN;
    if (isfinite(*value))
        return true;
    if (*text)
        error_set(error, ERROR_INPUT, "'%.64s' is not a number", text);
    else
        error_set(error, ERROR_INPUT, "the cell is empty");
    return table_locate(table, row, column, error);
}
