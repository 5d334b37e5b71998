#include "tests/fuzz/targets.h"

#include "base/arith.h"
#include "base/file.h"
#include "isa/text/parse.h"
#include "isa/text/print.h"
#include "models/import/import.h"
#include "models/schedule.h"
#include "studies/calibrate/calibrate.h"
#include "studies/cases/cases.h"
#include "studies/check/explain.h"
#include "studies/sweep/axis.h"
#include "studies/sweep/budget.h"
#include "studies/sweep/chips.h"
#include "studies/sweep/weak.h"
#include "studies/validate/validate.h"
#include "studies/verify/verify.h"
#include "tool/cli/flags.h"
#include "tool/requests/commands.h"
#include "tuner/export/exporter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CHIPS = 16, MOST_WORDS = 64, MOST_FILE_BYTES = 1 << 20 };

static const double MOST_VERIFIED_FLOPS = 2e5;

static void require(bool holds, const char *promise) {
    if (!holds) {
        fprintf(stderr, "broken promise: %s\n", promise);
        abort();
    }
}

static void stop_at_first_report(void *context, const char *activity, double fraction_done) {
    (void)activity;
    (void)fraction_done;
    *(atomic_bool *)context = true;
}

/* A run that is long enough to report its progress is stopped there. */
static bool simulate(const Machine *machine, const Trace *trace) {
    atomic_bool stop = false;
    const Monitor monitor = {&stop, stop_at_first_report, &stop};
    Result result;
    Error error = {0};
    if (!evaluate_trace(machine, trace, &(SimOptions){.monitor = &monitor}, &result, &error)) {
        require(*error.message, "a failure has a message");
        return false;
    }
    int64_t sum = 0;
    for (int i = 0; i < result.sim.cause_count; i++) {
        require(result.sim.breakdown_cycles[i] >= 0, "no cause has negative cycles");
        sum += result.sim.breakdown_cycles[i];
    }
    require(sum == result.sim.cycles, "the breakdown adds up");
    return true;
}

static bool run_case(const Machine *machine, const char *problem_text, const char *schedule_text) {
    Problem problem;
    Schedule schedule = schedule_empty();
    Trace trace;
    Error error;
    return problem_parse(problem_text, &problem, &error) &&
           schedule_parse(machine->family, schedule_text, &schedule, &error) &&
           evaluate_lower(&(Job){machine, &problem}, &schedule, &trace, &error) && simulate(machine, &trace);
}

static void use_machine(const Machine *machine) {
    Text yaml = {0};
    Machine again;
    Error error;
    if (machine_print_yaml(machine, NULL, &yaml, &error)) {
        require(machine_parse(text_string(&yaml), "again.yaml", &again, &error), error.message);
        require(machine_hash(&again) == machine_hash(machine), "a printed machine reads back the same");
        machine_close(&again);
    }
    text_free(&yaml);
    run_case(machine, "gemm=67x45x31", "");
}

static void hide_paths(char *text) {
    for (char *slash = strpbrk(text, "/\\"); slash; slash = strpbrk(slash, "/\\"))
        *slash = '_';
}

/* Only built-in machines and this folder are in reach of a `base`. */
static bool fuzz_machine(char *text) {
    hide_paths(text);
    Machine machine;
    Error error;
    if (!machine_parse(text, "fuzz.yaml", &machine, &error))
        return false;
    use_machine(&machine);
    machine_close(&machine);
    return true;
}

static char *take_line(char **text) {
    char *line = *text;
    *text += strcspn(*text, "\n");
    if (**text)
        *(*text)++ = '\0';
    return line;
}

/* The first line of some inputs names a machine. The originals stay open, with their timed micro-kernels. */
static bool copy_named_machine(char **text, Machine *copy) {
    static Machine originals[64];
    const char *name = take_line(text);
    for (int i = 0; i < COUNT_OF(originals) && machine_builtin_name(i); i++) {
        if (strcmp(machine_builtin_name(i), name) == 0 &&
            (originals[i].family || machine_open(name, &originals[i], NULL))) {
            *copy = originals[i];
            return true;
        }
    }
    return false;
}

/* After the machine, a line each: overrides, the problem, the schedule. */
static bool fuzz_schedule(char *text) {
    Machine machine;
    if (!copy_named_machine(&text, &machine))
        return false;
    const char *overrides = take_line(&text);
    const char *problem = take_line(&text);
    Error error;
    return machine_override(&machine, overrides, &error) && run_case(&machine, problem, text);
}

