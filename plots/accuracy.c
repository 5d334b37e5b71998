/* Predicted against measured, and the spread of each series' error. */
#include "plots/chart.h"

#include <math.h>
#include <stdlib.h>

enum { HEIGHT_PX = 500, KEY_ROW_PX = 18 };

/* The error axis shows this share of every series, so that one outlier does not flatten the rest. */
#define SHARE_SHOWN 0.98

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The last series takes in all that there are no more colours for. */
static int series_of(json_t *names, const json_t *point) {
    const int index = index_or_add(names, text_at(point, 0), CHART_MOST_SERIES - 1);
    return index >= 0 ? index : index_or_add(names, "others", CHART_MOST_SERIES);
}

/* Fills `errors` with the series' absolute errors in percent, in order, and returns how many. */
static size_t sorted_errors(const json_t *points, json_t *names, int series, double *errors) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        if (series_of(names, point) == series)
            errors[count++] = 100 * fabs(number_at(point, 2) / number_at(point, 1) - 1);
    }
    qsort(errors, count, sizeof *errors, ascending);
    return count;
}

static void write_spread(const json_t *points, json_t *names, Chart *chart) {
    double *errors = calloc(json_array_size(points), sizeof *errors);
    if (!errors) {
        chart->text.failed = true;
        return;
    }
    json_t *titles = json_array();
    double high_percent = 1;
    chart_table(chart, "spread", "series, absolute error (%), cases within it (%)");
    for (int series = 0; series < (int)json_array_size(names); series++) {
        const size_t count = sorted_errors(points, names, series, errors);
        double sum = 0;
        chart_row(chart, "idd", series + 1, 0.0, 0.0);
        for (size_t i = 0; i < count; i++) {
            chart_row(chart, "idd", series + 1, errors[i], 100 * (double)(i + 1) / (double)count);
            sum += errors[i];
        }
        high_percent = fmax(high_percent, 1.05 * errors[(size_t)(SHARE_SHOWN * (double)count)]);
        const char *name = text_at(names, (size_t)series);
        json_array_append_new(titles,
                              json_sprintf("%s%s%zu case%s, mean error %.1f%%", name, *name ? ": " : "",
                                           count, count == 1 ? "" : "s", sum / (double)count));
    }
    chart_strings(chart, "series", titles);
    chart_number(chart, "error_high", high_percent);
    json_decref(titles);
    free(errors);
}

void chart_accuracy(const json_t *findings, Chart *chart) {
    const json_t *comparison = json_object_get(findings, "comparison");
    const json_t *points = json_object_get(comparison, "points");
    json_t *names = json_array();
    double low = INFINITY;
    double high = 0;
    chart_table(chart, "cases", "series, measured, predicted");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const double measured = number_at(point, 1);
        const double predicted = number_at(point, 2);
        chart_row(chart, "idd", series_of(names, point) + 1, measured, predicted);
        low = fmin(low, fmin(measured, predicted));
        high = fmax(high, fmax(measured, predicted));
    }
    write_spread(points, names, chart);
    const double room = 1.05 * pow(high / low, 0.03);
    chart_number(chart, "low", low / room);
    chart_number(chart, "high", high * room);
    chart_number(chart, "cases", (double)json_array_size(points));
    chart_string(chart, "measured_label", text_of(comparison, "measured_label"));
    chart_string(chart, "predicted_label", text_of(comparison, "predicted_label"));
    chart->height_px = HEIGHT_PX + KEY_ROW_PX * (int)json_array_size(names);
    json_decref(names);
}
