/* The command line's options. Each is a name here and a row in options.c, which drives parsing and help. */
#ifndef TOOL_CLI_OPTIONS_H
#define TOOL_CLI_OPTIONS_H

#include "base/keys.h"

#include <stdint.h>

/* In the order in which help lists them. */
typedef enum {
    OPTION_MACHINE,
    OPTION_SET,
    OPTION_GEMM,
    OPTION_CONV,
    OPTION_TILE,
    OPTION_BATCH,
    OPTION_DTYPE,
    OPTION_OUT_DTYPE,
    OPTION_LAYOUT,
    OPTION_BETA,
    OPTION_CASES,
    OPTION_WORKLOAD,
    OPTION_SCHEDULE,
    OPTION_FIX,
    OPTION_TOP,
    OPTION_EXHAUSTIVE,
    OPTION_TIME_LIMIT,
    OPTION_EXPORT,
    OPTION_MAX_ERROR,
    OPTION_FIT,
    OPTION_HOLDOUT,
    OPTION_ROWS,
    OPTION_BUDGET,
    OPTION_DEVICE,
    OPTION_VARY,
    OPTION_SENSITIVITY,
    OPTION_STORE,
    OPTION_RETUNE,
    OPTION_UPDATE,
    OPTION_TOLERANCE,
    OPTION_JUNIT,
    OPTION_KEYS,
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_ENGINE,
    OPTION_EXACT,
    OPTION_JOBS,
    OPTION_PLOT,
    OPTION_PLOT_KIND,
    OPTION_KEEP_PLOT_DATA,
    OPTION_REPORT,
    OPTION_TIMELINE,
    OPTION_COUNT
} Option;

typedef uint64_t OptionSet;
#define OPT(name) ((OptionSet)1 << OPTION_##name)

#define OPTIONS_MACHINE (OPT(MACHINE) | OPT(SET))
#define OPTIONS_PROBLEM_DEFAULTS (OPT(BATCH) | OPT(DTYPE) | OPT(OUT_DTYPE) | OPT(LAYOUT) | OPT(BETA))
#define OPTIONS_PROBLEM (OPT(GEMM) | OPT(CONV) | OPTIONS_PROBLEM_DEFAULTS)
#define OPTIONS_SIMULATION (OPT(ENGINE) | OPT(EXACT) | OPT(JOBS))
#define OPTIONS_PICTURES (OPT(PLOT) | OPT(PLOT_KIND) | OPT(KEEP_PLOT_DATA) | OPT(REPORT))

typedef struct {
    Key key;                 /* with a range or words, the value is checked as the line is parsed */
    const char *placeholder; /* NULL for a switch */
    bool repeats;
} OptionRow;

const OptionRow *option_row(Option option);

enum { MOST_ARGUMENTS = 256 };

/* The texts point into argv. */
typedef struct {
    OptionSet given;
    const char *operand; /* the one word that is no option, or NULL */
    int count;
    struct {
        Option option;
        const char *text;
        double number;
    } list[MOST_ARGUMENTS];
} Arguments;

/* Takes "--name value" and "--name=value". `command` is for messages. */
bool arguments_parse(const char *command, OptionSet allowed, int count, char *const *words,
                     Arguments *arguments, Error *error);

bool option_given(const Arguments *arguments, Option option);
/* NULL if it was not given. */
const char *option_text(const Arguments *arguments, Option option);
/* Each value of an option that repeats, from 0 until it returns NULL. */
const char *option_text_at(const Arguments *arguments, Option option, int index);
/* The value of an option with a range, or the index of its word. */
double option_number(const Arguments *arguments, Option option, double otherwise);

/* Fails if `option` was given together with one of `others`. */
bool option_excludes(const Arguments *arguments, Option option, OptionSet others, Error *error);
/* Fails if `option` was given without `other`. */
bool option_needs(const Arguments *arguments, Option option, Option other, Error *error);

#endif
