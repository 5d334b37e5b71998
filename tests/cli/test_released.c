/* Files that a release wrote must open in every later one. Their results may move. */
#include "tests/cli/shell.h"

#define RELEASED "\"$SOURCE\"/tests/released/1.0/"

TEST(machine_files_and_traces_still_run) {
    shell(0, "for family in dsp sm wavefront; do"
             " tilesim verify --machine " RELEASED "$family.yaml " RELEASED "$family.trace &&"
             " tilesim replay --machine " RELEASED "$family.yaml " RELEASED "$family.trace || exit; done");
}

TEST(a_baseline_is_still_understood) {
    assert_contains(shell(0, "tilesim check " RELEASED "baseline.csv --tolerance 50 --format csv"), "512");
    shell(0, "tilesim check " RELEASED "baseline.csv --tolerance 50 --retune");
}

TEST(a_store_still_opens) {
    shell(0, "cp " RELEASED "points.db . && tilesim sweep --machine mt3000 --gemm 256x256x256"
             " --schedule scheme=regular --vary clock_mhz=1000,1500 --store points.db");
    assert_contains(shell_errors(), "taken from points.db");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(machine_files_and_traces_still_run),
        cmocka_unit_test(a_baseline_is_still_understood),
        cmocka_unit_test(a_store_still_opens),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