static void check_printing(const Trace *trace) {
    Text first = {0};
    Text second = {0};
    Trace again;
    Error error;
    trace_print(trace, &first);
    require(trace_parse(text_string(&first), "again.trace", &again, &error), error.message);
    trace_print(&again, &second);
    require(strcmp(text_string(&first), text_string(&second)) == 0, "a printed trace reads back the same");
    text_free(&first);
    text_free(&second);
}

static bool fuzz_trace(char *text) {
    Machine machine;
    if (!copy_named_machine(&text, &machine))
        return false;
    Trace trace;
    Problem problem;
    Verdict verdict;
    Error error;
    bool ok = trace_parse(text, "fuzz.trace", &trace, &error);
    if (ok) {
        check_printing(&trace);
        ok = simulate(&machine, &trace);
    }
    Text source = {0};
    if (ok && evaluate_trace_problem(&machine, &trace, &problem, &error) &&
        problem_flops(&problem) <= MOST_VERIFIED_FLOPS &&
        verify_trace(&machine, &trace, "fuzz.trace", NULL, &verdict, &error) &&
        hthreads_exporter.serves(&machine, NULL))
        hthreads_exporter.write_trace(&machine, &trace, &source, &error);
    text_free(&source);
    return ok;
}

/* Every kind of table and workload, with a GPU's schedule columns, as far as the CSV that is printed for it.
 */
static bool fuzz_workload(char *text) {
    const Machine machine = {.family = family_find("wavefront", NULL), .name = "fuzz"};
    Cases cases = {0};
    Error error;
    const bool ok =
        cases_parse("fuzz.csv", text, &(CaseOptions){machine.family, problem_default(), schedule_empty()},
                    &cases, &error);
    for (int64_t i = 0; ok && i < cases.count; i++) {
        const Layer *layer = &cases.workload.layers[i];
        Schedule schedule;
        const char *status = cases_schedule(&cases, i, &schedule, &error) ? "read" : error.message;
        json_t *row = record_row(&(Provenance){&machine},
                                 &(Outcome){layer->name, &layer->problem, &schedule, NULL, status});
        require(row != NULL, "any row has a record");
        Text csv = {0};
        json_t *columns = record_csv_columns(row);
        record_csv_row(columns, row, &csv);
        json_decref(columns);
        text_free(&csv);
        json_decref(row);
        Measurement measurement;
        double watts = 0;
        require(layer->fault || !validate_measurement(&cases, i, &measurement, &error) ||
                    measurement.value > 0,
                "a measurement is positive");
        require(!validate_watts(&cases, i, &watts, &error) || isnan(watts) || watts > 0, "so are watts");
    }
    cases_free(&cases);
    return ok;
}

static bool fuzz_dump(char *text) {
    Import import;
    Error error;
    if (!import_machine(text, "fuzz.txt", -1, NULL, &import, &error))
        return false;
    use_machine(&import.machine);
    machine_close(&import.machine);
    return true;
}

/* After the machine, a line each: the problem, the schedule. What follows, if anything, is a SimGrid
 * platform. */
static bool fuzz_ranks(char *text) {
    Machine machine;
    Problem problem;
    Schedule schedule = schedule_empty();
    Error error = {0};
    if (!copy_named_machine(&text, &machine) || !problem_parse(take_line(&text), &problem, &error) ||
        !schedule_parse(machine.family, take_line(&text), &schedule, &error) ||
        problem.distribution.chips > MOST_CHIPS)
        return false;
    const PlatformFile platform = {"fuzz.xml", {text, strlen(text)}};
    atomic_bool stop = false;
    const Monitor monitor = {&stop, stop_at_first_report, &stop};
    Result result;
    machine.platform = *text ? &platform : NULL;
    const bool ran = evaluate_schedule(&(Job){&machine, &problem}, &schedule,
                                       &(SimOptions){.monitor = &monitor}, &result, &error);
    require(ran ? result.time_us >= 0 : *error.message, "a run has a time, and a failure a message");
    return ran;
}

/* After the machine, a line of a budget, one of weak sizes if any, and one for each varied key. */
static bool fuzz_sweep(char *text) {
    Machine machine;
    Budget budget = {0};
    Error error;
    hide_paths(text);
    bool ok = copy_named_machine(&text, &machine) && budget_parse(take_line(&text), &budget, &error);
    const char *weak = take_line(&text);
    ok = ok && (!*weak || weak_parse(weak, &(unsigned){0}, &error));
    while (ok && *text) {
        SweepAxis axis;
        AxisWord word;
        const char *varied = take_line(&text), *names = sweep_chip_names(varied);
        ok = names ? sweep_chips_open(&(Provenance){&machine}, names, &axis, &error)
                   : sweep_axis_parse(machine.family, varied, &axis, &error);
        require(!ok || (axis.count > 0 && sweep_axis_format(&axis, axis.count - 1, word)),
                "an axis has values");
        sweep_axis_free(&axis);
    }
    return ok;
}

