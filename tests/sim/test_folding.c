/* Folded runs against exact ones, on traces that no model would write. */
#include "tests/sim/toy.h"

#include <math.h>

enum { MOST_LOOPS = 4, MOST_COPIES = 12, MOST_STEPS = 3000, RANDOM_TRACES = 200 };

#define ONE_CORE "actors members=1\n"

/* Returns by how many percent the cycles differ, which may be no more than `most`. `actors` has the lines
 * before the buffers. */
static double expect_near_exact(Toy toy, const char *actors, const char *buffers, const char *body,
                                double most) {
    Text source = {0};
    text_printf(&source,
                "tilesim-trace 2\nfamily toy\naxis m 96\naxis n 64\naxis k 400\ntensor A[m,k] fp64\ntensor "
                "C[m,n] fp64\n%s"
                "buffer a[m,k] fp64 memory=x\nbuffer b[k,n] fp64 memory=x\nbuffer c[m,n] fp64 "
                "memory=x\n%srole one\n%send\n",
                actors, buffers, body);
    SimResult folded;
    SimResult exact;
    Error error;
    assert_ok(toy_run_text(&toy, text_string(&source), (SimOptions){0}, &folded, &error), error);
    assert_ok(toy_run_text(&toy, text_string(&source), (SimOptions){.exact = true}, &exact, &error), error);
    const double percent = 100 * fabs((double)folded.cycles / (double)exact.cycles - 1);
    if (percent > most)
        fail_msg("%.1f%% off on %d sites of %d slots, with %d channels:\n%s", percent, toy.sites, toy.slots,
                 toy.channels, text_string(&source));
    assert_within_percent(folded.dram_read_bytes, exact.dram_read_bytes, 0.01);
    assert_within_percent(folded.counters.of[COUNTER_FMAS], exact.counters.of[COUNTER_FMAS], 0.01);
    text_free(&source);
    return percent;
}

TEST(a_store_from_the_loop_before_ends_in_its_own_time) {
    expect_near_exact(
        (Toy){0}, ONE_CORE, "",
        "loop i over n size=64\n copy c -> C\nend\nloop j over k size=1\n copy A -> a\n wait a\nend\n", 0.1);
}

TEST(a_pace_that_rests_on_a_backlog_is_not_kept_up) {
    expect_near_exact(
        (Toy){.sites = 1, .slots = 1, .channels = 16}, "grid warps=1\nwork all m=1 n=1\n", "",
        "tiles\nloop i over k size=1\n copy c -> C\n drain c keep=7\n compute c += a * b\n end\nend\n", 0.1);
}

TEST(nor_is_that_of_a_loop_that_holds_another) {
    expect_near_exact((Toy){.sites = 1, .slots = 1, .channels = 16}, "grid warps=1\nwork all m=1 n=1\n", "",
                      "tiles\nloop i over k size=1\n copy c -> C\n drain c keep=7\n loop j over k size=1\n "
                      "compute c += a * b\n end\n end\nend\n",
                      0.1);
}

TEST(only_the_tiles_at_the_start_of_an_axis_are_fresh) {
    expect_near_exact((Toy){0}, ONE_CORE "work all m=4 k=100\n", "",
                      "tiles\n copy A -> a fresh=k\n wait a\nend\n", 0.1);
}

/* ---- Random nests ---- */

typedef struct {
    uint64_t seed;
    Text buffers, body;
    bool is_team;
    int copy_count, loop_count;
} Writer;

typedef struct {
    int depth;
    int64_t lengths[3], steps; /* of its tile along m, n and k, and how many iterations it may still hold */
    int ways;                  /* cores that have not been dealt different tiles */
} Scope;

static int64_t draw(Writer *writer, int64_t bound) {
    return random_below(&writer->seed, bound);
}

