/* Batch entries dealt to cores, K split over clusters, a shared launch, and HBSM. */
#include "models/dsp/schedule.h"
#include "studies/verify/verify.h"
#include "tests/models/dsp_case.h"
#include "tuner/best.h"

#define WITH_HBSM "hbsm.bytes=48MiB"

static Result tuned(const char *settings, const char *shape) {
    const TuneOptions options = {.fixed = open_case("mt3000", settings, shape, "")};
    Result result;
    Error error;
    assert_ok(best_result(&job, &options, 1, &result, &error), error);
    machine_close(&machine);
    return result;
}

static void expect_refusal(const char *settings, const char *shape, const char *keys, const char *message) {
    const Schedule schedule = open_case("mt3000", settings, shape, keys);
    Result result;
    Error error;
    assert_false(evaluate_schedule(&job, &schedule, &(SimOptions){0}, &result, &error));
    assert_contains(error.message, message);
    machine_close(&machine);
}

static Verdict verified(const Schedule *schedule) {
    Trace trace;
    Verdict verdict = {0};
    Error error;
    if (!evaluate_lower(&job, schedule, &trace, &error) ||
        !verify_trace(&machine, &trace, NULL, NULL, &verdict, &error))
        fail_case(&job, schedule, error.message);
    assert_true(verdict.with_numbers);
    return verdict;
}

TEST(many_small_products_take_all_cores) {
    const Result result = tuned("", "gemm=8x8x8 batch=100000 dtype=fp64");
    assert_int_equal(result.schedule.value[DSP_KEY_CORES_BATCH], 24);
    assert_in_range(result.time_us, 1280, 2000); /* 153.6 MB at 120 GB/s */
    expect_refusal("", "gemm=8x8x8 batch=100", "cores_batch=4,a_path=gsm", "must be direct");
    expect_refusal("", "gemm=8x8x8 batch=100", "cores=24,cores_batch=5", "does not divide the 24 cores");
}

TEST(a_long_k_is_read_once_by_all_clusters) {
    const Result result = tuned("", "gemm=32x32x65536 dtype=fp64");
    assert_int_equal(result.schedule.value[DSP_KEY_CLUSTERS_K], 4);
    assert_in_range(result.time_us, 279, 300); /* 33.6 MB at 120 GB/s */
    assert_int_equal(result.launches, 1);
    assert_int_equal(result.caveats & (CAVEAT_BETWEEN_CLUSTERS | CAVEAT_PADDED_ROWS),
                     CAVEAT_BETWEEN_CLUSTERS);
    expect_refusal("", "gemm=32x32x65536", "clusters_k=2,resident=a", "need resident=c");
}

TEST(partial_sums_cross_the_link_and_are_added_up) {
    const char *const shape = "gemm=512x512x64 dtype=fp64";
    const double c_bytes = 512 * 512 * 8;
    const Result result = run_case("mt3000", "cluster_link.gb_per_s=0.1", shape, "clusters_k=4");
    assert_string_equal(result.sim.bottleneck, "cluster_link");
    assert_within_percent(result_own_us(&result), 3 * c_bytes / 100, 1);
    assert_int_equal(result.dram_needed_bytes, 2 * 512 * 16 * 8 + 5 * c_bytes);
    /* One cluster reads four slices and writes C, at 30 GB/s. */
    assert_in_range(result.other_kernels_us, 5 * c_bytes / 30e3, 1.3 * 5 * c_bytes / 30e3);
}

