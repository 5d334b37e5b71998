/* Loops whose cycles can be counted by hand. A branch takes one turn here, 4 cycles. */
#include "isa/wavefront/core.h"

#include "base/arith.h"
#include "tests/check.h"

static const CuTiming timing = {.multiply_cycles = 4,
                                .matrix_issue_cycles = 4,
                                .lds_port_bytes = 64,
                                .lds_latency_cycles = 48,
                                .load_latency_cycles = 400,
                                .barrier_cycles = 40};

#define RUN(opcode, repeat) ((WaveInstruction){opcode, repeat})
#define READ(repeat, bytes, bank_passes)                                                                     \
    ((WaveInstruction){WAVE_LDS_READ, repeat, .lane_bytes = (bytes), .passes = (bank_passes)})
#define LOAD(repeat) ((WaveInstruction){WAVE_LOAD, repeat, .lane_bytes = 16, .passes = 16})
#define WAIT(which, most) ((WaveInstruction){WAVE_WAIT, 1, .counter = (which), .outstanding = (most)})
#define LOOP(...)                                                                                            \
    (&(WaveLoop){.instructions = (WaveInstruction[]){__VA_ARGS__, RUN(WAVE_BRANCH, 1)},                      \
                 .count = COUNT_OF(((WaveInstruction[]){__VA_ARGS__})) + 1})

static int64_t step_cycles(const WaveLoop *loop, const CuTiming *with, int wavefronts) {
    return llround(cu_run(loop, with, 1, wavefronts, 0).step_cycles);
}

TEST(a_vector_instruction_takes_four_cycles_on_each_simd) {
    const WaveLoop *loop = LOOP(RUN(WAVE_FMA, 100));
    assert_int_equal(step_cycles(loop, &timing, 1), 404);
    assert_int_equal(step_cycles(loop, &timing, 4), 404);
    assert_int_equal(step_cycles(loop, &timing, 8), 800); /* each hides the other's branch */
}

TEST(classes_issue_together_only_from_different_wavefronts) {
    const WaveLoop *loop = LOOP(RUN(WAVE_FMA, 50), RUN(WAVE_SCALAR, 49));
    assert_int_equal(step_cycles(loop, &timing, 4), 400);
    assert_int_equal(step_cycles(loop, &timing, 8), 400);
}

TEST(a_wavefront_works_on_beside_its_matrix_instruction) {
    CuTiming matrix = timing;
    matrix.multiply_cycles = 64;
    assert_int_equal(step_cycles(LOOP(RUN(WAVE_MFMA, 1), RUN(WAVE_VECTOR, 14)), &matrix, 4), 64);
    assert_int_equal(step_cycles(LOOP(RUN(WAVE_MFMA, 1), RUN(WAVE_VECTOR, 15)), &matrix, 4), 68);
    matrix.matrix_issue_cycles = 8;
    assert_int_equal(step_cycles(LOOP(RUN(WAVE_MFMA, 1), RUN(WAVE_VECTOR, 14)), &matrix, 4), 68);
}

TEST(waitcnt_waits_for_all_but_the_newest) {
    /* The loads pass L1 by cycles 16 and 32, and so end at 416 and 432. */
    assert_int_equal(step_cycles(LOOP(LOAD(2), WAIT(WAVE_VMCNT, 0), RUN(WAVE_FMA, 10)), &timing, 1),
                     432 + 40 + 4);
    assert_int_equal(step_cycles(LOOP(LOAD(2), WAIT(WAVE_VMCNT, 1), RUN(WAVE_FMA, 10)), &timing, 1),
                     416 + 40 + 4);
    /* Enough work before the wait leaves it only its own turn. */
    assert_int_equal(step_cycles(LOOP(LOAD(2), RUN(WAVE_FMA, 200), WAIT(WAVE_VMCNT, 0)), &timing, 1),
                     8 + 800 + 4 + 4);
}

TEST(the_counters_are_apart) {
    const WaveLoop *loop = LOOP(LOAD(1), READ(1, 4, 2), WAIT(WAVE_LGKMCNT, 0));
    const CuRun run = cu_run(loop, &timing, 1, 1, 0);
    assert_int_equal(llround(run.step_cycles),
                     4 + 4 + 48 + 4); /* the load's turn, the port, the LDS, the branch */
    assert_int_equal(llround(run.state_cycles[CU_IN_LGKMCNT]), 48);
    assert_int_equal(llround(run.state_cycles[CU_IN_VMCNT]), 0);
}

TEST(a_full_counter_stalls_the_next_access) {
    CuTiming slow = timing;
    slow.lds_latency_cycles = 196;
    /* Fifteen reads are under way at a time, and each takes 4 + 196 cycles. */
    assert_int_equal(step_cycles(LOOP(READ(30, 4, 2)), &slow, 1), 2 * 200);
}

TEST(lds_is_limited_by_a_port_and_then_by_the_banks) {
    assert_int_equal(step_cycles(LOOP(READ(60, 16, 8)), &timing, 1), 60 * 16);
    assert_int_equal(step_cycles(LOOP(READ(60, 16, 32)), &timing, 1), 60 * 32);
    assert_within_percent(step_cycles(LOOP(READ(60, 16, 8)), &timing, 4), 4 * 60 * 8, 1);
}

TEST(a_store_to_lds_holds_its_wavefront) {
    const WaveInstruction narrow = {WAVE_LDS_WRITE, 10, .lane_bytes = 4, .passes = 2};
    const WaveInstruction wide = {WAVE_LDS_WRITE, 10, .lane_bytes = 16, .passes = 8};
    assert_int_equal(step_cycles(LOOP(narrow), &timing, 1), 10 * 8 + 4);
    assert_int_equal(step_cycles(LOOP(wide), &timing, 1), 10 * 20 + 4);
}

TEST(a_barrier_waits_for_the_slowest_simd) {
    /* SIMD 0 has two of the five wavefronts. */
    const WaveLoop *loop = LOOP(RUN(WAVE_FMA, 100), RUN(WAVE_BARRIER, 1));
    assert_int_equal(step_cycles(loop, &timing, 5), 800 + 40 + 4);
}

TEST(another_workgroup_fills_the_stalls) {
    const WaveLoop *loop = LOOP(LOAD(1), WAIT(WAVE_VMCNT, 0), RUN(WAVE_FMA, 200), RUN(WAVE_BARRIER, 1));
    assert_in_range(step_cycles(loop, &timing, 4), 1260, 1320);
    assert_int_equal(llround(cu_run(loop, &timing, 2, 4, 600).step_cycles), 800);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vector_instruction_takes_four_cycles_on_each_simd),
        cmocka_unit_test(classes_issue_together_only_from_different_wavefronts),
        cmocka_unit_test(a_wavefront_works_on_beside_its_matrix_instruction),
        cmocka_unit_test(waitcnt_waits_for_all_but_the_newest),
        cmocka_unit_test(the_counters_are_apart),
        cmocka_unit_test(a_full_counter_stalls_the_next_access),
        cmocka_unit_test(lds_is_limited_by_a_port_and_then_by_the_banks),
        cmocka_unit_test(a_store_to_lds_holds_its_wavefront),
        cmocka_unit_test(a_barrier_waits_for_the_slowest_simd),
        cmocka_unit_test(another_workgroup_fills_the_stalls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
