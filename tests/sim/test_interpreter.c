/* Cycle counts worked out by hand, on the chip that toy.h describes. */
#include "tests/sim/toy.h"

#define ONE_CORE "actors members=1"
#define FETCH_A "role core\n copy A[m,k] -> a\n wait a\nend\n"
#define BLOCKING                                                                                             \
    "role core\n loop i over k size=100\n copy A[m,i] -> a\n wait a\n compute c[m,n] += a[m,i] * b[i,n] "    \
    "kernel=f\n end\nend\n"
#define PREFETCHING                                                                                          \
    "role core\n loop i over k size=100\n copy A[m,i] -> a first\n copy A[m,i] -> a ahead=1\n wait a\n"      \
    " compute c[m,n] += a[m,i] * b[i,n] kernel=f\n end\nend\n"
#define GRID "grid tile_m=8 tile_n=8 slice_k=400"
#define PRODUCER                                                                                             \
    "role producer\n tiles\n loop i over k size=100\n acquire s\n copy A[tile,i] -> s\n end\n end\nend\n"
#define CONSUMER(release)                                                                                    \
    "role consumer\n tiles\n loop i over k size=100\n wait s\n"                                              \
    " compute c[tile,tile] += s[tile,i] * b[i,tile] kernel=f\n" release " end\n end\nend\n"

/* Both engines, folded and exact, must give the count. Returns the native, folded result. */
static SimResult expect_cycles(Toy toy, const char *actors, const char *roles, int64_t cycles) {
    SimResult result;
    Error error;
    for (int way = 3; way >= 0; way--) {
        const SimOptions options = {.engine = way == 2 ? ENGINE_SIMGRID : ENGINE_NATIVE, .exact = way % 2};
        assert_ok(toy_run(&toy, actors, roles, options, &result, &error), error);
        assert_int_equal(result.cycles, cycles);
        int64_t total = 0;
        for (int cause = 0; cause < result.cause_count; cause++)
            total += result.breakdown_cycles[cause];
        assert_int_equal(total, cycles);
    }
    return result;
}

TEST(a_copy_takes_issue_latency_and_bytes_over_rate) {
    const SimResult result = expect_cycles((Toy){8, 1, 100}, ONE_CORE, FETCH_A, 10 + 100 + 6400 / 64);
    assert_int_equal(result.breakdown_cycles[TOY_WAIT], 200);
    assert_int_equal(result.dram_read_bytes, 6400);
}

TEST(a_flow_ends_on_the_next_whole_cycle) {
    expect_cycles((Toy){1, 1, 9}, ONE_CORE, FETCH_A, 110 + 2);
}

TEST(cores_share_a_link) {
    const SimResult result = expect_cycles((Toy){8, 1, 100}, "actors members=24", FETCH_A, 110 + 24 * 100);
    assert_string_equal(result.bottleneck, "bus");
    assert_int_equal(result.dram_read_bytes, 24 * 6400);
}

TEST(cores_that_take_turns_at_a_link_work_while_the_others_have_it) {
    /* Each of 400 steps is 110 cycles of issue and latency, 100 of the bus for each core, and 400 of
     * products. */
    expect_cycles((Toy){8, 8, 40000}, "actors members=4", BLOCKING, 400L * (110 + 400 + 400));
    const Toy toy = {8, 8, 40000, .turn_cycles = 100};
    /* The last core is three turns behind the first. */
    expect_cycles(toy, "actors members=4", BLOCKING, 400L * (110 + 100 + 400) + 300);
    /* A full bus still passes no more than its rate. */
    expect_cycles(toy, "actors members=10", BLOCKING, 110 + 400L * 1000 + 400);
    expect_cycles(toy, "actors members=24", FETCH_A, 110 + 24L * 40000);
}

TEST(a_unit_that_idles_holds_others_up_but_is_not_busy) {
    const Toy toy = {16, 8, 400, .sites = 1, .slots = 2, .idle_cycles = 100};
    const char *products = "role block\n tiles\n loop i over k size=100\n"
                           " compute c[tile,tile] += a[tile,i] * b[i,tile] kernel=f\n end\n end\nend\n";
    const SimResult result = expect_cycles(toy, GRID, products, 8 * 400 + 7 * 100);
    assert_within_percent(result.utilisation[TOY_PIPE] * (double)result.cycles, 8 * 400, 0.01);
    assert_within_percent(result.utilisation[TOY_IDLING] * (double)result.cycles, 8 * 100, 0.01);
    /* The last block waits 500 cycles for its first turn and 600 for each of the others, a fifth of it idle.
     */
    assert_int_equal(result.breakdown_cycles[TOY_WAIT], 100 + 3 * 120);
}

