#include "tests/check.h"

#include "base/arith.h"
#include "models/schedule.h"
#include "studies/calibrate/calibrate.h"

#include <inttypes.h>

typedef struct {
    Machine machine;
    Cases cases;
    Calibration calibration;
    Text warnings;
} Bench;

static void keep_warning(void *context, const char *message) {
    text_printf(context, "%s\n", message);
}

static double value_of(const Machine *machine, const char *name) {
    return machine->value[keys_find(machine->family->machine_keys, "key", name, NULL)];
}

/* Twelve shapes, each with beta 0 and 1, "measured" on the machine with `planted` applied. */
static void measure(Bench *bench, const char *name, const char *planted, const char *more_rows) {
    Error error;
    *bench = (Bench){0};
    assert_ok(machine_open(name, &bench->machine, &error), error);
    Machine truth = bench->machine;
    assert_ok(machine_override(&truth, planted, &error), error);
    Text table = {0};
    text_printf(&table, "m,n,k,beta,measured_cycles,measured_ns\n");
    for (int row = 0; row < 24; row++) {
        const int shape = row / 2;
        Problem problem = problem_default();
        problem.m = 256 << shape % 4;
        problem.n = shape % 3 ? 1024 : 32;
        problem.k = 64 << shape / 2;
        problem.beta = row % 2;
        const Schedule schedule = schedule_empty();
        Result result;
        assert_ok(problem_finish(&problem, &error), error);
        assert_ok(evaluate_schedule(&(Job){&truth, &problem}, &schedule, &(SimOptions){0}, &result, &error),
                  error);
        text_printf(&table, "%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%" PRId64 ",%.3f\n", problem.m, problem.n,
                    problem.k, problem.beta, result.sim.cycles, result.time_us * 1e3);
    }
    text_printf(&table, "%s", more_rows);
    const CaseOptions options = {truth.family, problem_default(), schedule_empty()};
    assert_ok(cases_parse("planted.csv", text_string(&table), &options, &bench->cases, &error), error);
    text_free(&table);
}

static void fit(Bench *bench, const char *keys, int jobs) {
    Error error;
    const Warnings warnings = {keep_warning, &bench->warnings};
    const CalibrateOptions options = {.holdout_percent = 25, .jobs = jobs, .warnings = &warnings};
    calibration_free(&bench->calibration);
    bench->calibration = (Calibration){.machine = bench->machine};
    assert_ok(calibration_add_keys(&bench->calibration, keys, &error), error);
    assert_ok(calibrate(&bench->cases, &options, "the test", &bench->calibration, &error), error);
}

static void clear(Bench *bench) {
    calibration_free(&bench->calibration);
    cases_free(&bench->cases);
    machine_close(&bench->machine);
    text_free(&bench->warnings);
}

TEST(planted_values_come_back_on_every_family) {
    static const struct {
        const char *machine, *planted;
        double gb_per_s, clock_mhz;
    } cases[] = {
        {"mt3000", "dram.gb_per_s=12,clock_mhz=1500", 12, 1500},
        {"h100", "dram.gb_per_s=900,clock_mhz=1500", 900, 1500},
        {"mi100", "dram.gb_per_s=300,clock_mhz=1250", 300, 1250},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Bench bench;
        measure(&bench, cases[i].machine, cases[i].planted, "");
        fit(&bench, "dram.gb_per_s,clock_mhz", 2);
        const Machine *fitted = &bench.calibration.machine;
        assert_within_percent(value_of(fitted, "dram.gb_per_s"), cases[i].gb_per_s, 2);
        assert_within_percent(value_of(fitted, "clock_mhz"), cases[i].clock_mhz, 2);
        assert_int_equal(fitted->origin[MACHINE_CLOCK_MHZ], ORIGIN_FITTED);
        Accuracy before, after;
        assert_true(calibration_accuracy(&bench.calibration, true, MEASURE_NS, &before, &after, NULL));
        assert_int_equal(after.count, 6);
        assert_true(before.mean > 10 && after.mean < 1);
        clear(&bench);
    }
}

