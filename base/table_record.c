#include "base/table_record.h"

#include "base/arith.h"

#include <string.h>

/* Past this, an open quote is taken for a slip and not for a long cell. */
enum { MOST_LINES_IN_RECORD = 64 };

static int is_space(unsigned char c) {
    return c == ' ' || c == '\t';
}

/* The length of the blank that `text` starts with or, if `at_end`, ends with. */
static size_t blank_length(const char *text, size_t length, bool at_end) {
    static const char *const blanks[] = {" ", "\t", "\n", "\u00a0", "\u3000", "\u200b", "\ufeff"};
    if (length == 0)
        return 0;
    const unsigned char edge = (unsigned char)text[at_end ? length - 1 : 0];
    for (int i = 0; i < COUNT_OF(blanks) && (edge <= ' ' || edge >= 0x80); i++) {
        const size_t size = strlen(blanks[i]);
        if (size <= length && memcmp(at_end ? text + length - size : text, blanks[i], size) == 0)
            return size;
    }
    return 0;
}

static void on_cell(void *bytes, size_t length, void *context) {
    Records *records = context;
    if (!bytes && csv_get_delim(&records->parser) == ' ')
        return;
    const char *text = bytes ? bytes : "";
    for (size_t blank; (blank = blank_length(text, length, false)) > 0; length -= blank)
        text += blank;
    for (size_t blank; (blank = blank_length(text, length, true)) > 0;)
        length -= blank;
    if (length >= 2 && text[0] == '\'' && strchr("=+-@", text[1])) {
        text++;
        length--;
    }
    if (records->seen <= TABLE_MOST_COLUMNS) {
        records->starts[records->seen++] = records->bytes.length;
        text_append(&records->bytes, text, length);
        text_append(&records->bytes, "", 1);
    }
    if (length > 0)
        records->count = records->seen;
}

static void on_end(int terminator, void *context) {
    (void)terminator;
    ((Records *)context)->ended = true;
}

static void restart(Records *records, char separator, unsigned char options) {
    csv_set_opts(&records->parser, 0);
    csv_fini(&records->parser, NULL, NULL, NULL);
    csv_set_opts(&records->parser, options | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&records->parser, (unsigned char)separator);
    records->bytes.length = 0;
    records->count = records->seen = 0;
    records->ended = false;
}

/* False if the parser rejects the line. */
static bool feed_line(Records *records) {
    const char *line = records->rest;
    const size_t length = strcspn(line, "\n");
    records->rest += length + (line[length] == '\n');
    records->line++;
    const bool fed = csv_parse(&records->parser, line, length, on_cell, on_end, records) == length &&
                     csv_parse(&records->parser, "\n", 1, on_cell, on_end, records) == 1;
    if (!fed && csv_error(&records->parser) != CSV_EPARSE)
        records->bytes.failed = true;
    return fed;
}

/* Only a well-formed record may span lines. Otherwise one stray quote would swallow the rows below it. */
void records_next(Records *records, char separator) {
    if (!records->parser.realloc_func) {
        csv_init(&records->parser, 0);
        csv_set_space_func(&records->parser, is_space);
        csv_set_blk_size(&records->parser, 1 << 16);
    }
    const char *const start = records->rest;
    const int64_t first_line = records->line;
    restart(records, separator, CSV_STRICT);
    while (feed_line(records) && !records->ended && *records->rest &&
           records->line - first_line < MOST_LINES_IN_RECORD) {
    }
    if (!records->ended) {
        records->rest = start;
        records->line = first_line;
        restart(records, separator, 0);
        feed_line(records);
    }
    records->quote_is_open = !records->ended;
    if (records->quote_is_open)
        csv_fini(&records->parser, on_cell, NULL, records);
    if (records->bytes.failed)
        records->count = 0;
}

const char *records_cell(const Records *records, int index) {
    return index < records->count ? records->bytes.data + records->starts[index] : "";
}

void records_free(Records *records) {
    csv_free(&records->parser);
    text_free(&records->bytes);
}
