/* The search: its funnel, how close it comes to the best, and what it finds on the DSPs. */
#include "tests/random_case.h"
#include "tuner/tuner.h"

#include <stdlib.h>

typedef struct {
    Machine machine;
    Problem problem;
    Job job;
    TuneOptions options;
    Tuning tuning;
} Case;

static Case *open_case(const char *machine, const char *problem, const char *fixed) {
    Case *self = calloc(1, sizeof *self);
    Error error;
    assert_non_null(self);
    assert_ok(machine_open(machine, &self->machine, &error), error);
    self->problem = problem_default();
    assert_ok(problem_parse(problem, &self->problem, &error), error);
    self->job = (Job){&self->machine, &self->problem};
    self->options.fixed = schedule_empty();
    assert_ok(schedule_parse(self->machine.family, fixed, &self->options.fixed, &error), error);
    return self;
}

static void close_case(Case *self) {
    machine_close(&self->machine);
    free(self);
}

static const Result *search(Case *self) {
    Error error;
    assert_ok(tune(&self->job, &self->options, &self->tuning, &error), error);
    const Funnel *funnel = &self->tuning.funnel;
    double accounted = (double)funnel->simulated;
    for (int i = 0; i < funnel->stage_count; i++) {
        assert_true(funnel->stages[i].removed >= 0);
        accounted += funnel->stages[i].removed;
    }
    assert_within_percent(accounted, funnel->raw, 1e-9);
    return &self->tuning.top[0];
}

#define SMALL_DSP_SPACE "scheme=regular,clusters_n=1,mr=6,nr=48,ms=6,ng=4096,kg=256"

TEST(a_tenth_of_the_runs_comes_within_a_percent_of_the_best) {
    static const struct {
        const char *machine, *problem, *fixed;
    } spaces[] = {
        {"ft-m7032", "gemm=1x1x1 dtype=fp64", SMALL_DSP_SPACE ",mg=1024,ka=128"},
        {"mt3000", "gemm=1x1x1",
         "vector=n,resident=c,inner_order=mnk,cores_k=1,clusters_n=2,a_path=direct,b_path=direct,"
         "a_buffers=2,b_buffers=2,c_buffers=1,mr=6,nr=96,ms=12,ka=64"},
        {"h100", "gemm=1x1x1 dtype=bf16 layout=nt", "group_m=8,split_k=1,kernel=multistage"},
        {"mi100", "gemm=1x1x1", "group_m=4,split_k=1,tile_k=16"},
    };
    uint64_t seed = 1;
    for (int i = 0; i < 3 * COUNT_OF(spaces); i++) {
        Case *self = open_case(spaces[i / 3].machine, spaces[i / 3].problem, spaces[i / 3].fixed);
        self->problem.m = 500 + random_below(&seed, 1500);
        self->problem.n = 1200 + random_below(&seed, 1500);
        self->problem.k = 256 + random_below(&seed, 500);
        const double found_us = search(self)->time_us;
        const Funnel funnel = self->tuning.funnel;
        self->options.exhaustive = true;
        const double best_us = search(self)->time_us;
        assert_false(funnel.estimated);
        assert_int_equal(self->tuning.funnel.simulated, funnel.legal);
        assert_in_range(funnel.simulated, 1, funnel.legal / 10);
        assert_true(best_us <= found_us);
        assert_within_percent(found_us, best_us, 1);
        close_case(self);
    }
}

TEST(the_bound_is_never_above_the_simulated_time) {
    uint64_t seed = 2;
    for (int index = 0; machine_builtin_name(index); index++) {
        Case *self = open_case(machine_builtin_name(index), "gemm=1x1x1", "");
        for (int i = 0; i < 100; i++) {
            self->problem = random_problem(&self->machine, &seed, 3000);
            Chain chain;
            Schedule schedule;
            Result result;
            Error error;
            chain_build(&self->job, &self->options.fixed, NULL, &chain);
            if (!chain_draw(&chain, &seed, 1, &schedule))
                continue;
            assert_ok(evaluate_schedule(&self->job, &schedule, &(SimOptions){0}, &result, &error), error);
            if (highest_bound_us(&self->job, &schedule) > result.time_us)
                fail_case(&self->job, &result.schedule, "the bound is too high");
        }
        close_case(self);
    }
}

TEST(the_answer_does_not_depend_on_the_threads) {
    Case *self = open_case("mt3000", "gemm=1000x1001x999", "");
    self->options.jobs = 1;
    const Result alone = *search(self);
    const int64_t simulated = self->tuning.funnel.simulated;
    self->options.jobs = 3;
    assert_memory_equal(&search(self)->schedule, &alone.schedule, sizeof alone.schedule);
    assert_int_equal(self->tuning.funnel.simulated, simulated);
    assert_true(self->tuning.funnel.estimated);
    close_case(self);
}