TEST(of_five_planted_keys_each_comes_back_or_is_flagged) {
    static const char *const names[] = {"dram.gb_per_s", "l2.gb_per_s", "startup_cycles", "barrier_cycles",
                                        "workgroup.setup_cycles"};
    static const double values[] = {500, 1800, 30000, 110, 2000};
    Text planted = {0}, keys = {0};
    for (int i = 0; i < COUNT_OF(names); i++) {
        text_printf(&planted, "%s%s=%g", i ? "," : "", names[i], values[i]);
        text_printf(&keys, "%s%s", i ? "," : "", names[i]);
    }
    Bench bench;
    measure(&bench, "mi100", text_string(&planted), "");
    fit(&bench, text_string(&keys), 2);
    int determined = 0;
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (bench.calibration.unknowns[i].verdict == FIT_DETERMINED) {
            assert_within_percent(value_of(&bench.calibration.machine, names[i]), values[i], 2);
            determined++;
        } else {
            assert_contains(text_string(&bench.warnings), names[i]);
        }
    }
    assert_true(determined >= 2);
    clear(&bench);
    text_free(&planted);
    text_free(&keys);
}

TEST(whole_shapes_are_held_out_and_jobs_do_not_matter) {
    Bench bench;
    measure(&bench, "mi100", "dram.gb_per_s=300,clock_mhz=1250", "");
    fit(&bench, "dram.gb_per_s", 1);
    const uint64_t hash = machine_hash(&bench.calibration.machine);
    assert_int_equal(bench.calibration.held_out_shape_count, 3);
    for (int row = 0; row < 24; row += 2)
        assert_int_equal(bench.calibration.rows[row].held_out, bench.calibration.rows[row + 1].held_out);
    fit(&bench, "dram.gb_per_s", 3);
    assert_int_equal(machine_hash(&bench.calibration.machine), hash);
    clear(&bench);
}

TEST(idle_keys_bounds_and_bad_rows_are_reported) {
    Bench bench;
    measure(&bench, "mi100", "dram.gb_per_s=300", "64,64,64,0,fast,\n");
    fit(&bench, "launch_us, dram.gb_per_s=400:", 1);
    assert_contains(text_string(&bench.warnings), "1 of 25 rows are left out; the first: planted.csv:26");
    assert_contains(text_string(&bench.warnings), "cannot determine launch_us: it has no effect");
    assert_contains(text_string(&bench.warnings), "dram.gb_per_s stopped at its bound of 400");
    assert_int_equal(bench.calibration.machine.origin[MACHINE_LAUNCH_US],
                     bench.machine.origin[MACHINE_LAUNCH_US]);
    Error error;
    assert_false(calibration_add_keys(&bench.calibration, "launch_us", &error));
    assert_contains(error.message, "twice");
    assert_false(calibration_add_keys(&bench.calibration, "clock_mhz=900:800", &error));
    assert_false(calibration_add_keys(&bench.calibration, "clock", &error));
    clear(&bench);
}

TEST(a_file_is_updated_with_its_comments_and_sources) {
    static const char yaml[] =
        "# 时钟 stays\nversion: 1\nname: mine\nbase: mi100\n"
        "clock_mhz: {value: 1000, origin: assumed, source: \"a guess\"}  # so does this\n"
        "dram.gb_per_s:\n  value: 900\n  source: a probe\n"
        "launch_us: 5";
    Error error;
    Machine machine;
    assert_ok(machine_parse(yaml, "mine.yaml", &machine, &error), error);
    Calibration calibration = {.machine = machine};
    assert_ok(calibration_add_keys(&calibration, "clock_mhz,dram.gb_per_s,launch_us,cores", &error), error);
    assert_true(
        machine_override(&calibration.machine, "clock_mhz=1250,dram.gb_per_s=1,launch_us=2.5,cores=7", NULL));
    Text updated = {0};
    assert_ok(calibration_update_yaml(&calibration, yaml, "mine.yaml", &updated, &error), error);
    assert_string_equal(text_string(&updated),
                        "# 时钟 stays\nversion: 1\nname: mine\nbase: mi100\n"
                        "clock_mhz: {value: 1250, origin: fitted, source: \"a guess\"}  # so does this\n"
                        "dram.gb_per_s:\n  value: 1\n  origin: fitted\n  source: a probe\n"
                        "launch_us: {value: 2.5, origin: fitted}\n"
                        "cores: {value: 7, origin: fitted}\n");
    text_free(&updated);
    machine_close(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_values_come_back_on_every_family),
        cmocka_unit_test(of_five_planted_keys_each_comes_back_or_is_flagged),
        cmocka_unit_test(whole_shapes_are_held_out_and_jobs_do_not_matter),
        cmocka_unit_test(idle_keys_bounds_and_bad_rows_are_reported),
        cmocka_unit_test(a_file_is_updated_with_its_comments_and_sources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