TEST(teams_share_nothing) {
    const SimResult result = expect_cycles((Toy){8, 1, 100}, "actors teams=3 members=2", FETCH_A, 110 + 200);
    assert_int_equal(result.dram_read_bytes, 6 * 6400);
}

TEST(the_narrower_of_two_links_decides) {
    expect_cycles((Toy){8, 1, 100, true}, "actors members=3", FETCH_A, 110 + 6400 / 8);
    expect_cycles((Toy){8, 1, 100, true}, "actors members=16", FETCH_A, 110 + 6400 / 4);
}

TEST(a_short_tile_gives_up_its_share_early) {
    /* 6400 and 1600 bytes at 32 a cycle each, then the rest alone at 64. */
    expect_cycles((Toy){10, 1, 100}, "actors members=2",
                  "role core\n loop i over m size=8 ways=2\n copy A[i,k] -> a\n wait a\n end\nend\n",
                  110 + 50 + 75);
}

TEST(without_prefetch_copies_and_products_take_turns) {
    expect_cycles((Toy){8, 8, 100000}, ONE_CORE, BLOCKING, 1000 * (210 + 400));
}

TEST(prefetch_hides_all_but_the_first_copy) {
    /* The second copy is issued while the first travels. */
    const SimResult result =
        expect_cycles((Toy){8, 8, 100000}, ONE_CORE, PREFETCHING, 210 + 1000 * 400 + 998 * 10);
    assert_int_equal(result.breakdown_cycles[CAUSE_COMPUTE], 400000);
    assert_int_equal(result.dram_read_bytes, 6400000);
    assert_in_range(result.events, 1, 40);
}

TEST(a_saturated_link_sets_the_pace) {
    /* The bus never rests after the first latency, and one product of 50 cycles follows the last copy. */
    expect_cycles((Toy){8, 1, 100000}, "actors members=4", PREFETCHING, 110 + 1000 * 400 + 50);
}

TEST(a_core_without_work_costs_no_events) {
    Toy toy = {1, 16, 2000000000};
    SimResult result;
    Error error;
    const char *roles = "role core\n loop i over k size=1\n loop j over m size=1 ways=2\n"
                        " compute c[j,n] += a[j,i] * b[i,n] kernel=f\n end\n end\nend\n";
    assert_ok(toy_run(&toy, "actors members=2", roles, (SimOptions){0}, &result, &error), error);
    assert_int_equal(result.cycles, 2000000000);
    assert_in_range(result.events, 1, 40);
}

/* Four loops of 40 iterations each, around a copy of 210 cycles and a product of 100. */
#define NEST(after_third)                                                                                    \
    "role core\n loop h over n size=80\n loop j over n size=2\n loop g over k size=4000\n"                   \
    " loop i over k size=100\n copy A[m,i] -> a\n wait a\n compute c[m,j] += a[m,i] * b[i,j] kernel=f\n"     \
    " end\n end\n" after_third " end\n end\nend\n"

static SimResult run_nest(const char *roles) {
    SimResult result;
    Error error;
    assert_ok(toy_run(&(Toy){8, 3200, 160000}, ONE_CORE, roles, (SimOptions){0}, &result, &error), error);
    return result;
}

TEST(the_iterations_that_jumps_leave_do_not_multiply) {
    const SimResult result = run_nest(NEST(""));
    assert_int_equal(result.cycles, INT64_C(2560000) * (210 + 100));
    assert_int_equal(result.dram_read_bytes, INT64_C(2560000) * 6400);
    assert_in_range(result.events, 1, 250);
}

TEST(a_recalled_stretch_knows_a_first_iteration_from_the_rest) {
    const SimResult result = run_nest(NEST(" copy B[k,j] -> b first\n wait b\n"));
    assert_int_equal(result.cycles, INT64_C(2560000) * (210 + 100) + 110 + 40000);
}

