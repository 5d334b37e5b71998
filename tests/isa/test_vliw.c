#include "base/arith.h"
#include "isa/vliw/vliw.h"
#include "tests/check.h"

enum { X = VLIW_NONE, R0 = VLIW_R0, COUNTER = VLIW_R0 + 8 };

static VliwInstruction at(int packet, VliwOpcode opcode, int to, int a, int b, int64_t immediate) {
    VliwInstruction instruction = vliw_instruction(opcode, to, a, b, immediate);
    instruction.packet = packet;
    return instruction;
}

/* Appends a return. The cycles, or -1. */
static int64_t cycles_of(const VliwInstruction *instructions, int count, Error *error) {
    VliwInstruction all[16];
    memcpy(all, instructions, (size_t)count * sizeof *all);
    all[count] = at(all[count - 1].packet, VLIW_RETURN, X, X, X, 0);
    const VliwProgram program = {all, count + 1, all[count].packet + 7, 8, 16};
    VliwCore core = vliw_core_default();
    core.vector_registers = 8;
    VliwTiming timing;
    return vliw_time(&core, &program, &timing, error) ? timing.cycles : -1;
}

#define CYCLES(error, ...)                                                                                   \
    cycles_of((VliwInstruction[]){__VA_ARGS__},                                                              \
              (int)(sizeof((VliwInstruction[]){__VA_ARGS__}) / sizeof(VliwInstruction)), error)

TEST(a_load_lands_after_nine_cycles) {
    Error error;
    assert_int_equal(CYCLES(&error, at(0, VLIW_LOAD, 1, X, R0, 0), at(9, VLIW_STORE, X, 1, R0, 0)), 9 + 7);
    assert_int_equal(CYCLES(&error, at(0, VLIW_LOAD, 1, X, R0, 0), at(8, VLIW_STORE, X, 1, R0, 0)), -1);
    assert_contains(error.message, "packet 8: VR1 is read before a value has landed");
}

TEST(the_old_value_can_be_read_while_a_load_is_in_flight) {
    assert_int_equal(CYCLES(NULL, at(0, VLIW_CLEAR, 1, X, X, 0), at(1, VLIW_LOAD, 1, X, R0, 0),
                            at(9, VLIW_STORE, X, 1, R0, 0), at(10, VLIW_STORE, X, 1, R0, 0)),
                     10 + 7);
}

TEST(accumulating_too_soon_loses_a_result) {
    Error error;
    assert_int_equal(CYCLES(&error, at(0, VLIW_CLEAR, 1, X, X, 0), at(1, VLIW_FMA, 1, 1, 1, 0),
                            at(6, VLIW_FMA, 1, 1, 1, 0), at(12, VLIW_STORE, X, 1, R0, 0)),
                     -1);
    assert_contains(error.message, "VR1 was overwritten before its value was read");
}

TEST(slots_and_registers_are_limited) {
    Error error;
    assert_int_equal(CYCLES(&error, at(0, VLIW_LOAD, 1, X, R0, 0), at(0, VLIW_LOAD, 2, X, R0, 0)), -1);
    assert_contains(error.message, "packet 0: VLS has no slot");
    assert_int_equal(CYCLES(&error, at(0, VLIW_LOAD, 8, X, R0, 0)), -1);
    assert_contains(error.message, "VR8 does not exist");
    assert_int_equal(CYCLES(&error, at(0, VLIW_LOAD, 1, X, R0, 0), at(8, VLIW_CLEAR, 1, X, X, 0)), -1);
    assert_contains(error.message, "two results in one cycle");
}

TEST(a_loop_runs_its_delay_slots) {
    assert_int_equal(CYCLES(NULL, at(0, VLIW_SET, COUNTER, X, X, 4), at(1, VLIW_BRANCH, X, COUNTER, X, 1),
                            at(7, VLIW_COUNT, COUNTER, COUNTER, X, -1), at(8, VLIW_CLEAR, 0, X, X, 0)),
                     1 + 5 * 7 + 7);
    Error error;
    assert_int_equal(CYCLES(&error, at(0, VLIW_BRANCH, X, X, X, 0), at(3, VLIW_CLEAR, 0, X, X, 0)), -1);
    assert_contains(error.message, "delay slots");
}

TEST(packets_print_a_line_each) {
    VliwInstruction instructions[] = {at(0, VLIW_LOAD, 2, X, R0, 128), at(0, VLIW_FMA, 0, 4, 5, 0),
                                      at(2, VLIW_BRANCH, X, COUNTER, X, 0)};
    instructions[0].width = 2;
    instructions[0].elements = 20;
    Text text = {0};
    vliw_print(&(VliwProgram){instructions, COUNT_OF(instructions), 3, 8, 16}, &text);
    assert_string_equal(text_string(&text), "   0  VLDDW.20 [R0+128],VR2:3 | VFMULA VR4,VR5,VR0\n"
                                            "   1  NOP\n"
                                            "   2  SBR R8,0\n");
    text_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_lands_after_nine_cycles),
        cmocka_unit_test(the_old_value_can_be_read_while_a_load_is_in_flight),
        cmocka_unit_test(accumulating_too_soon_loses_a_result),
        cmocka_unit_test(slots_and_registers_are_limited),
        cmocka_unit_test(a_loop_runs_its_delay_slots),
        cmocka_unit_test(packets_print_a_line_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
