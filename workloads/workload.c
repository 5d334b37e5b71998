#include "workloads/workload.h"

#include "base/file.h"
#include "workloads/readers/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_SUITES = 16 };

bool workload_add(Workload *workload, const char *name, int64_t count, const Problem *problem,
                  const Error *fault, Error *error) {
    const int64_t used = workload->layer_count;
    if (used == TABLE_MOST_ROWS)
        return error_set(error, ERROR_INPUT, "a workload may have at most %d layers", TABLE_MOST_ROWS);
    if ((used & (used - 1)) == 0) { /* the array is full at every power of two */
        Layer *layers = realloc(workload->layers, (size_t)(used ? 2 * used : 1) * sizeof *layers);
        if (!layers)
            return error_out_of_memory(error);
        workload->layers = layers;
    }
    Layer *layer = &workload->layers[workload->layer_count++];
    *layer = (Layer){strdup(name), count, *problem, fault ? strdup(fault->message) : NULL};
    if (fault && problem->m > 0 && problem->n > 0 && problem->k > 0) {
        layer->problem.m = layer->problem.n = layer->problem.k = 0;
        layer->problem.is_convolution = false;
    }
    return (layer->name && (layer->fault || !fault)) || error_out_of_memory(error);
}

/* A column-major C is the row-major transpose of C, and (A B)' = B' A'. So the operands change places, and
 * each keeps its own transpose flag. */
void problem_from_column_major(Problem *problem) {
    const Problem given = *problem;
    problem->m = given.n;
    problem->n = given.m;
    problem->a_transposed = given.b_transposed;
    problem->b_transposed = given.a_transposed;
}

bool workload_parse(const char *path, const char *text, const WorkloadOptions *options, Workload *workload,
                    Error *error) {
    *workload = (Workload){0};
    return bench_recognise(text) ? bench_read(path, text, options, workload, error)
                                 : layer_table_read(path, text, options, workload, error);
}

static bool unknown_source(const char *source, Error *error) {
    const char *names[MOST_SUITES];
    int count = 0;
    for (; count < MOST_SUITES && workload_suite(count); count++)
        names[count] = workload_suite(count)->name;
    return text_unknown_name(error, "file or built-in workload", source, names, count);
}

bool workload_load(const char *source, const WorkloadOptions *options, Workload *workload, Error *error) {
    *workload = (Workload){0};
    struct stat status = {0};
    const bool absent = stat(source, &status) != 0 && errno == ENOENT;
    const int suite = suite_find(source);
    if (suite >= 0 && (absent || S_ISDIR(status.st_mode)))
        return suite_read(suite, options, workload, error);
    if (absent && !strpbrk(source, "./") && strcmp(source, "-") != 0)
        return unknown_source(source, error);
    Text text = {0};
    const bool ok = file_read_text(source, TABLE_MOST_BYTES, &text, error) &&
                    workload_parse(source, text_string(&text), options, workload, error);
    text_free(&text);
    return ok;
}

void workload_free(Workload *workload) {
    for (int64_t i = 0; i < workload->layer_count; i++) {
        free(workload->layers[i].name);
        free(workload->layers[i].fault);
    }
    free(workload->layers);
    table_free(&workload->table);
    *workload = (Workload){0};
}
