#include "tests/check.h"

#include "base/arith.h"
#include "base/parallel.h"
#include "sim/engine.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDE, NARROW, MOST_FLOWS = 16 };

/* Route WIDE crosses a link of 100 bytes a cycle; route NARROW also crosses one of 20. */
static const Network two_links = {2, 2, (const double[]){100, 20}, (const Route[]){{1, {0}}, {2, {0, 1}}},
                                  MOST_FLOWS};

static Engine *create(const Network *network) {
    Error error;
    Engine *engine = simgrid_engine_create(network, &error);
    assert_ok(engine, error);
    return engine;
}

static uint32_t ended_set(const Ended *ended) {
    uint32_t set = 0;
    for (int i = 0; i < ended->count; i++)
        set |= 1U << ended->flows[i];
    return set;
}

static void expect(Engine *engine, int64_t deadline_cycles, int64_t now_cycles, uint32_t flows) {
    Ended ended;
    Error error;
    assert_ok(engine->advance(engine, deadline_cycles, &ended, &error), error);
    assert_int_equal(ended.now_cycles, now_cycles);
    assert_int_equal(ended_set(&ended), flows);
}

static void assert_no_children(void) {
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

TEST(a_weight_is_that_many_flows) {
    Engine *engine = create(&two_links);
    engine->start(engine, 0, WIDE, 10000, 1);
    expect(engine, INT64_MAX, 100, 0x1);
    engine->start(engine, 0, WIDE, 10000, 24);
    expect(engine, INT64_MAX, 100 + 2400, 0x1);
    engine->destroy(engine);
    assert_no_children();
}

TEST(two_bottlenecks_are_shared_max_min) {
    Engine *engine = create(&two_links);
    expect(engine, 1, 1, 0);
    engine->start(engine, 0, NARROW, 8000, 1);
    engine->start(engine, 1, NARROW, 8000, 1);
    engine->start(engine, 2, WIDE, 8000, 1);
    expect(engine, INT64_MAX, 1 + 8000 / 80, 0x4);
    expect(engine, INT64_MAX, 1 + 8000 / 10, 0x3);
    engine->destroy(engine);
}

TEST(a_share_is_given_up_between_cycles) {
    Engine *engine = create(&two_links);
    engine->start(engine, 0, WIDE, 510, 1); /* ends at 10.2 */
    engine->start(engine, 1, WIDE, 690, 1); /* 180 bytes left, at 100 a cycle */
    expect(engine, INT64_MAX, 11, 0x1);
    expect(engine, INT64_MAX, 12, 0x2);
    engine->destroy(engine);
}

TEST(a_deadline_comes_first_and_takes_what_ends_on_it) {
    Engine *engine = create(&two_links);
    engine->start(engine, 3, WIDE, 1000, 1);
    expect(engine, 0, 0, 0);
    expect(engine, 9, 9, 0);
    expect(engine, 10, 10, 0x8);
    expect(engine, 1000000000000, 1000000000000, 0);
    engine->start(engine, 3, NARROW, 60, 1);
    expect(engine, INT64_MAX, 1000000000003, 0x8);
    engine->destroy(engine);
}

enum { RANDOM_LINKS = 6, RANDOM_ROUTES = 7, RANDOM_FLOWS = 120 };

/* Flows start at set times, whatever has ended, so that one late cycle does not change all that follows. */
static void play_random_flows(Engine *engine, uint64_t seed, int64_t end_cycles[RANDOM_FLOWS]) {
    int64_t next_cycles = 0;
    Ended ended = {0};
    for (int started = 0, finished = 0; finished < RANDOM_FLOWS; finished += ended.count) {
        for (; started < RANDOM_FLOWS && next_cycles == ended.now_cycles; started++) {
            const int route = (int)random_below(&seed, RANDOM_ROUTES);
            const int64_t bytes = 1 + random_below(&seed, 4000);
            engine->start(engine, started, route, bytes, 1 + (int)random_below(&seed, 5));
            next_cycles += random_below(&seed, 3) * random_below(&seed, 200);
        }
        Error error;
        assert_ok(engine->advance(engine, started < RANDOM_FLOWS ? next_cycles : INT64_MAX, &ended, &error),
                  error);
        for (int i = 0; i < ended.count; i++)
            end_cycles[ended.flows[i]] = ended.now_cycles;
    }
    engine->destroy(engine);
}

TEST(every_flow_ends_on_the_same_cycle_in_both_engines_on_random_networks) {
    for (uint64_t seed = 1; seed <= 12; seed++) {
        uint64_t random = seed;
        double rates[RANDOM_LINKS];
        Route routes[RANDOM_ROUTES];
        for (int link = 0; link < RANDOM_LINKS; link++)
            rates[link] = 8 + (double)random_below(&random, 1000) / 7;
        for (int route = 0; route < RANDOM_ROUTES; route++) {
            routes[route].link_count = 1 + (int)random_below(&random, ROUTE_MOST_LINKS);
            const int first = (int)random_below(&random, RANDOM_LINKS), apart = 1 + route % 2;
            for (int i = 0; i < ROUTE_MOST_LINKS; i++)
                routes[route].links[i] = (first + i * apart) % RANDOM_LINKS;
        }
        const Network network = {RANDOM_LINKS, RANDOM_ROUTES, rates, routes, RANDOM_FLOWS};
        int64_t reference[RANDOM_FLOWS] = {0}, native[RANDOM_FLOWS] = {0};
        play_random_flows(create(&network), random, reference);
        play_random_flows(native_engine_create(&network, NULL), random, native);
        for (int flow = 0; flow < RANDOM_FLOWS; flow++)
            assert_int_equal(native[flow], reference[flow]);
    }
}

static void run_alone(void *context, int64_t index) {
    Engine *engine = simgrid_engine_create(&two_links, NULL);
    Ended ended = {0};
    for (int round = 0; engine && round < 50; round++) {
        engine->start(engine, 0, WIDE, 100 * (index + 1), 2);
        engine->advance(engine, INT64_MAX, &ended, NULL);
    }
    ((int64_t *)context)[index] = ended.now_cycles;
    if (engine)
        engine->destroy(engine);
}

TEST(threads_have_a_helper_each) {
    int64_t end_cycles[4];
    parallel_for(4, 4, run_alone, end_cycles);
    for (int i = 0; i < 4; i++)
        assert_int_equal(end_cycles[i], 50 * 2 * (i + 1));
    assert_no_children();
}

static pid_t only_child(void) {
    char line[64];
    snprintf(line, sizeof line, "/proc/self/task/%d/children", (int)getpid());
    FILE *children = fopen(line, "r");
    if (!children)
        return 0;
    const long child = fgets(line, sizeof line, children) ? strtol(line, NULL, 10) : 0;
    fclose(children);
    return (pid_t)child;
}

TEST(the_helper_is_out_of_reach_of_ctrl_c_and_its_death_is_an_error) {
    Engine *engine = create(&two_links);
    const pid_t helper = only_child();
    if (helper <= 0) {
        engine->destroy(engine);
        skip();
    }
    assert_int_not_equal(getpgid(helper), getpgid(0));
    kill(helper, SIGKILL);
    engine->start(engine, 0, WIDE, 100, 1);
    Ended ended;
    Error error;
    assert_false(engine->advance(engine, INT64_MAX, &ended, &error));
    assert_int_equal(error.kind, ERROR_SYSTEM);
    assert_contains(error.message, "signal 9");
    engine->destroy(engine);
    assert_no_children();
}

TEST(a_missing_helper_is_an_error) {
    Error error;
    setenv("TILESIM_LIBEXEC", SOURCE_DIR "/sim", 1);
    const Engine *engine = simgrid_engine_create(&two_links, &error);
    unsetenv("TILESIM_LIBEXEC");
    assert_null(engine);
    assert_contains(error.message, "the SimGrid helper is missing");
}

TEST(a_link_without_a_rate_is_refused) {
    Error error;
    const Network dead = {1, 1, (const double[]){0}, (const Route[]){{1, {0}}}, 1};
    assert_null(simgrid_engine_create(&dead, &error));
    assert_contains(error.message, "above 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_weight_is_that_many_flows),
        cmocka_unit_test(two_bottlenecks_are_shared_max_min),
        cmocka_unit_test(a_share_is_given_up_between_cycles),
        cmocka_unit_test(a_deadline_comes_first_and_takes_what_ends_on_it),
        cmocka_unit_test(every_flow_ends_on_the_same_cycle_in_both_engines_on_random_networks),
        cmocka_unit_test(threads_have_a_helper_each),
        cmocka_unit_test(the_helper_is_out_of_reach_of_ctrl_c_and_its_death_is_an_error),
        cmocka_unit_test(a_missing_helper_is_an_error),
        cmocka_unit_test(a_link_without_a_rate_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
