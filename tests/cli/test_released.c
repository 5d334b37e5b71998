/* Files that a release wrote must open in every later one. Their results may move. */
#include "tests/cli/shell.h"

#define RELEASED "\"$SOURCE\"/tests/released/1.0/"
#define RELEASED_1_1 "\"$SOURCE\"/tests/released/1.1/"

TEST(machine_files_and_traces_still_run) {
    shell(0, "for trace in \"$SOURCE\"/tests/released/*/*.trace; do"
             " tilesim verify --machine \"${trace%.trace}.yaml\" \"$trace\" &&"
             " tilesim replay --machine \"${trace%.trace}.yaml\" \"$trace\" || exit; done");
}

/* The MI100 of 1.0 held a benchmark's overhead, which is most of this baseline's cycles. */
#define OLD_BASELINE RELEASED "baseline.csv --set startup_cycles=78220 --tolerance 50"

TEST(a_baseline_is_still_understood) {
    assert_contains(shell(0, "tilesim check " OLD_BASELINE " --format csv"), "512");
    shell(0, "tilesim check " OLD_BASELINE " --retune");
}

TEST(a_store_still_opens) {
    shell(0, "cp " RELEASED "points.db . && tilesim sweep --machine mt3000 --gemm 256x256x256"
             " --schedule scheme=regular --vary clock_mhz=1000,1500 --store points.db");
    assert_contains(shell_errors(), "taken from points.db");
}

TEST(a_baseline_of_every_operator_is_still_understood) {
    assert_string_equal(
        shell(0, "tilesim check " RELEASED_1_1 "baseline.csv --tolerance 50 --format csv | wc -l"), "6\n");
    shell(0, "tilesim check " RELEASED_1_1 "baseline.csv --tolerance 50");
}

TEST(a_store_of_sustained_runs_still_opens) {
    shell(0, "cp " RELEASED_1_1
             "points.db sustained.db && tilesim sweep --machine h100 --gemm 512x512x512 --dtype bf16"
             " --sustained --vary dram.gb_per_s=2000,3000 --store sustained.db");
    assert_contains(shell_errors(), "taken from sustained.db");
}

static void assert_one_warning(const char *start) {
    const char *warning = strstr(shell_errors(), start);
    assert_non_null(warning);
    assert_contains(warning, "coalescer.requests and coalescer.spread_ns replace");
    assert_ptr_equal(strstr(shell_errors(), "retired"), strstr(warning, "retired"));
    assert_null(strstr(strstr(warning, "retired") + 1, "retired"));
}

#define CUBE " --gemm 2048x2048x2048 --dtype bf16 --schedule tile_m=64,tile_n=64"
#define ALL_RETIRED "warning: the machine keys l2.merge_fraction and 7 more are retired"
#define ONE_RETIRED "warning: the machine key l2.merge_decay is retired"

TEST(retired_keys_earn_one_warning_wherever_they_are_named) {
    shell(0,
          "tilesim run --machine " RELEASED "sm.yaml --set l2.merge_decay=1 --format csv" CUBE " > file.csv");
    assert_one_warning(ALL_RETIRED);
    shell(0, "tilesim check file.csv");
    assert_one_warning(ALL_RETIRED);
    shell(0, "tilesim check file.csv --machine " RELEASED "sm.yaml");
    assert_one_warning(ALL_RETIRED);
    shell(0, "tilesim run --machine h100 --set l2.merge_decay=1 --format csv" CUBE " > set.csv");
    assert_one_warning(ONE_RETIRED);
    shell(0, "tilesim check set.csv");
    assert_one_warning(ONE_RETIRED);
    for (int again = 0; again < 2; again++) {
        shell(0, "tilesim sweep --machine h100 --vary l2.merge_decay=0,1 --store varied.db" CUBE);
        assert_one_warning(ONE_RETIRED);
    }
    assert_contains(shell_errors(), "taken from varied.db");
    shell(0, "tilesim calibrate --machine h100 \"$SOURCE\"/docs/examples/hopper.csv --holdout 0"
             " --fit l2.merge_decay,startup_cycles --output fitted.yaml");
    assert_one_warning(ONE_RETIRED);
    shell(2, "tilesim calibrate --machine h100 \"$SOURCE\"/docs/examples/hopper.csv --fit l2.merge_decay "
             "--output x.yaml");
    assert_contains(shell_errors(), "--fit names only retired keys");
}

TEST(retired_keys_are_checked_but_never_offered) {
    shell(2, "tilesim run --machine h100 --set l2.merge_fraction=2" CUBE);
    assert_contains(shell_errors(), "l2.merge_fraction must be from 0 to 1");
    shell(2, "tilesim run --machine mi100 --set l2.merge_fraction=0" CUBE);
    assert_contains(shell_errors(), "unknown machine key");
    assert_null(strstr(shell(0, "tilesim machines h100 --keys"), "l2.merge_"));
    shell(0, "tilesim machines " RELEASED "sm.yaml --format yaml > new.yaml");
    shell(0, "tilesim run --machine new.yaml" CUBE);
    assert_null(strstr(shell_errors(), "retired"));
}

TEST(retired_keys_are_still_fields) {
    const char *fields = shell(0, "tilesim machines h100 --set l2.merge_cores=7 --format json");
    assert_contains(fields, "\"l2.merge_cores\": 7,");
    assert_contains(fields, "\"l2.merge_decay\": null,");
}

TEST(a_released_file_still_says_whether_reads_are_merged) {
    assert_contains(shell(0, "tilesim machines " RELEASED "sm.yaml --format yaml"),
                    "coalescer.requests: {value: 4,");
    assert_contains(shell(0, "tilesim machines h100 --set l2.merge_fraction=0 --format yaml"),
                    "coalescer.requests: {value: 1,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(machine_files_and_traces_still_run),
        cmocka_unit_test(a_baseline_is_still_understood),
        cmocka_unit_test(a_store_still_opens),
        cmocka_unit_test(a_baseline_of_every_operator_is_still_understood),
        cmocka_unit_test(a_store_of_sustained_runs_still_opens),
        cmocka_unit_test(retired_keys_earn_one_warning_wherever_they_are_named),
        cmocka_unit_test(retired_keys_are_checked_but_never_offered),
        cmocka_unit_test(retired_keys_are_still_fields),
        cmocka_unit_test(a_released_file_still_says_whether_reads_are_merged),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
