#include "tool/cli/views/parts.h"

static bool show_verdict(Page *page, const json_t *record, const json_t *caption) {
    (void)page;
    show_title(caption);
    if (*text_of(record, "schedule"))
        output_field("schedule", "%s", text_of(record, "schedule"));
    output_field("ok", "%s", text_of(record, "summary"));
    return true;
}

const View verify_view = {"verify", NULL, show_verdict};
