#include "tool/cli/help.h"

#include "tool/cli/output.h"

#include <stdio.h>
#include <string.h>

enum { OPTION_COLUMNS = 28 };

static void print_examples(const char *lines) {
    printf("\nExamples:\n");
    while (*lines) {
        const int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void help_overview(void) {
    printf("tilesim simulates and tunes matrix multiplication on many-core chips.\n\n"
           "Usage: tilesim COMMAND [OPTION]...\n\nCommands:\n");
    for (int i = 0; tilesim_command(i); i++)
        printf("  %-11s%s\n", tilesim_command(i)->name, tilesim_command(i)->summary);
    print_examples("tilesim machines\n"
                   "tilesim tune --machine mt3000 --gemm 4096x4096x4096 --dtype fp64\n");
    printf("\n`tilesim COMMAND --help` describes a command, and `tilesim --version` gives the version.\n"
           "Exit status: 0 done, 1 the answer is no, 2 bad usage or input, 130 interrupted.\n");
}

void help_command(const TilesimCommand *command) {
    printf("%s.\n\n", command->summary);
    output_wrapped(command->usage, printf("Usage: tilesim %s ", command->name));
    if (command->details) {
        putchar('\n');
        output_wrapped(command->details, 0);
    }
    printf("\nOptions:\n");
    for (int i = 0; tilesim_flag(i); i++) {
        const TilesimFlag *flag = tilesim_flag(i);
        if (!tilesim_command_takes(command, flag))
            continue;
        char label[2 * OPTION_COLUMNS];
        snprintf(label, sizeof label, "%s %s%s%s", flag->name, flag->placeholder ? flag->placeholder : "",
                 strcmp(flag->name, "--format") == 0 && command->prints_yaml ? "|yaml" : "",
                 flag->repeats ? "..." : "");
        output_wrapped(flag->help, printf("  %-*s ", OPTION_COLUMNS, label));
    }
    print_examples(command->examples);
}
