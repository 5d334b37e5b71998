/* A view shows a command's result to a person. It reads the result's record and its caption. */
#ifndef TOOL_CLI_VIEWS_VIEW_H
#define TOOL_CLI_VIEWS_VIEW_H

#include "base/arith.h"
#include "base/members.h"
#include "tool/cli/output.h"
#include "tool/cli/rows.h"

#include <stdio.h>

/* Starts as {0}. */
typedef struct {
    Rows rows;         /* the table under way, which is ended before the view's `end` */
    int64_t row_count; /* rows that have come so far */
    json_t *kept;      /* for the view to remember something by; released for it */
} Page;

/* Both return false when out of memory. `row` is NULL for a command that has no table. */
typedef struct {
    const char *command;
    bool (*row)(Page *page, const json_t *row, const json_t *caption);
    bool (*end)(Page *page, const json_t *record, const json_t *caption);
} View;

#define FIGURE_OF(style, record, field) FIGURE(style, number_of(record, field))

#endif
