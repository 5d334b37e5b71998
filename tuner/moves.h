/* Random moves from one legal schedule of a chain to another. */
#ifndef TUNER_MOVES_H
#define TUNER_MOVES_H

#include "tuner/chain.h"

enum { MOVER_MENUS = 256 };

/* A link's choices. */
typedef struct {
    int count;
    int64_t values[KNOB_MOST_CHOICES];
} Menu;

/* For one thread. Lists of sizes are slow to make and often asked for again, so it keeps the last ones. */
typedef struct {
    const Chain *chain;
    uint64_t random;
    KeySet movable_keys; /* those that it was last asked to move, and their links */
    int movable_count, movable[SCHEDULE_MOST_KEYS];
    uint64_t hashes[MOVER_MENUS]; /* of the link, and the keys that its choices need */
    Menu menus[MOVER_MENUS];
} Mover;

void mover_start(Mover *mover, const Chain *chain, uint64_t random);
/* A random number in [0, 1). */
double mover_share(Mover *mover);
/* The keys that have another value on offer. */
KeySet mover_open_keys(Mover *mover, const Schedule *schedule);
/* Moves each key to the nearest value that is on offer and legal. Takes none of the mover's random numbers.
 */
bool mover_snap(Mover *mover, Schedule *schedule);
/* Changes up to `most` of `keys` at random, and mends the keys that depend on them. False at a dead end. */
bool mover_mutate(Mover *mover, KeySet keys, int most, Schedule *schedule);
/* The same, but the keys may land anywhere, and never give way. Returns them; none at a dead end. */
KeySet mover_kick(Mover *mover, KeySet keys, int most, Schedule *schedule);

#endif
