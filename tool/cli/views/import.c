#include "tool/cli/views/view.h"

static bool show_import(Page *page, const json_t *record, const json_t *caption) {
    static const struct {
        const char *field, *label;
    } sources[] = {{"from_dump", "from dump"}, {"from_architecture", "published"}, {"estimated", "assumed"}};
    (void)page;
    output_wrapped(text_of(record, "description"), 0);
    output_field("written to", "%s", text_of(caption, "output"));
    output_field("nearest", "%s", text_of(record, "base"));
    for (int i = 0; i < COUNT_OF(sources); i++)
        if (*text_of(record, sources[i].field))
            output_field(sources[i].label, "%s", text_of(record, sources[i].field));
    output_field("assumed", "as on %s: %s", text_of(record, "base"), text_of(record, "from_base"));
    return true;
}

const View import_view = {"import", NULL, show_import};
