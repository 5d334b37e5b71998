/* The plots that are horizontal bars: named amounts, the breakdown of time, and the search's funnel. */
#include "base/arith.h"
#include "plots/chart.h"

#include <math.h>
#include <stdio.h>

enum { MOST_BARS = 40, FRAME_PX = 110, LEAST_HEIGHT_PX = 200, SEARCH_HEIGHT_PX = 340 };

/* What a script needs to lay out the rows written so far. */
typedef struct {
    int count, label_width_px;
} Rows;

static int add_row(Rows *rows, const char *label) {
    rows->label_width_px = (int)max64(rows->label_width_px, label_width_px(label));
    return rows->count++;
}

static void finish_rows(Chart *chart, Rows rows, int least_height_px) {
    chart_number(chart, "rows", rows.count);
    chart_number(chart, "label_width", rows.label_width_px);
    chart->height_px = (int)max64(least_height_px, FRAME_PX + CHART_ROW_PX * rows.count);
}

/* An axis label that owns up to rows that there is no room for. */
static void label_axis(Chart *chart, const char *label, size_t total) {
    Text text = {0};
    text_printf(&text, "%s", label);
    if (total > MOST_BARS)
        text_printf(&text, "; the largest %d of %zu", MOST_BARS, total);
    chart_string(chart, "value_label", text_string(&text));
    text_free(&text);
}

void chart_bars(const json_t *findings, Chart *chart) {
    const json_t *part = json_object_get(findings, "bars");
    const json_t *bars = json_object_get(part, "rows");
    Rows rows = {0};
    double low = 0;
    double high = 0;
    chart_table(chart, "bars", "row, name, value, label");
    for (size_t i = 0; i < json_array_size(bars); i++) {

        const char *name = text_at(json_array_get(bars, i), 0);
        const double value = number_at(json_array_get(bars, i), 1);
        char label[LABEL_BYTES];
        snprintf(label, sizeof label, "%.3g", value);
        chart_row(chart, "isds", add_row(&rows, name), name, value, label);
        low = fmin(low, value);
        high = fmax(high, value);
    }
    chart_number(chart, "low", low);
    chart_number(chart, "high", high);
    chart_string(chart, "value_label", text_of(part, "label"));
    finish_rows(chart, rows, LEAST_HEIGHT_PX);
}

static void add_total(Chart *chart, Rows *rows, const char *name, double value, double whole) {
    char amount[LABEL_BYTES];
    char label[2 * LABEL_BYTES];
    snprintf(label, sizeof label, "%s (%.1f%%)", label_amount(value, amount), 100 * value / whole);
    chart_row(chart, "isds", add_row(rows, name), name, value, label);
}

static Rows break_down_one(const json_t *layer, const json_t *causes, Chart *chart) {
    const json_t *breakdown = json_object_get(layer, "breakdown");
    Rows rows = {0};
    double longest = 0;
    chart_table(chart, "parts", "row, cause, from, to (cycles)");
    for (size_t i = 0; i < json_array_size(causes); i++)
        chart_row(chart, "iidd", (int)i, (int)i + 1, 0.0, number_at(breakdown, i));
    chart_table(chart, "totals", "row, cause, cycles, label");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        add_total(chart, &rows, text_at(causes, i), number_at(breakdown, i), number_of(layer, "cycles"));
        longest = fmax(longest, number_at(breakdown, i));
    }
    chart_number(chart, "longest", longest);
    label_axis(chart, "time of the core that ends last (cycles)", 1);
    return rows;
}

static Rows break_down_many(const json_t *layers, Chart *chart) {
    double whole_us = 0;
    chart_table(chart, "parts", "row, cause, from, to (us)");
    for (size_t row = 0; row < json_array_size(layers); row++) {
        const json_t *layer = json_array_get(layers, row);
        const json_t *breakdown = json_object_get(layer, "breakdown");
        whole_us += layer_total_us(layer);
        double from_us = 0;
        for (size_t i = 0; i < json_array_size(breakdown) && row < MOST_BARS; i++) {
            const double part_us =
                layer_total_us(layer) * number_at(breakdown, i) / number_of(layer, "cycles");
            chart_row(chart, "iidd", (int)row, (int)i + 1, from_us, from_us + part_us);
            from_us += part_us;
        }
    }
    Rows rows = {0};
    chart_table(chart, "totals", "row, layer, time (us), label");
    for (size_t row = 0; row < json_array_size(layers) && row < MOST_BARS; row++) {
        const json_t *layer = json_array_get(layers, row);
        add_total(chart, &rows, label_of_layer(layer), layer_total_us(layer), whole_us);
    }
    chart_number(chart, "longest", layer_total_us(json_array_get(layers, 0)));
    label_axis(chart, "time, repeats included (µs)", json_array_size(layers));
    return rows;
}

void chart_breakdown(const json_t *findings, Chart *chart) {
    const json_t *causes = json_object_get(findings, "causes");
    json_t *layers = layers_by_time(findings);
    const bool stacked = json_array_size(layers) > 1;
    const Rows rows =
        stacked ? break_down_many(layers, chart) : break_down_one(json_array_get(layers, 0), causes, chart);
    json_decref(layers);
    Rows key = {0};
    for (size_t i = 0; i < json_array_size(causes); i++)
        add_row(&key, text_at(causes, i));
    chart_strings(chart, "cause", causes);
    chart_flag(chart, "stacked", stacked);
    chart_number(chart, "key_width", key.label_width_px);
    finish_rows(chart, rows, FRAME_PX + CHART_ROW_PX * key.count);
}

static void add_stage(Chart *chart, Rows *rows, const char *name, double remaining) {
    char label[LABEL_BYTES];
    chart_row(chart, "isds", add_row(rows, name), name, remaining, label_amount(round(remaining), label));
}

void chart_search(const json_t *findings, Chart *chart) {
    const json_t *search = json_object_get(findings, "search");
    const json_t *stages = json_object_get(search, "stages");
    const double simulated = fmax(1, number_of(search, "simulated"));
    const double raw = fmax(simulated, number_of(search, "raw"));
    Rows rows = {0};
    chart_table(chart, "funnel", "row, stage, schedules left, label");
    add_stage(chart, &rows, "all schedules", raw);
    for (size_t i = 0; i < json_array_size(stages); i++) {
        /* Summed from the small end, since subtracting from 1e20 would lose the last stages. */
        double remaining = simulated;
        for (size_t later = i + 1; later < json_array_size(stages); later++)
            remaining += number_at(json_array_get(stages, later), 1);
        if (number_at(json_array_get(stages, i), 1) > 0)
            add_stage(chart, &rows, text_at(json_array_get(stages, i), 0), remaining);
    }

    const json_t *steps = json_object_get(search, "steps");
    double best_us = 0;
    chart_table(chart, "steps", "schedules simulated, best time (us), is an improvement");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        best_us = number_at(json_array_get(steps, i), 1);
        chart_row(chart, "ddi", number_at(json_array_get(steps, i), 0), best_us, 1);
    }
    chart_row(chart, "ddi", simulated, best_us, 0);
    chart_number(chart, "first_us", number_at(json_array_get(steps, 0), 1));
    chart_number(chart, "best_us", best_us);
    chart_number(chart, "raw", raw);
    chart_number(chart, "simulated", simulated);
    chart_string(chart, "count_label",
                 json_is_true(json_object_get(search, "estimated"))
                     ? "schedules left after each step (estimated)"
                     : "schedules left after each step");
    finish_rows(chart, rows, SEARCH_HEIGHT_PX);
}
