/* Passes on a CU, against cycles and counts worked out by hand. */
#include "models/gpu/cu/pass.h"
#include "tests/models/passes.h"

static PassTiming timed(Pass pass, int resident) {
    Machine machine;
    Error error;
    assert_ok(machine_open("mi100", &machine, &error), error);
    const PassTiming timing = sound_timing(wavefront_time_pass, &machine, &pass, resident);
    machine_close(&machine);
    return timing;
}

TEST(an_add_takes_a_turn) {
    assert_near(timed(map_of(1, 4, FUNCTION_ADD), 1).cycles, 4);
    assert_near(timed(map_of(256, 1, FUNCTION_ADD), 1).cycles, 4 * 4);
    assert_near(timed(map_of(1 << 20, 4, FUNCTION_ADD), 1).cycles, (1 << 20) / 64.0);
    assert_near(timed(map_of(1 << 20, 32, FUNCTION_ADD), 1).unit_cycles, (1 << 20) / 64.0);
}

TEST(a_special_function_holds_the_vector_alu) {
    /* Four elements a lane, each of twelve plain instructions and one at a quarter of the rate. */
    assert_near(timed(map_of(256, 1, FUNCTION_EXP), 1).cycles, 4 * (12 * 4 + 16));
    assert_near(instructions(timed(map_of(256, 1, FUNCTION_EXP), 1), CLASS_SPECIAL), 4);
}

TEST(a_row_is_summed_in_threads_then_lanes_then_wavefronts) {
    /* Four adds, then six times a move and an add. */
    assert_near(timed(row_sums(1, 256, 1), 1).cycles, (4 + 6 * 2) * 4);
    const PassTiming block = timed(row_sums(1, 1024, 4), 1);
    assert_near(instructions(block, CLASS_VECTOR), 4 * (4 + 6 * 2 + 3));
    assert_near(block.counters.of[COUNTER_WRITE_BYTES + LEVEL_LOCAL], 4 * 4);
    assert_true(block.cycles > 64 + 80 + 50); /* that, a barrier and a read */
}

TEST(a_read_of_lds_is_waited_for) {
    /* An address, 1024 bytes through a port of 64, a latency of 50 rounded up to a turn, and four adds. */
    const Pass pass = then(pass_of(PASS_MAP, 1, 256, 1, LEVEL_LOCAL, PASS_REGISTERS), FUNCTION_ADD);
    assert_near(timed(pass, 1).cycles, 4 + 16 + 52 + 16);
}

TEST(a_load_reaches_lds_through_registers) {
    const PassTiming timing = timed(pass_of(PASS_LOAD, 32, 32, 4, LEVEL_MAIN, LEVEL_LOCAL), 1);
    assert_near(instructions(timing, CLASS_GLOBAL), 4);
    assert_near(instructions(timing, CLASS_LOCAL), 4);
    assert_near(timing.counters.of[COUNTER_WRITE_BYTES + LEVEL_LOCAL], 4096);
}

TEST(a_naive_product_is_bound_by_l1) {
    /* For each k, a wavefront reads one piece of A and four of B. */
    const PassTiming timing = timed(naive_product(4, 64, 1024, 4), 1);
    assert_near(timing.unit_cycles, 4 * 1024 * 5);
    assert_near(timing.counters.of[COUNTER_READ_BYTES + LEVEL_NEAR], 4 * 1024 * (4 + 256));
}

TEST(prices_obey_the_laws) {
    assert_prices_grow(wavefront_time_pass, "k100-ai");
    assert_prices_grow(wavefront_time_pass, "mi250x");
    assert_only_core_keys_count(wavefront_time_pass, "mi100");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_add_takes_a_turn),
        cmocka_unit_test(a_special_function_holds_the_vector_alu),
        cmocka_unit_test(a_row_is_summed_in_threads_then_lanes_then_wavefronts),
        cmocka_unit_test(a_read_of_lds_is_waited_for),
        cmocka_unit_test(a_load_reaches_lds_through_registers),
        cmocka_unit_test(a_naive_product_is_bound_by_l1),
        cmocka_unit_test(prices_obey_the_laws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
