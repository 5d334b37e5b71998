/* What the tests of the passes and of attention ask of a method. */
#ifndef TESTS_MODELS_OPERATOR_CASE_H
#define TESTS_MODELS_OPERATOR_CASE_H

#include "studies/verify/verify.h"
#include "tests/models/trace_text.h"
#include "tests/random_case.h"

#include <stdlib.h>

typedef struct {
    Machine machine;
    Problem problem;
    Schedule schedule;
} OperatorCase;

static inline void operator_open(OperatorCase *of, const char *machine, const char *problem,
                                 const char *schedule) {
    Error error;
    of->schedule = schedule_empty();
    assert_ok(machine_open(machine, &of->machine, &error), error);
    assert_ok(problem_parse(problem, &of->problem, &error), error);
    assert_ok(schedule_parse(of->machine.family, schedule, &of->schedule, &error), error);
}

static inline bool operator_try(const char *machine, const char *problem, const char *schedule,
                                Result *result, Error *error) {
    OperatorCase of;
    operator_open(&of, machine, problem, schedule);
    const bool ok =
        evaluate_schedule(&(Job){&of.machine, &of.problem}, &of.schedule, &(SimOptions){0}, result, error);
    machine_close(&of.machine);
    return ok;
}

static inline Result operator_run(const char *machine, const char *problem, const char *schedule) {
    Result result;
    Error error;
    assert_ok(operator_try(machine, problem, schedule, &result, &error), error);
    return result;
}

static inline void expect_refused(const char *machine, const char *problem, const char *schedule,
                                  const char *why) {
    Result result;
    Error error;
    assert_false(operator_try(machine, problem, schedule, &result, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, why);
}

static inline Source operator_source(const Job *job, const Schedule *schedule) {
    Trace trace;
    Text text = {0};
    Error error;
    if (!evaluate_lower(job, schedule, &trace, &error))
        fail_case(job, schedule, error.message);
    trace_print(&trace, &text);
    return source_from(&text);
}

static inline bool source_verify(const Machine *machine, const Source *source, Error *error) {
    Trace trace;
    Verdict verdict;
    assert_ok(trace_parse(source->text, "lowered.trace", &trace, error), *error);
    if (!verify_trace(machine, &trace, "lowered.trace", NULL, &verdict, error))
        return false;
    assert_true(verdict.with_numbers && verdict.compared > 0);
    return true;
}

/* The schedule's trace is right, and is found wrong once `old` has become `fault`. */
static inline void expect_fault_found(const char *machine, const char *problem, const char *schedule,
                                      const char *old, const char *fault) {
    OperatorCase of;
    Error error;
    operator_open(&of, machine, problem, schedule);
    const Source right = operator_source(&(Job){&of.machine, &of.problem}, &of.schedule);
    const Source wrong = source_replace(right, old, fault);
    assert_ok(source_verify(&of.machine, &right, &error), error);
    if (source_verify(&of.machine, &wrong, &error))
        fail_msg("%s on %s passes with '%s' for '%s'", problem, machine, fault, old);
    assert_int_equal(error.kind, ERROR_REFUSED);
    machine_close(&of.machine);
}

/* Cases are drawn from the search's space, and every other one is then changed as a user might.
 * OPERATOR_CASES in the environment asks for more of them. */
static inline void for_random_cases(const char *name, ProblemKind kind, int count, int most,
                                    void (*check)(const Job *job, const Schedule *schedule)) {
    const char *asked = getenv("OPERATOR_CASES");
    Machine machine;
    Error error;
    assert_ok(machine_open(name, &machine, &error), error);
    uint64_t seed = (uint64_t)most + (uint64_t)machine.value[MACHINE_CORES];
    for (long i = 0; i < (asked ? strtol(asked, NULL, 10) : count); i++) {
        const Problem problem = random_other_problem(&machine, &seed, most, kind);
        const Job job = {&machine, &problem};
        Schedule schedule = schedule_empty();
        if (!schedule_resolve(&job, &schedule, &error) || !random_schedule(&job, &seed, &schedule))
            fail_case(&job, &schedule, "it has no default, or the search finds no schedule");
        if (i % 2)
            mutate_schedule(&job, &seed, &schedule);
        check(&job, &schedule);
    }
    machine_close(&machine);
}

static inline void check_numbers(const Job *job, const Schedule *schedule) {
    const Source source = operator_source(job, schedule);
    Error error;
    if (!source_verify(job->machine, &source, &error))
        fail_case(job, schedule, error.message);
}

/* The bound is below the time, and folding does not move that. */
static inline void check_times(const Job *job, const Schedule *schedule) {
    Result folded, exact;
    Error error;
    if (!evaluate_schedule(job, schedule, &(SimOptions){0}, &folded, &error) ||
        !evaluate_schedule(job, schedule, &(SimOptions){.exact = true}, &exact, &error))
        fail_case(job, schedule, error.message);
    else if (job_method(job)->bound_us(job, schedule) > folded.time_us)
        fail_case(job, schedule, "the bound is above the time");
    else if (fabs(folded.time_us / exact.time_us - 1) > 0.03)
        fail_case(job, schedule, "folding moves the time by over 3%");
}

#endif
