/* A form of source code in which the tuner's picks can be taken away. */
#ifndef TUNER_EXPORT_EXPORTER_H
#define TUNER_EXPORT_EXPORTER_H

#include "models/family.h"

/* Complete, legal schedules for a problem that the exporter takes, best first. There is at least one. */
typedef struct {
    Problem problem;
    Schedule *schedules;
    int count;
} Pick;

/* What goes into one file: a pick for each distinct problem. There is at least one. */
typedef struct {
    const Machine *machine;
    Pick *list;
    int count;
    const Pick *companion; /* or NULL: what the exporter's companion found for the only problem */
} Picks;

typedef struct Exporter {
    const char *name;    /* as given to --export */
    const char *comment; /* starts a comment that lasts for the line */
    /* Refuses a machine for which the format is of no use. */
    bool (*serves)(const Machine *machine, Error *why);
    /* Refuses a problem for one chip that no schedule would let it write. */
    bool (*takes)(const Job *job, Error *why);
    /* Narrows the search to what the format can express. */
    const Constraint *constraint;
    /* Optional. Turns the values that the search would try for a key into those that suit the format, and
     * returns how many. The schedule has the pinned keys, and those that are chosen before this one. */
    int (*offer)(const Job *job, const Schedule *schedule, int key, int64_t values[KNOB_MOST_CHOICES],
                 int count);
    bool (*write)(const Picks *picks, Text *text, Error *error);
    /* Optional. Writes the statements of a trace that has been proved, or refuses one by its line. */
    bool (*write_trace)(const Machine *machine, const Trace *trace, Text *text, Error *error);
    /* Optional. False where the file falls short of what was simulated for a problem that it takes. */
    bool (*is_faithful)(const Problem *problem, Error *why);
    /* Optional. Where a single problem is exported, a second search is narrowed by this one. */
    const struct Exporter *companion;
    bool spares_search; /* the constraint refuses only pinned keys, and nothing that a free search tries */
} Exporter;

extern const Exporter cutlass_exporter;
extern const Exporter hthreads_exporter;
extern const Exporter triton_exporter;

/* NULL if there is none of that name, or it does not serve the machine. */
const Exporter *exporter_find(const char *name, const Machine *machine, Error *error);
/* The exporter's `takes`, for any problem. */
bool exporter_takes(const Exporter *exporter, const Job *job, Error *why);
/* Its `write`, which first refuses whatever the format cannot express. */
bool exporter_write(const Exporter *exporter, const Picks *picks, Text *text, Error *error);

#endif
