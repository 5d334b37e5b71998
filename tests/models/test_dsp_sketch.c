/* The DSP's sketch must follow lower.c and network.c, or the search will polish the wrong schedules. */
#include "models/evaluate.h"
#include "tests/random_case.h"

#include <math.h>

static double sketch_us(const Job *job, const Schedule *schedule, int64_t *steps) {
    return job_method(job)->sketch_us(job, schedule, NULL, steps);
}

static double error_percent(const Job *job, const Schedule *schedule) {
    Result result;
    Error error;
    assert_ok(evaluate_schedule(job, schedule, &(SimOptions){0}, &result, &error), error);
    return 100 * fabs(sketch_us(job, schedule, &(int64_t){0}) / result.time_us - 1);
}

TEST(most_sketches_are_within_two_percent_of_the_run) {
    enum { CASES = 200 };
    Machine machine;
    Error error;
    uint64_t seed = 1;
    int close = 0, near = 0;
    assert_ok(machine_open("mt3000", &machine, &error), error);
    for (int i = 0; i < CASES; i++) {
        const Problem problem = random_problem(&machine, &seed, 1000);
        const Job job = {&machine, &problem};
        Schedule schedule;
        assert_true(random_schedule(&job, &seed, &schedule));
        const double percent = error_percent(&job, &schedule);
        close += percent < 2;
        near += percent < 10;
    }

    assert_in_range(close, CASES * 2 / 3, CASES);
    assert_in_range(near, CASES * 19 / 20, CASES);
    machine_close(&machine);
}

TEST(a_sketch_skips_what_repeats) {
    Machine machine;
    Problem problem = problem_default();
    Schedule schedule = schedule_empty();
    Error error;
    assert_ok(machine_open("mt3000", &machine, &error), error);
    assert_ok(problem_parse("gemm=8191x8191x8191 dtype=fp64 beta=1", &problem, &error), error);
    assert_ok(
        schedule_parse(machine.family, "resident=c,b_path=gsm,b_dma=broadcast,ka=48", &schedule, &error),
        error);
    const Job job = {&machine, &problem};
    assert_ok(schedule_resolve(&job, &schedule, &error), error);
    assert_true(error_percent(&job, &schedule) < 1);
    problem.m = problem.n = problem.k = PROBLEM_MOST_EXTENT;
    int64_t steps = 0;
    assert_true(sketch_us(&job, &schedule, &steps) > job_method(&job)->bound_us(&job, &schedule));
    assert_in_range(steps, 1, 5000);
    machine_close(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(most_sketches_are_within_two_percent_of_the_run),
        cmocka_unit_test(a_sketch_skips_what_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
