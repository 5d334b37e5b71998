/* Classes of tiles and signals, with cycle counts worked out by hand on the chip that toy.h describes. */
#include "tests/sim/toy.h"

/* On a tile of 8 rows, a step takes 400 cycles. */
#define STEPS "loop i over k size=100\n compute c += a * b\n end\n"
#define FETCHING_STEPS "loop i over k size=100\n copy A -> a\n wait a\n compute c += a * b\n end\n"
#define LONG_AND_SHORT "grid warps=1\nwork long m=0..15/8 k=0..399\nwork short m=16..39/8 k=0..99\n"
#define GIVES "work gives m=0..7 k=0..399\n"
#define TAKES "work takes m=0..7 k=400..499\n"
#define HAND_OVER(await) "when takes\n" await "\nend\n" STEPS "when gives\n post done\nend\n"

/* `work` is the grid and its work list, and `body` what a block does for each tile. */
static bool run(int sites, int slots, const char *work, const char *body, SimOptions options,
                SimResult *result, Error *error) {
    char source[4096];
    snprintf(source, sizeof source,
             "tilesim-trace 2\nfamily toy\naxis m 8000\naxis n 8\naxis k 4000\ntensor A[m,k] fp64\n%s"
             "buffer a[m,k] fp64 memory=x\nbuffer b[k,n] fp64 memory=x\nbuffer c[m,n] fp64 memory=x\n%s"
             "role block\ntiles\n%send\nend\n",
             work, strstr(body, "done") ? "signal done[m]\n" : "", body);
    return toy_run_text(&(Toy){.sites = sites, .slots = slots}, source, options, result, error);
}

/* Both engines, folded and exact, must give the count. Returns the native, folded result. */
static SimResult expect_cycles(int sites, const char *work, const char *body, int64_t cycles) {
    SimResult result;
    Error error;
    for (int way = 3; way >= 0; way--) {
        const SimOptions options = {.engine = way == 2 ? ENGINE_SIMGRID : ENGINE_NATIVE, .exact = way % 2};
        assert_ok(run(sites, 1, work, body, options, &result, &error), error);
        assert_int_equal(result.cycles, cycles);
    }
    return result;
}

