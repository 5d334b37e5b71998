/* The tune command. */
#include "tests/cli/shell.h"

#define TUNE "tilesim tune --machine mi100 "
#define SMALL TUNE "--gemm 200x136x96 "
#define ENDLESS "tilesim tune --machine mt3000 --gemm 4099x4099x4099 --dtype fp64 --exhaustive --format json "

TEST(the_main_job_prints_a_confirmed_winner) {
    const char *text = shell(0, "tilesim tune --machine mt3000 --gemm 509x307x211 --dtype fp64");
    assert_contains(text, "GFLOPS");
    assert_contains(text, "limited by");
    assert_contains(text, "Where the cycles go");
    assert_contains(text, "from the search's figure");
    assert_contains(text, "the whole space");
    assert_contains(text, "FT-M7032");
    assert_string_equal(shell_errors(), "");
}

TEST(json_has_the_best_the_top_and_the_space) {
    json_t *tuning = shell_json(0, SMALL "--top 3 --fix tile_k=16 --format json");
    const json_t *best = json_object_get(tuning, "best");
    const json_t *top = json_object_get(tuning, "top");
    const json_t *space = json_object_get(tuning, "space");
    assert_int_equal(json_array_size(top), 3);
    assert_true(json_number_at(json_array_get(top, 0), "cycles") == json_number_at(best, "cycles"));
    assert_true(json_number_at(json_array_get(top, 2), "time_us") >= json_number_at(best, "time_us"));
    assert_contains(json_text_at(best, "schedule"), "tile_k=16");
    assert_within_percent(json_number_at(tuning, "simgrid_cycles"), json_number_at(best, "cycles"), 2);
    assert_in_range(json_number_at(space, "legal"), json_number_at(space, "simulated"),
                    json_number_at(space, "raw"));
    setenv("S", json_text_at(best, "schedule"), 1);
    json_t *run =
        shell_json(0, "tilesim run --machine mi100 --gemm 200x136x96 --schedule \"$S\" --format json");
    assert_true(json_equal(run, best));
    json_decref(run);
    json_decref(tuning);
}

TEST(the_native_engine_skips_the_confirmation_and_jobs_change_nothing) {
    assert_contains(shell(0, SMALL "--engine native --jobs 1 | tee one"),
                    "skipped: --engine native was given");
    shell(0, SMALL "--engine native --jobs 3 | cmp - one");
}

TEST(nothing_legal_is_a_no) {
    shell_fails(1, TUNE "--gemm 4096x4096x4096 --fix tile_m=1024 --fix tile_n=1024", "legal");
}

TEST(export_writes_source) {
    assert_contains(shell(0, "tilesim tune --machine h100 --gemm 256x256x256 --dtype fp16 --engine native "
                             "--export triton --output configs.py > /dev/null && cat configs.py"),
                    "triton.Config");
    shell_fails(2, "tilesim tune --machine h100 --gemm 8x8x8 --export hthreads --output k.c", "as triton");
    shell_fails(2, "tilesim tune --machine h100 --gemm 8x8x8 --export triton", "--export needs --output");
    shell_fails(2, "tilesim tune --machine b200 --gemm 8x8x8 --export cutlass --output k.cu", "for Hopper");
}

TEST(exported_picks_take_about_the_time_that_was_predicted) {
    shell(0, "tilesim validate --machine h100 \"$SOURCE\"/tests/data/h100-exports.csv --max-error 12");
}

#define EXPORT_HEADS                                                                                         \
    "tilesim tune --machine h100 --dtype bf16 --engine native --export triton --output a.py --attention "

TEST(an_export_that_pads_a_head_says_so) {
    assert_contains(shell(0, EXPORT_HEADS "heads=2,q=128,d=80 2>&1"), "pads d to a power of two");
    assert_null(strstr(shell(0, EXPORT_HEADS "heads=2,q=128,d=64 2>&1"), "pads d"));
}

TEST(only_an_export_that_narrows_the_search_says_so) {
    assert_contains(shell(0, EXPORT_HEADS "heads=2,q=128,d=64"), "a faster schedule may be found");
    assert_null(strstr(
        shell(0, "tilesim tune --machine mt3000 --gemm 8x8x8 --engine native --export hthreads --output k.c"),
        "may be found"));
}

TEST(a_workloads_export_names_what_it_lacks) {
    shell(0, "printf "
             "'name,m,n,k,pass\\nup,64,256,128,\\nagain,64,256,128,\\nodd,64,255,128,\\nnorm,,,,softmax:"
             "8x64\\n' > l.csv");
    assert_contains(
        shell(
            0,
            "tilesim tune --machine h100 --workload l.csv --dtype bf16 --export cutlass --output l.cu 2>&1"),
        "the export has 1 of the workload's 3 distinct problems");
    assert_contains(shell(0, "head -n 1 l.cu"), "// Left out: gemm=64x255x128");
    assert_string_equal(shell(0, "grep -c 'pick<Kernel<' l.cu"), "1\n");
    shell_fails(1, "tilesim tune --machine h100 --workload l.csv --dtype fp64 --export cutlass --output l.cu",
                "no layer can be exported");
    shell_fails(2,
                "(echo m,n,k; seq 1001 | sed 's/$/,8,8/') > many.csv; "
                "tilesim tune --machine h100 --workload many.csv --export triton --output many.py",
                "at most 1000 distinct");
    assert_contains(shell(0, "tilesim tune --machine h100 --conv n=1,c=8,h=8,w=8,k=8,r=3,s=3 --engine native "
                             "--export triton --output c.py 2>&1"),
                    "has no kernel for a convolution");
}

