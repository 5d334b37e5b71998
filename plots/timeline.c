/* The timeline. Stretches that folding skipped are cut down to narrow bands, and what is left is painted in
 * columns, so that a hundred thousand spans make a small script. When they are too fine to tell apart, a
 * second panel enlarges a part. */
#include "base/arith.h"
#include "base/figure.h"
#include "plots/chart.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 48,
    MOST_DETAILED_ROWS = 20, /* past this, a core's copies share one row */
    MOST_DETAIL_ROWS = 12,
    COLUMNS = 1400,
    MOST_CAUSES = 10,
    PAINT_COPY = 0, /* then each cause when busy, then each when stalled */
    PAINT_COUNT = 1 + 2 * MOST_CAUSES,
    DETAIL_BARS = 48,
    TICK_COUNT = 7,
    TICK_TRIALS = 32,
    KEY_COLUMNS = 4,
    KEY_ROW_PX = 18,
    AXIS_PX = 62,
};

#define BAND_SHARE 0.012 /* of the simulated time, for each skip */
#define ALL_BANDS_SHARE 0.12
#define DETAIL_MOST_SHARE 0.2
#define TICK_REACH_SHARE 0.035 /* of the axis: how far a tick may move to find a round number */

typedef struct {
    int row, paint;
    double start, end; /* cycles */
} Bar;

typedef struct {
    double start, end, shown_start;
} Skip;

typedef struct {
    int row_count, track_count;
    struct {
        int track;
        const char *copy; /* NULL for the core itself */
    } rows[MOST_ROWS];
    size_t bar_count, skip_count;
    size_t past_count; /* bars that all ended before the last skip */
    Bar *bars;
    Skip *skips; /* in order */
    double end_cycles, band, shown_length;
    Unit unit; /* of the axis; its size is in cycles */
} Sheet;

static bool is_kind(const json_t *span, const char *kind) {
    return strcmp(text_at(span, SPAN_KIND), kind) == 0;
}

/* An engine's work is drawn like a copy, in a row of its own. */
static bool is_beside_core(const json_t *span) {
    return is_kind(span, "copy") || is_kind(span, "engine");
}

static int find_row(const Sheet *sheet, int track, const char *copy) {
    for (int i = 0; i < sheet->row_count; i++) {
        const char *own = sheet->rows[i].copy;
        if (sheet->rows[i].track == track && (own && copy ? !*own || strcmp(own, copy) == 0 : own == copy))
            return i;
    }
    return -1;
}

/* Gives each track a row, and below it one for each name of copy, or one named "" for them all. Stops, and
 * returns false, at the first track that does not fit in `most_rows`. */
static bool assign_rows(Sheet *sheet, const json_t *timeline, bool by_name, int most_rows) {
    const json_t *spans = json_object_get(timeline, "spans");
    const int tracks = (int)json_array_size(json_object_get(timeline, "tracks"));
    sheet->row_count = 0;
    for (sheet->track_count = 0; sheet->track_count < tracks; sheet->track_count++) {
        const int track = sheet->track_count;
        if (sheet->row_count + 2 > most_rows)
            return false;
        sheet->rows[sheet->row_count].track = track;
        sheet->rows[sheet->row_count++].copy = NULL;
        for (size_t i = 0; i < json_array_size(spans); i++) {
            const json_t *span = json_array_get(spans, i);
            const char *name = text_at(span, SPAN_NAME);
            if (number_at(span, SPAN_TRACK) != track || !is_beside_core(span) ||
                find_row(sheet, track, name) >= 0)
                continue;
            if (sheet->row_count == most_rows)
                return false;
            sheet->rows[sheet->row_count].track = track;
            sheet->rows[sheet->row_count++].copy = by_name ? name : "";
        }
    }
    return true;
}

/* A core books work ahead of the simulator's clock, and a jump carries that work along. */
static void add_skip(Sheet *sheet, double start, double end) {
    sheet->skips[sheet->skip_count++] = (Skip){start, end};
    while (sheet->past_count < sheet->bar_count && sheet->bars[sheet->past_count].end <= start)
        sheet->past_count++;
    for (size_t i = sheet->past_count; i < sheet->bar_count; i++) {
        Bar *bar = &sheet->bars[i];
        bar->start += bar->start >= start ? end - start : 0;
        bar->end += bar->end > start ? end - start : 0;
    }
}

