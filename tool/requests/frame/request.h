/* What a command is, and what the frame has ready for it. A command is one file in this folder, with a row
 * in commands.c. It prints through tool/cli/output.h and tool/cli/terminal.h. */
#ifndef TOOL_CLI_CLI_H
#define TOOL_CLI_CLI_H

#include "studies/cases/cases.h"
#include "studies/cases/record.h"
#include "tool/requests/frame/options.h"
#include "tool/cli/output.h"
#include "tool/requests/frame/pictures.h"
#include "tool/cli/terminal.h"

typedef struct {
    Arguments arguments;
    Format format;
    int jobs;       /* 0 is one a processor */
    SimOptions sim; /* --engine, --exact and the monitor */
    Monitor monitor;
    Terminal terminal;
    Warnings warnings;
    const Machine *machine; /* --machine with each --set applied; NULL if it was not given */
    Provenance provenance;  /* its `overrides` joins every --set, with or without --machine */
    Pictures *pictures;     /* NULL unless one was asked for; written after the command succeeds */
    /* Private: */
    Machine opened;
    bool answer_is_no;
} Cli;

typedef struct {
    const char *name;
    const char *summary;  /* one line, without a full stop */
    const char *usage;    /* what follows "tilesim NAME " */
    const char *details;  /* a paragraph, which help wraps; or NULL */
    const char *examples; /* whole command lines, each ending in "\n" */
    OptionSet options;    /* all that apply; a command that takes --jobs must heed the monitor */
    OptionSet required;
    const char *operand; /* what its one word without an option is, such as "TABLE.csv"; NULL for none */
    bool operand_is_optional;
    bool prints_yaml;
    /* On failure the frame prints the message, and the error's kind gives the exit status. */
    bool (*run)(Cli *cli, Error *error);
} Command;

/* Each command, then NULL. */
const Command *command_at(int index);
/* Runs a command on the words that follow its name. */
bool command_run(const Command *command, int count, char *const *words, Error *error);

void help_overview(void);
void help_command(const Command *command);

/* For a command that has printed its results and whose answer is no (drift, a refused row): says why on
 * standard error, and makes the exit status 1. Pictures are still written. Always returns true. */
bool cli_answer_no(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes this `cli->machine`, with each --set applied, for a command that takes no --machine. Once only. */
bool cli_open_machine(Cli *cli, const char *name_or_path, Error *error);

/* --batch, --dtype, --out-dtype, --layout and --beta over problem_default(), unfinished. */
bool cli_problem_defaults(const Cli *cli, Problem *problem, Error *error);
/* The same with --gemm or --conv, one of which must be there, finished. */
bool cli_problem(const Cli *cli, Problem *problem, Error *error);
/* --schedule and each --fix, over schedule_empty(). */
bool cli_schedule(const Cli *cli, Schedule *schedule, Error *error);
/* A table or workload, with the defaults and the schedule of the command line. Free it either way. */
bool cli_cases(const Cli *cli, const char *source, Cases *cases, Error *error);
/* The trace of that problem and schedule. */
bool cli_lower(const Cli *cli, Trace *trace, Error *error);
/* A trace file. */
bool cli_read_trace(const char *path, Trace *trace, Error *error);

#endif