static void expect_deadlock(int sites, const char *work, const char *body, const char *part) {
    SimResult result;
    Error error;
    assert_false(run(sites, 1, work, body, (SimOptions){0}, &result, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, "deadlock");
    assert_contains(error.message, part);
}

TEST(each_class_has_its_own_loop_bounds) {
    const SimResult result = expect_cycles(1, LONG_AND_SHORT, STEPS, (2 * 4 + 3 * 1) * 400);
    assert_int_equal(result.counters.of[COUNTER_FMAS], 16 * 8 * 400 + 24 * 8 * 100);
}

TEST(each_class_has_its_own_tile_size) {
    expect_cycles(1, "grid warps=1\nwork wide m=0..15/8 k=0..99\nwork edge m=16..17 k=0..99\n", STEPS,
                  2 * 400 + 100);
}

TEST(the_busiest_place_ends_the_run) {
    /* The first of two places takes a long tile and two short ones. */
    expect_cycles(2, LONG_AND_SHORT, STEPS, (4 + 2) * 400);
    expect_cycles(5, LONG_AND_SHORT, STEPS, 4 * 400);
}

TEST(when_runs_only_for_the_classes_that_it_names) {
    expect_cycles(1, LONG_AND_SHORT, "when long\n" STEPS "end\n", 2 * 4 * 400);
    expect_cycles(1, LONG_AND_SHORT, "when short\n" STEPS "end\n", 3 * 400);
    expect_cycles(1, LONG_AND_SHORT, "when long short\n" STEPS "end\n", 11 * 400);
    const SimResult result = expect_cycles(
        1, LONG_AND_SHORT, "when short\n copy A -> a\n wait a\nend\n" STEPS, 11 * 400 + 3 * 210);
    assert_int_equal(result.dram_read_bytes, 3 * 6400);
}

TEST(when_takes_in_every_class_of_a_name) {
    expect_cycles(1, LONG_AND_SHORT "work long m=40..47 k=0..199\n", "when long\n" STEPS "end\n",
                  (2 * 4 + 2) * 400);
}

TEST(an_await_ends_after_its_post) {
    /* The await's own 20 cycles follow the post, whichever block comes first in the list. */
    expect_cycles(2, "grid warps=1 blocks=2\n" GIVES TAKES, HAND_OVER("await done"), 1600 + 20 + 20 + 400);
    expect_cycles(2, "grid warps=1 blocks=2\n" TAKES GIVES, HAND_OVER("await done"), 1600 + 20 + 20 + 400);
}

TEST(a_post_is_kept_for_a_later_await) {
    expect_cycles(2, "grid warps=1 blocks=2\n" GIVES TAKES,
                  "when takes\n post done\nend\n" STEPS "when gives\n await done\nend\n", 1600 + 20);
    expect_cycles(1, "grid warps=1 blocks=1\n" GIVES TAKES, HAND_OVER("await done"), 1600 + 20 + 20 + 400);
}

TEST(an_await_counts_posts) {
    const char *work = "grid warps=1 blocks=3\nwork gives m=0..7 k=0..399\nwork gives m=0..7 "
                       "k=400..499\nwork takes m=0..7 k=500..999\n";
    expect_cycles(3, work, HAND_OVER("await done"), 400 + 20 + 20 + 2000);
    expect_cycles(3, work, HAND_OVER("await done posts=2"), 1600 + 20 + 20 + 2000);
    expect_deadlock(3, work, HAND_OVER("await done posts=3"),
                    "core 2, block 0 waits at 'await done[tile] posts=3'");
}

TEST(a_post_for_another_tile_frees_nobody) {
    expect_deadlock(2, "grid warps=1 blocks=2\n" GIVES "work takes m=8..15 k=0..99\n",
                    HAND_OVER("await done"), "'await done[tile]' on line 17 for a post that never comes");
}

TEST(awaiting_ones_own_later_post_is_a_deadlock) {
    expect_deadlock(1, "grid warps=1 blocks=1\n" TAKES GIVES, HAND_OVER("await done"),
                    "'await done[tile]' on line 17 for a post that never comes");
}

TEST(folding_follows_the_exact_run_through_several_classes) {
    const char *work = "grid warps=1\nwork deep m=0..2399/8\nwork thin m=2400..4799/4 k=0..1999\n"
                       "work shallow m=4800..7999/8 k=0..299\n";
    const char *body = FETCHING_STEPS "when thin\n" STEPS "end\n";
    const int64_t elements = 2400 * 4000 + 2400 * 2000 + 3200 * 300;
    const int places[][2] = {{1, 1}, {2, 2}, {7, 1}, {3, 3}, {16, 2}};
    for (int i = 0; i < COUNT_OF(places); i++) {
        SimResult folded;
        SimResult exact;
        Error error;
        assert_ok(run(places[i][0], places[i][1], work, body, (SimOptions){0}, &folded, &error), error);
        assert_ok(run(places[i][0], places[i][1], work, body, (SimOptions){.exact = true}, &exact, &error),
                  error);
        assert_within_percent(folded.cycles, exact.cycles, i == 0 ? 0 : 2);
        assert_int_equal(exact.dram_read_bytes, 8 * elements);
        assert_int_equal(folded.dram_read_bytes, 8 * elements);
        assert_int_equal(folded.counters.of[COUNTER_FMAS], 8 * (elements + 2400 * 2000));
        assert_true(folded.events < exact.events / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_class_has_its_own_loop_bounds),
        cmocka_unit_test(each_class_has_its_own_tile_size),
        cmocka_unit_test(the_busiest_place_ends_the_run),
        cmocka_unit_test(when_runs_only_for_the_classes_that_it_names),
        cmocka_unit_test(when_takes_in_every_class_of_a_name),
        cmocka_unit_test(an_await_ends_after_its_post),
        cmocka_unit_test(a_post_is_kept_for_a_later_await),
        cmocka_unit_test(an_await_counts_posts),
        cmocka_unit_test(a_post_for_another_tile_frees_nobody),
        cmocka_unit_test(awaiting_ones_own_later_post_is_a_deadlock),
        cmocka_unit_test(folding_follows_the_exact_run_through_several_classes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
