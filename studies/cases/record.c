#include "studies/cases/record.h"

#include "base/arith.h"
#include "models/capacity.h"
#include "models/cost/assurance.h"
#include "models/range.h"
#include "models/schedule.h"
#include "models/verdict.h"
#include "workloads/variant.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const engine_names[] = {[ENGINE_NATIVE] = "native", [ENGINE_SIMGRID] = "simgrid", NULL};

const char *engine_name(EngineKind engine) {
    return engine_names[engine];
}

json_t *record_string(const char *text) {
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain)
        return string;
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at > 0x7FU)
            *at = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

json_t *record_number(double value) {
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 9e18 ? json_integer((json_int_t)value) : json_real(value);
}

/* Takes the text over; an empty one is null. */
static json_t *string_from(Text *text) {
    json_t *string = text->failed ? NULL : record_string(text->length > 0 ? text->data : NULL);
    text_free(text);
    return string;
}

/* The same for a text without a word of the user's, which needs no check that it is UTF-8. */
static json_t *own_string_from(Text *text) {
    json_t *string = text->failed       ? NULL
                     : text->length > 0 ? json_stringn_nocheck(text->data, text->length)
                                        : json_null();
    text_free(text);
    return string;
}

json_t *record_schedule(const Family *family, const Schedule *schedule) {
    Text text = {0};
    if (schedule)
        schedule_format(family, schedule, &text);
    return own_string_from(&text);
}

/* A record that lacks a field for want of memory is dropped whole. */
static void put(json_t **record, const char *field, json_t *value) {
    if (json_object_set_new_nocheck(*record, field, value) != 0) {
        json_decref(*record);
        *record = NULL;
    }
}

