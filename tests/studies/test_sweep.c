#include "tests/check.h"

#include "base/arith.h"
#include "studies/sweep/pareto.h"

static const Key machine_keys[] = {{"cores", "", 1, 64, KEY_WHOLE},
                                   {"am.bytes", "bytes", 1, 1e9, KEY_WHOLE},
                                   {"dram.gb_per_s", "GB/s", 0.1, 1e6},
                                   {"dram.latency_ns", "ns", 0, 1e6}};
static const Key schedule_keys[] = {{"cores", "", 1, 64, KEY_WHOLE},
                                    {"scheme", "", .words = (const char *const[]){"regular", "dot", NULL}}};
static const Family toy = {
    "toy", {machine_keys, COUNT_OF(machine_keys)}, {schedule_keys, COUNT_OF(schedule_keys)}};

static void expect_values(const char *text, const char *expected) {
    SweepAxis axis;
    Error error;
    assert_ok(sweep_axis_parse(&toy, text, &axis, &error), error);
    Text values = {0};
    text_printf(&values, "%s:", axis.label);
    for (int i = 0; i < axis.count; i++)
        text_printf(&values, " %s", sweep_axis_format(&axis, i, (AxisWord){0}));
    assert_string_equal(text_string(&values), expected);
    text_free(&values);
    sweep_axis_free(&axis);
}

static void expect_fault(const char *text, const char *part) {
    SweepAxis axis;
    Error error;
    assert_false(sweep_axis_parse(&toy, text, &axis, &error));
    assert_contains(error.message, part);
    sweep_axis_free(&axis);
}

TEST(lists_ranges_and_units) {
    expect_values("dram.gb_per_s=20, 30,45.5", "dram.gb_per_s: 20 30 45.5");
    expect_values("dram.gb_per_s=20:65:20,100GB/s", "dram.gb_per_s: 20 40 60 100");
    expect_values("dram.gb_per_s=0.1:0.4:0.1", "dram.gb_per_s: 0.1 0.2 0.3 0.4");
    expect_values("am.bytes=128KiB:1MiB:x2", "am.bytes: 131072 262144 524288 1048576");
    expect_values("am.bytes=1KiB:2KiB:512", "am.bytes: 1024 1536 2048");
    expect_values("machine.cores=1:3:x1.2", "machine.cores: 1 2 3");
    expect_values("schedule.cores=2:4", "schedule.cores: 2 3 4");
    expect_values("scheme=DOT,regular", "scheme: dot regular");
    expect_values("problem.m=10:1000:x10", "m: 10 100 1000");
    expect_values("gemm=8x8x8,9x9x9", "gemm: 8x8x8 9x9x9");
}

TEST(bad_values_are_explained) {
    expect_fault("cores=1,2", "machine.cores or schedule.cores");
    expect_fault("am.byte=1", "am.bytes");
    expect_fault("am.bytes", "KEY=VALUES");
    expect_fault("am.bytes=1,,2", "a number of bytes");
    expect_fault("machine.cores=1:2:0.5", "whole");
    expect_fault("dram.gb_per_s=60:20:10", "upwards");
    expect_fault("dram.gb_per_s=1:2:0", "step above 0");
    expect_fault("dram.gb_per_s=0:8:x2", "start above 0");
    expect_fault("dram.gb_per_s=1:8:x1", "factor above 1");
    expect_fault("dram.gb_per_s=1:1e300:1e-300", "1000000 points");
    expect_fault("dram.gb_per_s=1:inf", "a number");
    expect_fault("dtype=fp16,fp17", "fp17");
}

enum { AXES = 4, SIDE = 3, DESIGNS = SIDE * SIDE * SIDE * SIDE };

/* Axis 0 is a size, 1 a problem field, 2 a delay, and 3 a schedule key. */
static bool dominates(const SweepAxis *axes, const double *time_us, int a, int b) {
    const double size_a = axes[0].numbers[a / 27], size_b = axes[0].numbers[b / 27];
    const double delay_a = axes[2].numbers[a / 3 % 3], delay_b = axes[2].numbers[b / 3 % 3];
    return a / 9 % 3 == b / 9 % 3 && size_a <= size_b && delay_a >= delay_b && time_us[a] <= time_us[b] &&
           (size_a < size_b || delay_a > delay_b || time_us[a] < time_us[b]);
}

TEST(the_front_is_what_comparing_all_pairs_gives) {
    static const char *const texts[AXES] = {"am.bytes=3,1,2", "m=1,2,3", "dram.latency_ns=5,9,5",
                                            "schedule.cores=1:3"};
    SweepAxis axes[AXES];
    for (int i = 0; i < AXES; i++)
        assert_true(sweep_axis_parse(&toy, texts[i], &axes[i], NULL));
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        double time_us[DESIGNS];
        bool on_front[DESIGNS];
        for (int i = 0; i < DESIGNS; i++)
            time_us[i] = random_below(&seed, 3) ? 1 + (double)random_below(&seed, 9) : INFINITY;
        assert_true(pareto_mark(axes, AXES, time_us, on_front, NULL));
        for (int design = 0; design < DESIGNS; design++) {
            bool beaten = isinf(time_us[design]);
            for (int rival = 0; rival < DESIGNS; rival++)
                beaten |= dominates(axes, time_us, rival, design);
            assert_int_equal(on_front[design], !beaten);
        }
    }
    for (int i = 0; i < AXES; i++)
        sweep_axis_free(&axes[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_ranges_and_units),
        cmocka_unit_test(bad_values_are_explained),
        cmocka_unit_test(the_front_is_what_comparing_all_pairs_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
