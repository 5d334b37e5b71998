/* The DSP family: counts by hand, capacities, edge splits against brute force, and folding. */
#include "models/dsp/cover.h"
#include "models/dsp/edges.h"
#include "models/dsp/nest.h"
#include "tests/models/dsp_case.h"

#define ROUND_NUMBERS                                                                                        \
    "dram.page_bytes=0 clock_mhz=1000 dram.gb_per_s=32 dram.latency_ns=100 dram.port_bytes_per_cycle=16 "    \
    "dram.read_row_ns=0 "                                                                                    \
    "dram.write_row_ns=2 dma.issue_cycles=10 dma.setup_cycles=5 dma.row_cycles=3 call_cycles=20"
#define BLOCKING "clusters=1,a_path=direct,a_buffers=1,b_buffers=1,c_buffers=1,mr=6,nr=48,cores_m=1"

TEST(one_tile_on_one_core_by_hand) {
    const Schedule schedule =
        open_case("ft-m7032", ROUND_NUMBERS, "gemm=6x48x64 dtype=fp64 beta=1", BLOCKING ",cores=1");
    const int64_t kernel = microkernel_cycles(&machine, &(MicroKernel){MICRO_OUTER, DTYPE_FP64, 6, 48}, 64);
    /* B, C and A come in turn through the core's port. Each is one row, and DDR's time for that is hidden. */
    const int64_t copies = 4 * (10 + 5 + 3 + 100) + (24576 + 2304 + 3072 + 2304) / 16;
    const Result result = run(&schedule, (SimOptions){0});
    assert_int_equal(result.sim.cycles, copies + kernel + 20);
    assert_int_equal(result.sim.dram_read_bytes, 24576 + 2304 + 3072);
    assert_int_equal(result.sim.dram_write_bytes, 2304);
    machine_close(&machine);
}

TEST(four_cores_share_ddr_by_hand) {
    const Schedule schedule =
        open_case("ft-m7032", ROUND_NUMBERS, "gemm=6x192x64 dtype=fp64 beta=1", BLOCKING ",cores=4");
    const int64_t kernel = microkernel_cycles(&machine, &(MicroKernel){MICRO_OUTER, DTYPE_FP64, 6, 48}, 64);
    /* Each gets 8 bytes a cycle, and a written row costs DDR 64 more. B has 64 rows, C six and A one. */
    assert_int_equal(run(&schedule, (SimOptions){0}).sim.cycles,
                     4 * 115 + 3 * (64 + 6 + 1 + 6) + (24576 + 2304 + 3072 + 2304 + 6 * 64) / 8 + kernel +
                         20);
    machine_close(&machine);
}

TEST(a_broadcast_reads_once_for_all) {
    const Schedule schedule =
        open_case("ft-m7032", "", "gemm=6x384x64 dtype=fp64", BLOCKING ",a_dma=broadcast,b_dma=segment");
    assert_int_equal(run(&schedule, (SimOptions){0}).sim.dram_read_bytes, (6 + 384) * 64 * 8);
    machine_close(&machine);
}

TEST(time_lost_between_rows_loads_no_port) {
    const char *const shape = "gemm=16384x16384x256 dtype=fp64 beta=1";
    const Result slow = run_case("mt3000", "dram.gb_per_s=120", shape, "scheme=regular");
    const Result middle = run_case("mt3000", "dram.gb_per_s=480", shape, "scheme=regular");
    const Result fast = run_case("mt3000", "dram.gb_per_s=1920", shape, "scheme=regular");
    assert_true(fast.time_us <= middle.time_us && middle.time_us <= slow.time_us);
    assert_within_percent(utilisation(&fast, "dram_port") * fast.time_us,
                          utilisation(&slow, "dram_port") * slow.time_us, 0.5);
    assert_string_equal(
        run_case("mt3000", "dram.gb_per_s=1920 dram.write_row_ns=100", shape, "scheme=regular")
            .sim.bottleneck,
        "dram_rows");
}

TEST(a_long_row_loses_time_again_at_each_page) {
    const char *const shape = "gemm=6x48x64 dtype=fp64 beta=1";
    const Result whole =
        run_case("ft-m7032", ROUND_NUMBERS " dram.write_row_ns=500", shape, BLOCKING ",cores=1");
    const Result paged = run_case("ft-m7032", ROUND_NUMBERS " dram.write_row_ns=500 dram.page_bytes=576",
                                  shape, BLOCKING ",cores=1");
    assert_int_equal(paged.sim.cycles - whole.sim.cycles, (2304 / 576 - 1) * 500);
}

