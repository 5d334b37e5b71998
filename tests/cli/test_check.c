#include "tests/cli/shell.h"

static void write_baseline(void) {
    shell_write("cases.csv", "name,m,n,k\n<thin> & long,4096,16,8192\nsquare,64,64,8192\nempty,0,1,1\n");
    shell(1, "tilesim run --machine mi100 --set dram.gb_per_s=50 --cases cases.csv --format csv > base.csv");
}

TEST(two_percent_of_bandwidth_is_caught_either_way) {
    write_baseline();
    assert_contains(shell(0, "tilesim check base.csv --tolerance 0"), "2 of 2 cases");
    assert_contains(shell(1, "tilesim check base.csv --set dram.gb_per_s=51"), "<thin> & long");
    assert_null(strstr(shell_output(), "square"));
    json_t *rows = shell_json(1, "tilesim check base.csv --set dram.gb_per_s=49 --format json");
    assert_within_percent(json_number_value(json_object_get(json_array_get(rows, 0), "drift_percent")), 2,
                          10);
    assert_string_equal(json_string_value(json_object_get(json_array_get(rows, 2), "verdict")), "skipped");
    json_decref(rows);
    shell(0, "tilesim check base.csv --set dram.gb_per_s=49 --tolerance 3");
}

TEST(a_last_layer_called_sum_is_checked_and_kept) {
    shell_write("cases.csv", "name,m,n,k\nfirst,64,64,64\nsum,64,64,32\n");
    shell(0, "tilesim run --machine mi100 --cases cases.csv --format csv > base.csv");
    assert_contains(shell(0, "tilesim check base.csv --update"), "2 of 2 cases");
    shell(0, "grep -q ^sum, base.csv");
}

TEST(junit_lists_every_case) {
    write_baseline();
    const char *xml =
        shell(0, "tilesim check base.csv --set dram.gb_per_s=49 --junit out.xml > /dev/null; cat out.xml");
    assert_contains(xml, "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"1\"");
    assert_contains(xml, "line 2: &lt;thin&gt; &amp; long");
    assert_contains(xml, "<failure type=\"drift\"");
}

TEST(update_changes_results_and_nothing_else) {
    write_baseline();
    shell(0,
          "(echo '# ours'; sed '1s/$/,owner/; 2,$s/$/,-5/' base.csv) > mine.csv && cp mine.csv before.csv");
    shell(0, "tilesim check mine.csv --update && cmp mine.csv before.csv");
    shell(0, "tilesim check mine.csv --update --set clock_mhz=900 && ! cmp -s mine.csv before.csv");
    shell(0, "tilesim check mine.csv --tolerance 0");
    assert_string_equal(shell(0, "grep -c -e '^# ours' -e ',-5$' mine.csv"), "4\n");
    shell(1, "cp mine.csv before.csv && tilesim check mine.csv --update --set shared.bytes=1KiB");
    assert_contains(shell_errors(), "left as it is");
    shell(0, "cmp mine.csv before.csv");
}

TEST(a_sweep_and_a_machine_file_are_baselines_too) {
    shell(
        0,
        "mkdir -p kept && cd kept && tilesim machines mi100 --format yaml > chip.yaml && "
        "tilesim sweep --machine chip.yaml --gemm 512x512x512 --vary clock_mhz=900,1000 --schedule tile_m=64 "
        "--format csv > base.csv");
    shell(0, "tilesim check kept/base.csv --tolerance 0");
    assert_contains(shell(1, "sed -i 's/^cores: .*/cores: 2/' kept/chip.yaml && tilesim check kept/base.csv"),
                    "cores 120 -> 2\n");
}

TEST(retune_searches_again_with_the_same_pins) {
    shell(0, "tilesim tune --machine mi100 --gemm 256x256x256 --fix tile_m=16 --engine native --format csv > "
             "tuned.csv");
    shell(0, "tilesim check tuned.csv --retune --tolerance 0");
    shell(0,
          "tilesim tune --machine mi100 --gemm 1000x300x700 --top 8 --engine native --format csv > top.csv");
    shell(0, "tilesim check top.csv --retune --tolerance 0");
    shell(0, "tilesim run --machine mi100 --gemm 256x256x256 --schedule tile_m=256,tile_n=128 --format csv > "
             "poor.csv");
    assert_contains(shell(1, "tilesim check poor.csv --retune"), "schedule");
}

