/* Collectives and distributed products, against figures worked out by hand. */
#include "base/arith.h"
#include "models/chips/call.h"
#include "models/chips/product.h"
#include "models/chips/ways.h"
#include "models/schedule.h"
#include "studies/verify/ranks.h"
#include "tests/check.h"
#include "tuner/best.h"

#include <stdio.h>
#include <stdlib.h>

/* Links of 1,000 bytes a microsecond and a network of 100, whose messages cost nothing but their latency. */
#define PLAIN                                                                                                \
    "node.chips=4,link.gb_per_s=1,link.efficiency=1,link.latency_us=10,link.reduce_gb_per_s=0,"              \
    "network.gb_per_s=0.1,network.latency_us=100,collective.startup_us=0,collective.copy_gb_per_s=0,"        \
    "collective.protocols=0"

typedef struct {
    Machine machine;
    Problem problem;
    Schedule schedule;
    Job job;
} Case;

static Error error;

static void case_open(Case *made, const char *machine, const char *keys, const char *problem,
                      const char *schedule) {
    made->schedule = schedule_empty();
    made->job = (Job){&made->machine, &made->problem};
    assert_ok(machine_open(machine, &made->machine, &error), error);
    assert_ok(machine_override(&made->machine, keys, &error), error);
    assert_ok(problem_parse(problem, &made->problem, &error), error);
    assert_ok(schedule_parse(made->machine.family, schedule, &made->schedule, &error), error);
}

static Result run_as(const char *machine, const char *keys, const char *problem, const char *schedule,
                     bool exact) {
    Case made;
    Result result;
    case_open(&made, machine, keys, problem, schedule);
    assert_ok(evaluate_schedule(&made.job, &made.schedule, &(SimOptions){.exact = exact}, &result, &error),
              error);
    machine_close(&made.machine);
    return result;
}

static Result run(const char *keys, const char *problem, const char *schedule) {
    return run_as("h100", keys, problem, schedule, false);
}

TEST(each_algorithm_takes_what_its_messages_do) {
    static const struct {
        const char *keys, *problem, *schedule;
        double time_us;
    } cases[] = {
        {PLAIN, "collective=all_gather bytes=4000 chips=4", "", 3 * (10 + 1)},
        {PLAIN, "collective=all_reduce bytes=4000 chips=4", "", 6 * (10 + 1)},
        {PLAIN, "collective=reduce_scatter bytes=4000 chips=4", "algorithm=tree", 10 + 2 + 10 + 1},
        {PLAIN, "collective=all_gather bytes=4000 chips=4", "algorithm=direct", 10 + 3},
        {PLAIN, "collective=all_to_all bytes=4000 chips=4", "", 2 * 10 + 3},
        {PLAIN, "collective=send bytes=4000 chips=5", "", 2 * 100 + 40},
        /* Four chunks follow each other over three hops. */
        {PLAIN, "collective=broadcast bytes=80000 chips=4", "", (4 + 2) * (10 + 20)},
        /* A ring has one of a chip's three direct links. */
        {PLAIN ",link.topology=direct", "collective=all_gather bytes=4000 chips=4", "algorithm=ring",
         3 * (10 + 3)},
        {PLAIN ",link.topology=direct", "collective=all_gather bytes=4000 chips=4", "", 10 + 3},
        {PLAIN ",link.topology=pcie,link.host_gb_per_s=1", "collective=all_gather bytes=4000 chips=4", "",
         3 * (10 + 4)},
        /* Sixteen chunks go up at half the links' rate, and the last comes down. */
        {PLAIN ",link.reduce_gb_per_s=0.5", "collective=all_reduce bytes=16000 chips=4", "algorithm=switch",
         25 + 17 * 2},
        /* Four rails take an eighth each, and then each node gathers. */
        {PLAIN, "collective=all_gather bytes=8000 chips=8", "chunks=1", 100 + 10 + 3 * (10 + 2)},
        /* Two chips share the one link up from their leaf switch. */
        {PLAIN ",node.chips=2,network.leaf_chips=2,network.taper=2",
         "collective=all_gather bytes=4000 chips=4", "chunks=1", 100 + 20 + 10 + 2},
        /* Each of three nodes in a ring has two links. */
        {PLAIN ",node.chips=1,network.topology=torus", "collective=all_gather bytes=3000 chips=3",
         "between_nodes=ring", 2 * (100 + 20)},
        {PLAIN ",collective.protocols=1", "collective=all_gather bytes=4000 chips=4", "protocol=ll",
         3 * (10 + 2)},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Result result = run(cases[i].keys, cases[i].problem, cases[i].schedule);
        if (fabs(result.time_us - cases[i].time_us) > 0.02)
            fail_msg("case %d takes %g us, not %g", i, result.time_us, cases[i].time_us);
    }
}