TEST(the_last_tile_may_be_short) {
    expect_cycles((Toy){8, 8, 250}, ONE_CORE, BLOCKING, 2 * 610 + 160 + 200);
}

TEST(a_core_waits_for_a_free_channel) {
    const char *both = "role core\n copy A[m,k] -> a\n copy B[k,n] -> b\n wait a\n wait b\nend\n";
    expect_cycles((Toy){8, 8, 100, .channels = 1}, ONE_CORE, both, 2 * 210);
    expect_cycles((Toy){8, 8, 100, .channels = 2}, ONE_CORE, both, 110 + 200);
}

TEST(the_leader_fills_a_team_buffer_once) {
    const SimResult result = expect_cycles((Toy){8, 1, 100}, "actors members=8",
                                           "role core\n copy A[m,k] -> s\n wait s\n barrier\nend\n", 210 + 5);
    assert_int_equal(result.dram_read_bytes, 6400);
}

TEST(a_run_ends_with_its_last_store) {
    expect_cycles((Toy){8, 100, 1}, ONE_CORE, "role core\n copy c[m,n] -> C\nend\n", 210);
}

TEST(a_fresh_copy_reads_nothing_in_the_first_pass) {
    expect_cycles((Toy){8, 100, 50}, ONE_CORE,
                  "role core\n loop i over k size=1\n copy C[m,n] -> c fresh\n wait c\n end\nend\n",
                  49 * 210);
}

TEST(blocks_take_turns_at_their_unit) {
    /* Five tiles on two sites: the first has three, two of them at once. */
    const SimResult result = expect_cycles(
        (Toy){40, 8, 400, .sites = 2, .slots = 2}, GRID,
        "role block\n tiles\n compute c[tile,tile] += a[tile,tile] * b[tile,tile] kernel=f\n end\nend\n",
        3 * 1600);
    assert_string_equal(result.bottleneck, "pipe");
}

/* Two sites share the bus for 20 rounds of tiles, and one of them has a tile more. */
static const Toy parting_sites = {328, 8, 400, .sites = 2, .slots = 1};
#define FETCHING_TILES                                                                                       \
    "role block\n tiles\n loop i over k size=100\n copy A[tile,i] -> a\n wait a\n end\n end\nend\n"

TEST(sites_run_as_one_until_their_tiles_differ) {
    const SimResult result =
        expect_cycles(parting_sites, GRID, FETCHING_TILES, 20 * 4 * (110 + 200) + 4 * 210);
    assert_int_equal(result.dram_read_bytes, 41 * 4 * 6400);
    assert_in_range(result.events, 1, 40);
}

TEST(sites_that_have_parted_each_have_a_whole_timeline) {
    Toy toy = parting_sites;
    Timeline timeline = {.most_spans = 1000};
    SimResult result;
    Error error;
    assert_ok(toy_run(&toy, GRID, FETCHING_TILES, (SimOptions){.timeline = &timeline}, &result, &error),
              error);
    const int64_t joint_cycles = INT64_C(80) * (110 + 200);
    int64_t cycles[2] = {0};
    assert_int_equal(timeline.track_count, COUNT_OF(cycles));
    for (const Span *span = timeline.spans; span < timeline.spans + timeline.span_count; span++)
        for (int track = 0; track < COUNT_OF(cycles); track++)
            if (span->start_cycles < joint_cycles &&
                (span->kind == SPAN_SKIPPED || (span->track == track && span->kind != SPAN_COPY)))
                cycles[track] += span->end_cycles - span->start_cycles;
    assert_int_equal(cycles[0], joint_cycles);
    assert_int_equal(cycles[1], joint_cycles);
    timeline_free(&timeline);
}

TEST(a_producer_keeps_its_consumer_fed) {
    expect_cycles((Toy){800, 8, 400, .sites = 1, .slots = 1}, GRID, PRODUCER CONSUMER(" release s\n"),
                  210 + 400 * 400);
}