/* After the machine, the keys to fit. */
static bool fuzz_fit(char *text) {
    Calibration calibration = {0};
    Error error;
    return copy_named_machine(&text, &calibration.machine) &&
           calibration_add_keys(&calibration, take_line(&text), &error);
}

/* The cells that a baseline has beyond a table of cases. After the machine, a line each: machine_values,
 * machine_hash, causes. */
static bool fuzz_baseline(char *text) {
    Machine machine;
    if (!copy_named_machine(&text, &machine))
        return false;
    const char *values = take_line(&text), *hash = take_line(&text);
    const SimResult now = {
        .cause_count = 2, .causes = {"compute", "startup"}, .breakdown_cycles = {900, 100}};
    Text keys = {0}, causes = {0};
    explain_keys(&machine, values, hash, &machine, &keys);
    explain_causes(take_line(&text), &now, &causes);
    const bool explained = keys.length > 0 && causes.length > 0;
    text_free(&keys);
    text_free(&causes);
    return explained;
}

/* Takes over the request. It is never performed, since it could name any file. */
static bool read_request(const Command *command, json_t *request) {
    Arguments arguments = {0};
    Error error = {0};
    const bool ok = arguments_read(&command->about, command->options, request, &arguments, &error);
    require(ok || *error.message, "a failure has a message");
    arguments_free(&arguments);
    json_decref(request);
    return ok;
}

/* A line with a command, and then the JSON that C and Python give it. */
static bool fuzz_request(char *text) {
    const Command *command = command_find(take_line(&text), NULL);
    json_t *request = command ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    return request && read_request(command, request);
}

/* A command line, with a word on each line. */
static bool fuzz_flags(char *text) {
    const Command *command = command_find(take_line(&text), NULL);
    char *words[MOST_WORDS];
    int count = 0;
    while (*text && count < MOST_WORDS)
        words[count++] = take_line(&text);
    json_t *request = json_object();
    if (command && flags_parse(&command->about, count, words, request, &(Error){0}))
        return read_request(command, request);
    json_decref(request);
    return false;
}

/* Bytes as they lie on a disk, gzipped or not, in each of several encodings. */
static bool fuzz_file(const char *bytes, size_t length) {
    static const char *const encodings[] = {NULL, "utf-16le", "utf-32be", "gb18030", "windows-1252"};
    FILE *file = tmpfile();
    require(file && fwrite(bytes, 1, length, file) == length, "there is room for a scratch file");
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    bool accepted = false;
    for (int i = 0; i < COUNT_OF(encodings) && fseek(file, 0, SEEK_SET) == 0; i++) {
        Text text = {0};
        if (file_read_text(path, MOST_FILE_BYTES, &(Decoding){encodings[i]}, &text, NULL)) {
            require(strcspn(text.data, "\r") == text.length, "a text has neither returns nor NULs");
            accepted = true;
        }
        text_free(&text);
    }
    fclose(file);
    return accepted;
}

static const struct {
    const char *name;
    bool (*run)(char *text);
} targets[] = {
    {"machine", fuzz_machine},   {"schedule", fuzz_schedule}, {"trace", fuzz_trace},
    {"workload", fuzz_workload}, {"dump", fuzz_dump},         {"ranks", fuzz_ranks},
    {"sweep", fuzz_sweep},       {"fit", fuzz_fit},           {"baseline", fuzz_baseline},
    {"request", fuzz_request},   {"flags", fuzz_flags},
};

bool fuzz_target(const char *name, const char *bytes, size_t length) {
    if (strcmp(name, "file") == 0)
        return fuzz_file(bytes, length);
    int index = 0;
    while (index < COUNT_OF(targets) && strcmp(targets[index].name, name) != 0)
        index++;
    require(index < COUNT_OF(targets), "the target is one of the folders in tests/fuzz/cases");
    Text text = {0};
    const bool accepted =
        decode_text("fuzz", bytes, length, NULL, &text, NULL) && targets[index].run(text.data);
    text_free(&text);
    return accepted;
}
