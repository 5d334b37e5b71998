/* The public interface, over the same functions and records that the command line uses. */
#include "tool/include/tilesim.h"

#include "models/schedule.h"
#include "studies/cases/record.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)ERROR_REFUSED == TILESIM_REFUSED && (int)ERROR_INPUT == TILESIM_BAD_INPUT &&
                   (int)ERROR_SYSTEM == TILESIM_SYSTEM && (int)ERROR_INTERRUPTED == TILESIM_CANCELLED,
               "the kinds of error are handed on as they are");

struct TilesimMachine {
    Machine machine;
    Text overrides;
};

enum { ENGINE, EXACT, JOBS, TOP, TIME_LIMIT, EXHAUSTIVE, CONFIRM, SETTING_COUNT };

struct TilesimOptions {
    double value[SETTING_COUNT];
    atomic_bool stop;
};

struct TilesimResult {
    json_t *record;
};

static const Key settings_keys[SETTING_COUNT] = {
    [ENGINE] = {"engine", "", .words = engine_names}, [EXACT] = {"exact", "", 0, 1, KEY_WHOLE},
    [JOBS] = {"jobs", "", 0, 4096, KEY_WHOLE},        [TOP] = {"top", "", 1, TUNE_MOST_TOP, KEY_WHOLE},
    [TIME_LIMIT] = {"time_limit", "s", 0, 1e7},       [EXHAUSTIVE] = {"exhaustive", "", 0, 1, KEY_WHOLE},
    [CONFIRM] = {"confirm", "", 0, 1, KEY_WHOLE},
};

/* A call runs in the C locale, since the host program's may write 1,5 for 1.5. */
typedef struct {
    locale_t ours, theirs;
    Error error;
} Call;