TEST(splits_of_k_and_of_the_batch_compute_the_product) {
    static const struct {
        const char *shape, *keys;
        int other_kernels;
    } cases[] = {
        {"gemm=19x23x301 dtype=fp64", "clusters_k=4", 1},
        {"gemm=19x23x301 batch=3 beta=1 layout=tt", "clusters_k=2,clusters_batch=2,vector=m", 1},
        {"gemm=40x37x500 beta=1 layout=nt", "clusters_k=2,cores=6,cores_k=3,vector=k", 1},
        {"gemm=5x5x33 beta=1", "clusters_k=4,vector=k", 1}, /* two clusters get none of K */
        {"gemm=9x7x11 batch=53 beta=1", "cores_batch=24", 0},
        {"gemm=9x70x50 batch=7", "clusters_k=2,cores_batch=4,cores_k=2", 1},
        {"conv=n=2,c=12,h=7,w=6,k=12,r=3,s=3,groups=6", "cores_batch=3,clusters_k=2", 1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Schedule schedule = open_case("mt3000", "", cases[i].shape, cases[i].keys);
        assert_int_equal(verified(&schedule).other_kernel_count, cases[i].other_kernels);
        machine_close(&machine);
    }
}

TEST(clusters_that_overwrite_each_others_sums_do_not_verify) {
    const Schedule schedule = open_case("mt3000", "", "gemm=19x23x301", "clusters_k=4");
    Trace trace;
    Verdict verdict;
    Error error;
    assert_ok(evaluate_lower(&job, &schedule, &trace, &error), error);
    for (int i = 0; i < trace.statement_count; i++)
        if (trace.statements[i].mode == COPY_PARTIAL)
            trace.statements[i].mode = COPY_PLAIN;
    assert_false(verify_trace(&machine, &trace, NULL, NULL, &verdict, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    machine_close(&machine);
}

TEST(a_shared_launch_costs_a_meeting_of_the_clusters) {
    const char *const settings = "barrier_cycles=100 cluster_link.latency_ns=1000";
    const Result own = run_case("mt3000", settings, "gemm=96x96x96", "");
    const Result shared = run_case("mt3000", settings, "gemm=96x96x96", "launch=shared");
    assert_int_equal(own.launch_us, 300);
    assert_int_equal(shared.launch_us, 0);
    assert_int_equal(shared.sim.cycles - own.sim.cycles, 2 * 100 + 1200);
}

TEST(hbsm_is_there_only_where_a_machine_has_it) {
    const char *const shape = "gemm=2048x2048x2048 dtype=fp64";
    const char *const keys = "clusters=1,a_path=hbsm,mg=2048,kg=1024,gsm_buffers=1";
    expect_refusal("", shape, keys, "HBSM holds 0 bytes; this schedule needs 16777216");
    const Result result = run_case("mt3000", WITH_HBSM " hbsm.bytes_per_cycle=2", shape, keys);
    assert_string_equal(result.sim.bottleneck, "hbsm");
    assert_true(utilisation(&result, "gsm") == 0 && utilisation(&result, "gsm_port") > 0);
    assert_true(result.caveats & CAVEAT_HBSM);
}

TEST(the_tuner_takes_hbsm_where_it_pays) {
    const char *const shape = "gemm=16384x16384x512 dtype=fp64 beta=1";
    const Result with = tuned(WITH_HBSM, shape);
    assert_true(with.caveats & CAVEAT_HBSM);
    assert_true(with.time_us < 0.97 * tuned("", shape).time_us);
}

TEST(a_large_dgemm_is_no_slower_than_linpack) {
    assert_true(tuned("", "gemm=16384x16384x16384 dtype=fp64").chip_peak_fraction > 0.8);
}

TEST(random_schedules_with_hbsm_verify_and_keep_the_bound) {
    Schedule schedule = open_case("mt3000", WITH_HBSM, "gemm=1x1x1", "");
    uint64_t seed = 7;
    Caveats seen = 0;
    for (int i = 0; i < 60; i++) {
        problem = random_problem(&machine, &seed, 300);
        assert_true(random_schedule(&job, &seed, &schedule));
        schedule.value[DSP_KEY_LAUNCH] = i % 2;
        verified(&schedule);
        const Result result = run(&schedule, (SimOptions){0});
        if (job_method(&job)->bound_us(&job, &schedule) > result.time_us)
            fail_case(&job, &schedule, "the bound is above the time");
        seen |= result.caveats;
    }
    assert_true((seen & CAVEAT_HBSM) && (seen & CAVEAT_BETWEEN_CLUSTERS));
    machine_close(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_small_products_take_all_cores),
        cmocka_unit_test(a_long_k_is_read_once_by_all_clusters),
        cmocka_unit_test(partial_sums_cross_the_link_and_are_added_up),
        cmocka_unit_test(splits_of_k_and_of_the_batch_compute_the_product),
        cmocka_unit_test(clusters_that_overwrite_each_others_sums_do_not_verify),
        cmocka_unit_test(a_shared_launch_costs_a_meeting_of_the_clusters),
        cmocka_unit_test(hbsm_is_there_only_where_a_machine_has_it),
        cmocka_unit_test(the_tuner_takes_hbsm_where_it_pays),
        cmocka_unit_test(a_large_dgemm_is_no_slower_than_linpack),
        cmocka_unit_test(random_schedules_with_hbsm_verify_and_keep_the_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