static void add_span(Sheet *sheet, const json_t *span, const json_t *causes) {
    const double start = number_at(span, SPAN_START);
    const double end = number_at(span, SPAN_END);
    const char *name = text_at(span, SPAN_NAME);
    sheet->end_cycles = fmax(sheet->end_cycles, end);
    if (is_kind(span, "skipped")) {
        add_skip(sheet, start, end);
        return;
    }
    const bool is_copy = is_beside_core(span);
    const int row = find_row(sheet, (int)number_at(span, SPAN_TRACK), is_copy ? name : NULL);
    const int cause = (int)clamp64(index_of(causes, name), 0, MOST_CAUSES - 1);
    if (row < 0 || end <= start)
        return;
    const int paint = is_copy ? PAINT_COPY : 1 + cause + (is_kind(span, "stall") ? MOST_CAUSES : 0);
    sheet->bars[sheet->bar_count++] = (Bar){row, paint, start, end};
}

static void place_skips(Sheet *sheet) {
    double simulated = sheet->end_cycles;
    for (size_t i = 0; i < sheet->skip_count; i++)
        simulated -= sheet->skips[i].end - sheet->skips[i].start;
    simulated = fmax(simulated, 1);
    sheet->band = simulated * fmin(BAND_SHARE, ALL_BANDS_SHARE / fmax(1, (double)sheet->skip_count));
    sheet->shown_length = simulated + sheet->band * (double)sheet->skip_count;
    double cut = 0;
    for (size_t i = 0; i < sheet->skip_count; i++) {
        sheet->skips[i].shown_start = sheet->skips[i].start - cut;
        cut += sheet->skips[i].end - sheet->skips[i].start - sheet->band;
    }
}

/* Where a time lies on the axis, from 0 to 1. */
static double shown_at(const Sheet *sheet, double cycles) {
    size_t before = 0;
    for (size_t after = sheet->skip_count; before < after;) {
        const size_t middle = (before + after) / 2;
        if (sheet->skips[middle].start < cycles)
            before = middle + 1;
        else
            after = middle;
    }
    if (before == 0)
        return cycles / sheet->shown_length;
    const Skip *skip = &sheet->skips[before - 1];
    return (skip->shown_start + sheet->band + fmax(0, cycles - skip->end)) / sheet->shown_length;
}

static double cycles_at(const Sheet *sheet, double share) {
    const double shown = share * sheet->shown_length;
    double cycles = shown;
    for (size_t i = 0; i < sheet->skip_count && sheet->skips[i].shown_start < shown; i++)
        cycles = sheet->skips[i].end + fmax(0, shown - sheet->skips[i].shown_start - sheet->band);
    return cycles;
}

/* What one panel shows: the first rows, and a part of the axis. */
typedef struct {
    const char *name;
    int row_count;
    double from, to;
} View;

typedef double Coverage[COLUMNS][PAINT_COUNT];

static void cover_row(const Sheet *sheet, int row, View view, Coverage coverage) {
    memset(coverage, 0, sizeof(Coverage));
    const double columns_per_share = COLUMNS / (view.to - view.from);
    for (size_t i = 0; i < sheet->bar_count; i++) {
        const Bar *bar = &sheet->bars[i];
        if (bar->row != row)
            continue;
        const double from = fmax(0, (shown_at(sheet, bar->start) - view.from) * columns_per_share);
        const double to = fmin(COLUMNS, (shown_at(sheet, bar->end) - view.from) * columns_per_share);
        for (int column = (int)fmin(from, COLUMNS); column < to; column++)
            coverage[column][bar->paint] += fmin(to, column + 1) - fmax(from, column);
    }
}

/* Of the paints in a column, takes the one that earlier columns have shown least of. Stalls finer than a
 * column thus keep their share, where the commonest paint would hide them. PAINT_COUNT is no paint. */
