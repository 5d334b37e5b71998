/* The constraint chain: a family's keys in an order in which each depends only on earlier ones, with every
 * constraint hung on the last key that it reads. Walking it narrows each key's range as soon as its inputs
 * are fixed, so an illegal schedule is never built. */
#ifndef TUNER_CHAIN_H
#define TUNER_CHAIN_H

#include "tuner/export/exporter.h"

enum { CHAIN_MOST_CONSTRAINTS = 36, CHAIN_HOLDS = -1 };

typedef struct {
    int key;
    const Knob *knob; /* NULL if the key is pinned */
    KeySet depends;   /* the keys that its choices and its constraints read */
    int need_count; /* the keys that its choices read, unless they are pinned, and their weights in a hash */
    struct {
        int key;
        uint64_t weight;
    } needs[SCHEDULE_MOST_KEYS];
    int check_count;
    int checks[CHAIN_MOST_CONSTRAINTS];
} Link;

typedef struct {
    const Job *job;
    const Exporter *exporter; /* or NULL */
    Schedule fixed;
    KeySet design; /* the keys whose knobs are of the design, pinned or not */
    int constraint_count;
    const Constraint *constraints[CHAIN_MOST_CONSTRAINTS];
    int length, first_free; /* pinned keys come first */
    Link links[SCHEDULE_MOST_KEYS];
} Chain;

void chain_build(const Job *job, const Schedule *fixed, const Exporter *exporter, Chain *chain);

/* The values that a link may try, given the keys before it. */
int chain_choices(const Chain *chain, int link, const Schedule *schedule, int64_t values[KNOB_MOST_CHOICES]);
/* The first of the link's constraints that fails, or CHAIN_HOLDS. */
int chain_check(const Chain *chain, int link, const Schedule *schedule, Error *why);

/* Sets the link's key to the legal value nearest to position `wanted` in the list. */
bool chain_settle(const Chain *chain, int link, const int64_t *values, int count, int wanted,
                  Schedule *schedule);

static inline bool chain_is_word(const Chain *chain, int link) {
    return chain->job->machine->family->schedule_keys.keys[chain->links[link].key].words != NULL;
}

/* Draws a legal schedule, or meets a dead end and returns false. The higher `thrift` (from 1), the more it
 * favours small sizes, which are more often legal. */
bool chain_draw(const Chain *chain, uint64_t *random, int thrift, Schedule *schedule);

#endif
