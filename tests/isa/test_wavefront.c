#include "isa/wavefront/wavefront.h"

#include "tests/check.h"

static WaveInstruction lds_read(int repeat, int first) {
    return (WaveInstruction){WAVE_LDS_READ, repeat, {first, repeat}, .lane_bytes = 4};
}

static WaveInstruction use(int first, int count) {
    return (WaveInstruction){WAVE_VECTOR, 1, .read = {{first, count}}};
}

/* The loop with its waits, as one string that the caller frees. */
static Text waited(const WaveInstruction *instructions, int count) {
    WaveLoop loop = {0};
    for (int i = 0; i < count; i++)
        wave_loop_append(&loop, instructions[i]);
    wave_loop_insert_waits(&loop);
    Text text = {0};
    wave_loop_print(&loop, &text);
    wave_loop_free(&loop);
    return text;
}

TEST(a_wait_lets_later_reads_stay_outstanding) {
    const WaveInstruction loop[] = {lds_read(1, 0), lds_read(3, 1), use(0, 1), use(0, 1), use(1, 3)};
    Text text = waited(loop, 5);
    assert_string_equal(text_string(&text), "        ds_read_b32 v0\n"
                                            "    3 x ds_read_b32 v[1:3]\n"
                                            "        s_waitcnt lgkmcnt(3)\n"
                                            "        v_add_u32 v0\n"
                                            "        v_add_u32 v0\n"
                                            "        s_waitcnt lgkmcnt(0)\n"
                                            "        v_add_u32 v[1:3]\n");
    text_free(&text);
}

TEST(a_load_of_the_iteration_before_is_waited_for) {
    const WaveInstruction loop[] = {use(0, 4),
                                    {WAVE_LOAD, 1, {0, 4}, .lane_bytes = 16},
                                    use(4, 4),
                                    {WAVE_LOAD, 1, {4, 4}, .lane_bytes = 16}};
    Text text = waited(loop, 4);
    assert_string_equal(text_string(&text), "        s_waitcnt vmcnt(1)\n"
                                            "        v_add_u32 v[0:3]\n"
                                            "        buffer_load_b128 v[0:3]\n"
                                            "        s_waitcnt vmcnt(1)\n"
                                            "        v_add_u32 v[4:7]\n"
                                            "        buffer_load_b128 v[4:7]\n");
    text_free(&text);
}

TEST(a_barrier_waits_for_lds_but_not_for_loads) {
    const WaveInstruction loop[] = {
        {WAVE_LOAD, 1, {0, 1}, .lane_bytes = 4}, {WAVE_LDS_WRITE, 1, .lane_bytes = 8}, {WAVE_BARRIER, 1}};
    Text text = waited(loop, 3);
    assert_contains(text_string(&text), "s_waitcnt lgkmcnt(0)\n        s_barrier");
    assert_null(strstr(text_string(&text), "vmcnt"));
    text_free(&text);
}

TEST(a_read_that_the_counter_has_passed_needs_no_wait) {
    const WaveInstruction loop[] = {lds_read(1, 0), lds_read(15, 1), use(0, 1)};
    Text text = waited(loop, 3);
    assert_null(strstr(text_string(&text), "s_waitcnt"));
    text_free(&text);
}

static int passes(int64_t stride_bytes, int lane_bytes) {
    int64_t addresses[WAVE_LANES];
    for (int lane = 0; lane < WAVE_LANES; lane++)
        addresses[lane] = lane * stride_bytes;
    return wave_lds_passes(addresses, lane_bytes, 32);
}

TEST(bank_conflicts_follow_the_stride) {
    assert_int_equal(passes(4, 4), 2);    /* 256 bytes, at 128 a pass */
    assert_int_equal(passes(16, 16), 8);  /* 1024 bytes */
    assert_int_equal(passes(0, 4), 2);    /* a broadcast */
    assert_int_equal(passes(2, 2), 2);    /* neighbours share a word */
    assert_int_equal(passes(8, 4), 4);    /* only the even banks */
    assert_int_equal(passes(128, 4), 64); /* only one bank */
    assert_int_equal(passes(132, 4), 2);  /* the same, padded by a word */
    assert_int_equal(passes(64, 8), 32);  /* 16 lanes at a time, on two pairs of banks */
    assert_int_equal(passes(72, 8), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_lets_later_reads_stay_outstanding),
        cmocka_unit_test(a_load_of_the_iteration_before_is_waited_for),
        cmocka_unit_test(a_barrier_waits_for_lds_but_not_for_loads),
        cmocka_unit_test(a_read_that_the_counter_has_passed_needs_no_wait),
        cmocka_unit_test(bank_conflicts_follow_the_stride),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