static int choose_paint(const double *column, double owed[PAINT_COUNT + 1]) {
    double bare = 1;
    int chosen = -1;
    for (int paint = 0; paint <= PAINT_COUNT; paint++) {
        const double share = paint < PAINT_COUNT ? fmin(column[paint], bare) : bare;
        bare -= share;
        owed[paint] += share;
        if (share > 1e-9 && (chosen < 0 || owed[paint] > owed[chosen]))
            chosen = paint;
    }
    chosen = chosen < 0 ? PAINT_COUNT : chosen;
    owed[chosen] -= 1;
    return chosen;
}

static void write_bars(const Sheet *sheet, const char *table, View view, Chart *chart) {
    Coverage *coverage = malloc(sizeof *coverage);
    chart->text.failed |= !coverage;
    chart_table(chart, table, "row, cause (0 is a copy), from, to, is a stall");
    for (int row = 0; row < view.row_count && coverage; row++) {
        cover_row(sheet, row, view, *coverage);
        double owed[PAINT_COUNT + 1] = {0};
        int paint = PAINT_COUNT;
        int since = 0;
        for (int column = 0; column <= COLUMNS; column++) {
            const int next = column < COLUMNS ? choose_paint((*coverage)[column], owed) : PAINT_COUNT;
            if (next == paint)
                continue;
            const bool stalled = paint > MOST_CAUSES;
            if (paint != PAINT_COUNT)
                chart_row(chart, "iiddi", row, stalled ? paint - MOST_CAUSES : paint, (double)since / COLUMNS,
                          (double)column / COLUMNS, stalled);
            paint = next;
            since = column;
        }
    }
    free(coverage);
}

static void write_tick(double share, double amount, Chart *chart) {
    chart_row(chart, "ds", share, FIGURE(amount < 1e3 ? STYLE_TEXT : STYLE_COUNT, amount));
}

/* The roundest time near `share` of the view that is not in a skipped stretch. */
static void write_tick_near(const Sheet *sheet, View view, double share, Chart *chart) {
    const double length = view.to - view.from, origin = cycles_at(sheet, view.from);
    const double whole = (cycles_at(sheet, view.to) - origin) / sheet->unit.size;
    for (int halves = 2 * (int)ceil(log10(whole)); halves > 2 * log10(1 / sheet->unit.size) - 1; halves--) {
        const double step = pow(10, ceil(halves / 2.0)) / (halves % 2 ? 2 : 1);
        for (int trial = 0; trial < TICK_TRIALS; trial++) {
            const double near = share + TICK_REACH_SHARE * (trial % 2 ? trial : -trial) / TICK_TRIALS;
            const double amount = step * round((cycles_at(sheet, view.from + near * length) - origin) /
                                               sheet->unit.size / step);
            const double cycles = origin + amount * sheet->unit.size, shown = shown_at(sheet, cycles);
            const double at = (shown - view.from) / length;
            if (fabs(at - share) <= TICK_REACH_SHARE && at <= 1 &&
                fabs(cycles_at(sheet, shown) - cycles) < 0.5) {
                write_tick(at, amount, chart);
                return;
            }
        }
    }
}

/* Evenly spaced, unless skips make the axis jump. */
static void write_ticks(const Sheet *sheet, View view, Chart *chart) {
    const double cycles = fmax(1, cycles_at(sheet, view.to) - cycles_at(sheet, view.from));
    write_tick(0, 0, chart);
    if (fabs(cycles - (view.to - view.from) * sheet->shown_length) >= 1) {
        for (int i = 1; i < TICK_COUNT; i++)
            write_tick_near(sheet, view, (double)i / (TICK_COUNT - 1) - TICK_REACH_SHARE * i / TICK_COUNT,
                            chart);
        return;
    }
    const double whole = cycles / sheet->unit.size,
                 least = fmax(whole / (TICK_COUNT + 1), 1 / sheet->unit.size);
    const double decade = pow(10, floor(log10(least)));
    const double step = decade * (least <= decade       ? 1
                                  : least <= 2 * decade ? 2
                                  : least <= 5 * decade ? 5
                                                        : 10);
    for (int i = 1; i * step <= whole; i++)
        write_tick(i * step / whole, i * step, chart);
}

