/* When a change is meant to move results, scripts/baselines writes these afresh. */
#include "tests/cli/shell.h"

#include "models/machine.h"

TEST(no_built_in_machine_has_drifted) {
    for (int i = 0; machine_builtin_name(i); i++) {
        assert_int_equal(setenv("MACHINE", machine_builtin_name(i), 1), 0);
        shell(0, "tilesim check \"$SOURCE/tests/baselines/$MACHINE.csv\" >&2");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_built_in_machine_has_drifted)};
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