TEST(the_best_algorithm_and_protocol_follow_the_size) {
    const Result small = run("", "collective=all_reduce bytes=1024 chips=8", "");
    const Result large = run("", "collective=all_reduce bytes=512MiB chips=8", "");
    assert_int_equal(small.schedule.way[WAY_ALGORITHM], ALGORITHM_RING);
    assert_int_equal(small.schedule.way[WAY_PROTOCOL], PROTOCOL_LL);
    assert_int_equal(large.schedule.way[WAY_ALGORITHM], ALGORITHM_SWITCH);
    const Result chunked = run("", "collective=all_reduce bytes=1GiB chips=32", "");
    assert_true(chunked.time_us <
                0.7 * run("", "collective=all_reduce bytes=1GiB chips=32", "chunks=1").time_us);
}

#define CUBE "gemm=2048x2048x2048 dtype=bf16 chips=4"
#define FAST PLAIN ",link.gb_per_s=100"
#define SQUARE "grid_m=2,grid_n=2,panel=512"

TEST(a_products_time_is_computing_and_exposed_communication) {
    /* For each panel, a chip sends half of a block of A and half of one of B, which is 1 MiB. */
    const double exchange_us = 10 + 1048576 / 1e5;
    const Result serial = run(FAST, CUBE, SQUARE ",exchange=gather,lookahead=0");
    const Result ahead =
        run(FAST ",link.latency_us=0,link.gb_per_s=1000", CUBE, SQUARE ",exchange=gather,lookahead=1");
    assert_within_percent(serial.time_us - serial.ranks.compute_us, 4 * exchange_us, 0.1);
    assert_within_percent(ahead.time_us - ahead.ranks.compute_us, 1048576 / 1e6, 1);
    assert_within_percent(serial.ranks.sent_bytes, 16 * 1048576, 1e-9);
    assert_within_percent(serial.sim.counters.of[COUNTER_FMAS], pow(2048, 3), 0.1);
    assert_within_percent(serial.energy.part_joules[ENERGY_LINKS], 16 * 1048576 * 80e-12, 1e-9);

    const Result one = run("", "gemm=512x2048x2048 dtype=bf16", "");
    const Result four = run("", CUBE " placement=local", "grid_m=4");
    assert_within_percent(four.time_us, one.time_us, 1e-9);
    assert_within_percent(four.energy.joules, 4 * one.energy.joules, 1e-6);
    assert_true(four.caveats & CAVEAT_OWN_OPERANDS);
}

TEST(data_that_starts_on_one_cluster_crosses_their_links) {
    const char *problem = "gemm=1024x1024x1024 dtype=fp64 placement=root";
    const Result result = run_as("mt3000", "", problem, "grid_m=4,panel=1024", false);
    /* Three quarters of C come back through the first cluster's one link, of 10 GB/s. */
    assert_true(result.time_us - result.ranks.compute_us > 0.75 * 8 * 1024 * 1024 / 1e4);
    assert_int_equal(result.ranks.count, 4);
    assert_int_equal(run_as("mt3000", "cluster_link.gb_per_s=0.01", problem, "", false).ranks.count, 1);
}

TEST(messages_keep_to_the_rate_of_main_memory) {
    static const char *const ways[] = {"algorithm=ring", "algorithm=direct", "algorithm=switch"};
    for (int i = 0; i < COUNT_OF(ways); i++) /* each chip reads its buffer and writes it, at the least */
        assert_true(run("dram.gb_per_s=1", "collective=all_reduce bytes=1000000 chips=4", ways[i]).time_us >=
                    2000);
    const Result from_root = run_as("mt3000", "network.gb_per_s=1000",
                                    "gemm=65536x32x32 dtype=fp64 placement=root chips=4", "grid_m=16", false);
    assert_true(from_root.time_us >= 0.99 * 2 * 65536 * 32 * 8 / 30e3);
}

TEST(a_ragged_rank_takes_its_own_time) {
    const Result shared =
        run("", "gemm=512x8191x1024 dtype=bf16 chips=2 placement=local", "grid_n=2,kernel=specialized");
    assert_within_percent(shared.time_us, run("", "gemm=512x4095x1024 dtype=bf16", "").time_us, 1e-6);
}

