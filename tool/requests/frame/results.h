/* Results as commands print them. */
#ifndef TOOL_CLI_RESULTS_H
#define TOOL_CLI_RESULTS_H

#include "tool/requests/frame/request.h"

/* "4096x4096x4096 fp64 nn", with the batch, output type, beta or convolution where they matter. */
void describe_problem(const Problem *problem, Text *text);
/* The line "PROBLEM on MACHINE", and an empty one. */
void show_title(const Cli *cli, const Problem *problem);
/* The schedule and the figures. */
void show_result(const Cli *cli, const Result *result);
void show_breakdown(const SimResult *sim);
/* What results rest on: the machine's validation, overrides, assumed keys and a caveat, which may be NULL. */
void show_basis(const Cli *cli, const char *caveat);
/* One result in the format that was asked for. */
bool print_result(const Cli *cli, const Result *result, Error *error);

/* The record for a table's row in that format. Text gets the further fields `problem`, and `remark`:
 * the schedule, or why there is no result. */
json_t *case_record(const Cli *cli, const Outcome *outcome);

/* Counts the rows without a result, and keeps the first reason and a caveat for the end. */
typedef struct {
    int64_t count, failed_count;
    Error first_failure;
    const char *caveat;
} CaseLog;

void case_log_add(CaseLog *log, const Cases *cases, int64_t index, const Outcome *outcome);
/* Answers no if a row had no result. Always returns true. */
bool case_log_conclude(Cli *cli, const CaseLog *log);

#endif
