/* The trace language: its text form, and the tiles that its loops select. */
#include "isa/cursor.h"
#include "tests/check.h"

#include <stdio.h>

#define HEAD                                                                                                 \
    "tilesim-trace 1\nfamily f\nproblem p\nactors teams=1 members=4\n\n"                                     \
    "buffer a operand=A memory=x slots=2 bytes=64 element_bytes=8\n"                                         \
    "buffer b operand=B memory=y slots=1 bytes=64 element_bytes=8 sharing=team\n"                            \
    "buffer c operand=C memory=x slots=3 bytes=64 element_bytes=4\n"                                         \
    "buffer t operand=C memory=x slots=1 bytes=64 element_bytes=4\n"                                         \
    "kernel main outer mr=6 nr=48\n\n"

static const char nest[] = HEAD "role core\n"
                                "  loop k0 over k size=10\n"
                                "    copy B[k0,n] -> b\n"
                                "    barrier\n"
                                "    loop m0 over m size=8 edge=3 ways=4\n"
                                "      copy A[m0,k0] -> a ahead=0..1 first\n"
                                "      copy C[m0,n] -> c ahead=1 within=k0 fresh\n"
                                "      wait c\n"
                                "      compute c[m0,n] += a[m0,k0] * b[k0,n] kernel=main\n"
                                "      copy c[m,n] -> t mode=gather ways=2 stride=2\n"
                                "      add c[m0,n] += t ways=2\n"
                                "      move c[m0,n] -> t\n"
                                "      clear t[m0,n]\n"
                                "      copy c[m0,n] -> C mode=accumulate\n"
                                "      drain c keep=1\n"
                                "    end\n"
                                "  end\n"
                                "end\n";

enum { K_LOOP = 0, M_LOOP = 3, COPY_A = 4, COPY_C = 5 };

static const int64_t extent[DIM_COUNT] = {1, 40, 5, 25};

static void enter_nest(Trace *trace, Cursor *cursor, int actor) {
    Error error;
    assert_ok(trace_parse(nest, "t", trace, &error), error);
    cursor_init(cursor, trace, extent, actor);
    assert_true(cursor_enter(cursor, &trace->statements[K_LOOP]));
    assert_true(cursor_enter(cursor, &trace->statements[M_LOOP]));
}

static void assert_range(Range range, int64_t start, int64_t length) {
    assert_int_equal(range.start, start);
    assert_int_equal(range.length, length);
}

TEST(printing_gives_back_what_was_parsed) {
    Trace trace;
    Error error;
    Text text = {0};
    assert_ok(trace_parse(nest, "t", &trace, &error), error);
    trace_print(&trace, &text);
    assert_string_equal(text_string(&text), nest);
    text_free(&text);
}

TEST(a_short_round_is_shared_by_the_edge_size) {
    Trace trace;
    Cursor cursor;
    enter_nest(&trace, &cursor, 2);
    assert_range(cursor.levels[2].range[DIM_M], 16, 8);
    assert_true(cursor_next(&cursor, 2));
    assert_range(cursor.levels[2].range[DIM_M], 38, 2);
    enter_nest(&trace, &cursor, 3);
    assert_false(cursor_next(&cursor, 2));
}

TEST(looking_ahead_crosses_loop_ends_unless_told_not_to) {
    Trace trace;
    Cursor cursor;
    Tile tile;
    enter_nest(&trace, &cursor, 1);
    assert_true(cursor_tile(&cursor, &trace.statements[COPY_A], 5, &tile));
    assert_range(tile.range[DIM_M], 35, 3);
    assert_range(tile.range[DIM_K], 20, 5);
    assert_false(cursor_tile(&cursor, &trace.statements[COPY_A], 6, &tile));
    assert_true(cursor_tile(&cursor, &trace.statements[COPY_C], 1, &tile));
    assert_true(tile.fresh);
    assert_false(cursor_tile(&cursor, &trace.statements[COPY_C], 2, &tile));
}

