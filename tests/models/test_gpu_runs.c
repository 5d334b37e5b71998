/* Whole cases on the GPUs: the shortcuts against their references, and what the pipelines should do. */
#include "models/evaluate.h"
#include "models/gpu/gpu.h"
#include "tests/random_case.h"

static const char *const names[] = {"mi60", "mi100",     "mi250x",    "k100-ai",
                                    "h100", "a100-pcie", "rtx5060ti", "gtx480"};

static Result run(const Job *job, const Schedule *schedule, SimOptions options) {
    Result result;
    Error error;
    if (!evaluate_schedule(job, schedule, &options, &result, &error))
        fail_case(job, schedule, error.message);
    return result;
}

/* Calls `check` on seeded cases of each machine whose blocks take at most `most_steps` K steps in all. */
static void for_random_cases(uint64_t seed, int count, int64_t most_steps,
                             void (*check)(const Job *job, const Schedule *schedule, const Result *result)) {
    for (int i = 0; i < COUNT_OF(names); i++) {
        Machine machine;
        Error error;
        assert_ok(machine_open(names[i], &machine, &error), error);
        for (int done = 0; done < count;) {
            const Problem problem = random_problem(&machine, &seed, 4096);
            const Job job = {&machine, &problem};
            Schedule schedule;
            assert_true(random_schedule(&job, &seed, &schedule));
            const GpuBlock block = gpu_block(&job, &schedule);
            const int64_t steps = ceil_div(problem.m, block.tile_m) * ceil_div(problem.n, block.tile_n) *
                                  ceil_div(problem.k, block.tile_k) * problem.batch;
            if (steps < 200 || steps > most_steps)
                continue;
            const Result result = run(&job, &schedule, (SimOptions){0});
            check(&job, &schedule, &result);
            done++;
        }
        machine_close(&machine);
    }
}

static void require_near(const Job *job, const Schedule *schedule, const Result *result, SimOptions reference,
                         double percent) {
    const int64_t cycles = run(job, schedule, reference).sim.cycles;
    char why[96];
    snprintf(why, sizeof why, "%lld cycles against the reference's %lld", (long long)result->sim.cycles,
             (long long)cycles);
    if (fabs((double)result->sim.cycles / (double)cycles - 1) > percent / 100)
        fail_case(job, schedule, why);
}

static void check_exact(const Job *job, const Schedule *schedule, const Result *result) {
    require_near(job, schedule, result, (SimOptions){.exact = true}, 2);
}

static void check_simgrid(const Job *job, const Schedule *schedule, const Result *result) {
    require_near(job, schedule, result, (SimOptions){.engine = ENGINE_SIMGRID}, 1);
}

static void check_bound(const Job *job, const Schedule *schedule, const Result *result) {
    if (highest_bound_us(job, schedule) > result->time_us)
        fail_case(job, schedule, "the bound is above the simulated time");
}

TEST(folding_stays_within_two_percent_of_the_exact_run) {
    for_random_cases(1, 25, 60000, check_exact);
}

TEST(the_engines_agree_within_one_percent) {
    for_random_cases(2, 3, 4000, check_simgrid);
}

TEST(the_bound_is_never_above_the_time) {
    for_random_cases(3, 300, INT64_MAX, check_bound);
}

static int64_t cycles_of(const char *name, const char *fields, const char *keys) {
    Machine machine;
    Problem problem;
    Schedule schedule = schedule_empty();
    Error error;
    assert_ok(machine_open(name, &machine, &error), error);
    assert_ok(problem_parse(fields, &problem, &error), error);
    assert_ok(schedule_parse(machine.family, keys, &schedule, &error), error);
    const int64_t cycles = run(&(Job){&machine, &problem}, &schedule, (SimOptions){0}).sim.cycles;
    machine_close(&machine);
    return cycles;
}

TEST(a_deep_product_nears_the_matrix_peak) {
    /* Two tiles on each of 110 CUs, at 128 multiply-adds a clock. */
    const int64_t cycles =
        cycles_of("mi250x", "gemm=1408x2560x65536", "tile_m=128,tile_n=128,tile_k=16,stages=1,prefetch=1");
    assert_in_range(cycles, 2 * 128 * 65536, 2 * 128 * 65536 * 103 / 100);
}

TEST(prefetch_hides_the_latency_of_a_lone_workgroup) {
    const char *problem = "gemm=64x64x65536 layout=tn";
    const int64_t without = cycles_of("mi100", problem, "tile_m=64,tile_n=64,tile_k=32,stages=2,prefetch=0");
    const int64_t with = cycles_of("mi100", problem, "tile_m=64,tile_n=64,tile_k=32,stages=2,prefetch=1");
    /* Each of the 2048 steps waits at least for a miss, which takes some 600 cycles. */
    assert_true(without - with > 2048 * 600);
}

TEST(the_hopper_schedule_nears_the_tensor_peak) {
    /* 2048 tiles on 128 blocks, each of 128 steps of 128 * 256 * 64 / 2048 cycles. */
    const int64_t cycles =
        cycles_of("h100", "gemm=8192x8192x8192 dtype=bf16 layout=nt",
                  "tile_m=128,tile_n=256,tile_k=64,warps=12,stages=3,cluster_m=2,group_m=16,persistent=128");
    assert_in_range(cycles, 16 * 128 * 1024, 16 * 128 * 1024 * 110 / 100);
}

TEST(stages_divide_the_round_trip_of_a_lone_block) {
    const char *problem = "gemm=64x64x65536 dtype=bf16 layout=nt";
    const int64_t two =
        cycles_of("h100", problem, "kernel=specialized,tile_m=64,tile_n=64,tile_k=64,stages=2");
    const int64_t five =
        cycles_of("h100", problem, "kernel=specialized,tile_m=64,tile_n=64,tile_k=64,stages=5");
    assert_within_percent(two, 4 * five, 5);
}

TEST(one_tile_too_many_costs_a_whole_wave) {
    const char *keys = "tile_m=128,tile_n=256,tile_k=64,warps=8,stages=3";
    const int64_t full = cycles_of("a100-pcie", "gemm=13824x256x8192 dtype=fp16 layout=nt", keys);
    assert_within_percent(cycles_of("a100-pcie", "gemm=13825x256x8192 dtype=fp16 layout=nt", keys), 2 * full,
                          3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_stays_within_two_percent_of_the_exact_run),
        cmocka_unit_test(the_engines_agree_within_one_percent),
        cmocka_unit_test(the_bound_is_never_above_the_time),
        cmocka_unit_test(a_deep_product_nears_the_matrix_peak),
        cmocka_unit_test(prefetch_hides_the_latency_of_a_lone_workgroup),
        cmocka_unit_test(the_hopper_schedule_nears_the_tensor_peak),
        cmocka_unit_test(stages_divide_the_round_trip_of_a_lone_block),
        cmocka_unit_test(one_tile_too_many_costs_a_whole_wave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
