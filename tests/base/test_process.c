#include "base/process.h"
#include "tests/check.h"

#include <stdlib.h>

enum { LARGE_BYTES = 4 << 20 }; /* more than a socket holds, so that feeding and draining must take turns */

static bool run_on_large_input(const char *program, ProcessResult *result) {
    char *input = calloc(LARGE_BYTES, 1);
    assert_non_null(input);
    const bool ok =
        process_run(&(Process){(const char *[]){program, NULL}, input, LARGE_BYTES, 60}, result, NULL);
    free(input);
    return ok;
}

TEST(input_comes_back_whole) {
    ProcessResult result;
    assert_true(run_on_large_input("cat", &result));
    assert_int_equal(result.status, 0);
    assert_int_equal(result.output.length, LARGE_BYTES);
    process_result_free(&result);
}

TEST(a_program_may_leave_its_input_unread) {
    ProcessResult result;
    assert_true(run_on_large_input("false", &result));
    assert_int_equal(result.status, 1);
    process_result_free(&result);
}

TEST(arguments_meet_no_shell) {
    ProcessResult result;
    assert_true(process_run(&(Process){(const char *[]){"echo", "$HOME `a` *", NULL}}, &result, NULL));
    assert_string_equal(text_string(&result.output), "$HOME `a` *\n");
    process_result_free(&result);
}

TEST(a_missing_program_is_told_apart) {
    ProcessResult result;
    Error error;
    assert_false(process_run(&(Process){(const char *[]){"tilesim-no-such-program", NULL}}, &result, &error));
    assert_true(result.missing);
    assert_contains(error.message, "cannot start tilesim-no-such-program");
    process_result_free(&result);
}

TEST(a_slow_program_is_stopped) {
    ProcessResult result;
    Error error;
    assert_false(process_run(&(Process){(const char *[]){"sleep", "60", NULL}, .time_limit_s = 0.05}, &result,
                             &error));
    assert_contains(error.message, "sleep was stopped after 0.05 s");
    process_result_free(&result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_comes_back_whole),    cmocka_unit_test(a_program_may_leave_its_input_unread),
        cmocka_unit_test(arguments_meet_no_shell),   cmocka_unit_test(a_missing_program_is_told_apart),
        cmocka_unit_test(a_slow_program_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