TEST(a_deadlock_says_who_waits_for_what) {
    Toy toy = {8, 8, 400, .sites = 1, .slots = 1};
    SimResult result;
    Error error;
    assert_false(toy_run(&toy, GRID, PRODUCER CONSUMER(""), (SimOptions){0}, &result, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_contains(error.message, "producer 0 waits at 'acquire s' on line 13 for a release");
    assert_contains(error.message, "consumer 0 waits at 'wait s' on line 21");
}

TEST(a_barrier_that_some_never_reach_is_a_deadlock) {
    Toy toy = {3, 1, 1};
    SimResult result;
    Error error;
    const char *roles =
        "role core\n loop i over m size=2 ways=2\n loop j over m size=1\n barrier\n end\n end\nend\n";
    assert_false(toy_run(&toy, "actors members=2", roles, (SimOptions){0}, &result, &error));
    assert_contains(error.message,
                    "core 0 waits at 'barrier' on line 13 for the rest of its team; core 1 has finished");
}

TEST(a_run_can_be_stopped) {
    const atomic_bool stop = true;
    Toy toy = {8, 8, 2000000000};
    SimResult result;
    Error error;
    assert_false(toy_run(&toy, ONE_CORE, BLOCKING, (SimOptions){.exact = true, .monitor = &(Monitor){&stop}},
                         &result, &error));
    assert_int_equal(error.kind, ERROR_INTERRUPTED);
}

TEST(a_timeline_covers_the_run_and_marks_the_jump) {
    Toy toy = {8, 8, 100000};
    Timeline timeline = {.most_spans = 100};
    SimResult result;
    Error error;
    assert_ok(toy_run(&toy, ONE_CORE, BLOCKING, (SimOptions){.timeline = &timeline}, &result, &error), error);
    int64_t cycles[SPAN_SKIPPED + 1] = {0};
    for (int64_t i = 0; i < timeline.span_count; i++)
        cycles[timeline.spans[i].kind] += timeline.spans[i].end_cycles - timeline.spans[i].start_cycles;
    assert_false(timeline.truncated);
    assert_in_range(cycles[SPAN_SKIPPED], 990 * 610, 999 * 610);
    assert_int_equal(cycles[SPAN_BUSY] + cycles[SPAN_STALL] + cycles[SPAN_SKIPPED], result.cycles);
    timeline_free(&timeline);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_takes_issue_latency_and_bytes_over_rate),
        cmocka_unit_test(a_flow_ends_on_the_next_whole_cycle),
        cmocka_unit_test(cores_share_a_link),
        cmocka_unit_test(cores_that_take_turns_at_a_link_work_while_the_others_have_it),
        cmocka_unit_test(a_unit_that_idles_holds_others_up_but_is_not_busy),
        cmocka_unit_test(teams_share_nothing),
        cmocka_unit_test(the_narrower_of_two_links_decides),
        cmocka_unit_test(a_short_tile_gives_up_its_share_early),
        cmocka_unit_test(without_prefetch_copies_and_products_take_turns),
        cmocka_unit_test(prefetch_hides_all_but_the_first_copy),
        cmocka_unit_test(a_saturated_link_sets_the_pace),
        cmocka_unit_test(a_core_without_work_costs_no_events),
        cmocka_unit_test(the_iterations_that_jumps_leave_do_not_multiply),
        cmocka_unit_test(a_recalled_stretch_knows_a_first_iteration_from_the_rest),
        cmocka_unit_test(the_last_tile_may_be_short),
        cmocka_unit_test(a_core_waits_for_a_free_channel),
        cmocka_unit_test(the_leader_fills_a_team_buffer_once),
        cmocka_unit_test(a_run_ends_with_its_last_store),
        cmocka_unit_test(a_fresh_copy_reads_nothing_in_the_first_pass),
        cmocka_unit_test(blocks_take_turns_at_their_unit),
        cmocka_unit_test(sites_run_as_one_until_their_tiles_differ),
        cmocka_unit_test(sites_that_have_parted_each_have_a_whole_timeline),
        cmocka_unit_test(a_producer_keeps_its_consumer_fed),
        cmocka_unit_test(a_deadlock_says_who_waits_for_what),
        cmocka_unit_test(a_barrier_that_some_never_reach_is_a_deadlock),
        cmocka_unit_test(a_run_can_be_stopped),
        cmocka_unit_test(a_timeline_covers_the_run_and_marks_the_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