/* Each has a buffer of its own. */
static void write_copy(Writer *writer, int depth) {
    const int name = writer->copy_count;
    const int64_t ahead = depth > 0 ? draw(writer, 3) : 0;
    const char *fresh = writer->is_team && draw(writer, 6) == 0 ? " fresh=k" : "";
    if (name == MOST_COPIES)
        return;
    writer->copy_count++;
    if (draw(writer, 4) == 0) {
        text_printf(&writer->buffers, "buffer s%d[m,n] fp64 memory=x slots=3\n", name);
        text_printf(&writer->body, "copy s%d -> C\ndrain s%d keep=%d\n", name, name, (int)ahead);
        return;
    }
    text_printf(&writer->buffers, "buffer s%d[m,k] fp64 memory=x slots=3\n", name);
    if (ahead > 0)
        text_printf(&writer->body, "copy A -> s%d first ahead=0..%d%s\n", name, (int)ahead - 1, fresh);
    text_printf(&writer->body, "copy A -> s%d ahead=%d%s\nwait s%d\n", name, (int)ahead, fresh, name);
}

static void write_body(Writer *writer, Scope scope) {
    for (int64_t copies = draw(writer, 3); copies > 0; copies--)
        write_copy(writer, scope.depth);
    const bool is_leaf = scope.depth == MOST_LOOPS || scope.steps < 3;
    if (is_leaf)
        text_printf(&writer->body, "compute c += a * b\n");
    for (int loops = is_leaf ? 0 : 1 + (draw(writer, 4) == 0); loops > 0; loops--) {
        const int64_t axis = draw(writer, 3);
        const int ways = scope.ways % 2 == 0 && draw(writer, 2) ? 2 : 1;
        const int64_t size = ceil_div(scope.lengths[axis], ways * (1 + draw(writer, min64(scope.steps, 24))));
        Scope inner = scope;
        inner.depth++;
        inner.steps /= ceil_div(scope.lengths[axis], size * ways);
        inner.lengths[axis] = size;
        inner.ways /= ways;
        text_printf(&writer->body, "loop l%d over %c size=%d", writer->loop_count++, "mnk"[axis], (int)size);
        text_printf(&writer->body, ways > 1 ? " ways=2 stride=%d\n" : "\n", inner.ways);
        write_body(writer, inner);
        text_printf(&writer->body, "end\n");
    }
    if (draw(writer, 4) == 0)
        write_copy(writer, scope.depth);
}

static double difference_on_random_trace(uint64_t seed) {
    Writer writer = {seed, .is_team = seed % 2};
    const int members = 1 << draw(&writer, 3);
    Toy toy = {.sites = 2 + (int)draw(&writer, 3)};
    toy.slots = 1 + (int)draw(&writer, 3);
    toy.channels = 2 << draw(&writer, 4);
    char actors[32] = "grid warps=1\nwork all m=3\n";
    if (writer.is_team) {
        snprintf(actors, sizeof actors, "actors members=%d\n", members);
        write_body(&writer, (Scope){0, {96, 64, 400}, MOST_STEPS, members});
    } else {
        text_printf(&writer.body, "tiles\n");
        write_body(&writer, (Scope){1, {3, 64, 400}, MOST_STEPS / 16, 1});
        text_printf(&writer.body, "end\n");
    }
    const double percent =
        expect_near_exact(toy, actors, text_string(&writer.buffers), text_string(&writer.body), 2);
    text_free(&writer.buffers);
    text_free(&writer.body);
    return percent;
}

TEST(random_nests_fold_to_their_exact_times) {
    double sum = 0;
    for (uint64_t seed = 1; seed <= RANDOM_TRACES; seed++)
        sum += difference_on_random_trace(seed);
    assert_true(sum / RANDOM_TRACES < 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_from_the_loop_before_ends_in_its_own_time),
        cmocka_unit_test(a_pace_that_rests_on_a_backlog_is_not_kept_up),
        cmocka_unit_test(nor_is_that_of_a_loop_that_holds_another),
        cmocka_unit_test(only_the_tiles_at_the_start_of_an_axis_are_fresh),
        cmocka_unit_test(random_nests_fold_to_their_exact_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
