#include "tool/cli/command.h"

#include "tool/cli/flags.h"
#include "tool/cli/terminal.h"
#include "tool/cli/views/views.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    const View *view; /* NULL unless the format is text */
    bool is_json, is_on_terminal;
    Page page;
    json_t *closing_messages; /* each [kind, text], held back until the result has been printed */
    Error failure;            /* of the printing */
} Printer;

static void take_message(void *context, TilesimMessageKind kind, const char *message) {
    const Printer *printer = context;
    if (kind == TILESIM_WARNING)
        terminal_say("warning: %s", message);
    else if (json_array_append_new(printer->closing_messages,
                                   json_pack("[io]", kind, json_string_nocheck(message))))
        terminal_say("%s", message);
}

static bool print_data_row(const Printer *printer, const TilesimResult *row) {
    char *line = tilesim_result_line(row);
    if (!line)
        return false;
    if (printer->is_on_terminal)
        terminal_clear();
    if (printer->is_json)
        fputs(printer->page.row_count == 0 ? "[\n  " : ",\n  ", stdout);
    fputs(line, stdout);
    free(line);
    return true;
}

static bool is_silent(const TilesimResult *result) {
    return json_is_true(json_object_get(tilesim_result_caption(result), "silent"));
}

static bool take_row(void *context, const TilesimResult *row) {
    Printer *printer = context;
    if (is_silent(row))
        return true;
    const bool printed = printer->view ? printer->view->row(&printer->page, tilesim_result_tree(row),
                                                            tilesim_result_caption(row))
                                       : print_data_row(printer, row);
    printer->page.row_count += printed;
    return printed ? !ferror(stdout) || output_check(&printer->failure)
                   : error_out_of_memory(&printer->failure);
}

static bool print_json(const TilesimResult *result) {
    char *json = tilesim_result_json(result);
    const bool printed = json != NULL;
    if (printed)
        puts(json);
    free(json);
    return printed;
}

/* A table is finished even if its request failed halfway, and so has no result. */
static void print_result(Printer *printer, const TilesimResult *result) {
    terminal_clear();
    rows_end(&printer->page.rows);
    const bool has_list = printer->is_json && printer->page.row_count > 0;
    if (has_list)
        fputs("\n]\n", stdout);
    if (!result || printer->failure.kind != ERROR_NONE)
        return;
    /* An empty list would pass for the whole answer. */
    const bool was_cut_short = terminal_signal() && json_is_array(tilesim_result_tree(result));
    bool printed = true;
    if (printer->view && !is_silent(result))
        printed =
            printer->view->end(&printer->page, tilesim_result_tree(result), tilesim_result_caption(result));
    else if (printer->is_json && !has_list && !was_cut_short && !is_silent(result))
        printed = print_json(result);
    fputs(tilesim_result_output(result), stdout);
    if (printed)
        output_check(&printer->failure);
    else
        error_out_of_memory(&printer->failure);
}

/* An objection is to a result, and goes unsaid if that could not be printed. Says whether there was one. */
static bool say_closing_messages(const Printer *printer) {
    bool objected = false;
    fflush(stdout);
    for (size_t i = 0; i < json_array_size(printer->closing_messages); i++) {
        const json_t *message = json_array_get(printer->closing_messages, i);
        const bool objects = number_at(message, 0) == TILESIM_OBJECTION;
        if (!objects || printer->failure.kind == ERROR_NONE)
            terminal_say("%s", text_at(message, 1));
        objected |= objects;
    }
    return objected;
}

static bool ask_and_print(const TilesimCommand *command, const json_t *request, TilesimOptions *options,
                          Error *error) {
    const char *format = text_of(request, "--format");
    Printer printer = {.view = strcasecmp(format, "text") == 0 ? view_of(command->name) : NULL,
                       .is_json = strcasecmp(format, "json") == 0,
                       .is_on_terminal = isatty(STDOUT_FILENO),
                       .closing_messages = json_array()};
    tilesim_options_on_message(options, take_message, &printer);
    tilesim_options_on_row(options, take_row, &printer);
    Terminal terminal;
    if (flags_find(command, "--jobs")) /* the other commands are short, and a signal just ends them */
        terminal_watch(&terminal, options);
    TilesimError fault;
    TilesimResult *result = tilesim_request_tree(command->name, request, options, &fault);
    terminal_unwatch();
    const bool ok = result && tilesim_result_ok(result, &fault);
    print_result(&printer, result);
    const bool objected = say_closing_messages(&printer);
    tilesim_result_free(result);
    json_decref(printer.page.kept);
    json_decref(printer.closing_messages);
    /* That a file could not be written matters more than that nobody reads the output. */
    const bool is_fault_graver = !ok && (fault.kind == TILESIM_BAD_INPUT || fault.kind == TILESIM_SYSTEM);
    if (printer.failure.kind != ERROR_NONE && !is_fault_graver)
        return error_set(error, printer.failure.kind, "%s", printer.failure.message);
    return ok || error_set(error, (ErrorKind)fault.kind, "%s",
                           objected && fault.kind == TILESIM_REFUSED ? "" : fault.message);
}

bool command_run(const TilesimCommand *command, int count, char *const *words, Error *error) {
    json_t *request = json_object();
    TilesimOptions *options = tilesim_options_create("", NULL);
    const bool ok =
        ((request && options) || error_out_of_memory(error)) &&
        flags_parse(command, count, words, request, error) &&
        (json_object_get(request, "--format") ||
         json_object_set_new(request, "--format", json_string("text")) == 0 || error_out_of_memory(error)) &&
        ask_and_print(command, request, options, error);
    tilesim_options_free(options);
    json_decref(request);
    return ok;
}
