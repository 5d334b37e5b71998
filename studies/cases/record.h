/* Results as records: JSON objects, whose fields are also the columns of CSV. docs/results.md lists them.
 * Functions that make one return NULL when out of memory. */
#ifndef STUDIES_CASES_RECORD_H
#define STUDIES_CASES_RECORD_H

#include "studies/cases/fields.h"
#include "tuner/tuner.h"

#include <jansson.h>

/* What it takes to get a result again. */
typedef struct {
    const Machine *machine;
    const char *overrides; /* already applied to it, as machine_override reads them; "" or NULL for none */
    EngineKind engine;
    bool exact;
    const Decoding *decoding; /* of the files of further machines, or NULL */
} Provenance;

/* A case, and what became of it. */
typedef struct {
    const char *name;         /* or NULL */
    const Problem *problem;   /* may be unfinished */
    const Schedule *schedule; /* what was asked for, shown when there is no result; or NULL */
    const Result *result;     /* or NULL, and then `status` says why */
    const char *status;
    bool stopped_early; /* the search for the result was cut short */
} Outcome;

/* The scalar fields, always the same ones in the same order, null where there is no value. */
json_t *record_row(const Provenance *provenance, const Outcome *outcome);
/* The same, and quicker in a table. Takes over `last`, which is NULL or a row of the same provenance, and
 * fills it anew unless someone else has kept it. */
json_t *record_next_row(json_t *last, const Provenance *provenance, const Outcome *outcome);
/* Only the fields from m to conv. */
json_t *record_problem(const Problem *problem);
/* A row, and with a result `other_kernels_us`, `other_kernels`, `breakdown`, `utilisation`, `counters`,
 * `energy_breakdown`, `voltage_fraction`, `events` and `assumed`; of a distributed product, `rank_product`
 * too. */
json_t *record_detailed(const Provenance *provenance, const Outcome *outcome);
/* The value of `counters`. */
json_t *record_counters(const Family *family, const Counters *counters);
/* The value of `energy_breakdown`. */
json_t *record_energy_parts(const Family *family, const double joules[ENERGY_PART_COUNT]);
/* `best`, `top`, `space`, the confirmation and the edge split. */
json_t *record_tuning(const Provenance *provenance, const Tuning *tuning);

extern const char *const engine_names[]; /* ends with NULL */
const char *engine_name(EngineKind engine);

/* Values for further fields. Bytes that are not UTF-8 become '?'; NULL and what is not finite become null; a
 * whole number is an integer. */
json_t *record_string(const char *text);
json_t *record_number(double value);
json_t *record_schedule(const Family *family, const Schedule *schedule);

/* Appends JSON. `flags` are Jansson's, such as JSON_INDENT(2). */
void record_json(const json_t *record, size_t flags, Text *text);
/* The names of a table's columns in CSV: the scalar fields of its first row. NULL when out of memory. */
json_t *record_csv_columns(const json_t *first);
/* Append a line of CSV; NULL columns fail the text. A text that a
 * spreadsheet would run as a formula gets a leading apostrophe, which base/table.h takes off again. */
void record_csv_header(const json_t *columns, Text *text);
void record_csv_row(const json_t *columns, const json_t *row, Text *text);

#endif
