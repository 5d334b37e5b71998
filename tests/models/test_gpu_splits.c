/* Work that blocks share: split K with the kernels around it, Stream-K, and clusters. */
#include "base/table.h"
#include "isa/work_list.h"
#include "models/gpu/launch.h"
#include "studies/verify/verify.h"
#include "tests/models/trace_text.h"
#include "tests/random_case.h"

#define TILE "tile_m=128,tile_n=128,tile_k=64,"

typedef struct {
    Machine machine;
    Problem problem;
    Job job;
    Schedule schedule;
} Case;

static void open_case(Case *c, const char *machine, const char *fields, const char *keys) {
    Error error;
    c->job = (Job){&c->machine, &c->problem};
    c->schedule = schedule_empty();
    assert_ok(machine_open(machine, &c->machine, &error), error);
    assert_ok(problem_parse(fields, &c->problem, &error), error);
    assert_ok(schedule_parse(c->machine.family, keys, &c->schedule, &error), error);
}

static bool try_run(const char *machine, const char *fields, const char *keys, Result *result, Error *error) {
    Case c;
    open_case(&c, machine, fields, keys);
    const bool ok = evaluate_schedule(&c.job, &c.schedule, &(SimOptions){0}, result, error);
    machine_close(&c.machine);
    return ok;
}

static Result run(const char *fields, const char *keys) {
    Result result;
    Error error;
    assert_ok(try_run("h100", fields, keys, &result, &error), error);
    return result;
}

