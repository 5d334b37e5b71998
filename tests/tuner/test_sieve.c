/* The shortcuts of a listed search save work, and change no answer. */
#include "models/schedule.h"
#include "tests/check.h"
#include "tuner/tuner.h"

static const Method *real;
static Method method;
static Family family;
static Machine machine;
static Tuning tuning;
static double estimate_share;
static int appraisal_count;

static void appraise(const Job *job, const Schedule *schedule, double *bound_us, double *estimate_us) {
    appraisal_count++;
    real->appraise(job, schedule, bound_us, estimate_us);
    *estimate_us *= estimate_share;
}

static int open_machine(void **state) {
    (void)state;
    if (!machine_open("k100-ai", &machine, NULL))
        return -1;
    family = *machine.family;
    real = family.methods[PROBLEM_PRODUCT];
    method = *real;
    method.appraise = appraise;
    family.methods[PROBLEM_PRODUCT] = &method;
    machine.family = &family;
    return 0;
}

static int close_machine(void **state) {
    (void)state;
    machine_close(&machine);
    return 0;
}

typedef struct {
    double best_us, last_us, by_bound;
    int64_t simulated;
    int appraised;
} Found;

static Found search(bool sifts, double share, double wanted_us) {
    Problem problem = problem_default();
    Error error;
    method.rough_bound_us = sifts ? real->rough_bound_us : NULL;
    estimate_share = share;
    appraisal_count = 0;
    const TuneOptions options = {schedule_empty(), .jobs = 1, .wanted_us = wanted_us};
    assert_ok(problem_parse("gemm=1024x2040x4096 dtype=fp16", &problem, &error) &&
                  tune(&(Job){&machine, &problem}, &options, &tuning, &error),
              error);
    return (Found){tuning.top[0].time_us, tuning.top[TUNE_USUAL_TOP - 1].time_us,
                   tuning.funnel.stages[tuning.funnel.stage_count - 2].removed, tuning.funnel.simulated,
                   appraisal_count};
}

static void assert_same_answer(Found found, Found expected) {
    assert_true(found.best_us == expected.best_us && found.last_us == expected.last_us);
    assert_true(found.by_bound == expected.by_bound);
    assert_int_equal(found.simulated, expected.simulated);
}

TEST(the_sieve_spares_most_appraisals) {
    const Found sifted = search(true, 1, 0), whole = search(false, 1, 0);
    assert_same_answer(sifted, whole);
    assert_true(sifted.appraised < whole.appraised / 2);
}

TEST(an_estimate_that_is_far_too_low_loses_nothing) {
    assert_same_answer(search(true, 0.25, 0), search(false, 1, 0));
}

TEST(a_search_gives_up_only_on_a_time_that_it_cannot_reach) {
    const Found whole = search(true, 1, 0);
    assert_same_answer(search(true, 1, whole.best_us), whole);
    assert_true(search(true, 1, whole.best_us / 2).simulated < whole.simulated / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sieve_spares_most_appraisals),
        cmocka_unit_test(an_estimate_that_is_far_too_low_loses_nothing),
        cmocka_unit_test(a_search_gives_up_only_on_a_time_that_it_cannot_reach),
    };
    return cmocka_run_group_tests(tests, open_machine, close_machine);
}
