/* Searches a family's schedules for the one with the least simulated time, energy, or product of the two. */
#ifndef TUNER_TUNER_H
#define TUNER_TUNER_H

#include "tuner/export/exporter.h"
#include "tuner/objective.h"

enum { TUNE_USUAL_TOP = 5, TUNE_MOST_TOP = 100, TUNE_MOST_STAGES = 40, TUNE_MOST_STEPS = 64 };

typedef struct {
    Schedule fixed;           /* keys that are set stay as they are; start from schedule_empty() */
    const Exporter *exporter; /* or NULL; narrows the search for a problem that it takes */
    Objective objective;
    int top;             /* results wanted; 0 is TUNE_USUAL_TOP */
    int jobs;            /* 0 is one a processor; the answer does not depend on it */
    bool exhaustive;     /* simulate every legal schedule */
    double time_limit_s; /* 0 is none */
    double wanted_us;    /* if not 0, a slower winner is of no use, and so need not be the best */
    EngineKind engine;   /* with `exact`, of the results; the search itself is native and folded */
    bool exact;
    bool confirm;           /* run the winner on SimGrid too */
    const Monitor *monitor; /* stopping gives the best so far */
} TuneOptions;

/* raw = the sum of `removed` + simulated. Counts are doubles since spaces pass 2^63. */
typedef struct {
    double raw, legal;
    bool estimated; /* raw, legal and `removed` come from sampling, since the space is too large to list */
    int64_t simulated;
    int stage_count;
    struct {
        const char *name; /* each constraint, then "bound", then "estimate" */
        double removed;
    } stages[TUNE_MOST_STAGES];
} Funnel;

typedef struct {
    Objective objective;
    int top_count;
    Result top[TUNE_MOST_TOP]; /* best first */
    int tie_count;             /* how many of them, the best included, are within the model's error of it */
    double tie_percent;
    Funnel funnel;
    int step_count; /* each improvement of the best */
    struct {
        int64_t simulated;
        double time_us;
    } steps[TUNE_MOST_STEPS];
    bool stopped_early;        /* by the time limit or the monitor */
    double search_seconds;     /* without the confirmation */
    int64_t simgrid_cycles;    /* 0 if skipped */
    char simgrid_skipped[256]; /* why */
    char edges[512];           /* how ragged sizes are split; empty if none is */
    double padded_time_us;     /* the best schedule with padding instead; 0 if nothing is split */
} Tuning;

/* For a problem that no ranks share. */
bool tune_one_chip(const Job *job, const TuneOptions *options, Tuning *tuning, Error *error);
/* When nothing is legal, fails with ERROR_REFUSED and the constraint that emptied the space. */
bool tune(const Job *job, const TuneOptions *options, Tuning *tuning, Error *error);

#endif
