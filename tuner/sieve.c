#include "tuner/sieve.h"

#include "base/arith.h"
#include "base/real.h"

enum { MOST_SAMPLES = 64 };

#define HOPELESS_RATIO 1.5 /* to the best estimate */

/* A slow schedule may well take the least energy. */
Sieve sieve_make(const Search *search, const Candidates *samples) {
    if (!job_method(search->job)->rough_bound_us || search->options->objective != OBJECTIVE_TIME)
        return (Sieve){0};
    Sieve sieve = {search->job, INFINITY, INFINITY};
    for (int64_t i = 0; i < min64(samples->count, MOST_SAMPLES); i++)
        sieve_note_estimate(&sieve, schedule_estimate_us(search->job, &samples->items[i].schedule));
    return sieve;
}

void sieve_note_estimate(Sieve *sieve, double estimate_us) {
    sieve->hopeless_us = lesser(sieve->hopeless_us, HOPELESS_RATIO * estimate_us);
}

bool sieve_holds_back(Sieve *sieve, const Schedule *schedule) {
    const double bound_us = sieve->job ? job_method(sieve->job)->rough_bound_us(sieve->job, schedule) : 0;
    if (bound_us <= sieve->hopeless_us)
        return false;
    sieve->least_held_us = lesser(sieve->least_held_us, bound_us);
    sieve->held_count++;
    return true;
}

bool sieve_was_right(const Sieve *sieve, const Search *search) {
    return sieve->held_count == 0 || search_rules_out(search, sieve->least_held_us);
}
