#include "base/arith.h"
#include "tool/requests/frame/request.h"
#include "tool/include/tilesim.h"

#include <stdio.h>

static json_t *value_of(const Key *key, double value) {
    char word[KEY_TEXT_BYTES];
    return key->words ? json_string(key_format(key, value, word)) : record_number(value);
}

static json_t *record_labels(const Machine *machine) {
    return json_pack("{so ss so so}", "name", record_string(machine->name), "family", machine->family->name,
                     "description", record_string(machine->description), "validation",
                     record_string(machine->validation));
}

/* The labels and the first `key_count` values. */
static json_t *record_machine(const Machine *machine, int key_count) {
    const Key *keys = machine->family->machine_keys.keys;
    json_t *record = record_labels(machine);
    for (int i = 0; i < key_count; i++)
        json_object_set_new(record, keys[i].name, value_of(&keys[i], machine->value[i]));
    return record;
}

static bool list_machines(Format format, Error *error) {
    static const Column columns[] = {
        {"name", "name"},
        {"family", "family"},
        {"cores", "cores", STYLE_COUNT},
        {"clock_mhz", "MHz", STYLE_COUNT},
        {"dram.gb_per_s", "GB/s", STYLE_COUNT},
        {"description", "description"},
    };
    Rows rows = {format, columns, COUNT_OF(columns)};
    bool ok = true;
    for (int i = 0; ok && tilesim_builtin_machine(i); i++) {
        Machine machine;
        ok = machine_open(tilesim_builtin_machine(i), &machine, error) &&
             rows_add(&rows, record_machine(&machine, MACHINE_COMMON_KEY_COUNT), error);
        machine_close(&machine);
    }
    return rows_end(&rows, ok ? error : NULL) && ok;
}

static bool show_values(const Machine *machine, Error *error) {
    static const Column columns[] = {{"key", "key"},
                                     {"value", "value", STYLE_COUNT},
                                     {"unit", "unit"},
                                     {"origin", "origin"},
                                     {"source", "source"}};
    output_wrapped(machine->name, 0);
    output_field("family", "%s", machine->family->name);
    if (*machine->description)
        output_field("description", "%s", machine->description);
    output_field("validation", "%s", machine->validation);
    putchar('\n');
    const KeyTable keys = machine->family->machine_keys;
    Rows rows = {FORMAT_TEXT, columns, COUNT_OF(columns), .indent = 2};
    bool ok = true;
    for (int i = 0; ok && i < keys.count; i++) {
        const Key *key = &keys.keys[i];
        char value[KEY_TEXT_BYTES];
        ok = rows_add(&rows,
                      json_pack("{ss ss ss ss so}", "key", key->name, "value",
                                key_format(key, machine->value[i], value), "unit", key->unit, "origin",
                                origin_name(machine->origin[i]), "source", record_string(machine->source[i])),
                      error);
    }
    return rows_end(&rows, ok ? error : NULL) && ok;
}

static json_t *record_key(const Family *family, const char *kind, const Key *key) {
    Text range = {0};
    for (int i = 0; key->words && key->words[i]; i++)
        text_printf(&range, "%s%s", i ? "|" : "", key->words[i]);
    char least[KEY_TEXT_BYTES];
    char most[KEY_TEXT_BYTES];
    if (!key->words)
        text_printf(&range, "%s to %s", key_format(key, key->least, least), key_format(key, key->most, most));
    json_t *record = json_pack("{ss ss ss ss ss ss}", "family", family->name, "kind", kind, "key", key->name,
                               "unit", key->unit, "range", text_string(&range), "meaning", key->help);
    text_free(&range);
    return record;
}

static const Column key_columns[] = {
    {"key", "key"}, {"unit", "unit"}, {"range", "range"}, {"meaning", "meaning"}};

/* Text gets a table for each kind of key; JSON and CSV get one for all. */
static bool add_keys(Rows *rows, const Family *family, const char *kind, KeyTable keys, Error *error) {
    if (rows->format == FORMAT_TEXT) {
        printf("%sThe %s keys of the family %s\n", rows->count ? "\n" : "", kind, family->name);
        *rows = (Rows){FORMAT_TEXT, key_columns, COUNT_OF(key_columns), .indent = 2};
    }
    for (int i = 0; i < keys.count; i++)
        if (!rows_add(rows, record_key(family, kind, &keys.keys[i]), error))
            return false;
    return rows->format != FORMAT_TEXT || rows_end(rows, error);
}

static bool list_keys(const Cli *cli, Error *error) {
    Rows rows = {cli->format};
    bool ok = true;
    for (int i = 0; ok && family_at(i); i++) {
        const Family *family = family_at(i);
        if (!cli->machine || cli->machine->family == family)
            ok = add_keys(&rows, family, "machine", family->machine_keys, error) &&
                 add_keys(&rows, family, "schedule", family->schedule_keys, error);
    }
    return rows_end(&rows, ok ? error : NULL) && ok;
}

static bool print_yaml(const Machine *machine, Error *error) {
    Text yaml = {0};
    const bool ok = machine_print_yaml(machine, NULL, &yaml, error);
    fputs(ok ? text_string(&yaml) : "", stdout);
    text_free(&yaml);
    return ok;
}

/* A file made with --set outlives the command line, so it must not carry its original's claim. */
static bool print_machine(const Cli *cli, Error *error) {
    Machine machine = *cli->machine;
    if (*cli->provenance.overrides)
        machine.validation = "Not validated: some of its values were set by the user.";
    if (cli->format == FORMAT_TEXT)
        return show_values(&machine, error);
    if (cli->format == FORMAT_YAML)
        return print_yaml(&machine, error);
    return output_record(cli->format, record_machine(&machine, machine.family->machine_keys.count), error);
}

static bool run_machines(Cli *cli, Error *error) {
    const char *name = cli->arguments.operand;
    const bool wants_keys = option_given(&cli->arguments, OPTION_KEYS);
    if (cli->format == FORMAT_YAML && wants_keys)
        return error_set(error, ERROR_INPUT, "--keys prints text, json or csv, not yaml");
    if (!name && (cli->format == FORMAT_YAML || option_given(&cli->arguments, OPTION_SET)))
        return error_set(error, ERROR_INPUT, "name a machine, as in `tilesim machines h100 --format yaml`");
    if (name && !cli_open_machine(cli, name, error))
        return false;
    if (wants_keys)
        return list_keys(cli, error);
    if (!name)
        return list_machines(cli->format, error);
    return print_machine(cli, error);
}

const Command machines_command = {
    .name = "machines",
    .summary = "List the built-in machines, or show one",
    .usage = "[M] [--format yaml] [--keys]",
    .details =
        "With a name or a file, shows each value and where it comes from. --format yaml prints a machine "
        "file to start from.",
    .examples = "tilesim machines\n"
                "tilesim machines mt3000 --keys\n"
                "tilesim machines h100 --format yaml > mine.yaml\n",
    .options = OPT(SET) | OPT(KEYS) | OPT(FORMAT),
    .operand = "M",
    .operand_is_optional = true,
    .prints_yaml = true,
    .run = run_machines,
};