static void append(json_t **list, json_t *value) {
    if (json_array_append_new(*list, value) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

static json_t *positive(int64_t value) {
    return value > 0 ? json_integer(value) : json_null();
}

static json_t *unless_empty(const char *text) {
    return record_string(text && *text ? text : NULL);
}

static void put_problem(json_t **record, const Problem *problem) {
    put(record, "m", positive(problem->m));
    put(record, "n", positive(problem->n));
    put(record, "k", positive(problem->k));
    put(record, "batch", positive(problem->batch));
    put(record, "dtype", json_string(dtype_name(problem->dtype)));
    put(record, "out_dtype",
        record_string(problem->out_dtype < DTYPE_COUNT ? dtype_name(problem->out_dtype) : NULL));
    put(record, "layout", json_string(problem_layout_name(problem)));
    put(record, "beta", json_integer(problem->beta));
    Text convolution = {0};
    problem_format_convolution(problem, &convolution);
    put(record, "conv", string_from(&convolution));
}

static void put_kind(json_t **record, const char *field, const Problem *problem, ProblemKind kind) {
    Text value = {0};
    problem_format_kind(problem, kind, &value);
    put(record, field, string_from(&value));
}

static void put_variants(json_t **record, const Problem *problem) {
    put_kind(record, "attention", problem, PROBLEM_ATTENTION);
    put_kind(record, "pass", problem, PROBLEM_PASS);
    for (int i = 0; i < VARIANT_FIELD_COUNT; i++) {
        Text value = {0};
        variant_fields[i].format(problem, &value);
        put(record, variant_fields[i].name, string_from(&value));
    }
    if (problem->has_alpha)
        put(record, "alpha", record_number(problem->alpha));
    put(record, "collective", record_string(collective_name(problem->distribution.collective)));
    put(record, "bytes", positive(problem->distribution.bytes));
    put(record, "chips", json_integer(problem->distribution.chips));
    put(record, "placement",
        record_string(problem->distribution.placement != PLACEMENT_USUAL ||
                              (problem->distribution.chips > 1 && problem->kind != PROBLEM_COLLECTIVE)
                          ? placement_name(distribution_placement(&problem->distribution))
                          : NULL));
}

/* A trace that names no problem has no type or layout either. */
static void blank_problem(json_t **record) {
    static const char *const fields[] = {"batch", "dtype", "layout", "beta"};
    for (int i = 0; i < COUNT_OF(fields); i++)
        put(record, fields[i], json_null());
}

static void put_figures(json_t **record, const Result *result) {
    put(record, "cycles", result ? json_integer(result->sim.cycles) : json_null());
    put(record, "time_us", record_number(result ? result->time_us : NAN));
    put(record, "launch_us", record_number(result ? result->launch_us : NAN));
    put(record, "gflops", record_number(result ? result->gflops : NAN));
    put(record, "peak_fraction", record_number(result ? result->peak_fraction : NAN));
    put(record, "bottleneck", record_string(result ? result->sim.bottleneck : NULL));
    put(record, "dram_read_bytes", record_number(result ? round(result->sim.dram_read_bytes) : NAN));
    put(record, "dram_write_bytes", record_number(result ? round(result->sim.dram_write_bytes) : NAN));
    put(record, "blocks_per_sm", positive(result ? result->blocks_per_core : 0));
}

static bool is_assumed(const Machine *machine, const Problem *problem, int key) {
    return machine->origin[key] == ORIGIN_ASSUMED && job_reads_key(&(Job){machine, problem}, key);
}

static void put_assumed_count(json_t **record, const Machine *machine, const Problem *problem) {
    int count = 0;
    for (int i = 0; i < machine->family->machine_keys.count; i++)
        count += is_assumed(machine, problem, i);
    put(record, "assumed_count", json_integer(count));
}

static void put_provenance(json_t **record, const Provenance *provenance, const Problem *problem) {
    const Machine *machine = provenance->machine;
    char hash[24]; /* the prefix keeps a spreadsheet from reading it as a number */
    snprintf(hash, sizeof hash, "0x%016" PRIx64, machine_hash(machine));
    put(record, "machine", record_string(machine->name));
    put(record, "machine_file", record_string(machine->path));
    put(record, "machine_hash", json_string(hash));
    put(record, "overrides", unless_empty(provenance->overrides));
    put(record, "engine", json_string(engine_name(provenance->engine)));
    put(record, "exact", json_boolean(provenance->exact));
    put(record, "model_version", json_integer(MODEL_VERSION));
    put_assumed_count(record, machine, problem);
    put(record, "validation", record_string(machine->validation));
}

static json_t *record_caveat(const Machine *machine, const Result *result, const Verdict *verdict) {
    Text text = {0};
    const double capacity_bytes = machine->value[MACHINE_DRAM_BYTES];
    if (capacity_is_exceeded(result->dram_needed_bytes, capacity_bytes)) {
        text_printf(&text, "This does not fit: it ");
        capacity_describe(machine->family, result->dram_needed_bytes, capacity_bytes, &text);
        text_printf(&text, ".");
    }
    caveats_describe(result->caveats, &text);
    if (!verdict_is_inside(verdict)) {
        text_printf(&text, "%sNot checked: ", text.length ? " " : "");
        verdict_describe_doubts(verdict, &text);
    }
    return string_from(&text);
}

/* The nearest class of a result outside is left to the caveat, so that no script takes its error for the
 * result's. */
static void put_verdict(json_t **record, bool has_result, const Verdict *verdict) {
    const bool is_inside = has_result && verdict_is_inside(verdict);
    put(record, "checked", has_result ? json_boolean(is_inside) : json_null());
    put(record, "class", record_string(is_inside ? verdict->class_name.data : NULL));
    put(record, "class_runs", positive(is_inside ? verdict->runs : 0));
    put(record, "class_error_percent", record_number(is_inside ? verdict->error_percent : NAN));
    put(record, "unchecked", record_string(verdict->doubts.data));
}

static void put_capacity(json_t **record, const Machine *machine, const Result *result) {
    const double capacity_bytes = machine->value[MACHINE_DRAM_BYTES];
    put(record, "fits",
        result && capacity_bytes > 0
            ? json_boolean(!capacity_is_exceeded(result->dram_needed_bytes, capacity_bytes))
            : json_null());
    put(record, "dram_needed_bytes", record_number(result ? result->dram_needed_bytes : NAN));
    put(record, "dram_capacity_bytes", positive((int64_t)capacity_bytes));
}

static json_t *positive_time(double time_us) {
    return record_number(time_us > 0 ? time_us : NAN);
}

/* A result whose copies are all point to point stands for itself. */
static void put_guesses(json_t **record, const Family *family, const Result *result) {
    const bool is_own = result && family->keep_to_p2p && !range_goes_beyond_p2p(family, result);
    const double p2p_time_us = is_own ? result->time_us : result ? result->p2p_time_us : 0;
    put(record, "fast_time_us", positive_time(result ? result->end_time_us[END_FAST] : 0));
    put(record, "slow_time_us", positive_time(result ? result->end_time_us[END_SLOW] : 0));
    put(record, "p2p_time_us", positive_time(p2p_time_us));
    put(record, "p2p_schedule",
        record_schedule(family, is_own            ? &result->schedule
                                : p2p_time_us > 0 ? &result->p2p_schedule
                                                  : NULL));
}

static void put_energy(json_t **record, const Machine *machine, const Result *result) {
    Text validation = {0};
    if (result)
        energy_describe_validation(machine, result, &validation);
    put(record, "joules", record_number(result ? result->energy.joules : NAN));
    put(record, "watts", record_number(result ? result->energy.watts : NAN));
    put(record, "sustained", json_boolean(machine->is_sustained));
    put(record, "workload_bytes", record_number(machine->workload_bytes > 0 ? machine->workload_bytes : NAN));
    put(record, "throttled", result ? json_boolean(result->is_throttled) : json_null());
    put(record, "over_limit", result ? json_boolean(energy_is_over_limit(machine, result)) : json_null());
    put(record, "energy_checked", result ? json_boolean(energy_is_checked(machine, result)) : json_null());
    put(record, "energy_validation", own_string_from(&validation));
}

static void put_ranks(json_t **record, const Machine *machine, const Result *result) {
    const double compute_us = !result                   ? NAN
                              : result->ranks.count > 0 ? result->ranks.compute_us
                                                        : result->time_us;
    put(record, "platform", record_string(machine->platform ? machine->platform->path : NULL));
    put(record, "ranks", positive(result ? result->ranks.count : 0));
    put(record, "compute_us", record_number(compute_us));
    put(record, "exposed_us", record_number(result ? result->time_us - compute_us : NAN));
    put(record, "sent_bytes", record_number(result ? round(result->ranks.sent_bytes) : NAN));
}

/* What lets a later check say why a result has moved. A built-in machine's values follow from its name and
 * the overrides. */
static void put_grounds(json_t **record, const Machine *machine, const Result *result) {
    const KeyTable keys = machine->family->machine_keys;
    Text causes = {0}, values = {0};
    for (int i = 0; result && i < result->sim.cause_count; i++)
        if (result->sim.breakdown_cycles[i] != 0)
            text_printf(&causes, "%s%s=%" PRId64, causes.length ? "," : "", result->sim.causes[i],
                        result->sim.breakdown_cycles[i]);
    for (int i = 0; machine->path && i < keys.count; i++) {
        char value[KEY_TEXT_BYTES];
        /* One key is always given, so that a file that changes nothing differs from a lost cell. */
        if (i == MACHINE_CLOCK_MHZ || machine->value[i] != machine->builtin_value[i])
            text_printf(&values, "%s%s=%s", values.length ? "," : "", keys.keys[i].name,
                        key_format(&keys.keys[i], machine->value[i], value));
    }
    put(record, "causes", own_string_from(&causes));
    put(record, "machine_values", string_from(&values));
}

json_t *record_problem(const Problem *problem) {
    json_t *record = json_object();
    put_problem(&record, problem);
    put_variants(&record, problem);
    return record;
}

/* A field that is there already keeps its place. */
static json_t *fill_row(json_t *record, const Provenance *provenance, const Outcome *outcome) {
    const bool is_new = json_object_size(record) == 0;
    const Result *result = outcome->result;
    const Problem *problem = result ? &result->problem : outcome->problem;
    put(&record, "name", unless_empty(outcome->name));
    put(&record, "status", record_string(result ? "ok" : outcome->status));
    put_problem(&record, problem);
    if (result && !problem_has_sizes(&result->problem))
        blank_problem(&record);
    put(&record, "schedule",
        record_schedule(provenance->machine->family, result ? &result->schedule : outcome->schedule));
    put_figures(&record, result);
    if (is_new)
        put_provenance(&record, provenance, problem);
    else
        put_assumed_count(&record, provenance->machine, problem);
    Verdict verdict = {0};
    if (result)
        verdict_make(provenance->machine, result, &verdict);
    put(&record, "caveat", result ? record_caveat(provenance->machine, result, &verdict) : json_null());
    put(&record, "chip_peak_fraction", record_number(result ? result->chip_peak_fraction : NAN));
    put(&record, "cores_in_use", positive(result ? result->cores_in_use : 0));
    put_verdict(&record, result != NULL, &verdict);
    verdict_free(&verdict);
    put(&record, "operator", record_string(problem_operator(problem)));
    put(&record, "clock_mhz", record_number(result ? result->clock_mhz : NAN));
    put_capacity(&record, provenance->machine, result);
    put_guesses(&record, provenance->machine->family, result);
    put_energy(&record, provenance->machine, result);
    put_grounds(&record, provenance->machine, result);
    put_variants(&record, problem);
    put_ranks(&record, provenance->machine, result);
    return record;
}

json_t *record_row(const Provenance *provenance, const Outcome *outcome) {
    return fill_row(json_object(), provenance, outcome);
}

json_t *record_next_row(json_t *last, const Provenance *provenance, const Outcome *outcome) {
    if (last && last->refcount == 1)
        return fill_row(last, provenance, outcome);
    json_decref(last);
    return record_row(provenance, outcome);
}

json_t *record_counters(const Family *family, const Counters *counters) {
#define CLASS_NAME(constant, name) name,
    static const char *const class_names[] = {INSTRUCTION_CLASSES(CLASS_NAME)};
    json_t *bytes = json_object();
    for (int level = 0; level < MEMORY_LEVEL_COUNT; level++) {
        if (level == LEVEL_OUTER &&
            counters->of[COUNTER_READ_BYTES + level] + counters->of[COUNTER_WRITE_BYTES + level] == 0)
            continue;
        json_t *sides = json_object();
        put(&sides, "read", record_number(round(counters->of[COUNTER_READ_BYTES + level])));
        put(&sides, "written", record_number(round(counters->of[COUNTER_WRITE_BYTES + level])));
        put(&bytes, family->level_names[level], sides);
    }
    json_t *instructions = json_object();
    for (int i = 0; i < INSTRUCTION_CLASS_COUNT; i++)
        put(&instructions, class_names[i], record_number(round(counters->of[COUNTER_INSTRUCTIONS + i])));
    json_t *record = json_object();
    put(&record, "bytes", bytes);
    put(&record, "instructions", instructions);
    put(&record, "fmas", record_number(round(counters->of[COUNTER_FMAS])));
    return record;
}

json_t *record_energy_parts(const Family *family, const double joules[ENERGY_PART_COUNT]) {
    json_t *record = json_object();
    for (int part = 0; part < ENERGY_PART_COUNT; part++)
        if (part != ENERGY_BYTES + LEVEL_OUTER || joules[part] > 0)
            put(&record, energy_part_name(family, part), record_number(joules[part]));
    return record;
}

static void put_other_kernels(json_t **record, const Result *result) {
    json_t *times = json_object();
    for (int i = 0; i < result->other_kernel_count; i++)
        put(&times, result->other_kernels[i].name, record_number(result->other_kernels[i].time_us));
    put(record, "other_kernels_us", record_number(result->other_kernels_us));
    put(record, "other_kernels", times);
}

json_t *record_detailed(const Provenance *provenance, const Outcome *outcome) {
    json_t *record = record_row(provenance, outcome);
    if (!outcome->result)
        return record;
    const SimResult *sim = &outcome->result->sim;
    const Machine *machine = provenance->machine;
    json_t *breakdown = json_object();
    json_t *utilisation = json_object();
    json_t *assumed = json_array();
    for (int i = 0; i < sim->cause_count; i++)
        put(&breakdown, sim->causes[i], json_integer(sim->breakdown_cycles[i]));
    for (int i = 0; i < sim->resource_count; i++)
        put(&utilisation, sim->resources[i], record_number(sim->utilisation[i]));
    for (int i = 0; i < machine->family->machine_keys.count; i++)
        if (is_assumed(machine, &outcome->result->problem, i))
            append(&assumed, json_string(machine->family->machine_keys.keys[i].name));
    put_other_kernels(&record, outcome->result);
    const RankFigures *ranks = &outcome->result->ranks;
    if (ranks->panels > 0) {
        json_t *local = record_problem(&ranks->local);
        put(&local, "time_us", record_number(ranks->local_us));
        put(&local, "slowest_us", record_number(ranks->slowest_us));
        put(&local, "panels", json_integer(ranks->panels));
        put(&record, "rank_product", local);
    }
    put(&record, "breakdown", breakdown);
    put(&record, "utilisation", utilisation);
    put(&record, "counters", record_counters(machine->family, &sim->counters));
    put(&record, "energy_breakdown",
        record_energy_parts(machine->family, outcome->result->energy.part_joules));
    put(&record, "voltage_fraction", record_number(outcome->result->energy.voltage_fraction));
    put(&record, "events", json_integer(sim->events));
    put(&record, "assumed", assumed);
    return record;
}

static json_t *record_funnel(const Funnel *funnel) {
    json_t *removed = json_object();
    for (int i = 0; i < funnel->stage_count; i++)
        put(&removed, funnel->stages[i].name, record_number(round(funnel->stages[i].removed)));
    json_t *space = json_object();
    put(&space, "raw", record_number(round(funnel->raw)));
    put(&space, "legal", record_number(round(funnel->legal)));
    put(&space, "simulated", json_integer(funnel->simulated));
    put(&space, "estimated", json_boolean(funnel->estimated));
    put(&space, "removed", removed);
    return space;
}

json_t *record_tuning(const Provenance *provenance, const Tuning *tuning) {
    json_t *top = json_array();
    for (int i = 0; i < tuning->top_count; i++) {
        json_t *entry = record_detailed(provenance, &(Outcome){.result = &tuning->top[i]});
        put(&entry, "tied", json_boolean(i < tuning->tie_count));
        append(&top, entry);
    }
    json_t *record = json_object();
    put(&record, "best", record_detailed(provenance, &(Outcome){.result = &tuning->top[0]}));
    put(&record, "top", top);
    put(&record, "objective", json_string(objective_names[tuning->objective]));
    put(&record, "tie_percent", record_number(tuning->tie_percent));
    put(&record, "simgrid_cycles", positive(tuning->simgrid_cycles));
    put(&record, "simgrid_skipped", unless_empty(tuning->simgrid_skipped));
    put(&record, "space", record_funnel(&tuning->funnel));
    put(&record, "edges", unless_empty(tuning->edges));
    put(&record, "padded_time_us", positive_time(tuning->padded_time_us));
    put(&record, "stopped_early", json_boolean(tuning->stopped_early));
    return record;
}