static void assert_refused(const char *machine, const char *keys, const char *reason) {
    Result result;
    Error error;
    assert_false(try_run(machine, "gemm=2048x2048x2048 dtype=fp16", keys, &result, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, reason);
}

static void lower(const char *fields, const char *keys, Trace *trace) {
    Case c;
    Error error;
    open_case(&c, "h100", fields, keys);
    assert_ok(evaluate_lower(&c.job, &c.schedule, trace, &error), error);
    machine_close(&c.machine);
}

static Source source_of(const char *fields, const char *keys) {
    Trace trace;
    Text text = {0};
    lower(fields, keys, &trace);
    trace_print(&trace, &text);
    return source_from(&text);
}

/* ---- Split K ---- */

TEST(a_split_runs_the_kernels_that_its_result_needs) {
    static const char *const cases[][3] = {
        {"dtype=bf16", "split_k=1,reduction=workspace", ""},
        {"dtype=bf16", "split_k=4", "clear convert "},
        {"dtype=bf16 beta=1", "split_k=4,kernel=specialized", "clear convert "},
        {"dtype=bf16 out_dtype=fp32", "split_k=4", "clear "},
        {"dtype=bf16 out_dtype=fp32 beta=1", "split_k=4", ""},
        {"dtype=fp64", "split_k=4", "clear "},
        {"dtype=bf16", "split_k=4,reduction=workspace", "reduce "},
        {"dtype=fp32 beta=1", "split_k=4,reduction=workspace", "reduce "},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char fields[128];
        snprintf(fields, sizeof fields, "gemm=128x1024x4096 %s", cases[i][0]);
        const Result result = run(fields, cases[i][1]);
        Text names = {0};
        for (int j = 0; j < result.other_kernel_count; j++)
            text_printf(&names, "%s ", result.other_kernels[j].name);
        assert_string_equal(text_string(&names), cases[i][2]);
        text_free(&names);
        assert_within_percent(result.launch_us, 2.5 * (1 + result.other_kernel_count), 1e-6);
        assert_within_percent(result.gflops * result.time_us * 1e3, problem_flops(&result.problem), 1e-6);
    }
}

TEST(a_narrow_c_adds_time_and_no_cycles) {
    const Result narrow = run("gemm=128x4096x4096 dtype=bf16", TILE "split_k=4");
    const Result wide = run("gemm=128x4096x4096 dtype=bf16 out_dtype=fp32", TILE "split_k=4");
    assert_int_equal(narrow.sim.cycles, wide.sim.cycles);
    /* Counted on the card: 2.8 us to clear, and 3.7 to convert. */
    assert_within_percent(wide.other_kernels_us, 2.8, 15);
    assert_within_percent(narrow.time_us - wide.time_us, 3.7, 15);
}

TEST(the_reduce_kernel_reads_every_slice) {
    /* Each further slice is 64 MiB, at 3,090 GB/s or somewhat less. */
    const Result eight = run("gemm=4096x4096x4096 dtype=bf16", TILE "split_k=8,reduction=workspace");
    const Result twelve = run("gemm=4096x4096x4096 dtype=bf16", TILE "split_k=12,reduction=workspace");
    assert_in_range(twelve.other_kernels_us - eight.other_kernels_us, 86, 130);
    assert_within_percent(eight.sim.dram_write_bytes, 8 * (64 << 20), 6);
}

TEST(an_edited_trace_pays_for_the_slices_that_it_has) {
    const char *fields = "gemm=512x512x4096 dtype=bf16";
    const Source two = source_of(fields, TILE "split_k=2,reduction=workspace");
    const Result edited = source_replay("h100", source_replace(two, " k=2048", " k=512"));
    assert_within_percent(edited.time_us, run(fields, TILE "split_k=8,reduction=workspace").time_us, 1e-6);
}

TEST(only_the_c_of_a_problem_takes_partial_sums) {
    const Source source = source_replace(source_example("add"), "copy x -> Z", "copy x -> Z mode=partial");
    Result result;
    Error error;
    assert_false(source_try("h100", &source, &result, &error));
    assert_contains(error.message, "only into the C of a 'problem'");
}

/* ---- Stream-K ---- */

TEST(stream_k_gives_every_block_the_same_steps_within_one) {
    /* 17 * 9 tiles of 47 steps. */
    Trace trace;
    lower("gemm=2100x1100x3000 dtype=bf16", TILE "stream_k=1,persistent=60", &trace);
    int64_t steps[60] = {0};
    for (int64_t i = 0; i < trace.tile_count; i++) {
        Range range[TRACE_MOST_AXES];
        work_list_tile(&trace, i, range);
        steps[i % 60] += ceil_div(range[DIM_K].length, 64);
    }
    for (int block = 0; block < 60; block++)
        assert_in_range(steps[block], 17 * 9 * 47 / 60, 17 * 9 * 47 / 60 + 1);
}

TEST(stream_k_saves_most_of_a_short_wave_and_pays_for_the_fix_up) {
    /* 144 tiles on 132 blocks. */
    const char *fields = "gemm=1536x1536x8192 dtype=bf16 layout=nt";
    const Result whole = run(fields, TILE "warps=8,stages=5,persistent=132");
    const Result shared = run(fields, TILE "warps=8,stages=5,stream_k=1");
    assert_in_range(100 * shared.sim.cycles / whole.sim.cycles, 60, 95);
    assert_true(shared.sim.breakdown_cycles[CAUSE_SYNCHRONISATION] > 0);
    assert_true(shared.sim.counters.of[COUNTER_WRITE_BYTES + LEVEL_COMMON] >=
                whole.sim.counters.of[COUNTER_WRITE_BYTES + LEVEL_COMMON] + 120 * 128 * 128 * 4);
}

TEST(stream_k_changes_nothing_where_the_waves_are_whole) {
    const char *fields = "gemm=2816x1536x2048 dtype=bf16";
    assert_int_equal(run(fields, TILE "persistent=132,stream_k=1").sim.cycles,
                     run(fields, TILE "persistent=132").sim.cycles);
}

TEST(stream_k_needs_all_its_blocks_at_once) {
    assert_refused("h100", TILE "stages=5,stream_k=1,persistent=133",
                   "from 1 to the 132 that can run at once");
    assert_refused("h100", TILE "stages=5,stream_k=1,persistent=0", "this schedule has 0");
    assert_refused("h100", "stream_k=1,split_k=2", "split_k must be 1");
}

/* ---- Both, at random ---- */

static void share_k_at_random(const Job *job, uint64_t *seed, Schedule *schedule) {
    int64_t *value = schedule->value;
    const bool streams = random_below(seed, 2);
    value[GPU_STREAM_K] = streams ? 1 : SCHEDULE_UNSET;
    value[GPU_SPLIT_K] = streams ? 1 : 2 + random_below(seed, 9);
    value[GPU_REDUCTION] = random_below(seed, 2);
    value[GPU_GROUP_M] = 1 + random_below(seed, 5);
    if (streams)
        value[GPU_PERSISTENT] = value[GPU_CLUSTER_M] * value[GPU_CLUSTER_N] *
                                (2 + random_below(seed, machine_whole(job->machine, MACHINE_CORES) / 8));
}

/* Returns whether blocks signal. */
static bool check_case(const Job *job, const Schedule *schedule) {
    Trace trace;
    Verdict verdict;
    Result result;
    Error error;
    if (!evaluate_lower(job, schedule, &trace, &error) ||
        !verify_trace(job->machine, &trace, NULL, NULL, &verdict, &error) ||
        !evaluate_schedule(job, schedule, &(SimOptions){0}, &result, &error))
        fail_case(job, schedule, error.message);
    else if (!verdict.with_numbers || !verdict.with_coverage ||
             verdict.other_kernel_count != result.other_kernel_count)
        fail_case(job, schedule, "a part was not verified");
    else if (highest_bound_us(job, schedule) > result.time_us)
        fail_case(job, schedule, "the bound is above the simulated time");
    return trace.signal_count > 0;
}

TEST(shared_k_computes_the_product_and_takes_no_less_than_its_bound) {
    static const char *const names[] = {"h100", "h100", "a100-pcie", "mi100"};
    int streamed = 0;
    for (int i = 0; i < COUNT_OF(names); i++) {
        Machine machine;
        Error error;
        uint64_t seed = (uint64_t)i;
        assert_ok(machine_open(names[i], &machine, &error), error);
        for (int done = 0; done < 40;) {
            Problem problem = random_problem(&machine, &seed, 300);
            problem.k += problem.is_convolution ? 0 : 500 * random_below(&seed, 4);
            const Job job = {&machine, &problem};
            Schedule schedule;
            assert_true(random_schedule(&job, &seed, &schedule));
            share_k_at_random(&job, &seed, &schedule);
            if (!schedule_resolve(&job, &schedule, &error))
                continue;
            streamed += check_case(&job, &schedule);
            done++;
        }
        machine_close(&machine);
    }
    assert_true(streamed >= 20);
}

TEST(clusters_stream_together_over_ragged_edges) {
    Case c;
    Error error;
    open_case(&c, "h100", "gemm=300x328x1496 batch=2 dtype=bf16 beta=1",
              "tile_m=64,tile_n=64,tile_k=64,cluster_m=2,cluster_n=4,stream_k=1,persistent=56");
    assert_ok(schedule_resolve(&c.job, &c.schedule, &error), error);
    assert_true(check_case(&c.job, &c.schedule));
    machine_close(&c.machine);
}

/* ---- Clusters ---- */

static bool is_heading(const char *name) {
    return strcmp(name, "sms") == 0;
}

TEST(clusters_find_the_room_that_the_card_reports) {
    Machine machine;
    Table table;
    Error error;
    const Source source = source_read(SOURCE_DIR "/tests/data/h100-clusters.csv");
    assert_ok(machine_open("h100", &machine, &error), error);
    assert_ok(table_parse("h100-clusters.csv", source.text, is_heading, &table, &error), error);
    assert_int_equal(table.row_count, 48);
    for (int64_t row = 0; row < table.row_count; row++) {
        double cell[4];
        for (int column = 0; column < COUNT_OF(cell); column++)
            assert_ok(table_number(&table, row, column, &cell[column], &error), error);
        assert_int_equal(gpu_room(&machine, (int64_t)cell[2], (int64_t)cell[1]).blocks, cell[3]);
    }
    table_free(&table);
    machine_close(&machine);
}

TEST(a_cluster_that_finds_no_gpc_waits_for_a_second_wave) {
    const char *keys = TILE "stages=5,cluster_m=4,cluster_n=2";
    const Result fits = run("gemm=1536x1280x8192 dtype=bf16", keys);  /* 120 tiles */
    const Result waits = run("gemm=2048x1024x8192 dtype=bf16", keys); /* 128 */
    assert_within_percent(waits.sim.cycles, 2 * fits.sim.cycles, 10);
}

TEST(a_cluster_too_large_for_the_machine_is_refused) {
    assert_refused("h100", "cluster_m=4,cluster_n=4", "allows clusters of 8");
    assert_refused("mi100", "kernel=multistage,cluster_m=2", "allows clusters of 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_runs_the_kernels_that_its_result_needs),
        cmocka_unit_test(a_narrow_c_adds_time_and_no_cycles),
        cmocka_unit_test(the_reduce_kernel_reads_every_slice),
        cmocka_unit_test(an_edited_trace_pays_for_the_slices_that_it_has),
        cmocka_unit_test(only_the_c_of_a_problem_takes_partial_sums),
        cmocka_unit_test(stream_k_gives_every_block_the_same_steps_within_one),
        cmocka_unit_test(stream_k_saves_most_of_a_short_wave_and_pays_for_the_fix_up),
        cmocka_unit_test(stream_k_changes_nothing_where_the_waves_are_whole),
        cmocka_unit_test(stream_k_needs_all_its_blocks_at_once),
        cmocka_unit_test(shared_k_computes_the_product_and_takes_no_less_than_its_bound),
        cmocka_unit_test(clusters_stream_together_over_ragged_edges),
        cmocka_unit_test(clusters_find_the_room_that_the_card_reports),
        cmocka_unit_test(a_cluster_that_finds_no_gpc_waits_for_a_second_wave),
        cmocka_unit_test(a_cluster_too_large_for_the_machine_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
