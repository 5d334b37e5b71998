/* Prints the man page from the tables of commands and options. */
#include "tool/include/tilesim.h"

#include <stdio.h>

static void print_escaped(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    }
}

static void print_line(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_escaped(text);
    puts(after);
}

static void print_command(const TilesimCommand *command) {
    printf(".SS %s\n.B tilesim %s\n", command->name, command->name);
    print_line("", command->usage, "");
    print_line(".PP\n", command->summary, ".");
    if (command->details)
        print_line("", command->details, "");
    const char *separator = ".PP\nOptions: ";
    for (int i = 0; tilesim_flag(i); i++) {
        if (tilesim_command_takes(command, tilesim_flag(i))) {
            fputs(separator, stdout);
            print_escaped(tilesim_flag(i)->name);
            separator = ", ";
        }
    }
    print_line(".\n.PP\n.EX\n", command->examples, ".EE");
}

int main(void) {
    printf(".TH TILESIM 1 \"\" \"tilesim %s\" \"User Commands\"\n.nh\n.ad l\n", tilesim_version());
    puts(".SH NAME\ntilesim \\- simulate and tune matrix multiplication on many-core chips\n"
         ".SH SYNOPSIS\n.B tilesim\n.I COMMAND\n.RI [ OPTION ]...\n"
         ".SH DESCRIPTION\ntilesim predicts the cycles of a tiled GEMM or convolution on a modelled chip, "
         "and\n"
         "searches for the fastest schedule. Results go to standard output, and all else to standard error.\n"
         ".SH COMMANDS");
    for (int i = 0; tilesim_command(i); i++)
        print_command(tilesim_command(i));
    puts(".SH OPTIONS");
    for (int i = 0; tilesim_flag(i); i++) {
        const TilesimFlag *flag = tilesim_flag(i);
        print_line(".TP\n\\fB", flag->name, "\\fR \\c");
        print_line("\\fI", flag->placeholder ? flag->placeholder : "", "\\fR");
        print_line("", flag->help, flag->repeats ? "; may be repeated" : "");
    }
    puts(".SH EXIT STATUS\n.TP\n0\nDone.\n"
         ".TP\n1\nThe answer is no: an illegal schedule, no legal one, a wrong product, drift, a refused "
         "row.\n"
         ".TP\n2\nBad usage or input, or a file that cannot be written.\n"
         ".TP\n128 + N\nStopped by signal N, or by a closed pipe.\n"
         ".SH ENVIRONMENT\n.TP\n.B TILESIM_LIBEXEC\nThe folder of the SimGrid helper, if it has been moved.\n"
         ".SH SEE ALSO\nThe manual in\n.IR share/doc/tilesim/docs ,\nand\n.I tilesim.h\nfor the C library.");
    return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 1;
}