TEST(a_round_tile_spans_all_places) {
    Trace trace;
    Cursor cursor;
    Tile tile;
    enter_nest(&trace, &cursor, 0);
    assert_true(cursor_round_tile(&cursor, &trace.statements[COPY_A], 1, &tile));
    assert_range(tile.range[DIM_M], 32, 8);
}

TEST(a_grid_goes_down_the_columns_of_each_band) {
    const Grid grid = {
        .tile_m = 8, .tile_n = 3, .slice_k = 20, .slices = 2, .band = 2, .cluster_m = 1, .cluster_n = 1};
    static const int64_t corners[][2] = {{0, 0},  {8, 0},  {0, 3},  {8, 3},  {16, 0},
                                         {24, 0}, {16, 3}, {24, 3}, {32, 0}, {32, 3}};
    Range range[DIM_COUNT];
    assert_int_equal(grid_tile_count(&grid, extent), 20);
    for (int index = 0; index < 20; index++) {
        grid_tile_ranges(&grid, extent, index, range);
        assert_int_equal(range[DIM_M].start, corners[index % 10][0]);
        assert_int_equal(range[DIM_N].start, corners[index % 10][1]);
        assert_range(range[DIM_K], index < 10 ? 0 : 20, index < 10 ? 20 : 5);
    }
}

static void expect_refusal(const char *source, const char *message) {
    Trace trace;
    Error error;
    assert_false(trace_parse(source, "t", &trace, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_contains(error.message, message);
}

TEST(mistakes_are_named_with_their_line) {
    expect_refusal("", "t:1: the trace ends without the line 'tilesim-trace'");
    expect_refusal("m,n,k\n", "t:1: this is not a trace");
    expect_refusal("tilesim-trace 2\n", "t:1: the trace has version 2; this tilesim reads up to 1");
    expect_refusal(HEAD "role r\n", "t:12: the trace ends without an 'end'");
    expect_refusal(HEAD "role r\n wiat a\n", "t:13: unknown statement 'wiat'; did you mean 'wait'?");
    expect_refusal(HEAD "role r\n wait d\n", "t:13: unknown buffer 'd'");
    expect_refusal(HEAD "role r\n wait a keep=1\n", "t:13: 'keep=' does not belong here");
    expect_refusal(HEAD "role r\n loop i over m size=0\n", "t:13: size takes a whole number from 1");
    expect_refusal(HEAD "role r\n loop i over m\n", "t:13: size= is missing");
    expect_refusal(HEAD "role r\n loop i over n size=1\n copy A[i,k] -> a\n",
                   "t:14: 'i' is not a loop over m");
    expect_refusal(HEAD "role r\n copy A[m,k] -> b\n", "t:13: the two ends must");
    expect_refusal(HEAD "role r\n copy a[m,k] -> A\n", "t:13: only C can be stored");
    expect_refusal(HEAD "role r\n compute c[m,n] += a[m,k] * b[k,n]\n", "t:13: kernel= is missing");
    expect_refusal(HEAD "role r\n acquire a\n", "t:13: only a buffer with sharing=queue");
    expect_refusal(HEAD "role r\n tiles\n", "t:13: 'tiles' needs a grid");
}

TEST(limits_are_refused_at_once) {
    Text deep = {0};
    Text lengthy = {0};
    text_printf(&deep, HEAD "role r\n");
    text_printf(&lengthy, HEAD "role r\n");
    for (int i = 0; i <= TRACE_MOST_STATEMENTS; i++) {
        text_printf(&deep, "loop l%d over m size=1\n", i);
        text_printf(&lengthy, "barrier\n");
    }
    expect_refusal(text_string(&deep), "t:25: loops nest at most 12 deep");
    expect_refusal(text_string(&lengthy), "at most 256 statements");
    text_free(&deep);
    text_free(&lengthy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printing_gives_back_what_was_parsed),
        cmocka_unit_test(a_short_round_is_shared_by_the_edge_size),
        cmocka_unit_test(looking_ahead_crosses_loop_ends_unless_told_not_to),
        cmocka_unit_test(a_round_tile_spans_all_places),
        cmocka_unit_test(a_grid_goes_down_the_columns_of_each_band),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(limits_are_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
