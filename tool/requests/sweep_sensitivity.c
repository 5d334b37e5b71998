/* The ranking of `sweep --sensitivity`. */
#include "base/arith.h"
#include "studies/sweep/sensitivity.h"
#include "tool/requests/frame/results.h"
#include "tool/requests/sweep.h"

#include <math.h>
#include <stdio.h>

enum { MOST_BARS = 15 };
#define LEAST_SHOWN_PERCENT 0.05

static json_t *record_influence(const Machine *machine, const Influence *influence) {
    const Key *key = &machine->family->machine_keys.keys[influence->key];
    return json_pack("{ss so ss ss so so so so so so}", "key", key->name, "value",
                     record_number(machine->value[influence->key]), "unit", key->unit, "origin",
                     origin_name(machine->origin[influence->key]), "low",
                     record_number(influence->value[SIDE_LOW]), "high",
                     record_number(influence->value[SIDE_HIGH]), "low_change_percent",
                     record_number(influence->change_percent[SIDE_LOW]), "high_change_percent",
                     record_number(influence->change_percent[SIDE_HIGH]), "effect_percent",
                     record_number(influence->effect_percent), "status",
                     record_string(*influence->refusal ? influence->refusal : "ok"));
}

static void add_bars(Pictures *pictures, const Machine *machine, const Sensitivity *sensitivity) {
    pictures_label_bars(pictures, "change of time when a key moves by a tenth (%)");
    for (int i = 0; i < min64(sensitivity->count, MOST_BARS); i++) {
        const Influence *influence = &sensitivity->influences[i];
        char name[2 * SWEEP_LABEL_BYTES];
        snprintf(name, sizeof name, "%s (%s)", machine->family->machine_keys.keys[influence->key].name,
                 origin_name(machine->origin[influence->key]));
        pictures_add_bar(pictures, name, influence->effect_percent);
    }
    pictures_add_figure(pictures, "Assumed keys together", "%.1f%%", sensitivity->assumed_percent);
}

static bool print_ranking(const Cli *cli, const Sensitivity *sensitivity, Error *error) {
    static const Column columns[] = {
        {"key", "key"},        {"value", "value"},
        {"origin", "origin"},  {"effect_percent", "effect", STYLE_PERCENT},
        {"low", "lowered to"}, {"low_change_percent", "time", STYLE_CHANGE},
        {"high", "raised to"}, {"high_change_percent", "time", STYLE_CHANGE},
        {"remark", "refused"},
    };
    Rows rows = {cli->format, columns, COUNT_OF(columns), .indent = 2};
    bool printed = true;
    for (int i = 0; printed && i < sensitivity->count; i++) {
        const Influence *influence = &sensitivity->influences[i];
        if (cli->format == FORMAT_TEXT && influence->effect_percent < LEAST_SHOWN_PERCENT &&
            !*influence->refusal)
            continue;
        json_t *row = record_influence(cli->machine, influence);
        pictures_add_row(cli->pictures, columns, COUNT_OF(columns), row);
        if (cli->format == FORMAT_TEXT)
            json_object_set_new(row, "remark", record_string(influence->refusal));
        printed = rows_add(&rows, row, error);
    }
    if (!rows_end(&rows, printed ? error : NULL) || !printed)
        return false;
    if (cli->format == FORMAT_TEXT)
        printf("\nThe time is %s; the other %d keys move it by less than %g%%. If each assumed key were off\n"
               "by a tenth, independently, it would be off by about %.1f%%.\n",
               FIGURE(STYLE_TIME_US, sensitivity->time_us), sensitivity->count - (int)rows.count,
               LEAST_SHOWN_PERCENT, sensitivity->assumed_percent);
    return true;
}

bool print_sensitivity(Cli *cli, Sweep *sweep, Error *error) {
    Sensitivity sensitivity;
    if (!sensitivity_run(sweep, &sensitivity, error))
        return false;
    if (sweep->runner.rank > 0)
        return true;
    show_sweep_title(cli, sweep);
    add_bars(cli->pictures, cli->machine, &sensitivity);
    return print_ranking(cli, &sensitivity, error) &&
           (sensitivity.unread.kind == ERROR_NONE ||
            cli_answer_no(cli, "left out: %s", sensitivity.unread.message));
}
