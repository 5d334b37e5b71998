/* Measures a chain's space: how many schedules it holds, and how many each constraint removes. */
#ifndef TUNER_SURVEY_H
#define TUNER_SURVEY_H

#include "tuner/chain.h"
#include "tuner/tuner.h"

/* Starts as {0}. Counts of partial schedules, link by link. */
typedef struct {
    double walks;
    double offered[SCHEDULE_MOST_KEYS], passed[SCHEDULE_MOST_KEYS];
    double rejected[CHAIN_MOST_CONSTRAINTS];
    /* The rejection that came last in the chain: */
    int dead_end_depth; /* its link, counted from 1 */
    Schedule dead_end;
} Survey;

/* Returns false to stop. */
typedef bool (*ScheduleVisitor)(void *context, const Schedule *schedule);

/* Visits every legal schedule. False if the visitor stopped it, or after `most_steps` values were tried. */
bool survey_list(const Chain *chain, int64_t most_steps, ScheduleVisitor visit, void *context,
                 Survey *survey);

/* One random walk, whose counts are unbiased for those of a full list (Knuth's estimate of a tree's size).
 * Returns how many legal schedules `schedule` stands for in this walk; 0 at a dead end. */
double survey_sample(const Chain *chain, uint64_t *random, Schedule *schedule, Survey *survey);

/* Fills in `raw`, `legal` and a stage for each constraint. A rejected partial schedule counts for as many
 * whole ones as the accepted ones have on average. */
void survey_fill_funnel(const Chain *chain, const Survey *survey, Funnel *funnel);

/* Fails with the constraint that nothing got past. */
bool survey_report_empty(const Chain *chain, const Survey *survey, Error *error);

#endif
