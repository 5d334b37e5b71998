/* One search, as text for people. */
#include "base/arith.h"
#include "tool/requests/tune.h"
#include "tuner/export/exporter.h"

#include <stdio.h>

static void show_confirmation(const Tuning *tuning) {
    const double cycles = (double)tuning->top[0].sim.cycles;
    if (tuning->simgrid_cycles > 0)
        output_field("SimGrid", "%s cycles, %s from the search's figure",
                     FIGURE(STYLE_COUNT, tuning->simgrid_cycles),
                     FIGURE(STYLE_CHANGE, 100 * ((double)tuning->simgrid_cycles / cycles - 1)));
    else
        output_field("SimGrid", "skipped: %s", tuning->simgrid_skipped);
}

static void show_edges(const Tuning *tuning) {
    if (!*tuning->edges)
        return;
    printf("\nSizes that the tiles do not divide\n");
    output_field("split", "%s", tuning->edges);
    if (tuning->padded_time_us > 0)
        output_field("saves", "%s of the %s that padding takes",
                     FIGURE(STYLE_SHARE, 1 - tuning->top[0].time_us / tuning->padded_time_us),
                     FIGURE(STYLE_TIME_US, tuning->padded_time_us));
}

static json_t *record_differences(const Family *family, const Schedule *best, const Schedule *other) {
    Schedule differences = *other;
    for (int i = 0; i < SCHEDULE_MOST_KEYS; i++)
        if (other->value[i] == best->value[i])
            differences.value[i] = SCHEDULE_UNSET;
    return record_schedule(family, &differences);
}

static bool show_runners_up(const Family *family, const Tuning *tuning, Error *error) {
    static const Column columns[] = {
        {"rank", "rank", STYLE_COUNT},
        {"time_us", "time", STYLE_TIME_US},
        {"gflops", "GFLOPS", STYLE_REAL},
        {"slower", "slower", STYLE_CHANGE},
        {"tied", "tie"},
        {"changes", "differs from the best in"},
    };
    if (tuning->top_count < 2)
        return true;
    printf("\nThe next best");
    if (tuning->tie_count > 1)
        printf("; a tie is within the model's error of %g%%", tuning->tie_percent);
    putchar('\n');
    const Result *best = &tuning->top[0];
    json_t *list = json_array();
    for (int i = 1; i < tuning->top_count; i++) {
        const Result *result = &tuning->top[i];
        json_array_append_new(
            list, json_pack("{si sf sf sf sb so}", "rank", i + 1, "time_us", result->time_us, "gflops",
                            result->gflops, "slower", 100 * (result->time_us / best->time_us - 1), "tied",
                            i < tuning->tie_count, "changes",
                            record_differences(family, &best->schedule, &result->schedule)));
    }
    const bool ok = rows_print(&(Rows){FORMAT_TEXT, columns, COUNT_OF(columns), .indent = 2}, list, error);
    json_decref(list);
    return ok;
}

static bool show_funnel(const Tuning *tuning, Error *error) {
    const Funnel *funnel = &tuning->funnel;
    const Style style = funnel->estimated ? STYLE_ROUGH : STYLE_COUNT;
    const Column columns[] = {{"stage", "stage"}, {"removed", "removed", style}, {"left", "left", style}};
    printf("\nThe search: %s%s legal schedules, %s simulated%s\n", funnel->estimated ? "about " : "",
           FIGURE(style, funnel->legal), FIGURE(STYLE_COUNT, funnel->simulated),
           tuning->stopped_early ? " before it was stopped" : "");
    /* Counted from the end, where the numbers are small enough to be exact. */
    json_t *list = json_array();
    double left = (double)funnel->simulated;
    for (int i = funnel->stage_count - 1; i >= 0; i--) {
        if (funnel->stages[i].removed >= 0.5)
            json_array_insert_new(list, 0,
                                  json_pack("{ss sf sf}", "stage", funnel->stages[i].name, "removed",
                                            funnel->stages[i].removed, "left", left));
        left += funnel->stages[i].removed;
    }
    json_array_insert_new(list, 0, json_pack("{ss sf}", "stage", "the whole space", "left", funnel->raw));
    const bool ok = rows_print(&(Rows){FORMAT_TEXT, columns, COUNT_OF(columns), .indent = 2}, list, error);
    json_decref(list);
    return ok;
}

bool show_tuning(const Cli *cli, const Tuning *tuning, Error *error) {
    const Result *best = &tuning->top[0];
    show_title(cli, &best->problem);
    show_result(cli, best);
    show_confirmation(tuning);
    const char *format = option_text(&cli->arguments, OPTION_EXPORT);
    if (format && exporter_of(cli->machine->family)->constraint)
        output_field("searched", "only what %s can express; without --export, a faster schedule may be found",
                     format);
    show_breakdown(&best->sim);
    show_edges(tuning);
    if (!show_runners_up(cli->machine->family, tuning, error) || !show_funnel(tuning, error))
        return false;
    show_basis(cli, best->caveat);
    return true;
}
