/* Workloads that are tables: our own, SCALE-Sim's topologies and DeepBench's lists. The headings tell them
 * apart, and each column is given a role. */
#include "base/arith.h"
#include "workloads/convolution.h"
#include "workloads/readers/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NUMBERED_NAME_BYTES = 128 };

typedef enum { FORM_GEMM, FORM_COLUMN_MAJOR, FORM_CONVOLUTION, FORM_SCALESIM } Form;

typedef struct {
    const Table *table;
    const Problem *defaults;
    Form form;
    const char *keys[TABLE_MOST_COLUMNS]; /* our name for each column that is read as a value, else NULL */
    int name_column;
    bool has_subject; /* in some column */
} Reader;

/* Other tools' headings, and ours for them. */
static const struct {
    const char *theirs, *ours;
} synonyms[] = {
    {"layer", "name"},
    {"layer_name", "name"},
    {"名称", "name"},
    {"层名", "name"},
    {"set", "name"},
    {"repeat", "count"},
    {"repeats", "count"},
    {"batch_count", "batch"},
    {"batch_size", "batch"},
    {"data_type", "dtype"},
    {"precision", "dtype"},
    {"ifmap_height", "h"},
    {"ifmap_width", "w"},
    {"filter_height", "r"},
    {"filter_width", "s"},
    {"channels", "c"},
    {"num_filter", "k"},
    {"num_filters", "k"},
    {"strides", "stride"},
    {"filter_h", "r"},
    {"layer_batch", "batch"},
    {"layer_dtype", "dtype"},
    {"layer_b_dtype", "b_dtype"},
    {"layer_chips", "chips"},
    {"layer_layout", "layout"},
    {"filter_w", "s"},
    {"hstride", "stride_h"},
    {"wstride", "stride_w"},
    {"padding", "pad"},
    {"stride_height", "stride_h"},
    {"stride_width", "stride_w"},
};

static const char *our_name(const char *heading) {
    for (int i = 0; i < COUNT_OF(synonyms); i++)
        if (strcmp(heading, synonyms[i].theirs) == 0)
            return synonyms[i].ours;
    return heading;
}

static bool is_heading(const char *heading) {
    const char *name = our_name(heading);
    return problem_is_field(name) || convolution_is_key(name) || strcmp(name, "name") == 0;
}

/* The column with this name or, failing that, with the first synonym of it. */
static int find_column(const Table *table, const char *name) {
    int column = table_column(table, name);
    for (int i = 0; i < COUNT_OF(synonyms) && column < 0; i++)
        if (strcmp(name, synonyms[i].ours) == 0)
            column = table_column(table, synonyms[i].theirs);
    return column;
}

static bool has(const Table *table, const char *name) {
    return find_column(table, name) >= 0;
}

static Form recognise(const Table *table, const char **format) {
    if (has(table, "ifmap_height")) {
        *format = "SCALE-Sim convolution topology";
        return FORM_SCALESIM;
    }
    if (has(table, "c") && has(table, "h") && !has(table, "m")) {
        *format = has(table, "filter_w") ? "DeepBench convolution list" : "Table of convolutions";
        return FORM_CONVOLUTION;
    }
    if (has(table, "a_t") && has(table, "b_t")) {
        *format = "DeepBench GEMM list, turned from column-major to row-major";
        return FORM_COLUMN_MAJOR;
    }
    *format = has(table, "layer") || has(table, "layer_name") ? "SCALE-Sim GEMM topology" : "Table of GEMMs";
    return FORM_GEMM;
}

static bool lists_convolutions(Form form) {
    return form == FORM_CONVOLUTION || form == FORM_SCALESIM;
}

static bool is_value_key(const Table *table, Form form, const char *key) {
    if (strcmp(key, "bytes") == 0)
        return has(table, "collective");
    if (strcmp(key, "a_t") == 0 || strcmp(key, "b_t") == 0)
        return form == FORM_COLUMN_MAJOR;
    return problem_is_field(key) || strcmp(key, "count") == 0 ||
           (lists_convolutions(form) && convolution_is_key(key));
}

/* Columns that stand in place of m, n and k. */
static const char *const subjects[] = {"gemm", "conv", "attention", "pass", "collective"};

/* Of a row or, for -1, of the table. Returns its index in `subjects`, or -1. */
static int find_subject(const Table *table, int64_t row) {
    for (int i = COUNT_OF(subjects) - 1; i >= 0; i--)
        if (row < 0 ? has(table, subjects[i])
                    : *table_cell(table, row, table_column(table, subjects[i])) != '\0')
            return i;
    return -1;
}