TEST(segments_and_broadcasts_pass_through_each_port) {
    const char *const narrow = "dram.port_bytes_per_cycle=1 gsm.port_bytes_per_cycle=1 gsm.port_cores=1";
    static const struct {
        const char *shape, *keys;
        double port_bytes;
    } cases[] = {
        {"gemm=1x8192x8192", "ma=1,na=2048,b_dma=segment", 8192.0 * 4096 * 8},
        {"gemm=1x2048x8192", "ma=1,na=2048,edge_n=0,b_dma=segment", 8192.0 * 2048 * 8},
        {"gemm=1x8192x8192", "ma=1,na=2048,b_dma=segment,b_path=gsm", 8192.0 * 4096 * 8},
        {"gemm=2x2048x8192", "cores_m=2,ma=1,na=2048,b_dma=broadcast", 8192.0 * 2048 * 8},
        {"gemm=2x2048x8192", "cores_m=2,ma=1,na=2048,b_dma=broadcast,b_path=gsm", 8192.0 * 2048 * 8},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char shape[64], keys[160];
        snprintf(shape, sizeof shape, "%s dtype=fp64", cases[i].shape);
        snprintf(keys, sizeof keys, "clusters=1,cores=2,resident=c,ka=16,a_path=direct,%s", cases[i].keys);
        assert_within_percent(run_case("mt3000", narrow, shape, keys).sim.cycles, cases[i].port_bytes, 1);
    }
}

TEST(transfers_queue_for_the_engines) {
    const char *const shape = "gemm=2048x2x2 dtype=fp64";
    const char *const keys = "clusters=1,cores=1,a_path=direct,resident=c,ma=8,ms=8,na=2,ka=1,a_buffers=8";
    const Result one = run_case("ft-m7032", "dma.row_cycles=1000", shape, keys);
    const Result two = run_case("ft-m7032", "dma.row_cycles=1000 dma.engines=2", shape, keys);
    /* For each of 256 tiles: two slices of A with eight rows, two rows of B, and C in one piece. */
    const double engine_cycles = 256 * (19 * 1000 + 5 * 16);
    assert_string_equal(one.sim.bottleneck, "dma_engine");
    assert_within_percent(one.sim.cycles, engine_cycles, 1);
    assert_within_percent(2 * utilisation(&two, "dma_engine") * (double)two.sim.cycles, engine_cycles, 0.5);
    assert_true(two.time_us < 0.7 * one.time_us);
}

TEST(the_bottleneck_is_on_the_critical_path) {
    /* DDR is busier than the cores, but mostly with loads and stores that nothing waits for. */
    const char *const shape = "gemm=3888x2864x3120 layout=tn beta=1";
    const char *const keys =
        "clusters_n=2,cores_k=8,outer_order=nmk,inner_order=mnk,mg=154,ng=448,kg=128,ma=154,na=448,ka=16,ms="
        "14,"
        "mr=7,nr=224,a_path=gsm,b_path=gsm,a_buffers=3,b_buffers=1,c_buffers=1,gsm_buffers=2";
    const Result result = run_case("ft-m7032", "", shape, keys);
    assert_true(utilisation(&result, "dram") * (double)result.sim.cycles >
                result.sim.breakdown_cycles[CAUSE_COMPUTE]);
    assert_string_equal(result.sim.bottleneck, "compute");
    assert_true(run_case("ft-m7032", "dram.gb_per_s=53", shape, keys).time_us > 0.97 * result.time_us);
}

TEST(engines_show_in_the_timeline) {
    const Schedule schedule =
        open_case("ft-m7032", ROUND_NUMBERS, "gemm=6x48x64 dtype=fp64 beta=1", BLOCKING ",cores=1");
    Timeline timeline = {.most_spans = 100};
    run(&schedule, (SimOptions){.timeline = &timeline});
    int64_t cycles = 0;
    for (const Span *span = timeline.spans; span < timeline.spans + timeline.span_count; span++)
        if (span->kind == SPAN_ENGINE && strcmp(span->name, "dma_engine 0") == 0)
            cycles += span->end_cycles - span->start_cycles;
    assert_int_equal(cycles, 4 * (5 + 3));
    timeline_free(&timeline);
    machine_close(&machine);
}

