#include "tuner/moves.h"

#include "base/arith.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_REPAIRS = 8,
    SHARE_STEPS = 1024,
    SMALL_COUNT = 4, /* a value up to this is a count of buffers or ways rather than a size */
};

void mover_start(Mover *mover, const Chain *chain, uint64_t random) {
    mover->chain = chain;
    mover->random = random;
    mover->movable_keys = 0;
    mover->movable_count = 0;
    memset(mover->hashes, 0, sizeof mover->hashes);
}

double mover_share(Mover *mover) {
    return (double)random_below(&mover->random, SHARE_STEPS) / SHARE_STEPS;
}

static bool is_size(const Chain *chain, int link) {
    return chain->links[link].knob && chain->links[link].knob->is_size;
}

static const Menu *fill_menu(const Chain *chain, int link, const Schedule *schedule, Menu *menu) {
    menu->values[0] = SCHEDULE_UNSET;
    menu->count = chain_choices(chain, link, schedule, menu->values);
    return menu;
}

/* `spare` is for a list that is not kept. */
static const Menu *menu_of(Mover *mover, int link, const Schedule *schedule, Menu *spare) {
    if (!is_size(mover->chain, link))
        return fill_menu(mover->chain, link, schedule, spare);
    const Link *own = &mover->chain->links[link];
    uint64_t hash = (uint64_t)link;
    for (int i = 0; i < own->need_count; i++)
        hash += own->needs[i].weight * (uint64_t)schedule->value[own->needs[i].key];
    hash = hash_mix(hash, 0);
    Menu *menu = &mover->menus[hash % MOVER_MENUS];
    if (mover->hashes[hash % MOVER_MENUS] != hash)
        fill_menu(mover->chain, link, schedule, menu);
    mover->hashes[hash % MOVER_MENUS] = hash;
    return menu;
}

KeySet mover_open_keys(Mover *mover, const Schedule *schedule) {
    KeySet open = 0;
    Menu spare;
    for (int link = mover->chain->first_free; link < mover->chain->length; link++)
        if (menu_of(mover, link, schedule, &spare)->count > 1)
            open |= KEY_BIT(mover->chain->links[link].key);
    return open;
}

static int nearest_size(const Menu *menu, int64_t size) {
    int at = 0;
    for (int span = menu->count; span > 1; span -= span / 2)
        at += menu->values[at + span / 2] <= size ? span / 2 : 0;
    return at + (at + 1 < menu->count && menu->values[at + 1] - size < size - menu->values[at]);
}

static bool holds_with(const Chain *chain, int link, int64_t value, Schedule *schedule) {
    schedule->value[chain->links[link].key] = value;
    return chain_check(chain, link, schedule, NULL) == CHAIN_HOLDS;
}

/* The same as chain_settle, by halving. */
static bool settle_size(const Chain *chain, int link, const Menu *menu, int wanted, Schedule *schedule) {
    if (holds_with(chain, link, menu->values[wanted], schedule) ||
        (wanted > 0 && holds_with(chain, link, menu->values[wanted - 1], schedule)))
        return true;
    if (wanted < 2 || !holds_with(chain, link, menu->values[0], schedule))
        return false;
    int legal = 0;
    for (int illegal = wanted - 1; illegal - legal > 1;) {
        const int middle = (legal + illegal) / 2;
        *(holds_with(chain, link, menu->values[middle], schedule) ? &legal : &illegal) = middle;
    }
    schedule->value[chain->links[link].key] = menu->values[legal];
    return true;
}

static int nearest(const int64_t *values, int count, int64_t value) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (llabs(values[i] - value) < llabs(values[best] - value))
            best = i;
    return best;
}

/* Mostly a step or two; now and then anywhere, or as far up as is legal. */
static int wander(uint64_t *random, int at, int count, bool is_ordered) {
    const int64_t dice = random_below(random, 16);
    if (count < 2)
        return 0;
    if (!is_ordered || dice < 2 || count == 2)
        return (at + 1 + (int)random_below(random, count - 1)) % count;
    if (dice < 4)
        return count - 1;
    const int step = dice < 11 ? 1 : 2 + (int)random_below(random, 4);
    const bool goes_up = at == 0 || (at < count - 1 && random_below(random, 2));
    return (int)clamp64(goes_up ? at + step : at - step, 0, count - 1);
}

/* The largest value is often the whole of a dimension, which spares an operand its second trip. */
static int jump(uint64_t *random, int at, int count, bool is_ordered) {
    const int64_t dice = random_below(random, 8); /* 2 faces for the largest, 3 for any, 3 for a usual move */
    return is_ordered && at < count - 1 && dice < 2 ? count - 1
                                                    : wander(random, at, count, is_ordered && dice >= 5);
}

/* One more walk down the chain, which looks only at links that are to move or that read a key that has. */
typedef struct {
    Mover *mover;
    uint64_t *random;
    KeySet wandering; /* to be moved at random */
    KeySet lowered;   /* to be moved down, to make room */
    KeySet insisted;  /* may not give way to a constraint */
    KeySet changed;
    bool goes_far;
    int first; /* no link before it moves */
} Walk;

static bool can_stay(const Chain *chain, int link, const Walk *walk, const Schedule *schedule) {
    const Link *own = &chain->links[link];
    if ((walk->wandering | walk->lowered | walk->changed) & KEY_BIT(own->key))
        return false;
    if (!(walk->changed & own->depends))
        return true;
    const bool keeps_choices = !own->knob || !(walk->changed & own->knob->needs);
    return keeps_choices && chain_check(chain, link, schedule, NULL) == CHAIN_HOLDS;
}