static bool check_columns(const Table *table, Form form, Error *error) {
    const char *const needed = lists_convolutions(form) ? "chwkrs" : "mnk";
    for (const char *letter = needed; *letter && find_subject(table, -1) < 0; letter++) {
        const char name[] = {*letter, '\0'};
        if (!has(table, name) && !(*letter == 'm' && has(table, "groups")))
            return error_set(error, ERROR_INPUT, "%s:%" PRId64 ": the header has no column '%s'; it needs %s",
                             table->path, table->header_line, name,
                             lists_convolutions(form) ? "c, h, w, k, r and s" : "m, n and k");
    }
    return true;
}

static bool check_has_rows(const Table *table, Error *error) {
    return table->row_count > 0 ||
           error_set(error, ERROR_INPUT, "%s:%" PRId64 ": there are no rows below the header", table->path,
                     table->header_line);
}

static bool is_passed_over_quietly(const char *name, const WorkloadOptions *options) {
    return strcmp(name, "note") == 0 || strcmp(name, "source") == 0 || strcmp(name, "status") == 0 ||
           strncmp(name, "measured_", strlen("measured_")) == 0 ||
           (options->reads_column && options->reads_column(options->context, name));
}

static bool is_empty_column(const Table *table, int column) {
    for (int64_t row = 0; row < table->row_count; row++)
        if (*table_cell(table, row, column))
            return false;
    return true;
}

/* A sweep's `batch` or `dtype` may be a whole workload's. `layer_batch` or `layer_dtype` is then the row's.
 */
static int own_column(const Table *table, const char *key) {
    char name[sizeof "layer_b_dtype"];
    snprintf(name, sizeof name, "layer_%.7s", key);
    return problem_is_field(key) && strcmp(our_name(name), key) == 0 ? table_column(table, name) : -1;
}

static void assign_columns(Reader *reader, const WorkloadOptions *options) {
    const Table *table = reader->table;
    reader->name_column = find_column(table, "name");
    reader->has_subject = find_subject(table, -1) >= 0;
    Text ignored = {0};
    for (int column = 0; column < table->column_count; column++) {
        const char *heading = table->columns[column];
        const char *key = our_name(heading);
        const int own = own_column(table, key);
        if (own >= 0)
            reader->keys[column] = column == own ? key : NULL;
        else if (is_value_key(table, reader->form, key) && find_column(table, key) == column)
            reader->keys[column] = key;
        else if (!*heading && !is_empty_column(table, column))
            text_printf(&ignored, ", %d (no heading)", column + 1);
        else if (*heading && column != reader->name_column && !is_passed_over_quietly(heading, options))
            text_printf(&ignored, ", '%s'%s", heading,
                        strcmp(heading, "sparsity") == 0 ? " (layers are taken as dense)"
                        : strcmp(heading, "transa") == 0
                            ? " (sizes are taken as row-major, unlike a BLAS call's)"
                            : "");
    }
    if (ignored.length > 0)
        warnings_emit(options->warnings, "%s:%" PRId64 ": ignoring column%s %s", table->path,
                      table->header_line, strchr(ignored.data + 1, ',') ? "s" : "",
                      ignored.data + strlen(", "));
    text_free(&ignored);
}

static bool parse_flag(const char *text, bool *flag, Error *error) {
    static const char *const words[] = {"0", "1", "n", "t", "false", "true", "no", "yes"};
    for (int i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *flag = i % 2 == 1;
            return true;
        }
    }
    return error_set(error, ERROR_INPUT, "a transpose is 0 or 1, not '%.64s'", text);
}

static bool set_value(Form form, const char *key, const char *value, Layer *layer, Error *error) {
    Problem *problem = &layer->problem;
    if (strcmp(key, "count") == 0)
        return extent_parse(key, value, 1, &layer->count, error);
    if (strcmp(key, "a_t") == 0)
        return parse_flag(value, &problem->a_transposed, error);
    if (strcmp(key, "b_t") == 0)
        return parse_flag(value, &problem->b_transposed, error);
    if (lists_convolutions(form) && strcmp(key, "batch") == 0)
        return extent_parse(key, value, 1, &problem->convolution.n, error);
    if (lists_convolutions(form) && convolution_is_key(key))
        return convolution_set(&problem->convolution, key, value, error);
    return problem_set(problem, key, value, error);
}

/* Reads every cell that it can, so that a bad row can still be shown, and keeps the first fault. */
static bool read_cells(const Reader *reader, int64_t row, Layer *layer, Error *fault) {
    const Table *table = reader->table;
    bool ok = table_check_row(table, row, fault);
    for (int column = 0; column < table->column_count; column++) {
        if (!reader->keys[column] || !*table_cell(table, row, column))
            continue;
        Error *const first_fault = ok ? fault : NULL;
        char number[TABLE_NUMBER_BYTES];
        const char *value = strcmp(reader->keys[column], "groups") == 0 && !lists_convolutions(reader->form)
                                ? table_cell(table, row, column) /* which lasts as long as the layer */
                                : table_value(table, row, column, number, first_fault);
        if (!value || !table_check_whole(table, row, column, first_fault))
            ok = false;
        else if (!set_value(reader->form, reader->keys[column], value, layer, first_fault))
            ok = table_locate(table, row, column, first_fault);
    }
    return ok;
}