TEST(gsm_takes_a_convolutions_input_once) {
    const Schedule schedule = open_case("ft-m7032", "", "conv=n=1,c=16,h=32,w=32,k=32,r=3,s=3,pad=1",
                                        "clusters=1,cores=1,a_path=gsm");
    assert_within_percent(run(&schedule, (SimOptions){0}).sim.dram_read_bytes, 4 * (16 * 32 * 32 + 32 * 144),
                          1);
    machine_close(&machine);
}

static void expect_refusal(const char *keys, const char *message) {
    Schedule schedule = open_case("ft-m7032", "", "gemm=4096x4096x4096 dtype=fp64", keys);
    Error error;
    assert_false(schedule_resolve(&job, &schedule, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, message);
    machine_close(&machine);
}

TEST(the_published_capacities_hold) {
    expect_refusal("scheme=regular,ka=512,na=64,ma=252,ms=6",
                   "AM holds 786432 bytes; this schedule needs 911360");
    expect_refusal("scheme=regular,ka=512,ms=12", "SM holds 65536 bytes; this schedule needs 98304");
    expect_refusal("scheme=regular,ka=512,kg=512,mg=2048",
                   "GSM holds 6291456 bytes; this schedule needs 8388608");
    expect_refusal("scheme=short-a,ka=512,kg=4096,mg=192",
                   "GSM holds 6291456 bytes; this schedule needs 12582912");
    expect_refusal("scheme=dot,ma=72,na=64", "SM holds 65536 bytes; this schedule needs 110592");
    expect_refusal("cores=9", "the machine has 8 cores a cluster; this schedule uses 9");
    expect_refusal("cores=8,cores_m=3", "does not divide the 8 cores");
    expect_refusal("cores_m=2,a_dma=broadcast", "a_dma=broadcast needs all 8 cores to split N; 4 do");
}

static double cheapest_line(int length, int largest, const double *costs) {
    double least = length == 0 ? 0 : INFINITY;
    for (int size = 1; size <= largest && size <= length; size++)
        least = fmin(least, costs[size] + cheapest_line(length - size, size, costs));
    return least;
}

TEST(the_mix_of_kernels_is_the_cheapest_of_all) {
    uint64_t seed = 1;
    for (int i = 0; i < 400; i++) {
        const int largest = 1 + (int)random_below(&seed, 7);
        const int length = 1 + (int)random_below(&seed, 55);
        double costs[8] = {0};
        int64_t counts[8];
        for (int size = 1; size <= largest; size++)
            costs[size] = (double)(10 * (int64_t)size + random_below(&seed, 25));
        const double cost = cover_line(length, largest, costs, counts);
        double covered = 0;
        double paid = 0;
        for (int size = 1; size <= largest; size++) {
            covered += (double)(counts[size] * size);
            paid += (double)counts[size] * costs[size];
        }
        assert_int_equal(cost, cheapest_line(length, largest, costs));
        assert_int_equal(covered, length);
        assert_int_equal(paid, cost);
    }
}

/* Tries every way to give `left` elements to the cores. */
static double least_busiest(const double *cycles, int64_t most, int64_t granule, int64_t left, int cores) {
    if (cores == 1)
        return left <= most ? cycles[left] : INFINITY;
    double least = INFINITY;
    for (int64_t size = 0; size <= min64(most, left); size += granule)
        least = fmin(least, fmax(cycles[size], least_busiest(cycles, most, granule, left - size, cores - 1)));
    return least;
}

TEST(the_last_round_is_shared_as_well_as_any_split) {
    Schedule fixed =
        open_case("ft-m7032", "", "gemm=1x1x100 dtype=fp64", "clusters=1,cores=4,ma=24,ms=12,na=96");
    uint64_t seed = 2;
    for (int i = 0; i < 60; i++) {
        const Dim dim = i % 2 ? DIM_M : DIM_N;
        Schedule schedule = fixed;
        Error error;
        problem.m = 24 + random_below(&seed, 400);
        problem.n = 96 + random_below(&seed, 900);
        schedule.value[DSP_KEY_CORES_M] = dim == DIM_M ? 4 : 1;
        assert_ok(schedule_resolve(&job, &schedule, &error), error);
        const int64_t most = schedule.value[dsp_core_tile_key(dim)];
        const int64_t left = dsp_last_round_length(&job, &schedule, dim);
        const int64_t edge = schedule.value[dsp_edge_key(dim)] > 0 ? schedule.value[dsp_edge_key(dim)] : most;
        double cycles[97] = {0};
        for (int64_t size = 0; size <= most; size++)
            cycles[size] = dsp_tile_cycles(&job, &schedule, dim, size);
        assert_true(4 * edge >= left);
        assert_int_equal(cycles[min64(edge, left)],
                         least_busiest(cycles, most, dsp_granule(&job, &schedule, dim), left, 4));
    }
    machine_close(&machine);
}

static void compare_on_random_cases(SimOptions other, int count, int most, double percent) {
    uint64_t seed = (uint64_t)most;
    for (int name = 0; name < 2; name++) {
        Schedule schedule = open_case(name ? "mt3000" : "ft-m7032", "", "gemm=1x1x1", "");
        for (int i = 0; i < count; i++) {
            problem = random_problem(&machine, &seed, most);
            assert_true(random_schedule(&job, &seed, &schedule));
            const Result folded = run(&schedule, (SimOptions){0});
            const Result expected = run(&schedule, other);
            if (fabs(folded.time_us / expected.time_us - 1) > percent / 100)
                fail_case(&job, &schedule, "the two runs differ");
            assert_within_percent(folded.sim.dram_read_bytes, expected.sim.dram_read_bytes, 0.5);
        }
        machine_close(&machine);
    }
}

TEST(folding_stays_within_a_percent) {
    compare_on_random_cases((SimOptions){.exact = true}, 150, 1500, 1);
}

/* With short K, copies of C pile up for several iterations of one period, and only then does the period
 * change. */
TEST(folding_waits_for_a_backlog_to_settle) {
    static const char *const cases[][2] = {
        {"gemm=4096x4383x43 dtype=fp64 beta=1",
         "clusters=2,cores_m=24,resident=c,ka=128,b_dma=broadcast,lockstep=1"},
        {"gemm=1937x4526x54 dtype=fp64", "clusters=2,cores_m=24,resident=c,ka=64,b_dma=broadcast,lockstep=0"},
        {"gemm=3421x3522x119 dtype=fp64 beta=1", "clusters=2,cores_m=1,resident=c,ka=128,lockstep=1"},
        {"gemm=3456x4159x123 beta=1", "clusters=2,cores_m=24,resident=none,ka=32,lockstep=0"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Schedule schedule = open_case("mt3000", "", cases[i][0], cases[i][1]);
        assert_within_percent(run(&schedule, (SimOptions){0}).time_us,
                              run(&schedule, (SimOptions){.exact = true}).time_us, 0.2);
        machine_close(&machine);
    }
}

TEST(the_engines_agree) {
    compare_on_random_cases((SimOptions){.engine = ENGINE_SIMGRID}, 15, 1000, 0.5);
}

/* A ratchet on speed. The larger cube is 512 times the work, and has more loops that are long enough to fold.
 */
TEST(folding_keeps_the_events_few) {
    const Schedule schedule = open_case("mt3000", "", "gemm=4096x4096x4096 dtype=fp64", "");
    const int64_t events = run(&schedule, (SimOptions){0}).sim.events;
    assert_in_range(events, 1, 2600);
    problem.m = problem.n = problem.k = 32768;
    assert_in_range(run(&schedule, (SimOptions){0}).sim.events, 1, 18000);
    machine_close(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_tile_on_one_core_by_hand),
        cmocka_unit_test(four_cores_share_ddr_by_hand),
        cmocka_unit_test(a_broadcast_reads_once_for_all),
        cmocka_unit_test(time_lost_between_rows_loads_no_port),
        cmocka_unit_test(a_long_row_loses_time_again_at_each_page),
        cmocka_unit_test(segments_and_broadcasts_pass_through_each_port),
        cmocka_unit_test(transfers_queue_for_the_engines),
        cmocka_unit_test(the_bottleneck_is_on_the_critical_path),
        cmocka_unit_test(engines_show_in_the_timeline),
        cmocka_unit_test(gsm_takes_a_convolutions_input_once),
        cmocka_unit_test(the_published_capacities_hold),
        cmocka_unit_test(the_mix_of_kernels_is_the_cheapest_of_all),
        cmocka_unit_test(the_last_round_is_shared_as_well_as_any_split),
        cmocka_unit_test(folding_stays_within_a_percent),
        cmocka_unit_test(folding_waits_for_a_backlog_to_settle),
        cmocka_unit_test(the_engines_agree),
        cmocka_unit_test(folding_keeps_the_events_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
