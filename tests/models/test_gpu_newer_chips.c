/* Tensor memory, paired SMs, chiplets, L3 and a lone launch's power, against figures worked out by hand. */
#include "base/arith.h"
#include "isa/text/parse.h"
#include "isa/text/print.h"
#include "models/gpu/block.h"
#include "studies/verify/verify.h"
#include "tests/models/sm_case.h"

#define NO_LIMIT "power.burst_us=0"
#define BF16 "gemm=4096x4096x4096 dtype=bf16 layout=nt"
#define WIDE "kernel=specialized,instruction=tcgen05,tile_m=128,tile_n=256,tile_k=64,warps=8,stages=4"
#define ATTENTION "attention=heads=2,q=512,d=128 dtype=bf16"

static bool open_changed(Fixture *fixture, const char *name, const char *settings, const char *fields,
                         const char *keys) {
    Error *error = &fixture->error;
    open_case(fixture, name, fields, "");
    assert_ok(machine_override(&fixture->machine, settings, error), *error);
    fixture->schedule = schedule_empty();
    assert_ok(schedule_parse(fixture->machine.family, keys, &fixture->schedule, error), *error);
    return schedule_resolve(&fixture->job, &fixture->schedule, error);
}

static Result run_changed(const char *name, const char *settings, const char *fields, const char *keys) {
    Fixture fixture;
    Result result;
    assert_ok(open_changed(&fixture, name, settings, fields, keys), fixture.error);
    assert_ok(evaluate_schedule(&fixture.job, &fixture.schedule, &(SimOptions){0}, &result, &fixture.error),
              fixture.error);
    machine_close(&fixture.machine);
    return result;
}

static double counted(Result result, int counter) {
    return result.sim.counters.of[counter];
}

/* ---- tcgen05 ---- */

static double step_cycles(const char *fields, const char *keys) {
    Fixture fixture;
    GpuKernelTiming timed;
    assert_ok(open_changed(&fixture, "b200", "shared.bytes_per_cycle=128", fields, keys), fixture.error);
    const GpuBlock block = gpu_block(&fixture.job, &fixture.schedule);
    assert_ok(gpu_time(&fixture.machine, &block, 1, &timed, &fixture.error), fixture.error);
    machine_close(&fixture.machine);
    return timed.timing.step_unit_cycles;
}

TEST(a_step_takes_the_tensor_cores_or_the_banks) {
#define STEP "kernel=specialized,warps=8,stages=2,"
    assert_within_percent(step_cycles(BF16, WIDE), 128.0 * 256 * 64 / 4096, 0.1);
    /* 64 rows take as long as 128, unless a pair has them. */
    assert_within_percent(step_cycles(BF16, STEP "tile_m=64,tile_n=256,tile_k=64"), 512, 0.1);
    assert_within_percent(step_cycles(BF16, STEP "tile_m=64,tile_n=256,tile_k=64,pair=1"), 256, 0.1);
    /* Narrow tiles wait for their rows of 128 bytes, and a pair reads half of the second factor's. */
    assert_within_percent(step_cycles(BF16, STEP "tile_m=128,tile_n=64,tile_k=64"), 128 + 64, 0.1);
    assert_within_percent(step_cycles(BF16, STEP "tile_m=128,tile_n=64,tile_k=64,pair=1"), 128 + 32, 0.1);
    assert_within_percent(
        step_cycles("gemm=4096x4096x4096 dtype=fp8 layout=nn", STEP "tile_m=128,tile_n=256,tile_k=128"), 512,
        0.1);
    assert_within_percent(
        step_cycles("gemm=4096x4096x4096 dtype=fp4 layout=nt", STEP "tile_m=128,tile_n=256,tile_k=256"), 512,
        0.1);
}

TEST(one_instruction_serves_a_block_or_a_pair) {
    const double instructions = 32.0 * 16 * (4096 / 16.0);
    const int matrix = COUNTER_INSTRUCTIONS + CLASS_MATRIX;
    assert_within_percent(counted(run_case("b200", BF16, WIDE), matrix), instructions, 1);
    assert_within_percent(counted(run_case("b200", BF16, WIDE ",pair=1"), matrix), instructions / 2, 1);
}

