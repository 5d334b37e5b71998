/* The best schedule of each design that a search has met, and the leaps from one design to another. */
#ifndef TUNER_DESIGNS_H
#define TUNER_DESIGNS_H

#include "tuner/search.h"

/* Whether they agree in all of `design`. */
bool designs_are_kin(KeySet design, const Schedule *a, const Schedule *b);
/* Keeps the list in order, the least estimate first. Schedules that the estimate cannot tell apart count as
 * one design. False when out of memory. */
bool designs_keep_if_best(Candidates *designs, KeySet design, const Candidate *candidate);
/* One of the first `reach`. The better a design, the likelier. */
const Schedule *designs_pick(const Candidates *designs, double reach, Mover *mover);
/* To a design nearby, or to the sizes of one that is picked. Stays put unless it finds an estimate below
 * `hopeless_us`. */
void designs_leap(const Candidates *designs, double reach, double hopeless_us, Mover *mover,
                  Schedule *schedule);

#endif
