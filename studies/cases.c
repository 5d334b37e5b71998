#include "studies/cases.h"

#include "base/arith.h"
#include "models/schedule.h"
#include "studies/tally.h"

#include <stdlib.h>
#include <string.h>

/* Cases are run a batch at a time, so that memory does not grow with the table. */
enum { BATCH_CASES = 1024 };

static bool reads_column(const void *context, const char *name) {
    const Family *family = context;
    return strcmp(name, "schedule") == 0 || record_is_result_field(name) ||
           keys_find(family->schedule_keys, "", name, NULL) >= 0;
}

static WorkloadOptions workload_options(const CaseOptions *options) {
    return (WorkloadOptions){options->problem, reads_column, options->family, options->warnings};
}

static bool find_columns(const CaseOptions *options, Cases *cases) {
    const Table *table = &cases->workload.table;
    const KeyTable keys = options->family->schedule_keys;
    cases->count = cases->workload.layer_count;
    cases->family = options->family;
    cases->defaults = options->schedule;
    cases->schedule_column = table_column(table, "schedule");
    for (int i = 0; i < keys.count; i++)
        cases->key_columns[i] = table_column(table, keys.keys[i].name);
    return true;
}

bool cases_load(const char *source, const CaseOptions *options, Cases *cases, Error *error) {
    *cases = (Cases){0};
    const WorkloadOptions reading = workload_options(options);
    return workload_load(source, &reading, &cases->workload, error) && find_columns(options, cases);
}

bool cases_parse(const char *path, const char *text, const CaseOptions *options, Cases *cases, Error *error) {
    *cases = (Cases){0};
    const WorkloadOptions reading = workload_options(options);
    return workload_parse(path, text, &reading, &cases->workload, error) && find_columns(options, cases);
}

void cases_free(Cases *cases) {
    workload_free(&cases->workload);
    cases->count = 0;
}

bool cases_schedule(const Cases *cases, int64_t index, Schedule *schedule, Error *error) {
    const Table *table = &cases->workload.table;
    const Family *family = cases->family;
    *schedule = cases->defaults;
    if (cases->workload.layers[index].fault)
        return error_set(error, ERROR_INPUT, "%s", cases->workload.layers[index].fault);
    if (cases->schedule_column >= 0 &&
        !schedule_parse(family, table_cell(table, index, cases->schedule_column), schedule, error))
        return table_locate(table, index, cases->schedule_column, error);
    for (int key = 0; key < family->schedule_keys.count; key++) {
        const int column = cases->key_columns[key];
        char number[TABLE_NUMBER_BYTES];
        const char *value = column >= 0 ? table_value(table, index, column, number, error) : "";
        if (!value)
            return false;
        if (*value && !schedule_set_key(family, schedule, key, value, error))
            return table_locate(table, index, column, error);
    }
    return true;
}

typedef struct {
    bool ok;
    Schedule schedule;
    Result result;
    Error error;
} Slot;

typedef struct {
    const Cases *cases;
    const Machine *machine;
    SimOptions options;
    Tally tally;
    int64_t first;
    Slot *slots;
} Batch;

static void run_case(void *context, int64_t offset) {
    Batch *batch = context;
    Slot *slot = &batch->slots[offset];
    const int64_t index = batch->first + offset;
    const Job job = {batch->machine, &batch->cases->workload.layers[index].problem};
    if (monitor_stopped(batch->options.monitor))
        slot->ok = error_set(&slot->error, ERROR_INTERRUPTED, "interrupted");
    else
        slot->ok = cases_schedule(batch->cases, index, &slot->schedule, &slot->error) &&
                   evaluate_schedule(&job, &slot->schedule, &batch->options, &slot->result, &slot->error);
    tally_step(&batch->tally);
}

static bool visit_batch(const Batch *batch, int64_t count, CaseVisitor visit, void *context, Error *error) {
    for (int64_t i = 0; i < count; i++) {
        const Slot *slot = &batch->slots[i];
        const Layer *layer = &batch->cases->workload.layers[batch->first + i];
        if (!slot->ok && (slot->error.kind == ERROR_SYSTEM || slot->error.kind == ERROR_INTERRUPTED))
            return error_set(error, slot->error.kind, "%s", slot->error.message);
        const Outcome outcome = {layer->name, &layer->problem, &slot->schedule,
                                 slot->ok ? &slot->result : NULL, slot->ok ? "ok" : slot->error.message};
        if (!visit(context, batch->first + i, &outcome, error))
            return false;
    }
    return true;
}

bool cases_run(const Cases *cases, const Machine *machine, const SimOptions *options, int jobs,
               CaseVisitor visit, void *context, Error *error) {
    Batch batch = {.cases = cases, .machine = machine, .options = *options};
    batch.slots = malloc((size_t)clamp64(cases->count, 1, BATCH_CASES) * sizeof *batch.slots);
    if (!batch.slots)
        return error_out_of_memory(error);
    batch.options.monitor = tally_start(&batch.tally, options->monitor, "simulating cases", cases->count);
    batch.options.timeline = NULL;
    bool ok = true;
    for (; ok && batch.first < cases->count; batch.first += BATCH_CASES) {
        const int64_t count = min64(BATCH_CASES, cases->count - batch.first);
        parallel_for(jobs, count, run_case, &batch);
        ok = visit_batch(&batch, count, visit, context, error);
    }
    free(batch.slots);
    return ok;
}