TEST(tensor_memory_limits_the_blocks_of_a_core) {
    const char *small = "kernel=multistage,tile_m=128,tile_n=144,tile_k=16,warps=4,stages=2";
    assert_int_equal(run_case("b200", BF16, small).blocks_per_core, 2); /* 144 columns take 256 of the 512 */
    assert_int_equal(run_changed("b200", "tmem.bytes=384KiB", BF16, small).blocks_per_core, 3);
}

TEST(what_a_chip_lacks_is_refused) {
    static const char *const cases[][4] = {
        {"h100", BF16, "instruction=tcgen05", "h100 has no tcgen05"},
        {"mi300x", BF16, "instruction=tcgen05", "mi300x has no instruction tcgen05"},
        {"b200", BF16, "instruction=wgmma", "b200 has no wgmma"},
        {"l40s", BF16, "copy=tma", "l40s has no TMA"},
        {"h100", BF16, "pair=1", "h100 has no pairs of SMs"},
        {"b200", BF16, "instruction=mma,pair=1", "pair=1 needs instruction=tcgen05"},
        {"b200", BF16, WIDE ",pair=1,cluster_m=3", "cluster_m must be a multiple of 2"},
        {"b200", BF16, "tile_m=128,tile_n=72", "in a multiple of 16 columns; this schedule has tile_n=72"},
        {"b200", BF16, "tile_m=256,tile_n=256,ping_pong=1",
         "512 columns of tensor memory; this block needs 1024"},
        {"b200", ATTENTION, "kernel=specialized,tile_m=256,tile_n=128,warps=12,stages=2,overlap=1",
         "512 columns of tensor memory; this block needs 1024"},
    };
    Fixture fixture;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_false(open_case(&fixture, cases[i][0], cases[i][1], cases[i][2]));
        assert_int_equal(fixture.error.kind, ERROR_REFUSED);
        assert_contains(fixture.error.message, cases[i][3]);
        machine_close(&fixture.machine);
    }
    assert_false(open_changed(&fixture, "b200", "has.pairs=0", BF16, WIDE ",pair=1"));
    assert_contains(fixture.error.message, "b200 has no pairs of SMs");
    machine_close(&fixture.machine);
}

TEST(any_sm_can_be_given_tensor_memory_and_pairs) {
    const Result result = run_changed("h100", "tmem.bytes=256KiB,has.pairs=1", BF16, WIDE ",pair=1");
    assert_true(result.peak_fraction > 0.6);
}

TEST(a_second_set_of_sums_hides_the_epilogue) {
    const char *problem = "gemm=18944x4096x512 dtype=bf16 layout=nt"; /* 16 tiles of 8 steps on each SM */
    const char *fast = NO_LIMIT ",dram.gb_per_s=1e5,l2.gb_per_s=1e5,l2.write_gb_per_s=1e5";
    const double products = 16 * 8 * 512;
    const Result one = run_changed("b200", fast, problem, WIDE ",pair=1,relaxed=1,persistent=148");
    const Result two = run_changed("b200", fast, problem, WIDE ",pair=1,relaxed=1,ping_pong=1");
    assert_true((double)one.sim.cycles > 1.3 * products);
    assert_in_range(two.sim.cycles, products, 1.2 * products);
}

TEST(a_pair_holds_and_receives_half_of_the_second_factor) {
    const int written = COUNTER_WRITE_BYTES + LEVEL_LOCAL, read = COUNTER_READ_BYTES + LEVEL_COMMON;
    const Result multicast = run_case("b200", BF16, WIDE ",cluster_m=2");
    const Result pair = run_case("b200", BF16, WIDE ",pair=1");
    assert_within_percent(counted(multicast, written) - counted(pair, written), 32 * 4096.0 * 4096, 1);
    assert_within_percent(counted(pair, read), counted(multicast, read), 1);
    Fixture fixture; /* six stages of 16 + 32 KiB do not fit, and six of 16 + 16 do */
    assert_false(open_case(&fixture, "b200", BF16, "tile_m=128,tile_n=256,tile_k=64,stages=6,cluster_m=2"));
    machine_close(&fixture.machine);
    assert_int_equal(
        run_case("b200", BF16, "tile_m=128,tile_n=256,tile_k=64,stages=6,pair=1").blocks_per_core, 1);
}