static void write_view(const Sheet *sheet, View view, Chart *chart) {
    char table[LABEL_BYTES];
    const double length = view.to - view.from;
    snprintf(table, sizeof table, "%s_bars", view.name);
    write_bars(sheet, table, view, chart);

    snprintf(table, sizeof table, "%s_skips", view.name);
    chart_table(chart, table, "from, to");
    chart_row(chart, "dd", -2.0, -1.0); /* gnuplot objects to an empty table */
    for (const Skip *skip = sheet->skips; skip < sheet->skips + sheet->skip_count; skip++) {
        const double from = (skip->shown_start / sheet->shown_length - view.from) / length;
        const double to = from + sheet->band / sheet->shown_length / length;
        if (to > 0 && from < 1)
            chart_row(chart, "dd", fmax(0, from), fmin(1, to));
    }

    snprintf(table, sizeof table, "%s_ticks", view.name);
    chart_table(chart, table, "position, time");
    write_ticks(sheet, view, chart);
}

/* Where DETAIL_BARS bars of one core lie closest together. It has no rows if the whole can be read. */
static View find_detail(const Sheet *sheet) {
    View view = {"detail", 0, 0, DETAIL_MOST_SHARE};
    const int row_count = (int)min64(sheet->row_count, MOST_DETAIL_ROWS);
    for (int row = 0; row < row_count; row++) {
        double starts[DETAIL_BARS];
        size_t seen = 0;
        for (const Bar *bar = sheet->bars; bar < sheet->bars + sheet->bar_count; bar++) {
            if (bar->row != row || bar->paint == PAINT_COPY)
                continue;
            starts[seen++ % DETAIL_BARS] = shown_at(sheet, bar->start);
            const double to = shown_at(sheet, bar->end);
            const double from = seen >= DETAIL_BARS ? starts[seen % DETAIL_BARS] : to;
            if (to > from && to - from < view.to - view.from)
                view = (View){view.name, row_count, from, to};
        }
    }
    return view;
}

static void write_detail(const Sheet *sheet, View detail, Chart *chart) {
    char label[LABEL_BYTES];
    snprintf(label, sizeof label, "the framed part: time after %s (%s)",
             FIGURE(STYLE_REAL, cycles_at(sheet, detail.from) / sheet->unit.size), sheet->unit.name);
    write_view(sheet, detail, chart);
    chart_string(chart, "detail_label", label);
    chart_number(chart, "detail_from", detail.from);
    chart_number(chart, "detail_to", detail.to);
}

static void write_rows(const Sheet *sheet, const json_t *timeline, Chart *chart) {
    const json_t *tracks = json_object_get(timeline, "tracks");
    const bool has_ranks = json_is_true(json_object_get(timeline, "has_ranks"));
    int64_t widest_px = 0;
    chart_table(chart, "rows", "row, name");
    for (int row = 0; row < sheet->row_count; row++) {
        const char *copy = sheet->rows[row].copy;
        const char *name = !copy       ? text_at(tracks, (size_t)sheet->rows[row].track)
                           : *copy     ? copy
                           : has_ranks ? "its links"
                                       : "copies";
        chart_row(chart, "is", row, name);
        widest_px = max64(widest_px, label_width_px(name));
    }
    chart_number(chart, "rows", sheet->row_count);
    chart_number(chart, "label_width", (double)widest_px);
}

static void write_axis(const Sheet *sheet, const json_t *timeline, Chart *chart) {
    Text label = {0};
    const size_t tracks = json_array_size(json_object_get(timeline, "tracks"));
    text_printf(&label, "time (%s)", sheet->unit.name);
    if (json_is_true(json_object_get(timeline, "truncated")))
        text_printf(&label, "; the first %.0f events of a run of %s %s", number_of(timeline, "most_spans"),
                    FIGURE(STYLE_REAL, number_of(timeline, "cycles") / sheet->unit.size), sheet->unit.name);
    const double drawn = sheet->shown_length - sheet->band * (double)sheet->skip_count;
    if (sheet->skip_count > 0)
        text_printf(&label, "; the hatched bands stand for %s of it",
                    FIGURE(STYLE_SHARE, 1 - drawn / fmax(1, sheet->end_cycles)));
    if ((size_t)sheet->track_count < tracks)
        text_printf(&label, "; %d of %zu tracks", sheet->track_count, tracks);
    chart_string(chart, "axis_label", text_string(&label));
    text_free(&label);
}

