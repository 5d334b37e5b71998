/* Whatever the tuner can return or a user can ask for computes the product, on every built-in machine. */
#include "base/arith.h"
#include "models/evaluate.h"
#include "studies/verify/verify.h"
#include "tests/random_case.h"

#include <stdlib.h>

static void assert_verifies(const Job *job, const Schedule *schedule, bool with_numbers) {
    Trace trace;
    Verdict verdict;
    Error error;
    if (!evaluate_lower(job, schedule, &trace, &error) ||
        !verify_trace(job->machine, &trace, NULL, NULL, &verdict, &error))
        fail_case(job, schedule, error.message);
    else
        assert_int_equal(verdict.with_numbers, with_numbers);
}

/* VERIFY_CASES asks for a longer run. */
TEST(random_schedules_on_ragged_shapes) {
    const char *asked = getenv("VERIFY_CASES");
    const long cases = asked ? strtol(asked, NULL, 10) : 25;
    for (int i = 0; machine_builtin_name(i); i++) {
        Machine machine;
        Error error;
        assert_ok(machine_open(machine_builtin_name(i), &machine, &error), error);
        uint64_t seed = (uint64_t)i;
        for (long done = 0; done < cases; done++) {
            const Problem problem = random_problem(&machine, &seed, 300);
            const Job job = {&machine, &problem};
            Schedule schedule;
            if (!random_schedule(&job, &seed, &schedule))
                fail_case(&job, &schedule, "no legal schedule was drawn");
            assert_verifies(&job, &schedule, true);
            mutate_schedule(&job, &seed, &schedule);
            assert_verifies(&job, &schedule, true);
        }
        machine_close(&machine);
    }
}

TEST(default_schedules_on_a_large_shape) {
    for (int i = 0; machine_builtin_name(i); i++) {
        Machine machine;
        Problem problem = problem_default();
        Error error;
        assert_ok(machine_open(machine_builtin_name(i), &machine, &error), error);
        assert_ok(problem_parse("m=1501 n=1303 k=1109 beta=1", &problem, &error), error);
        const Schedule schedule = schedule_empty();
        assert_verifies(&(Job){&machine, &problem}, &schedule, false);
        machine_close(&machine);
    }
}

TEST(whole_sums_are_added_to_a_c_of_any_type) {
    static const char *const machines[] = {"h100", "k100-ai"};
    static const char *const schedules[] = {"", "split_k=2", "split_k=2,reduction=workspace"};
    static const Dtype outs[] = {DTYPE_BF16, DTYPE_FP16, DTYPE_FP32, DTYPE_INT32, DTYPE_INT8};
    for (int i = 0; i < COUNT_OF(machines) * COUNT_OF(schedules) * COUNT_OF(outs); i++) {
        Machine machine;
        Problem problem = problem_default();
        Schedule schedule = schedule_empty();
        Error error;
        assert_ok(machine_open(machines[i % COUNT_OF(machines)], &machine, &error), error);
        assert_ok(problem_parse("m=100 n=90 k=300 dtype=int8 layout=nt beta=1", &problem, &error), error);
        problem.out_dtype = outs[i % COUNT_OF(outs)];
        assert_ok(schedule_parse(machine.family, schedules[i % COUNT_OF(schedules)], &schedule, &error),
                  error);
        assert_verifies(&(Job){&machine, &problem}, &schedule, true);
        machine_close(&machine);
    }
}

/* Turns a statement into one that does nothing. */
static Trace without(const Trace *trace, int index) {
    Trace broken = *trace;
    broken.statements[index].op = OP_CALL;
    broken.statements[index].kernel = 0;
    return broken;
}

TEST(a_published_scheme_needs_each_of_its_statements) {
    Machine machine;
    Problem problem = problem_default();
    Schedule schedule = schedule_empty();
    Trace trace;
    Verdict verdict;
    Error error;
    assert_ok(machine_open("ft-m7032", &machine, &error), error);
    assert_ok(problem_parse("m=101 n=203 k=67 dtype=fp64 beta=1", &problem, &error), error);
    assert_ok(schedule_parse(machine.family,
                             "scheme=regular,clusters=1,cores=2,mg=48,kg=24,ka=24,na=16,ma=12,ms=6",
                             &schedule, &error),
              error);
    assert_ok(evaluate_lower(&(Job){&machine, &problem}, &schedule, &trace, &error), error);
    int dropped = 0;
    for (int i = 0; i < trace.statement_count; i++) {
        if (op_is_loop(trace.statements[i].op) || trace.statements[i].op == OP_END)
            continue;
        const Trace broken = without(&trace, i);
        if (verify_trace(&machine, &broken, NULL, NULL, &verdict, &error))
            fail_msg("statement %d is not missed", i);
        assert_int_equal(error.kind, ERROR_REFUSED);
        dropped++;
    }
    assert_true(dropped >= 15);
    machine_close(&machine);
}

TEST(a_trace_that_the_machine_refuses_does_not_verify) {
    Machine machine;
    Problem problem = problem_default();
    Schedule schedule = schedule_empty();
    Trace trace;
    Verdict verdict;
    Error error;
    assert_ok(machine_open("h100", &machine, &error), error);
    assert_ok(problem_parse("m=1024 n=1024 k=64 dtype=fp16", &problem, &error), error);
    assert_ok(schedule_parse(machine.family, "cluster_m=2", &schedule, &error), error);
    assert_ok(evaluate_lower(&(Job){&machine, &problem}, &schedule, &trace, &error), error);
    assert_ok(verify_trace(&machine, &trace, NULL, NULL, &verdict, &error), error);
    for (int i = 0; i < trace.statement_count; i++)
        if (trace.statements[i].mode == COPY_MULTICAST)
            trace.statements[i].deal.ways = 16;
    assert_false(verify_trace(&machine, &trace, NULL, NULL, &verdict, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, "ways=16");
    machine_close(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_schedules_on_ragged_shapes),
        cmocka_unit_test(whole_sums_are_added_to_a_c_of_any_type),
        cmocka_unit_test(a_published_scheme_needs_each_of_its_statements),
        cmocka_unit_test(a_trace_that_the_machine_refuses_does_not_verify),
        cmocka_unit_test(default_schedules_on_a_large_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