TEST(nodes_give_equal_numbers_of_chips) {
    const Result six = run(PLAIN, "collective=all_gather bytes=6000 chips=6", "chunks=1");
    assert_within_percent(six.time_us, 100 + 10 + 2 * (10 + 2), 0.01);
    assert_true(six.caveats & CAVEAT_PARTS_OF_NODES);
    assert_true(run(PLAIN, "collective=all_gather bytes=5000 chips=5", "").caveats & CAVEAT_UNEVEN_NODES);
    assert_within_percent(
        run(PLAIN ",link.topology=pcie,network.gb_per_s=50", "collective=send bytes=4000 chips=8", "")
            .time_us,
        2 * 100 + 4, 0.01);
}

TEST(folded_panels_agree_with_all_of_them) {
    const char *problem = "gemm=2048x2048x12288 dtype=bf16 chips=64";
    const char *schedule = "grid_m=8,grid_n=8,exchange=gather,panel=64,lookahead=0,between_nodes=ring";
    const Result folded = run_as("a100-sxm", "", problem, schedule, false),
                 all = run_as("a100-sxm", "", problem, schedule, true);
    assert_true(folded.caveats & CAVEAT_FOLDED_PANELS);
    assert_within_percent(folded.time_us, all.time_us, 1);
    assert_within_percent(folded.ranks.sent_bytes, all.ranks.sent_bytes, 1e-6);
    assert_within_percent(folded.energy.joules, all.energy.joules, 1);
}

TEST(the_tuner_splits_what_is_cheapest_to_move) {
    static const struct {
        const char *problem;
        int axis;
    } cases[] = {{"gemm=65536x256x256 dtype=bf16 chips=4", WAY_GRID_M},
                 {"gemm=256x65536x256 dtype=bf16 chips=4", WAY_GRID_N},
                 {"gemm=256x256x65536 dtype=bf16 chips=4", WAY_GRID_K}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Case made;
        Result best, again;
        case_open(&made, "h100", "link.gb_per_s=10", cases[i].problem,
                  "tile_m=128,tile_n=128,kernel=multistage");
        assert_ok(best_result(&made.job, &(TuneOptions){.fixed = made.schedule, .top = 1}, 1, &best, &error),
                  error);
        assert_int_equal(best.schedule.way[cases[i].axis], 4);
        assert_ok(evaluate_schedule(&made.job, &best.schedule, &(SimOptions){0}, &again, &error), error);
        assert_true(again.time_us == best.time_us);
        machine_close(&made.machine);
    }
}

TEST(no_family_has_a_key_of_a_way) {
    for (int i = 0; family_at(i); i++)
        for (int key = 0; key < WAY_KEY_COUNT; key++)
            assert_int_equal(keys_find(family_at(i)->schedule_keys, "", way_keys.keys[key].name, NULL), -1);
}

/* ---- On numbers ---- */

typedef enum { DAMAGE_NONE, DAMAGE_PIECE, DAMAGE_ORDER } Damage;

static void write_script(const Case *made, const int32_t *way, Script *script) {
    if (made->problem.kind == PROBLEM_COLLECTIVE) {
        call_write(&made->problem.distribution, way_chunks(way), script);
        return;
    }
    const RankGrid grid = grid_make(&made->problem, way);
    ProductWriter writer = {&grid};
    assert_ok(product_open(&writer, &error), error);
    for (int64_t panel = 0; panel < grid.panels; panel++)
        product_write_panel(&writer, script, panel);
    product_write_end(&writer, script);
    product_close(&writer);
}

/* Verifies one of the ways that keep the schedule, picked by `pick`. */
static bool is_right(const Case *made, int64_t pick, Damage damage) {
    Fabric fabric;
    Ways list;
    assert_ok(fabric_make(&made->job, NULL, &fabric, &error), error);
    assert_ok(ways_list(&made->job, &fabric, made->schedule.way, &list, &error), error);
    Deeds deeds = {0};
    Script script = script_start(&fabric, list.ways[pick % list.count].value);
    script.witness = deeds_add;
    script.context = &deeds;
    write_script(made, list.ways[pick % list.count].value, &script);
    for (int64_t i = deeds.count - 1; i >= 0 && damage != DAMAGE_NONE; i--) {
        Deed *deed = &deeds.all[i];
        if (deed->kind != DEED_ADD)
            continue;
        if (damage == DAMAGE_PIECE)
            deed->piece.taken.count--;
        else
            script.program.steps[deed->step].after[0] = script.program.steps[deed->step].after[1] = NO_STEP;
        break;
    }
    RankVerdict verdict;
    const bool ok = verify_deeds(&made->problem, &script, &deeds, NULL, &verdict, &error);
    program_free(&script.program);
    free(deeds.all);
    ways_free(&list);
    return ok;
}

