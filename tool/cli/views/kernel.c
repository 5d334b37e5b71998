#include "tool/cli/views/parts.h"

static bool show_kernel(Page *page, const json_t *record, const json_t *caption) {
    (void)page;
    show_title(caption);
    printf("%s\n", text_of(record, "listing"));
    output_field("cycles", "%s, a call included", FIGURE_OF(STYLE_COUNT, record, "cycles"));
    output_field("speed", "%s of one core's peak", FIGURE_OF(STYLE_SHARE, record, "peak_fraction"));
    return true;
}

const View kernel_view = {"kernel", NULL, show_kernel};