static bool read_layer(const Reader *reader, int64_t row, const char *name, Layer *layer, Error *fault) {
    Problem *problem = &layer->problem;
    *layer = (Layer){.count = 1, .problem = *reader->defaults};
    if (lists_convolutions(reader->form)) {
        problem->is_convolution = true;
        problem->convolution = convolution_default();
        problem->convolution.n = problem->batch;
    }
    if (problem->is_convolution || (reader->has_subject && find_subject(reader->table, row) > 0))
        problem->batch = 1;
    const bool cells_read = read_cells(reader, row, layer, fault);
    /* Lists of layers say groups=1 of each that is not a grouped convolution. */
    if (problem->groups.length == 1 && *problem->groups.text == '1' &&
        (problem->m > 1 || problem->is_convolution || problem->kind != PROBLEM_PRODUCT))
        problem->groups = (GroupRows){0};
    if (reader->form == FORM_COLUMN_MAJOR)
        problem_from_column_major(problem);
    if (!cells_read)
        return false;
    if (reader->form == FORM_SCALESIM && !scalesim_follow(name, &problem->convolution, fault))
        return table_locate(reader->table, row, -1, fault);
    return problem_finish(problem, fault) || table_locate(reader->table, row, -1, fault);
}

static bool is_sum_or_empty(const Table *table, int64_t row, int column) {
    double total = 0, value = 0;
    if (!table_number(table, row, column, &total, NULL))
        return true;
    for (int64_t above = 0; above < row; above++)
        total -= table_number(table, above, column, &value, NULL) ? value : 0;
    return total == 0;
}

/* A spreadsheet's sums would otherwise pass for one more, very large, layer. A layer may have such a name
 * too, so the figures must bear it out; our own results have no such row. */
static bool ends_in_totals(const Table *table) {
    static const char *const words[] = {"total", "totals", "sum", "grand total", "合计", "总计"};
    const int64_t last = table->row_count - 1;
    if (last < 1 || *table_cell(table, last, table_column(table, "status")) || find_subject(table, last) >= 0)
        return false;
    for (int i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(table_cell(table, last, 0), words[i]) == 0)
            return is_sum_or_empty(table, last, find_column(table, "k"));
    return false;
}

static void warn_of_skipped_rows(Table *table, const Warnings *warnings) {
    if (table->skipped_count > 0)
        warnings_emit(warnings,
                      "%s:%" PRId64 ": passing over %" PRId64
                      " line%s of numbers above the header or after a '#'; "
                      "put quotes round a name that starts with '#'",
                      table->path, table->first_skipped_line, table->skipped_count,
                      table->skipped_count == 1 ? "" : "s");
    if (ends_in_totals(table)) {
        table->row_count--;
        warnings_emit(warnings, "%s:%" PRId64 ": passing over the row of totals", table->path,
                      table->rows[table->row_count].line);
    }
}

bool layer_table_read(const char *path, const char *text, const WorkloadOptions *options, Workload *workload,
                      Error *error) {
    Table *table = &workload->table;
    if (!table_parse_loosely(path, text, is_heading, table, error))
        return false;
    scalesim_name_columns(table);
    const char *format = NULL;
    Reader reader = {table, &options->defaults, recognise(table, &format)};
    if (!table_check_headings(table, error) || !check_columns(table, reader.form, error))
        return false;
    workload->format = format;
    warn_of_skipped_rows(table, options->warnings);
    if (!check_has_rows(table, error))
        return false;
    assign_columns(&reader, options);
    for (int column = 0; column < table->column_count; column++)
        if (reader.keys[column] && strcmp(reader.keys[column], "beta") != 0 &&
            strcmp(reader.keys[column], "alpha") != 0)
            table_expect_whole(table, column);
    for (int64_t row = 0; row < table->row_count; row++) {
        const char *name = table_cell(table, row, reader.name_column);
        char numbered[NUMBERED_NAME_BYTES];
        if (reader.name_column >= 0 && strcmp(table->columns[reader.name_column], "set") == 0) {
            text_copy(numbered, sizeof numbered / 2, name); /* a DeepBench set holds many layers */
            snprintf(numbered + strlen(numbered), sizeof numbered / 2, " %" PRId64, row + 1);
            name = numbered;
        }
        Layer layer;
        Error fault;
        const bool ok = read_layer(&reader, row, name, &layer, &fault);
        if (!workload_add(workload, name, layer.count, &layer.problem, ok ? NULL : &fault, error))
            return false;
        workload->layers[row].line = table->rows[row].line;
    }
    return true;
}