/* If no value is legal, leaves the key at the one that it wanted, or unset if there was none. */
static bool choose_again(const Chain *chain, int link, Walk *walk, Schedule *schedule) {
    const int key = chain->links[link].key;
    const KeySet own = KEY_BIT(key);
    const int64_t before = schedule->value[key];
    Menu spare;
    const Menu *menu = menu_of(walk->mover, link, schedule, &spare);
    int wanted =
        is_size(chain, link) ? nearest_size(menu, before) : nearest(menu->values, menu->count, before);
    if (walk->wandering & own)
        wanted =
            (walk->goes_far ? jump : wander)(walk->random, wanted, menu->count, !chain_is_word(chain, link));
    else if ((walk->lowered & own) && wanted > 0)
        wanted -= 1 + (int)random_below(walk->random, 1 + wanted / 3);
    walk->wandering &= ~own;
    walk->lowered &= ~own;
    const bool is_legal =
        menu->count > 0 &&
        (walk->insisted & own   ? holds_with(chain, link, menu->values[wanted], schedule)
         : is_size(chain, link) ? settle_size(chain, link, menu, wanted, schedule)
                                : chain_settle(chain, link, menu->values, menu->count, wanted, schedule));
    if (!is_legal)
        schedule->value[key] = menu->values[wanted];
    walk->changed |= is_legal && schedule->value[key] == before ? 0 : own;
    return is_legal;
}

/* Returns the link that has no legal value, or the chain's length. */
static int walk_from(const Chain *chain, int link, Walk *walk, Schedule *schedule) {
    while (link < chain->length &&
           (can_stay(chain, link, walk, schedule) || choose_again(chain, link, walk, schedule)))
        link++;
    return link;
}

/* An earlier size that the failed constraint reads, or -1. */
static int pick_scapegoat(const Chain *chain, int stuck, const Walk *walk, const Schedule *schedule) {
    const int failed = chain_check(chain, stuck, schedule, NULL);
    const KeySet suspects = failed == CHAIN_HOLDS ? 0 : chain->constraints[failed]->reads & ~walk->insisted;
    int picked = -1;
    int64_t tickets = 0;
    for (int link = chain->first_free; link < stuck; link++) {
        const int64_t value = schedule->value[chain->links[link].key];
        if (!(suspects & KEY_BIT(chain->links[link].key)) || chain_is_word(chain, link) || value < 2)
            continue;
        const int64_t own = value > SMALL_COUNT ? 4 : 1;
        tickets += own;
        if (random_below(walk->random, tickets) < own)
            picked = link;
    }
    return picked;
}

static bool walk_to_end(const Chain *chain, Walk *walk, Schedule *schedule) {
    int first = walk->first;
    for (int attempt = 0; attempt < MOST_REPAIRS && first >= 0; attempt++) {
        const int stuck = walk_from(chain, first, walk, schedule);
        if (stuck == chain->length)
            return true;
        if (schedule->value[chain->links[stuck].key] == SCHEDULE_UNSET)
            return false;
        first = pick_scapegoat(chain, stuck, walk, schedule);
        walk->lowered |= first >= 0 ? KEY_BIT(chain->links[first].key) : 0;
    }
    return false;
}

bool mover_snap(Mover *mover, Schedule *schedule) {
    const Chain *chain = mover->chain;
    Schedule snapped = chain->fixed;
    for (int link = chain->first_free; link < chain->length; link++)
        snapped.value[chain->links[link].key] = schedule->value[chain->links[link].key];
    *schedule = snapped;
    uint64_t random = 0;
    return walk_to_end(chain, &(Walk){mover, &random, .changed = ~(KeySet)0}, schedule);
}

/* Of up to `most` of `keys`. */
static Walk random_walk(Mover *mover, KeySet keys, int most) {
    const Chain *chain = mover->chain;
    uint64_t *random = &mover->random;
    if (keys != mover->movable_keys) {
        mover->movable_keys = keys;
        mover->movable_count = 0;
        for (int link = chain->first_free; link < chain->length; link++) {
            mover->movable[mover->movable_count] = link;
            mover->movable_count += (int)(keys >> chain->links[link].key & 1U);
        }
    }
    const int count = mover->movable_count;
    Walk walk = {mover, random, .first = chain->length};
    for (int64_t left = 1 + random_below(random, most); count > 0 && left > 0; left--) {
        const int link = mover->movable[random_below(random, count)];
        const KeySet key = KEY_BIT(chain->links[link].key);
        walk.first = (int)min64(walk.first, link);
        walk.wandering |= key;
        walk.insisted |= random_below(random, 3) == 0 ? key : 0;
    }
    return walk;
}

bool mover_mutate(Mover *mover, KeySet keys, int most, Schedule *schedule) {
    Walk walk = random_walk(mover, keys, most);
    return walk_to_end(mover->chain, &walk, schedule);
}

KeySet mover_kick(Mover *mover, KeySet keys, int most, Schedule *schedule) {
    Walk walk = random_walk(mover, keys, most);
    walk.insisted = walk.wandering;
    walk.goes_far = true;
    return walk_to_end(mover->chain, &walk, schedule) ? walk.insisted : 0;
}
