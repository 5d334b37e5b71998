#include "models/import/import.h"
#include "base/file.h"
#include "tool/requests/frame/request.h"

#include <stdio.h>
#include <string.h>

enum { DUMP_MOST_BYTES = 16 << 20 };

static const struct {
    const char *field, *label;
} sources[IMPORT_SOURCE_COUNT] = {
    [IMPORT_DUMP] = {"from_dump", "from dump"},
    [IMPORT_ARCHITECTURE] = {"from_architecture", "published"},
    [IMPORT_ESTIMATE] = {"estimated", "assumed"},
    [IMPORT_BASE] = {"from_base", "assumed"},
};

/* Keys that keep the base's value are many, so only their names are listed. */
static void list_keys(const Import *import, ImportSource source, Text *text) {
    const Machine *machine = &import->machine;
    const KeyTable keys = machine->family->machine_keys;
    for (int key = 0; key < keys.count; key++) {
        if (import->source[key] != source)
            continue;
        text_printf(text, "%s%s", text->length ? ", " : "", keys.keys[key].name);
        if (source != IMPORT_BASE)
            text_printf(text, "=%s",
                        key_format(&keys.keys[key], machine->value[key], (char[KEY_TEXT_BYTES]){0}));
    }
}

static bool print_import(const Cli *cli, const Import *import, const char *output, Error *error) {
    const Machine *machine = &import->machine;
    json_t *record =
        json_pack("{so ss so ss so si}", "machine", record_string(machine->name), "family",
                  machine->family->name, "description", record_string(machine->description), "base",
                  import->base, "output", record_string(output), "cards", import->card.card_count);
    if (cli->format == FORMAT_TEXT) {
        output_wrapped(machine->description, 0);
        output_field("written to", "%s", output);
        output_field("nearest", "%s", import->base);
    }
    for (ImportSource source = 0; source < IMPORT_SOURCE_COUNT; source++) {
        Text keys = {0};
        list_keys(import, source, &keys);
        json_object_set_new(record, sources[source].field, record_string(text_string(&keys)));
        if (cli->format == FORMAT_TEXT && source == IMPORT_BASE)
            output_field(sources[source].label, "as on %s: %s", import->base, text_string(&keys));
        else if (cli->format == FORMAT_TEXT && keys.length > 0)
            output_field(sources[source].label, "%s", text_string(&keys));
        text_free(&keys);
    }
    if (cli->format != FORMAT_TEXT)
        return output_record(cli->format, record, error);
    json_decref(record);
    return true;
}

static bool run_import(Cli *cli, Error *error) {
    const char *path = cli->arguments.operand;
    const char *output = option_text(&cli->arguments, OPTION_OUTPUT);
    const int device = (int)option_number(&cli->arguments, OPTION_DEVICE, -1);
    Text dump = {0};
    Import import;
    const bool imported = file_read_text(path, DUMP_MOST_BYTES, &dump, error) &&
                          import_machine(text_string(&dump), strcmp(path, "-") == 0 ? "standard input" : path,
                                         device, &cli->warnings, &import, error);
    text_free(&dump);
    if (!imported)
        return false;
    Text yaml = {0};
    const bool done = machine_print_yaml(&import.machine, NULL, &yaml, error) &&
                      output_file(output, &yaml, error) &&
                      (strcmp(output, "-") == 0 || print_import(cli, &import, output, error));
    text_free(&yaml);
    machine_close(&import.machine);
    return done;
}

const Command import_command = {
    .name = "import",
    .summary = "Make a machine file from the output of rocminfo or deviceQuery",
    .usage = "DUMP [--device N] --output FILE.yaml",
    .details = "Takes what the dump says and fills in the rest from the nearest built-in machine, marked as "
               "assumed. With several cards it takes the first. A DUMP of - is standard input.",
    .examples = "tilesim import docs/examples/rocminfo.txt --output mine.yaml\n",
    .options = OPT(DEVICE) | OPT(OUTPUT) | OPT(FORMAT),
    .required = OPT(OUTPUT),
    .operand = "DUMP",
    .run = run_import,
};
