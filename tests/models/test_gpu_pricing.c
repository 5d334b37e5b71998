/* An edit to a GPU's trace is priced or refused, and the counters say what the statements do. */
#include "base/arith.h"
#include "models/schedule.h"
#include "studies/verify/verify.h"
#include "tests/models/trace_text.h"

#define HALF "gemm=2048x2048x1024 dtype=fp16"
#define TMA "kernel=specialized,tile_m=128,tile_n=128,tile_k=64,warps=8,stages=3"

typedef struct {
    const char *machine, *schedule;
} Chip;

static const Chip chips[] = {{"h100", "tile_m=128,tile_n=64,tile_k=64,warps=8,stages=3"},
                             {"k100-ai", "tile_m=64,tile_n=64,tile_k=32,warps=4"}};

static Source generate(const char *machine_name, const char *problem_text, const char *schedule_text) {
    Machine machine;
    Problem problem;
    Schedule schedule = schedule_empty();
    Trace trace;
    Error error;
    assert_ok(machine_open(machine_name, &machine, &error), error);
    assert_ok(problem_parse(problem_text, &problem, &error), error);
    assert_ok(schedule_parse(machine.family, schedule_text, &schedule, &error), error);
    assert_ok(evaluate_lower(&(Job){&machine, &problem}, &schedule, &trace, &error), error);
    Text text = {0};
    trace_print(&trace, &text);
    machine_close(&machine);
    return source_from(&text);
}

static double cycles(const char *machine, Source source) {
    return (double)source_replay(machine, source).sim.cycles;
}

static void expect_refusal(const char *machine, Source source, const char *part) {
    Result result;
    Error error;
    assert_false(source_try(machine, &source, &result, &error));
    assert_contains(error.message, part);
}

static bool verify(const char *machine_name, Source source, Error *error) {
    Machine machine;
    Trace trace;
    Verdict verdict;
    assert_ok(machine_open(machine_name, &machine, error), *error);
    const bool ok = trace_parse(source.text, "edited.trace", &trace, error) &&
                    verify_trace(&machine, &trace, "edited.trace", NULL, &verdict, error);
    machine_close(&machine);
    return ok;
}

/* Puts `lines` into the main loop once, `times` / 2 times and `times` times. Each step must add over
 * `percent` to the time. */
static void expect_cost(const char *buffer, const char *lines, int times, double percent) {
    for (int i = 0; i < COUNT_OF(chips); i++) {
        const char *machine = chips[i].machine;
        const Source plain =
            source_insert(generate(machine, HALF, chips[i].schedule), "kernel block", buffer, 1);
        const double none = cycles(machine, source_insert(plain, "compute ", lines, 1));
        const double half = cycles(machine, source_insert(plain, "compute ", lines, times / 2));
        const double all = cycles(machine, source_insert(plain, "compute ", lines, times));
        if (!(half > (1 + percent / 100) * none && all > (1 + percent / 100) * half))
            fail_msg("%s: 1, %d and %d of '%s' take %g, %g and %g cycles", machine, times / 2, times, lines,
                     none, half, all);
    }
}

#define SPARE "buffer spare[batch,m,n] fp32 memory=registers"

TEST(extra_adds_cost_time) {
    expect_cost(SPARE, "add spare += c", 100, 10);
    expect_cost(SPARE, "add spare += c kernel=block", 100, 10);
}

TEST(extra_moves_cost_time) {
    expect_cost("buffer spare[batch,m,k] fp16 memory=registers", "move a -> spare", 40, 10);
    expect_cost("buffer spare[batch,m,n] fp16 memory=registers", "move c -> spare kernel=block", 40, 10);
}

TEST(extra_clears_cost_time) {
    expect_cost(SPARE, "clear spare", 100, 10);
    expect_cost(SPARE, "clear spare kernel=block", 100, 10);
}

TEST(extra_waits_cost_time) {
    /* A wait for nothing is only an instruction to issue. */
    expect_cost("", "wait a", 100, 0);
}

TEST(extra_barriers_cost_time) {
    expect_cost("", "barrier", 100, 10);
}

TEST(a_buffer_of_all_the_rows_of_a_is_refused) {
    for (int i = 0; i < COUNT_OF(chips); i++) {
        const char *machine = chips[i].machine;
        const Source plain = generate(machine, HALF, chips[i].schedule);
        expect_refusal(machine, source_replace(plain, "copy A[tile,step]", "copy A[m,step]"), "overflows a");
        const Source own =
            source_insert(plain, "kernel block", "buffer rows[batch,m,k] fp16 memory=shared", 1);
        expect_refusal(machine, source_insert(own, "compute ", "copy A[m,step] -> rows\nwait rows", 1),
                       "bytes of shared memory");
    }
}