static Call call_begin(void) {
    Call call = {.ours = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (call.ours)
        call.theirs = uselocale(call.ours);
    error_out_of_memory(&call.error); /* the cause of any failure that names no other */
    return call;
}

static bool call_end(Call *call, bool ok, TilesimError *error) {
    if (call->ours) {
        uselocale(call->theirs);
        freelocale(call->ours);
    }
    if (!ok && error) {
        error->kind = (TilesimErrorKind)call->error.kind;
        text_copy(error->message, sizeof error->message, call->error.message);
    }
    return ok;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* ---- Machines ---- */

TilesimMachine *tilesim_machine_open(const char *name_or_path, TilesimError *error) {
    Call call = call_begin();
    TilesimMachine *machine = calloc(1, sizeof *machine);
    if (call_end(&call, machine && machine_open(or_empty(name_or_path), &machine->machine, &call.error),
                 error))
        return machine;
    free(machine);
    return NULL;
}

bool tilesim_machine_set(TilesimMachine *machine, const char *assignments, TilesimError *error) {
    Call call = call_begin();
    Machine changed = machine->machine;
    Text overrides = {0};
    text_printf(&overrides, "%s%s%s", text_string(&machine->overrides), machine->overrides.length ? "," : "",
                or_empty(assignments));
    const bool ok = !overrides.failed && machine_override(&changed, or_empty(assignments), &call.error);
    text_free(ok ? &machine->overrides : &overrides);
    if (ok)
        *machine = (TilesimMachine){changed, overrides};
    return call_end(&call, ok, error);
}

double tilesim_machine_number(const TilesimMachine *machine, const char *key) {
    const int index = keys_find(machine->machine.family->machine_keys, "", or_empty(key), NULL);
    return index >= 0 ? machine->machine.value[index] : NAN;
}

void tilesim_machine_close(TilesimMachine *machine) {
    if (!machine)
        return;
    machine_close(&machine->machine);
    text_free(&machine->overrides);
    free(machine);
}

/* ---- Options ---- */

static bool set_option(void *context, const char *name, const char *value, Error *error) {
    TilesimOptions *options = context;
    const int index = keys_find((KeyTable){settings_keys, SETTING_COUNT}, "option", name, error);
    return index >= 0 && key_parse(&settings_keys[index], value, &options->value[index], error);
}

TilesimOptions *tilesim_options_create(const char *settings, TilesimError *error) {
    Call call = call_begin();
    TilesimOptions *options = calloc(1, sizeof *options);
    if (call_end(&call, options && keys_each_pair(or_empty(settings), set_option, options, &call.error),
                 error))
        return options;
    free(options);
    return NULL;
}

void tilesim_options_cancel(TilesimOptions *options) {
    options->stop = true;
}

void tilesim_options_free(TilesimOptions *options) {
    free(options);
}

/* ---- Simulating and tuning ---- */

/* Both return NULL on failure. */
typedef json_t *(*Work)(const Job *job, const TuneOptions *options, const Provenance *provenance,
                        Error *error);

static json_t *run_once(const Job *job, const TuneOptions *options, const Provenance *provenance,
                        Error *error) {
    const SimOptions sim = {.engine = options->engine, .exact = options->exact, .monitor = options->monitor};
    Result result;
    if (!evaluate_schedule(job, &options->fixed, &sim, &result, error))
        return NULL;
    return record_detailed(provenance, &(Outcome){.result = &result});
}

static json_t *search(const Job *job, const TuneOptions *options, const Provenance *provenance,
                      Error *error) {
    Tuning *tuning = calloc(1, sizeof *tuning);
    json_t *record = tuning && tune(job, options, tuning, error) ? record_tuning(provenance, tuning) : NULL;
    free(tuning);
    return record;
}

static TilesimResult *perform(Work work, const TilesimMachine *handle, const char *problem_text,
                              const char *schedule, const TilesimOptions *given, TilesimError *error) {
    static const TilesimOptions defaults = {{0}};
    const double *value = given ? given->value : defaults.value;
    const Machine *machine = &handle->machine;
    const Monitor monitor = {.stop = given ? &given->stop : NULL};
    TuneOptions options = {.fixed = schedule_empty(),
                           .top = (int)value[TOP],
                           .jobs = (int)value[JOBS],
                           .exhaustive = value[EXHAUSTIVE] != 0,
                           .time_limit_s = value[TIME_LIMIT],
                           .engine = (EngineKind)value[ENGINE],
                           .exact = value[EXACT] != 0,
                           .confirm = value[CONFIRM] != 0,
                           .monitor = &monitor};
    const Provenance provenance = {machine, text_string(&handle->overrides), options.engine, options.exact};
    Call call = call_begin();
    Problem problem;
    TilesimResult *result = calloc(1, sizeof *result);
    if (result && problem_parse(or_empty(problem_text), &problem, &call.error) &&
        schedule_parse(machine->family, or_empty(schedule), &options.fixed, &call.error))
        result->record = work(&(Job){machine, &problem}, &options, &provenance, &call.error);
    if (call_end(&call, result && result->record, error))
        return result;
    free(result);
    return NULL;
}

TilesimResult *tilesim_run(const TilesimMachine *machine, const char *problem, const char *schedule,
                           const TilesimOptions *options, TilesimError *error) {
    return perform(run_once, machine, problem, schedule, options, error);
}

TilesimResult *tilesim_tune(const TilesimMachine *machine, const char *problem, const char *schedule,
                            const TilesimOptions *options, TilesimError *error) {
    return perform(search, machine, problem, schedule, options, error);
}

/* ---- Results ---- */

static const json_t *find_field(const json_t *value, const char *path) {
    while (value && *path) {
        const size_t length = strcspn(path, ".");
        char name[KEY_TEXT_BYTES];
        text_copy(name, length < sizeof name ? length + 1 : sizeof name, path);
        char *end = NULL;
        const unsigned long index = strtoul(name, &end, 10);
        value = json_is_array(value) && *name && !*end ? json_array_get(value, index)
                                                       : json_object_get(value, name);
        path += length + (path[length] == '.');
    }
    return value;
}

double tilesim_result_number(const TilesimResult *result, const char *field) {
    const json_t *value = find_field(result->record, or_empty(field));
    if (json_is_boolean(value))
        return json_is_true(value) ? 1 : 0;
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *tilesim_result_text(const TilesimResult *result, const char *field) {
    return json_string_value(find_field(result->record, or_empty(field)));
}

char *tilesim_result_json(const TilesimResult *result) {
    Call call = call_begin();
    Text json = {0};
    record_json(result->record, JSON_INDENT(2), &json);
    if (!call_end(&call, !json.failed, NULL))
        text_free(&json);
    return json.data;
}

void tilesim_result_free(TilesimResult *result) {
    if (result)
        json_decref(result->record);
    free(result);
}
