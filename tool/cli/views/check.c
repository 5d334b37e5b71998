#include "tool/cli/views/parts.h"

static bool show_case(Page *page, const json_t *row, const json_t *caption) {
    static const Column columns[] = {
        {"line", "line", STYLE_COUNT},
        {"name", "name"},
        {"machine", "machine"},
        {"problem", "problem"},
        {"baseline_cycles", "cycles before", STYLE_COUNT},
        {"cycles", "now", STYLE_COUNT},
        {"drift_percent", "drift", STYLE_CHANGE},
        {"drifting", "in"},
        {"changed", "changed"},
        {"moved_causes", "cycles moved in"},
        {"failure", "no result"},
    };
    (void)caption;
    return page_add_row(page, columns, COUNT_OF(columns), 0, row);
}

static bool show_summary(Page *page, const json_t *record, const json_t *caption) {
    (void)record;
    json_t *changes = json_object_get(caption, "changes");
    if (json_object_size(changes) > 0)
        printf("%sKeys that changed\n", page->row_count > 0 ? "\n" : "");
    for (void *each = json_object_iter(changes); each; each = json_object_iter_next(changes, each)) {
        printf("  ");
        output_wrapped(json_string_value(json_object_iter_value(each)), 2);
        putchar('\n');
    }
    printf("%s%s of %s cases are within %g%% of the baseline; the largest drift is %.2f%%.\n",
           page->row_count > 0 && json_object_size(changes) == 0 ? "\n" : "",
           FIGURE_OF(STYLE_COUNT, caption, "same"), FIGURE_OF(STYLE_COUNT, caption, "checked"),
           number_of(caption, "tolerance_percent"), number_of(caption, "largest_percent"));
    if (number_of(caption, "skipped") > 0)
        printf("Cases skipped, since the baseline has no result for them: %s.\n",
               FIGURE_OF(STYLE_COUNT, caption, "skipped"));
    return true;
}

const View check_view = {"check", show_case, show_summary};
