/* Seeded ragged problems, and legal schedules drawn from the space that the tuner searches. */
#ifndef TESTS_RANDOM_CASE_H
#define TESTS_RANDOM_CASE_H

#include "base/arith.h"
#include "models/schedule.h"
#include "tests/check.h"
#include "tuner/chain.h"

#include <stdio.h>

/* From 1 to `most`, small ones as likely as large. */
static inline int random_size(uint64_t *seed, int most) {
    return 1 + (int)random_below(seed, max64(1, most >> random_below(seed, 2) * random_below(seed, 7)));
}

static inline void random_shape(uint64_t *seed, int most, bool is_convolution, Text *text) {
    static const char *const layouts[] = {"nn", "nt", "tn", "tt"};
    int size[9];
    for (int i = 0; i < COUNT_OF(size); i++)
        size[i] = random_size(seed, !is_convolution && i < 3 ? most : i < 4 && is_convolution ? 12 : 3);
    /* Ragged rows rule out TMA and wide copies, so half of the products have none. */
    for (int i = !is_convolution && random_below(seed, 2) ? 0 : 3; i < 3; i++)
        size[i] = (int)round_up(size[i], 16);
    if (is_convolution)
        text_printf(text, "conv=n=2,c=%d,h=%d,w=%d,k=%d,r=%d,s=%d,stride=%d,pad=%d,dilation_w=%d,groups=%d",
                    size[0] * size[8], size[1] + 6, size[2] + 6, 3 * size[3] * size[8], size[4], size[5],
                    size[6], size[7] - 1, size[7], size[8]);
    else
        text_printf(text, "m=%d n=%d k=%d batch=%d layout=%s", size[0], size[1], size[2], size[3],
                    layouts[random_below(seed, COUNT_OF(layouts))]);
}

/* One that the machine accepts, with sizes up to `most`. */
static inline Problem random_problem(const Machine *machine, uint64_t *seed, int most) {
    for (;;) {
        Text text = {0};
        random_shape(seed, most, random_below(seed, 6) == 0, &text);
        text_printf(&text, " dtype=%s", dtype_name((Dtype)random_below(seed, DTYPE_INT32)));
        text_printf(&text, " beta=%d", (int)random_below(seed, 2));
        Problem problem = problem_default();
        Error error;
        assert_ok(problem_parse(text_string(&text), &problem, &error), error);
        text_free(&text);
        if (machine->family->accepts(&(Job){machine, &problem}, NULL))
            return problem;
    }
}

static inline void random_other_shape(uint64_t *seed, int most, ProblemKind kind, Text *text) {
    static const char *const passes[] = {"add",   "multiply", "relu",    "gelu",     "silu",
                                         "geglu", "swiglu",   "softmax", "rms_norm", "layer_norm"};
    const int rows = random_size(seed, most);
    const int more = random_size(seed, most);
    if (kind == PROBLEM_PASS) {
        const int64_t pick = random_below(seed, COUNT_OF(passes) + 6);
        text_printf(text, "pass=%s:%dx%d", passes[pick < COUNT_OF(passes) ? pick : 7 + pick % 3], rows,
                    more * random_size(seed, 16 * most / rows));
        return;
    }
    const int heads = random_size(seed, 5);
    const int sharers = random_size(seed, 4);
    const int64_t mask = random_below(seed, 3);
    text_printf(text, "attention=heads=%d,kv_heads=%d,q=%d,kv=%d,causal=%d", heads * sharers, heads, rows,
                rows + (random_below(seed, 3) ? more : 0), mask > 0);
    text_printf(text, ",d=%d", random_size(seed, 40));
    text_printf(text, ",window=%d", mask == 2 ? random_size(seed, most) : 0);
}

/* Likewise attention or a pass, which the machine must be able to run. */
static inline Problem random_other_problem(const Machine *machine, uint64_t *seed, int most,
                                           ProblemKind kind) {
    static const char *const types[] = {"fp64", "fp32", "fp16", "bf16"};
    assert_non_null(machine->family->methods[kind]);
    for (;;) {
        Text text = {0};
        random_other_shape(seed, most, kind, &text);
        text_printf(&text, " dtype=%s", types[random_below(seed, COUNT_OF(types))]);
        Problem problem;
        Error error;
        assert_ok(problem_parse(text_string(&text), &problem, &error), error);
        text_free(&text);
        if (job_is_accepted(&(Job){machine, &problem}, NULL))
            return problem;
    }
}

/* False if many draws gave no legal one. */
static inline bool random_schedule(const Job *job, uint64_t *seed, Schedule *schedule) {
    const Schedule unpinned = schedule_empty();
    Chain chain;
    chain_build(job, &unpinned, NULL, &chain);
    for (int draw = 0; draw < 2000; draw++) {
        Error error;
        if (chain_draw(&chain, seed, 1, schedule) && schedule_resolve(job, schedule, &error))
            return true;
    }
    return false;
}

/* Changes keys at random, keeping the schedule legal, to reach what users can write and no search tries. */
static inline void mutate_schedule(const Job *job, uint64_t *seed, Schedule *schedule) {
    const KeyTable table = job->machine->family->schedule_keys;
    for (int attempt = 0; attempt < 60; attempt++) {
        const int index = (int)random_below(seed, table.count);
        const Key *key = &table.keys[index];
        const int64_t least = max64((int64_t)key->least, (key->flags & KEY_ZERO_IS_UNSET) != 0);
        const int64_t most = min64((int64_t)key->most, key->words ? INT64_MAX : schedule->value[index] + 3);
        Schedule changed = *schedule;
        Error error;
        changed.value[index] = least + random_below(seed, max64(most - least, 0) + 1);
        if (schedule->value[index] != SCHEDULE_UNSET && schedule_resolve(job, &changed, &error))
            *schedule = changed;
    }
}

static inline double highest_bound_us(const Job *job, const Schedule *schedule) {
    const Method *method = job_method(job);
    return fmax(method->bound_us(job, schedule),
                method->rough_bound_us ? method->rough_bound_us(job, schedule) : 0);
}

/* Fails the test with all that is needed to repeat the case. */
static inline void fail_case(const Job *job, const Schedule *schedule, const char *why) {
    Text text = {0};
    problem_format(job->problem, &text);
    text_printf(&text, " with ");
    schedule_format(job->machine->family, schedule, &text);
    fail_msg("%s, %s: %s", job->machine->name, text_string(&text), why);
}

#endif