static const char *one_of(uint64_t *random, const char *const *words, int count) {
    return words[random_below(random, count)];
}

#define ONE_OF(random, ...)                                                                                  \
    one_of(random, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

TEST(random_collectives_and_products_are_right_on_numbers) {
    uint64_t random = 17;
    Case made;
    for (int family = 0; family < 2; family++) {
        case_open(&made, family ? "mt3000" : "h100", "link.gb_per_s=100", "gemm=1x1x1", "");
        for (int i = 0; i < 150; i++) {
            char problem[200], schedule[200];
            const int chips = 2 + (int)random_below(&random, family ? 5 : 17);
            const char *collective = ONE_OF(&random, "all_reduce", "all_gather", "reduce_scatter",
                                            "broadcast", "all_to_all", "send");
            const bool is_direct = !strcmp(collective, "send") || !strcmp(collective, "all_to_all");
            if (i % 2)
                snprintf(problem, sizeof problem, "collective=%s chips=%d bytes=%d", collective, chips,
                         1 + (int)random_below(&random, 300));
            else
                snprintf(problem, sizeof problem, "gemm=%dx%dx%d batch=%s beta=%s placement=%s chips=%d",
                         18 + (int)random_below(&random, 9), 18 + (int)random_below(&random, 9),
                         9 + (int)random_below(&random, 40), ONE_OF(&random, "1", "1", "2"),
                         ONE_OF(&random, "0", "1"), ONE_OF(&random, "spread", "spread", "root", "local"),
                         chips);
            snprintf(schedule, sizeof schedule, "algorithm=%s,between_nodes=%s,%s=%d",
                     i % 2 && is_direct ? "direct" : ONE_OF(&random, "ring", "tree", "direct"),
                     i % 2 && is_direct ? "direct" : ONE_OF(&random, "ring", "tree", "direct"),
                     i % 2 ? "chunks" : "panel", 3 + (int)random_below(&random, 9));
            made.schedule = schedule_empty();
            made.machine.value[MACHINE_FABRIC_KEYS + NODE_CHIPS] = 1 + (double)random_below(&random, 4);
            assert_ok(problem_parse(problem, &made.problem, &error), error);
            assert_ok(schedule_parse(made.machine.family, schedule, &made.schedule, &error), error);
            if (!is_right(&made, random_below(&random, 100000), DAMAGE_NONE))
                fail_msg("%s with %s: %s", problem, schedule, error.message);
        }
        machine_close(&made.machine);
    }
}

TEST(a_lost_element_or_a_missing_wait_is_found) {
    static const char *const cases[][2] = {{"collective=all_reduce bytes=100 chips=4", "algorithm=ring"},
                                           {"gemm=20x20x20 chips=4", "grid_k=4"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Case made;
        case_open(&made, "h100", "", cases[i][0], cases[i][1]);
        assert_true(is_right(&made, 0, DAMAGE_NONE));
        assert_false(is_right(&made, 0, DAMAGE_PIECE));
        assert_false(is_right(&made, 0, DAMAGE_ORDER));
        assert_contains(error.message, "which should be");
        machine_close(&made.machine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_algorithm_takes_what_its_messages_do),
        cmocka_unit_test(the_best_algorithm_and_protocol_follow_the_size),
        cmocka_unit_test(a_products_time_is_computing_and_exposed_communication),
        cmocka_unit_test(data_that_starts_on_one_cluster_crosses_their_links),
        cmocka_unit_test(messages_keep_to_the_rate_of_main_memory),
        cmocka_unit_test(a_ragged_rank_takes_its_own_time),
        cmocka_unit_test(nodes_give_equal_numbers_of_chips),
        cmocka_unit_test(folded_panels_agree_with_all_of_them),
        cmocka_unit_test(the_tuner_splits_what_is_cheapest_to_move),
        cmocka_unit_test(no_family_has_a_key_of_a_way),
        cmocka_unit_test(random_collectives_and_products_are_right_on_numbers),
        cmocka_unit_test(a_lost_element_or_a_missing_wait_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
