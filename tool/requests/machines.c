#include "models/cost/area.h"
#include "models/cost/assurance.h"
#include "tool/requests/frame/results.h"

static json_t *value_of(const Key *key, double value) {
    char word[KEY_TEXT_BYTES];
    return key->words ? json_string(key_format(key, value, word)) : record_number(value);
}

static json_t *record_labels(const Machine *machine) {
    return json_pack("{so ss so so}", "name", record_string(machine->name), "family", machine->family->name,
                     "description", record_string(machine->description), "validation",
                     record_string(machine->validation));
}

/* The labels and the first `key_count` values, and the area. */
static json_t *record_machine(const Machine *machine, int key_count) {
    const Key *keys = machine->family->machine_keys.keys;
    json_t *record = record_labels(machine);
    for (int i = 0; i < key_count; i++)
        json_object_set_new(record, keys[i].name, value_of(&keys[i], machine->value[i]));
    json_object_set_new(record, "area_mm2", record_number(area_of(machine).mm2));
    return record;
}

/* A retired key stays a field, for scripts that read it. It has a value only if the user gave one. */
static json_t *with_retired_keys(json_t *record, const Machine *machine) {
    const KeyTable keys = machine->family->machine_keys;
    for (int i = keys.count; i < keys.count + keys.retired_count; i++)
        json_object_set_new(record, keys.keys[i].name,
                            machine->source[i] ? value_of(&keys.keys[i], machine->value[i]) : json_null());
    return record;
}

static json_t *with_area_parts(json_t *record, const Machine *machine) {
    const Area area = area_of(machine);
    json_t *parts = json_object();
    for (AreaPart part = AREA_CONTROL; part < AREA_PART_COUNT; part++)
        if (part != AREA_OUTER || area.part_mm2[part] > 0)
            json_object_set_new(parts, area_part_name(machine->family, part),
                                record_number(area.part_mm2[part]));
    json_object_set_new(record, "area_validation", json_string(AREA_VALIDATION));
    json_object_set_new(record, "area_breakdown", parts);
    return record;
}

static bool list_machines(Reply *reply, Error *error) {
    bool ok = true;
    for (int i = 0; ok && machine_builtin_name(i); i++) {
        Machine machine;
        ok = machine_open(machine_builtin_name(i), &machine, error) &&
             reply_row(reply, record_machine(&machine, MACHINE_COMMON_KEY_COUNT), error);
        machine_close(&machine);
    }
    return ok && reply_list(reply);
}

static json_t *ends_of(const Machine *machine, int index) {
    const Key *key = &machine->family->machine_keys.keys[index];
    char fast[KEY_TEXT_BYTES], slow[KEY_TEXT_BYTES];
    if (!machine_key_has_ends(machine, index))
        return json_string("");
    return json_sprintf("%s to %s", key_format(key, machine->ends[index][END_FAST], fast),
                        key_format(key, machine->ends[index][END_SLOW], slow));
}

static json_t *values_with_origins(const Machine *machine) {
    const KeyTable keys = machine->family->machine_keys;
    json_t *list = json_array();
    for (int i = 0; i < keys.count; i++) {
        const Key *key = &keys.keys[i];
        char value[KEY_TEXT_BYTES];
        json_array_append_new(list, json_pack("{so ss ss ss ss so}", "ends", ends_of(machine, i), "key",
                                              key->name, "value", key_format(key, machine->value[i], value),
                                              "unit", key->unit, "origin", origin_name(machine->origin[i]),
                                              "source", record_string(machine->source[i])));
    }
    return list;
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

static bool add_keys(Reply *reply, const Family *family, const char *kind, KeyTable keys, Error *error) {
    for (int i = 0; i < keys.count; i++)
        if (!reply_row(reply, record_key(family, kind, &keys.keys[i]), error))
            return false;
    return true;
}

static bool list_keys(const Request *request, Error *error) {
    bool ok = true;
    for (int i = 0; ok && family_at(i); i++) {
        const Family *family = family_at(i);
        if (!request->machine || request->machine->family == family)
            ok = add_keys(request->reply, family, "machine", family->machine_keys, error) &&
                 add_keys(request->reply, family, "schedule", family->schedule_keys, error) &&
                 add_keys(request->reply, family, "schedule", way_keys, error);
    }
    return ok && reply_list(request->reply);
}

static bool write_yaml(Reply *reply, const Machine *machine, Error *error) {
    Text yaml = {0};
    const bool ok = machine_print_yaml(machine, NULL, &yaml, error) && reply_write(reply, "-", &yaml, error);
    text_free(&yaml);
    reply_silence(reply);
    return ok;
}

/* A file made with --set outlives the request, so it must not carry its original's claim. */
static bool answer_machine(const Request *request, Error *error) {
    Reply *reply = request->reply;
    Machine machine = *request->machine;
    if (*request->provenance.overrides)
        machine.validation = "Not validated: some of its values were set by the user.";
    if (wants_text(request))
        reply_caption(reply, json_pack("{so}", "values", values_with_origins(&machine)));
    if (reply->format == FORMAT_YAML && !write_yaml(reply, &machine, error))
        return false;
    json_t *record = record_machine(&machine, machine.family->machine_keys.count);
    return reply_record(reply, with_area_parts(with_retired_keys(record, &machine), &machine), error);
}

static bool run_machines(Request *request, Error *error) {
    const char *name = request->arguments.operand;
    const bool wants_keys = option_given(&request->arguments, OPTION_KEYS);
    if (request->reply->format == FORMAT_YAML && wants_keys)
        return error_set(error, ERROR_INPUT, "--keys prints text, json or csv, not yaml");
    if (!name && (request->reply->format == FORMAT_YAML || option_given(&request->arguments, OPTION_SET)))
        return error_set(error, ERROR_INPUT, "name a machine, as in `tilesim machines h100 --format yaml`");
    if (name && !request_open_machine(request, name, error))
        return false;
    if (wants_keys)
        return list_keys(request, error);
    if (!name)
        return list_machines(request->reply, error);
    return answer_machine(request, error);
}

const Command machines_command = {
    .about.name = "machines",
    .about.summary = "List the built-in machines, or show one",
    .about.usage = "[M] [--format yaml] [--keys]",
    .about.details =
        "With a name or a file, shows each value and where it comes from. --format yaml prints a machine "
        "file to start from.",
    .about.examples = "tilesim machines\n"
                      "tilesim machines mt3000 --keys\n"
                      "tilesim machines h100 --format yaml > mine.yaml\n",
    .about.operand_key = "machine",
    .about.prints_yaml = true,
    .options = OPT(SET) | OPT(ENCODING) | OPT(KEYS) | OPT(FORMAT),
    .operand = "M",
    .operand_is_optional = true,
    .answer = run_machines,
};