TEST(nothing_passes_by_being_unreadable) {
    write_baseline();
    shell_fails(2, "tilesim check cases.csv", "not a baseline");
    shell_fails(2, "tilesim check base.csv --set dram.gbps=1", "dram.gb_per_s");
    shell_fails(2, "sed '2,3d' base.csv > none.csv && tilesim check none.csv", "no row with a result");
    shell_write("bad.csv", "machine,m,n,k,cycles\nmi100,64,64,64,soon\nmi100,64,64,64,\n");
    assert_contains(shell(1, "tilesim check bad.csv"), "bad.csv:2");
    assert_contains(shell_output(), "bad.csv:3");
}

TEST(a_failed_check_names_each_key_and_the_causes) {
    shell_write("mine.yaml", "version: 1\nbase: mi100\ndram.gb_per_s: 50\ncores: 100\n");
    shell(0, "tilesim run --machine mine.yaml --gemm 4096x16x8192 --format csv > base.csv");
    shell_write("mine.yaml", "version: 1\nbase: mi100\ndram.gb_per_s: 40\nlaunch_us: 7\n");
    json_t *rows = shell_json(1, "tilesim check base.csv --format json --junit out.xml");
    const char *keys = json_text_at(json_array_get(rows, 0), "changed_keys");
    assert_contains(keys, "cores 100 -> 120; dram.gb_per_s 50 -> 40; launch_us ");
    assert_null(strstr(keys, "does not hold"));
    assert_ptr_equal(strstr(json_text_at(json_array_get(rows, 0), "moved_causes"), "load_wait +"),
                     json_text_at(json_array_get(rows, 0), "moved_causes"));
    json_decref(rows);
    assert_contains(shell(1, "tilesim check base.csv"), "mine: cores 100 -> 120");
    assert_contains(shell(0, "cat out.xml"), "dram.gb_per_s 50 -&gt; 40");
    shell(0, "tilesim check base.csv --update && tilesim check base.csv --tolerance 0");
}

TEST(a_key_that_moves_no_result_is_still_named) {
    shell_write("grown.yaml", "version: 1\nbase: mt3000\n");
    shell(0, "tilesim run --machine grown.yaml --gemm 512x512x512 --format csv > held.csv");
    shell_write("grown.yaml", "version: 1\nbase: mt3000\ndram.bytes: 64GiB\n");
    assert_contains(shell(0, "tilesim check held.csv"), "grown: dram.bytes ");
}

TEST(an_old_baseline_admits_what_it_cannot_explain) {
    shell_write("old.csv", "m,n,k,machine,machine_hash,cycles\n64,64,64,mi100,0x1,5\n");
    json_t *rows = shell_json(1, "tilesim check old.csv --set cores=60 --format json");
    assert_string_equal(json_text_at(json_array_get(rows, 0), "changed_keys"),
                        "cores 120 -> 60; and keys whose old values the baseline does not hold");
    assert_string_equal(json_text_at(json_array_get(rows, 0), "moved_causes"), "");
    json_decref(rows);
}

TEST(a_slower_launch_is_drift) {
    write_baseline();
    assert_contains(shell(1, "tilesim check base.csv --set launch_us=3000"), "time with launches");
}

TEST(characters_that_xml_forbids_reach_no_markup) {
    shell_write("cases.csv", "name,m,n,k\na\xEF\xBF\xBEz\xEF\xBF\xBF,64,64,64\n");
    shell(0, "tilesim tune --machine mi100 --workload cases.csv --format csv --plot a.svg --report a.html > "
             "base.csv");
    const char *markup =
        shell(0, "tilesim check base.csv --junit a.xml > /dev/null && cat a.xml a.svg a.html");
    assert_contains(markup, "a?z?");
    assert_null(strstr(markup, "\xEF\xBF"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_percent_of_bandwidth_is_caught_either_way),
        cmocka_unit_test(a_last_layer_called_sum_is_checked_and_kept),
        cmocka_unit_test(junit_lists_every_case),
        cmocka_unit_test(update_changes_results_and_nothing_else),
        cmocka_unit_test(a_sweep_and_a_machine_file_are_baselines_too),
        cmocka_unit_test(retune_searches_again_with_the_same_pins),
        cmocka_unit_test(nothing_passes_by_being_unreadable),
        cmocka_unit_test(a_failed_check_names_each_key_and_the_causes),
        cmocka_unit_test(a_key_that_moves_no_result_is_still_named),
        cmocka_unit_test(an_old_baseline_admits_what_it_cannot_explain),
        cmocka_unit_test(a_slower_launch_is_drift),
        cmocka_unit_test(characters_that_xml_forbids_reach_no_markup),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
