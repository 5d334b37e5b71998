/* The state of one search, private to this folder. Work is done in batches whose contents depend only on
 * earlier batches, so the number of threads cannot change the answer. */
#ifndef TUNER_SEARCH_H
#define TUNER_SEARCH_H

#include "tuner/moves.h"
#include "tuner/survey.h"
#include "tuner/tuning.h"

typedef struct {
    Schedule schedule;
    double estimate_us;
    double bound_us; /* 0 unless it came with the estimate */
    double rank_us;  /* the lower, the sooner it is tried */
    double score;    /* once simulated */
    uint64_t hash;
    int trips; /* that have started from its design since that last gained */
} Candidate;

typedef struct {
    int64_t count, capacity;
    Candidate *items;
} Candidates;

typedef struct {
    const Job *job;
    const TuneOptions *options;
    Tuning *tuning;
    int top;
    int haste;        /* 1, or by how much a side search cuts its steps and its runs */
    bool is_annealed; /* as its space is too large to list */
    bool is_sketched; /* and then polished */
    Chain chain;
    double deadline_s; /* on the monotonic clock */
    atomic_bool stopped;
    int64_t most_simulations, events;
    Candidates simulated; /* best first; not kept in an exhaustive search */
    Result p2p;           /* the best with only point-to-point copies, if that was looked for; else all 0 */
    Error failure;        /* the first */
} Search;

/* ---- candidates.c ---- */

Candidate candidate_make(const Job *job, const Schedule *schedule);
double schedule_estimate_us(const Job *job, const Schedule *schedule);
double candidate_bound_us(const Job *job, const Candidate *candidate);
bool candidates_add(Candidates *list, const Candidate *candidate);
/* Sorts by rank and keeps at most `most`. Drops repeats, and pushes back those that the estimate cannot tell
 * from an earlier one, since they are likely to differ only in keys that do not matter. */
void candidates_rank(Candidates *list, int64_t most);
void candidates_free(Candidates *list);

/* ---- anneal.c ---- */

/* Adds good and varied schedules from a space too large to list, by the estimate alone. `found` starts with
 * the seeds. */
bool search_anneal(Search *search, Candidates *found);

/* Moves only `keys`. Leaves the best schedule that it met, and returns its estimate. */
double anneal_on_estimates(Mover *mover, KeySet keys, int steps, Schedule *best);

/* ---- polish.c ---- */

/* Replaces what annealing found with better schedules, whose estimates are the family's sketches. */
bool search_polish(Search *search, Candidates *found);

/* ---- trials.c ---- */

/* By the time limit or the monitor. */
bool search_is_stopped(Search *search);
/* Simulates all of them, and updates the results. */
void search_simulate(Search *search, Candidate *candidates, int64_t count);
double search_score(const Search *search, const Result *result);
/* Whether a schedule that takes at least this long can no longer join the results. */
bool search_rules_out(const Search *search, double bound_us);
/* Simulates the best of the list that the bound does not rule out, then their neighbours, within the budget.
 */
bool search_branch_and_bound(Search *search, const Candidates *ranked);

/* ---- conclude.c ---- */

bool search_conclude(Search *search, Error *error);

#endif
