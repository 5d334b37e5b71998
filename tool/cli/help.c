#include "tool/requests/frame/request.h"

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
    for (int i = 0; command_at(i); i++)
        printf("  %-11s%s\n", command_at(i)->name, command_at(i)->summary);
    print_examples("tilesim machines\n"
                   "tilesim tune --machine mt3000 --gemm 4096x4096x4096 --dtype fp64\n");
    printf("\n`tilesim COMMAND --help` describes a command, and `tilesim --version` gives the version.\n"
           "Exit status: 0 done, 1 the answer is no, 2 bad usage or input, 130 interrupted.\n");
}

void help_command(const Command *command) {
    printf("%s.\n\n", command->summary);
    output_wrapped(command->usage, printf("Usage: tilesim %s ", command->name));
    if (command->details) {
        putchar('\n');
        output_wrapped(command->details, 0);
    }
    printf("\nOptions:\n");
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (!(command->options >> i & 1U))
            continue;
        const OptionRow *row = option_row((Option)i);
        char label[2 * OPTION_COLUMNS];
        snprintf(label, sizeof label, "%s %s%s%s", row->key.name, row->placeholder ? row->placeholder : "",
                 i == OPTION_FORMAT && command->prints_yaml ? "|yaml" : "", row->repeats ? "..." : "");
        output_wrapped(row->key.help, printf("  %-*s ", OPTION_COLUMNS, label));
    }
    print_examples(command->examples);
}