TEST(an_empty_space_names_its_constraint) {
    Case *self = open_case("mt3000", "gemm=4096x4096x4096 dtype=fp64", "vector=n,na=4096,ka=512");
    Error error;
    assert_false(tune(&self->job, &self->options, &self->tuning, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, "the constraint 'AM' empties the space (AM holds 786432 bytes;");
    close_case(self);
}

TEST(a_search_that_is_stopped_at_once_still_answers) {
    const atomic_bool stop = true;
    const Monitor monitor = {&stop};
    Case *self = open_case("mt3000", "gemm=4096x4096x4096", "");
    self->options.monitor = &monitor;
    assert_true(search(self)->sim.cycles > 0);
    assert_true(self->tuning.stopped_early);
    assert_int_equal(self->tuning.funnel.simulated, 1);
    close_case(self);
}

typedef struct {
    Method method; /* first, so that a job leads here */
    double (*estimate_us)(const Job *job, const Schedule *schedule);
    int count;
} CountingMethod;

static double count_estimate(const Job *job, const Schedule *schedule) {
    CountingMethod *counting = (CountingMethod *)job_method(job);
    counting->count++;
    return counting->estimate_us(job, schedule);
}

/* A workload of many layers gives each next to no time, and must then end in next to none. */
TEST(a_search_without_time_does_not_anneal) {
    Case *self = open_case("mt3000", "gemm=4096x4096x4096", "");
    Family family = *self->machine.family;
    CountingMethod counting = {*job_method(&self->job), job_method(&self->job)->estimate_us};
    counting.method.estimate_us = count_estimate;
    family.methods[PROBLEM_PRODUCT] = &counting.method;
    self->machine.family = &family;
    self->options.jobs = 1;
    self->options.time_limit_s = 1e-9;
    assert_true(search(self)->peak_fraction > 0.5);
    assert_in_range(counting.count, 1, 2 * FAMILY_MOST_SEEDS);
    close_case(self);
}

TEST(mt3000_reaches_what_linpack_does) {
    Case *self = open_case("mt3000", "gemm=16384x16384x16384 dtype=fp64", "");
    assert_true(search(self)->gflops >= 8850);
    close_case(self);
}

TEST(splitting_ragged_sizes_beats_padding) {
    Case *self = open_case("ft-m7032", "gemm=1003x1001x512 dtype=fp64", "");
    assert_true(search(self)->time_us < self->tuning.padded_time_us);
    assert_contains(self->tuning.edges, "micro-kernels cover");
    close_case(self);
}

TEST(more_of_a_resource_is_never_slower) {
    static const char *const doublings[] = {"am.bytes=1536KiB", "gsm.bytes=12MiB", "dram.gb_per_s=60"};
    Case *self = open_case("mt3000", "gemm=2048x2048x2048 dtype=fp64", "");
    double before_us = search(self)->time_us;
    for (int i = 0; i < COUNT_OF(doublings); i++) {
        Error error;
        assert_ok(machine_override(&self->machine, doublings[i], &error), error);
        assert_true(search(self)->time_us <= before_us * 1.01);
        before_us = self->tuning.top[0].time_us;
    }
    close_case(self);
}

/* Here the quick estimate ranks the best schedules far down: those with one buffer of deep panels in GSM. */
TEST(the_search_finds_what_the_estimate_misjudges) {
    static const struct {
        const char *settings[3];
        double best_known_us;
    } machines[] = {{{"am.bytes=256KiB", "cores=32", "dram.gb_per_s=60"}, 7744},
                    {{"am.bytes=256KiB", "cores=24", "dram.gb_per_s=30"}, 12807}};
    for (int i = 0; i < COUNT_OF(machines); i++) {
        Case *self = open_case("mt3000", "gemm=8192x8192x512 dtype=fp64 beta=1", "");
        Error error;
        self->machine.is_sustained = true;
        for (int j = 0; j < COUNT_OF(machines[i].settings); j++)
            assert_ok(machine_override(&self->machine, machines[i].settings[j], &error), error);
        assert_true(search(self)->time_us < 1.01 * machines[i].best_known_us);
        close_case(self);
    }
}

/* Clusters that split K need a second launch. */
TEST(estimates_count_a_further_launch_in_a_workload) {
    Case *self = open_case("mt3000", "gemm=64x64x65536", "clusters_k=4");
    const Method *method = job_method(&self->job);
    Schedule schedule = self->options.fixed;
    int64_t steps = 0;
    assert_true(schedule_resolve(&self->job, &schedule, NULL));
    const double launch_us = self->machine.value[MACHINE_LAUNCH_US];
    const double estimate_us = method->estimate_us(&self->job, &schedule);
    const double sketch_us = method->sketch_us(&self->job, &schedule, NULL, &steps);
    self->machine.workload_bytes = 1e9;
    assert_within_percent(method->estimate_us(&self->job, &schedule), estimate_us + launch_us, 1e-6);
    assert_within_percent(method->sketch_us(&self->job, &schedule, NULL, &steps), sketch_us + launch_us,
                          1e-6);
    close_case(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tenth_of_the_runs_comes_within_a_percent_of_the_best),
        cmocka_unit_test(the_bound_is_never_above_the_simulated_time),
        cmocka_unit_test(the_answer_does_not_depend_on_the_threads),
        cmocka_unit_test(an_empty_space_names_its_constraint),
        cmocka_unit_test(a_search_that_is_stopped_at_once_still_answers),
        cmocka_unit_test(a_search_without_time_does_not_anneal),
        cmocka_unit_test(mt3000_reaches_what_linpack_does),
        cmocka_unit_test(splitting_ragged_sizes_beats_padding),
        cmocka_unit_test(more_of_a_resource_is_never_slower),
        cmocka_unit_test(the_search_finds_what_the_estimate_misjudges),
        cmocka_unit_test(estimates_count_a_further_launch_in_a_workload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
