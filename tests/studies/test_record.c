/* A row that is filled anew keeps nothing of the one before. */
#include "base/arith.h"
#include "models/schedule.h"
#include "studies/cases/record.h"
#include "tests/check.h"

static const char *const problems[] = {
    "gemm=512x512x512 dtype=fp16 alpha=2 epilogue=relu",
    "gemm=256x256x256 dtype=bf16",
    "collective=allreduce bytes=4096 chips=4",
    "gemm=64x64x64 dtype=fp4",
    "gemm=256x256x256 dtype=bf16",
};

static void fill_rows(bool keeps_them) {
    Machine machine;
    Error error;
    assert_ok(machine_open("h100", &machine, &error), error);
    const Provenance provenance = {&machine};
    const Schedule schedule = schedule_empty();
    json_t *row = NULL, *rows = json_array(), *expected = json_array();
    for (int i = 0; i < COUNT_OF(problems); i++) {
        Problem problem = problem_default();
        Result result;
        assert_ok(problem_parse(problems[i], &problem, &error), error);
        const bool ok =
            evaluate_schedule(&(Job){&machine, &problem}, &schedule, &(SimOptions){0}, &result, &error);
        assert_true(ok == (problem.dtype != DTYPE_FP4));
        const Outcome outcome = {NULL, &problem, &schedule, ok ? &result : NULL, "refused"};
        row = record_next_row(row, &provenance, &outcome);
        json_array_append_new(rows, keeps_them ? json_incref(row) : json_deep_copy(row));
        json_array_append_new(expected, record_row(&provenance, &outcome));
    }
    assert_true(json_equal(rows, expected));
    json_decref(row);
    json_decref(rows);
    json_decref(expected);
    machine_close(&machine);
}

TEST(a_row_that_is_filled_anew_equals_a_new_one) {
    fill_rows(false);
}

TEST(a_row_that_someone_has_kept_does_not_change) {
    fill_rows(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_that_is_filled_anew_equals_a_new_one),
        cmocka_unit_test(a_row_that_someone_has_kept_does_not_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
