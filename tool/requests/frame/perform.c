/* What happens around every command: its options are checked, its machine opened, its pictures written. */
#include "base/arith.h"
#include "tool/requests/frame/request.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

static bool check_usage(const Command *command, const Arguments *arguments, Error *error) {
    const char *name = command->name;
    if (arguments->operand && !command->operand)
        return error_set(error, ERROR_INPUT, "unexpected '%.200s'; usage: tilesim %s %s", arguments->operand,
                         name, command->usage);
    for (int i = 0; i < OPTION_COUNT; i++) {
        const OptionRow *row = option_row((Option)i);
        if ((command->required & ~arguments->given) >> i & 1U)
            return error_set(error, ERROR_INPUT, "%s needs %s %s: %s", name, row->key.name, row->placeholder,
                             row->key.help);
    }
    if (!arguments->operand && command->operand && !command->operand_is_optional)
        return error_set(error, ERROR_INPUT, "%s needs %s; usage: tilesim %s %s", name, command->operand,
                         name, command->usage);
    if ((Format)option_number(arguments, OPTION_FORMAT, FORMAT_TEXT) == FORMAT_YAML && !command->prints_yaml)
        return error_set(error, ERROR_INPUT, "%s prints text, json or csv, not yaml", name);
    return option_needs(arguments, OPTION_PLOT_KIND, OPTION_PLOT, error) &&
           option_needs(arguments, OPTION_KEEP_PLOT_DATA, OPTION_PLOT, error);
}

static bool is_same_file(const char *path, const char *other_path) {
    struct stat one;
    struct stat other;
    return path && other_path && stat(path, &one) == 0 && stat(other_path, &other) == 0 &&
           S_ISREG(one.st_mode) && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* A fit may be written over the machine file that it started from. */
static bool check_outputs(const Command *command, const Arguments *arguments, Error *error) {
    static const Option outputs[] = {OPTION_OUTPUT, OPTION_JUNIT, OPTION_PLOT, OPTION_REPORT,
                                     OPTION_TIMELINE};
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        const bool writes_machine = outputs[i] == OPTION_OUTPUT && (command->options & OPT(FIT));
        const char *output = option_text(arguments, outputs[i]);
        const char *inputs[] = {arguments->operand, option_text(arguments, OPTION_CASES),
                                option_text(arguments, OPTION_WORKLOAD), option_text(arguments, OPTION_STORE),
                                writes_machine ? NULL : option_text(arguments, OPTION_MACHINE)};
        for (int j = 0; j < COUNT_OF(inputs); j++)
            if (is_same_file(output, inputs[j]))
                return error_set(error, ERROR_INPUT, "%s would replace the input %s",
                                 option_row(outputs[i])->key.name, inputs[j]);
    }
    return true;
}

static void read_common_options(const Command *command, Cli *cli, Text *overrides) {
    const Arguments *arguments = &cli->arguments;
    for (int i = 0; option_text_at(arguments, OPTION_SET, i); i++)
        text_printf(overrides, "%s%s", i ? "," : "", option_text_at(arguments, OPTION_SET, i));
    cli->format = (Format)option_number(arguments, OPTION_FORMAT, FORMAT_TEXT);
    cli->jobs = (int)option_number(arguments, OPTION_JOBS, 0);
    cli->warnings = terminal_warnings();
    if (command->options & OPT(JOBS))
        cli->monitor = terminal_monitor(&cli->terminal);
    cli->sim = (SimOptions){.engine = (EngineKind)option_number(arguments, OPTION_ENGINE, ENGINE_NATIVE),
                            .exact = option_given(arguments, OPTION_EXACT),
                            .monitor = &cli->monitor};
    cli->provenance = (Provenance){NULL, text_string(overrides), cli->sim.engine, cli->sim.exact};
}

bool cli_open_machine(Cli *cli, const char *name_or_path, Error *error) {
    if (!machine_open(name_or_path, &cli->opened, error))
        return false;
    cli->machine = cli->provenance.machine = &cli->opened;
    return machine_override(&cli->opened, cli->provenance.overrides, error) || error_prefix(error, "--set: ");
}

static bool open_pictures(const Command *command, Cli *cli, Error *error) {
    const Arguments *arguments = &cli->arguments;
    const PictureRequest request = {
        .plot_path = option_text(arguments, OPTION_PLOT),
        .plot_kind = option_text(arguments, OPTION_PLOT_KIND),
        .keep_plot_data = option_given(arguments, OPTION_KEEP_PLOT_DATA),
        .report_path = option_text(arguments, OPTION_REPORT),
        .timeline_path = option_text(arguments, OPTION_TIMELINE),
    };
    const char *subject = arguments->operand;
    for (int i = OPTION_GEMM; !subject && i <= OPTION_WORKLOAD; i++)
        if ((OPT(GEMM) | OPT(CONV) | OPT(CASES) | OPT(WORKLOAD)) >> i & 1U)
            subject = option_text(arguments, (Option)i);
    char title[256];
    const int length = snprintf(title, sizeof title, "%s%s", command->name, subject ? " " : "");
    text_copy(title + length, sizeof title - (size_t)length, subject ? subject : "");
    return pictures_open(&request, title, cli->machine, &cli->pictures, error);
}

bool command_run(const Command *command, int count, char *const *words, Error *error) {
    Cli cli = {0};
    if (!arguments_parse(command->name, command->options, count, words, &cli.arguments, error) ||
        !check_usage(command, &cli.arguments, error) || !check_outputs(command, &cli.arguments, error))
        return false;
    Text overrides = {0};
    read_common_options(command, &cli, &overrides);
    const char *machine = option_text(&cli.arguments, OPTION_MACHINE);
    bool ok = (!overrides.failed || error_out_of_memory(error)) &&
              (!machine || cli_open_machine(&cli, machine, error)) && open_pictures(command, &cli, error) &&
              command->run(&cli, error);
    fflush(stdout);
    if (ok && !terminal_signal())
        ok = pictures_close(cli.pictures, error);
    else
        pictures_discard(cli.pictures);
    machine_close(&cli.opened);
    text_free(&overrides);
    return ok && (!cli.answer_is_no || error_set(error, ERROR_REFUSED, "%s", ""));
}

bool cli_answer_no(Cli *cli, const char *format, ...) {
    char message[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    terminal_say("%s", message);
    cli->answer_is_no = true;
    return true;
}
