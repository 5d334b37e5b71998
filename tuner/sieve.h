/* Sifts a listed space by the method's rough bound, so that hopeless schedules need no appraisal. What is
 * hopeless is a guess from the best estimate so far, which the search must bear out at its end. */
#ifndef TUNER_SIEVE_H
#define TUNER_SIEVE_H

#include "tuner/search.h"

/* {0} holds nothing back. */
typedef struct {
    const Job *job;
    double hopeless_us;   /* a rough bound above this is held back */
    double least_held_us; /* of those bounds */
    int64_t held_count;
} Sieve;

/* A list may start with its worst, so the first guess comes from a few samples of the space. */
Sieve sieve_make(const Search *search, const Candidates *samples);
void sieve_note_estimate(Sieve *sieve, double estimate_us);
bool sieve_holds_back(Sieve *sieve, const Schedule *schedule);
/* Whether the search's results rule out all that was held back. */
bool sieve_was_right(const Sieve *sieve, const Search *search);

#endif