/* The key names only what is drawn. Returns how many entries it has. */
static int write_key(const Sheet *sheet, const json_t *timeline, const json_t *causes, Chart *chart) {
    unsigned shown_bits = 0;
    bool has_copies = false, has_stalls = false;
    for (const Bar *bar = sheet->bars; bar < sheet->bars + sheet->bar_count; bar++) {
        has_copies |= bar->paint == PAINT_COPY;
        has_stalls |= bar->paint > MOST_CAUSES;
        shown_bits |= bar->paint == PAINT_COPY ? 0 : 1U << (bar->paint - 1) % MOST_CAUSES;
    }
    json_t *names = label_causes(causes, shown_bits);
    chart_strings(chart, "cause", names);
    json_decref(names);
    const bool has_ranks = json_is_true(json_object_get(timeline, "has_ranks"));
    chart_string(chart, "copy_title",
                 !has_copies ? ""
                 : has_ranks ? "message on its way out"
                             : "copy under way");
    chart_string(chart, "stall_title", has_stalls ? "thin bar: stalled" : "");
    chart_string(chart, "skip_title", sheet->skip_count ? "repeats, skipped" : "");
    return __builtin_popcount(shown_bits) + has_copies + has_stalls + (sheet->skip_count > 0);
}

/* Chips and their links share no clock, so their axis is in time. */
static Unit unit_of_axis(const json_t *timeline, double cycles) {
    if (!json_is_true(json_object_get(timeline, "has_ranks")))
        return (Unit){"cycles", 1};
    const double clock_mhz = number_of(timeline, "clock_mhz");
    const Unit unit = unit_for("µs", cycles / clock_mhz);
    return (Unit){unit.name, unit.size * clock_mhz};
}

static void write_sheet(const Sheet *sheet, const json_t *timeline, const json_t *causes, Chart *chart) {
    write_rows(sheet, timeline, chart);
    write_axis(sheet, timeline, chart);
    write_view(sheet, (View){"whole", sheet->row_count, 0, 1}, chart);
    const View detail = find_detail(sheet);
    const int detail_rows = detail.row_count;
    if (detail_rows > 0)
        write_detail(sheet, detail, chart);
    const int row_px = sheet->row_count > MOST_DETAILED_ROWS ? 15 : CHART_ROW_PX;
    const int top_px =
        56 + KEY_ROW_PX * (int)ceil_div(max64(1, write_key(sheet, timeline, causes, chart)), KEY_COLUMNS);
    chart_number(chart, "detail_rows", detail_rows);
    chart_number(chart, "row_height", row_px);
    chart_number(chart, "top", top_px);
    chart->height_px = top_px + row_px * (sheet->row_count + detail_rows) + AXIS_PX * (detail_rows ? 2 : 1);
}

void chart_timeline(const json_t *findings, Chart *chart) {
    const json_t *timeline = json_object_get(findings, "timeline");
    const json_t *causes = json_object_get(findings, "causes");
    const json_t *spans = json_object_get(timeline, "spans");
    const size_t count = json_array_size(spans);
    Sheet sheet = {.bars = calloc(count, sizeof(Bar)), .skips = calloc(count, sizeof(Skip))};
    if (sheet.bars && sheet.skips) {
        if (!assign_rows(&sheet, timeline, true, MOST_DETAILED_ROWS))
            assign_rows(&sheet, timeline, false, MOST_ROWS);
        for (size_t i = 0; i < count; i++)
            add_span(&sheet, json_array_get(spans, i), causes);
        place_skips(&sheet);
        sheet.unit = unit_of_axis(timeline, sheet.end_cycles);
        write_sheet(&sheet, timeline, causes, chart);
    } else {
        chart->text.failed = true;
    }
    free(sheet.bars);
    free(sheet.skips);
}
