/* Warps on their schedulers, against cycle counts worked out by hand. */
#include "isa/warp/warp.h"
#include "tests/check.h"

static WarpInstruction *add(WarpProgram *program, WarpOp op, int count, double pipe_cycles) {
    WarpInstruction *instruction = &program->instructions[program->count++];
    *instruction = (WarpInstruction){.op = op,
                                     .count = count,
                                     .reads = WARP_NO_GROUP,
                                     .writes = WARP_NO_GROUP,
                                     .issue_cycles = 1,
                                     .pipe_cycles = pipe_cycles,
                                     .note = ""};
    return instruction;
}

static int once(const WarpProgram *program, int blocks, int warps) {
    return (int)warp_run_once(program, (WarpResidents){4, blocks, warps}).cycles;
}

TEST(schedulers_issue_side_by_side_and_share_their_own_time) {
    WarpProgram program = {0};
    add(&program, WARP_FMA, 100, 1);
    assert_int_equal(once(&program, 1, 1), 100);
    assert_int_equal(once(&program, 1, 4), 100);
    assert_int_equal(once(&program, 1, 5), 200);
    assert_int_equal(once(&program, 3, 4), 300);
}

TEST(a_slow_pipe_leaves_issue_slots_to_other_work) {
    WarpProgram program = {0};
    add(&program, WARP_MMA, 10, 8)->queue_cycles = 100;
    add(&program, WARP_ALU, 30, 1);
    assert_int_equal(once(&program, 1, 1), 80);
}

TEST(a_second_warp_hides_the_scoreboards_wait) {
    WarpProgram program = {0};
    WarpInstruction *load = add(&program, WARP_LD_SHARED, 1, 1);
    load->latency_cycles = 30;
    load->writes = 0;
    add(&program, WARP_FMA, 40, 1)->reads = 0;
    const WarpResidents one = {1, 1, 1};
    const WarpRun alone = warp_run_once(&program, one);
    assert_int_equal(alone.cycles, 1 + 30 + 40);
    assert_within_percent(alone.share[WARP_STALL_SCOREBOARD], 30.0 / 71, 0.001);
    assert_int_equal(warp_run_steadily(&program, one).cycles, 71);
    assert_int_equal(warp_run_once(&program, (WarpResidents){1, 1, 2}).cycles, 1 + 30 + 2 * 40);
}

TEST(one_memory_pipe_serves_every_scheduler) {
    WarpProgram program = {0};
    add(&program, WARP_LD_SHARED, 10, 4);
    assert_int_equal(once(&program, 1, 4), 4 * 10 * 4);
    assert_int_equal(warp_busiest_cycles(&program, (WarpResidents){4, 2, 4}), 8 * 10 * 4);
}

TEST(a_barrier_waits_for_its_own_block_only) {
    WarpProgram program = {0};
    add(&program, WARP_FMA, 50, 1);
    add(&program, WARP_BARRIER, 1, 0)->latency_cycles = 20;
    add(&program, WARP_FMA, 10, 1);
    /* The fifth warp shares the first's scheduler, and arrives after two turns of 51. */
    assert_int_equal(once(&program, 1, 5), 2 * 51 + 20 + 2 * 10);
    /* As a block of its own it keeps nobody waiting, and ends last. */
    assert_int_equal(once(&program, 5, 1), 51 + 50 + 10 + 1 + 20 + 10);
}

TEST(a_warp_runs_on_while_its_wgmmas_are_queued) {
    WarpProgram program = {0};
    add(&program, WARP_WGMMA, 8, 64)->queue_cycles = 3 * 64;
    add(&program, WARP_WGMMA_WAIT, 1, 0);
    const WarpResidents group = {4, 1, 4};
    const WarpRun first = warp_run_once(&program, group);
    assert_int_equal(first.cycles, 8 * 64);
    assert_int_equal(first.issue_cycles, (8 - 4) * 64 + 1);
    assert_int_equal(warp_run_steadily(&program, group).cycles, 8 * 64);
}

TEST(a_loop_repeats_its_body) {
    WarpProgram program = {0};
    add(&program, WARP_ALU, 5, 1);
    add(&program, WARP_FMA, 16, 1);
    add(&program, WARP_ALU, 2, 1);
    add(&program, WARP_REPEAT, 3, 0)->body = 2;
    assert_int_equal(warp_instruction_count(&program), 5 + 3 * 18);
    assert_int_equal(once(&program, 1, 1), 5 + 3 * 18);
    Text text = {0};
    warp_print_program(&program, &text);
    assert_contains(text_string(&text), "3  times:\n     16    fma");
    text_free(&text);
}

/* Each run of `sharing` lanes reads one address, `stride` bytes after the last. */
static int passes(int bytes, int stride, int sharing) {
    int64_t addresses[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++)
        addresses[lane] = (int64_t)(lane / sharing) * stride;
    return warp_bank_passes(addresses, bytes, 32);
}

TEST(banks_serve_one_word_each_in_a_pass) {
    assert_int_equal(passes(4, 4, 1), 1);
    assert_int_equal(passes(4, 0, 1), 1);
    assert_int_equal(passes(4, 8, 1), 2);
    assert_int_equal(passes(4, 128, 1), 32);
    assert_int_equal(passes(4, 132, 1), 1);
    assert_int_equal(passes(8, 8, 1), 2);
    assert_int_equal(passes(16, 16, 1), 4);
    assert_int_equal(passes(16, 16, 16), 2);
    assert_int_equal(passes(16, 32, 1), 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(schedulers_issue_side_by_side_and_share_their_own_time),
        cmocka_unit_test(a_slow_pipe_leaves_issue_slots_to_other_work),
        cmocka_unit_test(a_second_warp_hides_the_scoreboards_wait),
        cmocka_unit_test(one_memory_pipe_serves_every_scheduler),
        cmocka_unit_test(a_barrier_waits_for_its_own_block_only),
        cmocka_unit_test(a_warp_runs_on_while_its_wgmmas_are_queued),
        cmocka_unit_test(a_loop_repeats_its_body),
        cmocka_unit_test(banks_serve_one_word_each_in_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