TEST(such_kernels_compute_the_right_numbers) {
    static const char *const cases[][2] = {
        {"gemm=400x272x136 dtype=bf16 beta=1", WIDE ",pair=1,ping_pong=1,persistent=2"},
        {"gemm=80x400x256 dtype=fp8", "tile_m=48,tile_n=128,swap=1,pair=1"},
        {"gemm=256x256x512 dtype=int8 out_dtype=bf16 epilogue=relu", "tile_m=128,tile_n=128,stream_k=1"},
        {"attention=heads=2,q=300,d=32,causal=1 dtype=bf16",
         "kernel=specialized,tile_m=256,tile_n=128,warps=12"},
        {"attention=heads=1,q=70,kv=300,d=7 dtype=fp16",
         "instruction=tcgen05,tile_m=128,tile_n=64,split_k=2"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Fixture fixture;
        assert_ok(open_case(&fixture, "b200", cases[i][0], cases[i][1]), fixture.error);
        assert_int_equal(fixture.schedule.value[GPU_INSTRUCTION], GPU_TCGEN05);
        static Trace trace;
        Verdict verdict;
        assert_ok(evaluate_lower(&fixture.job, &fixture.schedule, &trace, &fixture.error), fixture.error);
        assert_ok(verify_trace(&fixture.machine, &trace, NULL, NULL, &verdict, &fixture.error),
                  fixture.error);
        assert_true(verdict.with_numbers);
        machine_close(&fixture.machine);
    }
}

static void assert_edit_is_refused(const char *fields, const char *keys, const char *old, const char *new,
                                   const char *reason) {
    static Trace trace;
    Fixture fixture;
    Text text = {0}, edited = {0};
    Result result;
    assert_ok(open_case(&fixture, "b200", fields, keys), fixture.error);
    assert_ok(evaluate_lower(&fixture.job, &fixture.schedule, &trace, &fixture.error), fixture.error);
    trace_print(&trace, &text);
    const char *at = strstr(text_string(&text), old);
    assert_non_null(at);
    text_printf(&edited, "%.*s%s%s", (int)(at - text.data), text.data, new, at + strlen(old));
    assert_ok(trace_parse(text_string(&edited), "edited", &trace, &fixture.error), fixture.error);
    assert_false(evaluate_trace(&fixture.machine, &trace, &(SimOptions){0}, &result, &fixture.error));
    assert_contains(fixture.error.message, reason);
    text_free(&text);
    text_free(&edited);
    machine_close(&fixture.machine);
}

TEST(a_trace_is_held_to_the_same_rules) {
    assert_edit_is_refused(BF16, WIDE, "memory=tmem", "memory=registers", "sums in tmem if it uses tcgen05");
    assert_edit_is_refused(BF16, WIDE, "tmem slots=1", "tmem slots=3", "this block needs 1024");
    assert_edit_is_refused(BF16, WIDE ",pair=1", " mode=multicast ways=2", "", "a pair shares this factor");
    assert_edit_is_refused(ATTENTION, "instruction=tcgen05", "fp32 memory=tmem", "fp32 memory=registers",
                           "tcgen05 keeps its sums in tmem");
}

/* ---- Chiplets and L3 ---- */

#define WAVE "gemm=2048x2048x256 dtype=bf16 layout=nt" /* 16 x 16 tiles, and 1 MiB each of A and B */
#define SQUARE "tile_m=128,tile_n=128,tile_k=32,group_m="
#define MIB 1048576.0

TEST(each_chiplet_fetches_its_own_copy) {
    const int l3 = COUNTER_READ_BYTES + LEVEL_OUTER;
    /* In bands of 8 rows, a chiplet has whole rows of tiles, and so all of B. In bands of 4, two chiplets
     * share a row, and four a column. */
    const Result eight = run_case("mi300x", WAVE, SQUARE "8");
    assert_within_percent(counted(eight, l3), (1 + 8) * MIB, 1);
    assert_within_percent(eight.sim.dram_read_bytes, 2 * MIB, 1);
    assert_within_percent(counted(run_case("mi300x", WAVE, SQUARE "4"), l3), (2 + 4) * MIB, 1);
    assert_within_percent(counted(run_changed("mi300x", "l2.chiplets=1", WAVE, SQUARE "8"), l3), 2 * MIB, 1);
    const Result without = run_changed("mi300x", "l3.bytes=0", WAVE, SQUARE "8");
    assert_within_percent(without.sim.dram_read_bytes, (1 + 8) * MIB, 1);
    assert_true(counted(without, l3) == 0 && without.energy.part_joules[ENERGY_BYTES + LEVEL_OUTER] == 0);
    assert_true(eight.energy.part_joules[ENERGY_BYTES + LEVEL_OUTER] > 0);
}

TEST(the_rows_of_a_head_fetch_its_keys_on_each_chiplet) {
    const char *problem = "attention=heads=2,q=2048,d=128,causal=1 dtype=bf16", *keys = "tile_m=64,tile_n=32";
    const int l3 = COUNTER_READ_BYTES + LEVEL_OUTER;
    const double all = counted(run_case("mi300x", problem, keys), l3);
    assert_within_percent(counted(run_changed("mi300x", "l2.chiplets=1", problem, keys), l3), 3 * MIB, 1);
    assert_in_range(all, 12 * MIB, 17.1 * MIB);
}

TEST(l3_has_a_capacity_and_a_rate) {
    const char *problem = "gemm=8192x8192x2048 dtype=bf16 layout=nt"; /* 32 MiB each of A and B */
    const Result large = run_changed("mi300x", NO_LIMIT, problem, SQUARE "8");
    const Result small = run_changed("mi300x", NO_LIMIT ",l3.bytes=32MiB", problem, SQUARE "8");
    const Result slow = run_changed("mi300x", NO_LIMIT ",l3.gb_per_s=500", problem, SQUARE "8");
    assert_within_percent(large.sim.dram_read_bytes, 64 * MIB, 2);
    assert_true(small.sim.dram_read_bytes > 3 * large.sim.dram_read_bytes);
    assert_true(small.sim.dram_write_bytes > large.sim.dram_write_bytes);
    const double bytes =
        counted(slow, COUNTER_READ_BYTES + LEVEL_OUTER) + counted(slow, COUNTER_WRITE_BYTES + LEVEL_OUTER);
    assert_within_percent(slow.time_us, bytes / 500 / 1e3, 5);
    assert_string_equal(slow.sim.bottleneck, "l3");
}

/* ---- Power ---- */

TEST(a_lone_launch_spends_no_more_than_its_reserve) {
    const char *keys = "tile_m=128,tile_n=128";
    const Result held = run_changed("l40s", "power.burst_us=100", BF16, keys);
    assert_true(held.is_throttled && held.clock_mhz < 2520);
    assert_within_percent(held.energy.joules, 350 * (held.time_us + 100) / 1e6, 1);
    const Result loose = run_changed("l40s", NO_LIMIT, BF16, keys);
    assert_true(!loose.is_throttled && loose.energy.watts > 500 && loose.time_us < held.time_us);
    const Result brief = run_changed("l40s", "power.burst_us=100", "gemm=2048x2048x512 dtype=bf16", keys);
    assert_true(!brief.is_throttled && brief.energy.watts > 350);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_takes_the_tensor_cores_or_the_banks),
        cmocka_unit_test(one_instruction_serves_a_block_or_a_pair),
        cmocka_unit_test(tensor_memory_limits_the_blocks_of_a_core),
        cmocka_unit_test(what_a_chip_lacks_is_refused),
        cmocka_unit_test(any_sm_can_be_given_tensor_memory_and_pairs),
        cmocka_unit_test(a_second_set_of_sums_hides_the_epilogue),
        cmocka_unit_test(a_pair_holds_and_receives_half_of_the_second_factor),
        cmocka_unit_test(such_kernels_compute_the_right_numbers),
        cmocka_unit_test(a_trace_is_held_to_the_same_rules),
        cmocka_unit_test(each_chiplet_fetches_its_own_copy),
        cmocka_unit_test(the_rows_of_a_head_fetch_its_keys_on_each_chiplet),
        cmocka_unit_test(l3_has_a_capacity_and_a_rate),
        cmocka_unit_test(a_lone_launch_spends_no_more_than_its_reserve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