static void assert_stopped_with_a_result(int status, const char *command) {
    json_t *tuning = shell_json(status, command);
    assert_true(json_is_true(json_object_get(tuning, "stopped_early")));
    assert_true(json_number_at(json_object_get(tuning, "best"), "cycles") > 0);
    json_decref(tuning);
}

TEST(a_stopped_search_prints_the_best_so_far) {
    assert_stopped_with_a_result(0, ENDLESS "--engine native --time-limit 0.2");
    assert_stopped_with_a_result(130, "timeout --preserve-status -k 60 -s INT 2 " ENDLESS "--time-limit 100");
    assert_contains(shell_errors(), "best so far");
}

TEST(a_workload_says_which_searches_were_cut_short) {
    shell_write("cut.csv", "m,n,k\n1000,900,800\n1100,900,800\n");
    json_t *tuned =
        shell_json(0, "tilesim tune --machine mt3000 --workload cut.csv --time-limit 0.001 --format json");
    const json_t *last = json_array_get(json_object_get(tuned, "layers"), 1);
    assert_contains(shell_errors(), "cut short for 2 of 2 layers");
    assert_int_equal(json_number_at(json_object_get(tuned, "total"), "stopped_layers"), 2);
    assert_true(json_is_true(json_object_get(last, "stopped_early")));
    assert_true(json_number_at(last, "cycles") > 0);
    json_decref(tuned);
    tuned = shell_json(0, TUNE "--workload cut.csv --time-limit 1000 --format json");
    assert_int_equal(json_number_at(json_object_get(tuned, "total"), "stopped_layers"), 0);
    json_decref(tuned);
}

TEST(a_workload_has_each_layer_and_a_total_with_launches) {
    shell_write("net.csv", "name,m,n,k,count,tile_m\n"
                           "a,200,136,96,3,\nbad,0,1,1,,\nsame,200,136,96,,\npinned,200,136,96,,64\n");
    json_t *tuned = shell_json(1, TUNE "--workload net.csv --set launch_us=100 --format json");
    const json_t *layers = json_object_get(tuned, "layers");
    const json_t *total = json_object_get(tuned, "total");
    const double time_us = json_number_at(json_array_get(layers, 0), "time_us");
    assert_int_equal(json_array_size(layers), 4);
    assert_contains(json_text_at(json_array_get(layers, 1), "status"), "net.csv:3:");
    assert_true(json_number_at(json_array_get(layers, 2), "time_us") == time_us);
    assert_contains(json_text_at(json_array_get(layers, 3), "schedule"), "tile_m=64,");
    assert_string_equal(json_text_at(json_array_get(layers, 3), "fixed"), "tile_m=64");
    assert_within_percent(json_number_at(total, "total_us"),
                          4 * time_us + json_number_at(json_array_get(layers, 3), "time_us") + 5 * 100, 1e-6);
    json_decref(tuned);
    assert_contains(shell(1, TUNE "--workload net.csv"), "the host's 5 launches");
    assert_string_equal(shell(0, TUNE "--workload net.csv --format csv | cut -d, -f1"),
                        "name\na\nbad\nsame\npinned\n");
}

TEST(a_dsp_runs_a_workload_in_one_launch) {
#define LAYERS "--machine mt3000 --workload net.csv --set launch_us=100 "
    shell_write("net.csv", "name,m,n,k,count\na,20,36,96,3\nb,64,8,8,2\n");
    json_t *apart = shell_json(0, "tilesim tune " LAYERS "--format json");
    json_t *joined = shell_json(0, "tilesim tune " LAYERS "--fix launch=shared --format json");
    const json_t *total = json_object_get(joined, "total");
    assert_int_equal(json_number_at(json_object_get(apart, "total"), "launch_us"), 500);
    assert_int_equal(json_number_at(total, "launches"), 1);
    assert_within_percent(json_number_at(total, "total_us"), json_number_at(total, "time_us") + 100, 1e-6);
    assert_within_percent(json_number_at(json_object_get(apart, "total"), "one_launch_total_us"),
                          json_number_at(total, "total_us"), 1);
    json_decref(apart);
    json_decref(joined);
    assert_contains(shell(0, "tilesim tune " LAYERS), "with --fix launch=shared");
}

TEST(a_memory_that_is_always_busy_is_the_bottleneck) {
    assert_contains(shell(0, "tilesim tune --machine mt3000 --gemm 2048x2048x2048 --dtype fp64 --set "
                             "dram.gb_per_s=15 --engine native"),
                    "limited by   dram");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_main_job_prints_a_confirmed_winner),
        cmocka_unit_test(json_has_the_best_the_top_and_the_space),
        cmocka_unit_test(the_native_engine_skips_the_confirmation_and_jobs_change_nothing),
        cmocka_unit_test(nothing_legal_is_a_no),
        cmocka_unit_test(export_writes_source),
        cmocka_unit_test(exported_picks_take_about_the_time_that_was_predicted),
        cmocka_unit_test(an_export_that_pads_a_head_says_so),
        cmocka_unit_test(only_an_export_that_narrows_the_search_says_so),
        cmocka_unit_test(a_workloads_export_names_what_it_lacks),
        cmocka_unit_test(a_stopped_search_prints_the_best_so_far),
        cmocka_unit_test(a_workload_says_which_searches_were_cut_short),
        cmocka_unit_test(a_dsp_runs_a_workload_in_one_launch),
        cmocka_unit_test(a_workload_has_each_layer_and_a_total_with_launches),
        cmocka_unit_test(a_memory_that_is_always_busy_is_the_bottleneck),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