TEST(format_1_cannot_shrink_a_factors_elements) {
    const Source sm = source_read(SOURCE_DIR "/tests/released/1.0/sm.trace");
    source_replay("h100", sm);
    expect_refusal("h100", source_replace(sm, "4096 element_bytes=2 sharing", "4096 element_bytes=1 sharing"),
                   "int8");
    const Source wavefront = source_read(SOURCE_DIR "/tests/released/1.0/wavefront.trace");
    source_replay("k100-ai", wavefront);
    expect_refusal("k100-ai", source_replace(wavefront, "2048 element_bytes=2", "2048 element_bytes=1"),
                   "int8");
}

TEST(a_multicast_wider_than_its_cluster_is_refused) {
    const Source pair = generate("h100", "gemm=256x128x128 dtype=bf16 layout=nt", TMA ",cluster_m=2");
    const Source wide = source_replace(pair, "multicast ways=2", "multicast ways=16");
    Error error;
    source_replay("h100", pair);
    assert_ok(verify("h100", pair, &error), error);
    expect_refusal("h100", wide, "cluster");
    assert_false(verify("h100", wide, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, "cluster");
}

TEST(a_persistent_block_too_many_waits_for_a_place) {
    /* One block fills an SM, so the 133rd starts its 15 tiles only when another has ended. */
    const Source fits =
        generate("h100", "gemm=8192x8192x4096 dtype=bf16 layout=nt",
                 "kernel=specialized,tile_m=128,tile_n=256,tile_k=64,warps=12,stages=3,persistent=132");
    assert_int_equal(source_replay("h100", fits).blocks_per_core, 1);
    assert_within_percent(cycles("h100", source_replace(fits, "blocks=132", "blocks=133")),
                          2 * cycles("h100", fits), 15);
}

TEST(split_k_moves_partial_sums_of_their_own_width) {
    const char *machines[] = {"h100", "mi250x"};
    for (int i = 0; i < COUNT_OF(machines); i++) {
        const Source source = generate(machines[i], "gemm=256x256x1024 dtype=fp64",
                                       "tile_m=64,tile_n=64,tile_k=16,warps=4,split_k=4");
        const Counters counters = source_replay(machines[i], source).sim.counters;
        assert_int_equal(counters.of[COUNTER_WRITE_BYTES + LEVEL_COMMON], 4 * 256 * 256 * 8);
    }
}

TEST(fp64_split_k_writes_twice_the_bytes_of_fp32_sums) {
    const char *schedule = "tile_m=64,tile_n=64,tile_k=16,warps=4,split_k=4";
    const Counters wide =
        source_replay("h100", generate("h100", "gemm=256x256x1024 dtype=fp64", schedule)).sim.counters;
    const Counters narrow =
        source_replay("h100", generate("h100", "gemm=256x256x1024 dtype=tf32", schedule)).sim.counters;
    for (int level = LEVEL_COMMON; level <= LEVEL_LOCAL; level++)
        assert_int_equal(wide.of[COUNTER_WRITE_BYTES + level], 2 * narrow.of[COUNTER_WRITE_BYTES + level]);
}

TEST(two_kernels_cost_about_the_sum_of_each) {
    const Chip deep[] = {{"h100", "tile_m=128,tile_n=128,tile_k=64,warps=8,stages=3"},
                         {"k100-ai", "tile_m=128,tile_n=128,tile_k=32,warps=4"}};
    const char *others[] = {"kernel other mma", "kernel other fma"};
    const char *instead[] = {"kernel block mma #", "kernel block fma #"};
    const char *product = "compute c[tile,tile] += a[tile,step] * b[step,tile] kernel=block";
    const char *other = "compute c += a * b kernel=other";
    for (int i = 0; i < COUNT_OF(deep); i++) {
        const char *machine = deep[i].machine;
        const Source first = generate(machine, "gemm=4096x4096x8192 dtype=fp16", deep[i].schedule);
        const Source declared = source_insert(first, "role ", others[i], 1);
        const Result one = source_replay(machine, first);
        const Result both = source_replay(machine, source_insert(declared, product, other, 1));
        const double second = cycles(machine, source_replace(first, "kernel block", instead[i]));
        assert_within_percent(both.sim.cycles, (double)one.sim.cycles + second, 20);
        assert_true(both.sim.cycles > 1.05 * fmax((double)one.sim.cycles, second));
        assert_int_equal(both.sim.counters.of[COUNTER_FMAS], 2 * one.sim.counters.of[COUNTER_FMAS]);
    }
}

TEST(the_counters_of_a_sum_of_vectors_are_as_worked_out) {
    const int64_t elements = 4194304;
    const Counters counters = source_replay("h100", source_example("add")).sim.counters;
    assert_int_equal(counters.of[COUNTER_READ_BYTES + LEVEL_MAIN], 2 * 4 * elements);
    assert_int_equal(counters.of[COUNTER_READ_BYTES + LEVEL_COMMON], 2 * 4 * elements);
    assert_int_equal(counters.of[COUNTER_WRITE_BYTES + LEVEL_COMMON], 4 * elements);
    assert_in_range(counters.of[COUNTER_WRITE_BYTES + LEVEL_MAIN], 0, 4 * elements); /* L2 keeps some */
    assert_int_equal(counters.of[COUNTER_READ_BYTES + LEVEL_LOCAL], 0);
    assert_int_equal(counters.of[COUNTER_WRITE_BYTES + LEVEL_LOCAL], 0);
    /* A warp adds 32 elements at once, and loads or stores four to a thread. */
    assert_int_equal(counters.of[COUNTER_INSTRUCTIONS + CLASS_VECTOR], elements / 32);
    assert_int_equal(counters.of[COUNTER_INSTRUCTIONS + CLASS_GLOBAL], 3 * elements / (32 * 4));
    assert_int_equal(counters.of[COUNTER_INSTRUCTIONS + CLASS_MATRIX], 0);
    assert_int_equal(counters.of[COUNTER_FMAS], 0);
}

TEST(the_counters_of_a_small_product_are_as_worked_out) {
    const Chip small[] = {{"h100", "instruction=mma,tile_m=64,tile_n=64,tile_k=32,warps=4"},
                          {"k100-ai", "instruction=mfma_16x16x16,tile_m=64,tile_n=64,tile_k=32,warps=4"}};
    const int fmas_per_instruction[] = {16 * 8 * 16, 16 * 16 * 16};
    for (int i = 0; i < COUNT_OF(small); i++) {
        const Source source = generate(small[i].machine, "gemm=128x192x256 dtype=fp16", small[i].schedule);
        const Counters counters = source_replay(small[i].machine, source).sim.counters;
        const int fetched_bytes =
            2 * 3 * (64 + 64) * 256 * 2; /* six blocks, each with its rows and columns */
        assert_int_equal(counters.of[COUNTER_FMAS], 128 * 192 * 256);
        assert_int_equal(counters.of[COUNTER_INSTRUCTIONS + CLASS_MATRIX],
                         128 * 192 * 256 / fmas_per_instruction[i]);
        assert_within_percent(counters.of[COUNTER_READ_BYTES + LEVEL_MAIN], (128 + 192) * 256 * 2, 0.1);
        /* An H100 merges some of its neighbouring cores' reads of one line. */
        const int least_bytes = strcmp(small[i].machine, "h100") == 0 ? (128 + 192) * 256 * 2 : fetched_bytes;
        assert_in_range(counters.of[COUNTER_READ_BYTES + LEVEL_COMMON], least_bytes, fetched_bytes);
        assert_int_equal(counters.of[COUNTER_WRITE_BYTES + LEVEL_COMMON], 128 * 192 * 2);
        /* The epilogue may pass the sums through shared memory too. */
        assert_in_range(counters.of[COUNTER_WRITE_BYTES + LEVEL_LOCAL], fetched_bytes,
                        fetched_bytes + 128 * 192 * 4);
    }
}

static Source stream(const char *declarations, const char *statements) {
    Text text = {0};
    text_printf(&text, "tilesim-trace 2\nfamily sm\n%s\nrole block\ntiles\n%s\nend\nend\n", declarations,
                statements);
    return source_from(&text);
}

#define ROWS(grid)                                                                                           \
    "axis r 8000\naxis i 4096\ntensor X[r,i] fp32\n" grid                                                    \
    "\nwork rows r=1\nbuffer x[r,i] fp32 memory=registers slots=2"

TEST(folding_does_not_outrun_main_memory) {
    const Source source =
        stream("axis r 20000\naxis i 540672\ntensor X[r,i] fp32\ngrid warps=8\nwork all i=4096\n"
               "buffer x[i] fp32 memory=registers",
               "clear x\nloop row over r size=1\ncopy x -> X\nend\ndrain x");
    const Result result = source_replay("h100", source);
    assert_in_range(result.sim.dram_write_bytes / result.time_us / 1e3, 2000, 3352);
}

TEST(a_block_of_one_tile_is_always_on_its_first) {
    assert_true(cycles("h100", stream(ROWS("grid warps=8"), "copy X -> x first\nwait x")) ==
                cycles("h100", stream(ROWS("grid warps=8"), "copy X -> x\nwait x")));
    expect_refusal("h100",
                   stream(ROWS("grid warps=8 blocks=4000"), "copy X -> x first\ncopy X -> x ahead=1\nwait x"),
                   "needs within=tile");
}

#define TWO_TENSORS                                                                                          \
    "axis i 268435456\naxis r 131072\naxis j 4096\ntensor X[i] fp32\ntensor W[j] fp32\ngrid warps=8\n"       \
    "buffer x[i] fp32 memory=registers\nbuffer w[j] fp32 memory=registers\n"
#define COLD "copy X -> x\nwait x\n"
#define HOT "copy W -> w\nwait w\n"

TEST(a_class_does_not_borrow_the_hits_of_another) {
    const double apart = cycles("h100", stream(TWO_TENSORS "work cold i=4096", COLD)) +
                         cycles("h100", stream(TWO_TENSORS "work hot r=1 i=0..4095", HOT));
    const double both = cycles("h100", stream(TWO_TENSORS "work cold i=4096\nwork hot r=1 i=0..4095",
                                              "when cold\n" COLD "end\nwhen hot\n" HOT "end"));
    assert_in_range(both, 0.95 * apart, 1.05 * apart);
}

TEST(a_load_outside_the_main_loop_keeps_to_the_rate_of_l2) {
    const Source source = generate("h100", "gemm=4096x4096x64 dtype=bf16 out_dtype=fp32 beta=1",
                                   TMA ",cluster_m=2,cluster_n=2");
    Machine machine;
    Trace trace;
    Result result;
    Error error;
    assert_ok(machine_open("h100", &machine, &error), error);
    assert_ok(machine_override(&machine, "l2.gb_per_s=300", &error), error);
    assert_ok(trace_parse(source.text, "slow.trace", &trace, &error), error);
    assert_ok(evaluate_trace(&machine, &trace, &(SimOptions){0}, &result, &error), error);
    machine_close(&machine);
    const double *counted = result.sim.counters.of;
    const double bytes =
        counted[COUNTER_READ_BYTES + LEVEL_COMMON] + counted[COUNTER_WRITE_BYTES + LEVEL_COMMON];
    assert_in_range(bytes / result.time_us / 1e3, 200, 303);
}

TEST(an_axis_of_one_tile_may_stand_anywhere_in_the_order) {
    const Source last =
        generate("h100", "gemm=8192x8192x8192 dtype=bf16", "tile_m=128,tile_n=128,group_m=64");
    const Source plain = source_replace(last, " band=64", "");
    const Source first = source_replace(source_replace(plain, "n=128 k=8192 batch=1", "n=128"), "work all ",
                                        "work all batch=1 ");
    assert_true(cycles("h100", first) == cycles("h100", plain));
}

TEST(a_tile_that_starts_off_a_sector_reads_more) {
    const char *const lines[] = {"work all i=0..1048575/64", "work all i=1..1048576/64"};
    double bytes[2];
    for (int i = 0; i < 2; i++) {
        const Source source = source_replace(stream(TWO_TENSORS "work all", COLD), "work all", lines[i]);
        bytes[i] = source_replay("h100", source).sim.counters.of[COUNTER_READ_BYTES + LEVEL_COMMON];
    }
    assert_true(bytes[1] > 1.1 * bytes[0]);
}

TEST(many_tiles_in_registers_are_refused_after_the_products_too) {
    const Source own = source_insert(generate("h100", HALF, chips[0].schedule), "kernel block",
                                     "buffer many[batch,m,n] fp64 memory=registers slots=32", 1);
    expect_refusal("h100", source_insert(own, "move c", "clear many", 1), "only a kernel's own values spill");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extra_adds_cost_time),
        cmocka_unit_test(extra_moves_cost_time),
        cmocka_unit_test(extra_clears_cost_time),
        cmocka_unit_test(extra_waits_cost_time),
        cmocka_unit_test(extra_barriers_cost_time),
        cmocka_unit_test(a_buffer_of_all_the_rows_of_a_is_refused),
        cmocka_unit_test(format_1_cannot_shrink_a_factors_elements),
        cmocka_unit_test(a_multicast_wider_than_its_cluster_is_refused),
        cmocka_unit_test(a_persistent_block_too_many_waits_for_a_place),
        cmocka_unit_test(split_k_moves_partial_sums_of_their_own_width),
        cmocka_unit_test(fp64_split_k_writes_twice_the_bytes_of_fp32_sums),
        cmocka_unit_test(two_kernels_cost_about_the_sum_of_each),
        cmocka_unit_test(the_counters_of_a_sum_of_vectors_are_as_worked_out),
        cmocka_unit_test(the_counters_of_a_small_product_are_as_worked_out),
        cmocka_unit_test(folding_does_not_outrun_main_memory),
        cmocka_unit_test(a_block_of_one_tile_is_always_on_its_first),
        cmocka_unit_test(a_class_does_not_borrow_the_hits_of_another),
        cmocka_unit_test(a_load_outside_the_main_loop_keeps_to_the_rate_of_l2),
        cmocka_unit_test(an_axis_of_one_tile_may_stand_anywhere_in_the_order),
        cmocka_unit_test(a_tile_that_starts_off_a_sector_reads_more),
        cmocka_unit_test(many_tiles_in_registers_are_refused_after_the_products_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
