#include "tuner/chain.h"

#include "base/arith.h"

static bool is_pinned(const Chain *chain, int key) {
    return chain->fixed.value[key] != SCHEDULE_UNSET;
}

static Link link_of(const Chain *chain, const Knob *knob) {
    Link link = {.key = knob->key, .knob = knob, .depends = knob->needs};
    for (int key = 0; key < SCHEDULE_MOST_KEYS; key++)
        if ((knob->needs & KEY_BIT(key)) && !is_pinned(chain, key)) {
            link.needs[link.need_count].key = key;
            link.needs[link.need_count++].weight = hash_mix(0, (uint64_t)key);
        }
    return link;
}

/* Takes the knobs in the method's order, but none before the keys that it needs. */
static void sort_links(Chain *chain, const Method *method) {
    KeySet open = 0;
    for (int key = 0; key < SCHEDULE_MOST_KEYS; key++)
        if (is_pinned(chain, key))
            chain->links[chain->length++] = (Link){.key = key};
    chain->first_free = chain->length;
    for (int i = 0; i < method->knob_count; i++)
        open |= is_pinned(chain, method->knobs[i].key) ? 0 : KEY_BIT(method->knobs[i].key);
    for (int i = 0; i < method->knob_count; i++) {
        const Knob *knob = &method->knobs[i];
        if (!(open & KEY_BIT(knob->key)) || (open & knob->needs & ~KEY_BIT(knob->key)))
            continue;
        chain->links[chain->length++] = link_of(chain, knob);
        open &= ~KEY_BIT(knob->key);
        i = -1;
    }
}

static void hang_constraint(Chain *chain, const Constraint *constraint) {
    int last = chain->length - 1;
    while (last > 0 && !(constraint->reads & KEY_BIT(chain->links[last].key)))
        last--;
    Link *link = &chain->links[last];
    link->depends |= constraint->reads;
    link->checks[link->check_count++] = chain->constraint_count;
    chain->constraints[chain->constraint_count++] = constraint;
}

void chain_build(const Job *job, const Schedule *fixed, const Exporter *exporter, Chain *chain) {
    const Method *method = job_method(job);
    chain->job = job;
    chain->exporter = exporter;
    chain->fixed = *fixed;
    chain->length = chain->constraint_count = 0;
    chain->design = 0;
    for (int i = 0; i < method->knob_count; i++)
        chain->design |= method->knobs[i].is_design ? KEY_BIT(method->knobs[i].key) : 0;
    sort_links(chain, method);
    for (int i = 0; i < method->constraint_count; i++)
        hang_constraint(chain, &method->constraints[i]);
    if (exporter)
        hang_constraint(chain, exporter->constraint);
}

int chain_choices(const Chain *chain, int link, const Schedule *schedule, int64_t values[KNOB_MOST_CHOICES]) {
    const Link *own = &chain->links[link];
    if (!own->knob) {
        values[0] = chain->fixed.value[own->key];
        return 1;
    }
    const int count = own->knob->choices(chain->job, schedule, own->key, values);
    if (!chain->exporter || !chain->exporter->offer)
        return count;
    Schedule so_far = *schedule;
    for (int later = link; later < chain->length; later++)
        so_far.value[chain->links[later].key] = SCHEDULE_UNSET;
    return chain->exporter->offer(chain->job, &so_far, own->key, values, count);
}

int chain_check(const Chain *chain, int link, const Schedule *schedule, Error *why) {
    const Link *own = &chain->links[link];
    for (int i = 0; i < own->check_count; i++)
        if (!chain->constraints[own->checks[i]]->holds(chain->job, schedule, why))
            return own->checks[i];
    return CHAIN_HOLDS;
}

bool chain_settle(const Chain *chain, int link, const int64_t *values, int count, int wanted,
                  Schedule *schedule) {
    for (int tried = 0; tried < 2 * count; tried++) {
        const int at = tried % 2 ? wanted - (tried + 1) / 2 : wanted + tried / 2;
        if (at < 0 || at >= count)
            continue;
        schedule->value[chain->links[link].key] = values[at];
        if (chain_check(chain, link, schedule, NULL) == CHAIN_HOLDS)
            return true;
    }
    return false;
}

bool chain_draw(const Chain *chain, uint64_t *random, int thrift, Schedule *schedule) {
    *schedule = chain->fixed;
    for (int link = 0; link < chain->length; link++) {
        int64_t values[KNOB_MOST_CHOICES];
        const int count = chain_choices(chain, link, schedule, values);
        int64_t wanted = count;
        for (int draw = 0; count > 0 && draw < (chain_is_word(chain, link) ? 1 : thrift); draw++)
            wanted = min64(wanted, random_below(random, count));
        if (!chain_settle(chain, link, values, count, (int)wanted, schedule))
            return false;
    }
    return true;
}
