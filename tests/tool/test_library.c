/* The public header, as a program that knows nothing else uses it. */
#include "tests/cli/shell.h"
#include "tool/include/tilesim.h"

#include <pthread.h>

enum { THREADS = 4 };
static const char problem[] = "gemm=200x136x96 dtype=fp16";

static TilesimMachine *opened(void) {
    TilesimError error;
    TilesimMachine *machine = tilesim_machine_open("mi100", &error);
    assert_ok(machine, error);
    return machine;
}

static void assert_same_as_command(const TilesimResult *result, const char *command) {
    char *text = tilesim_result_json(result);
    json_t *ours = json_loads(text, 0, NULL);
    json_t *theirs = shell_json(0, command);
    assert_true(json_equal(ours, theirs));
    json_decref(theirs);
    json_decref(ours);
    free(text);
}

TEST(a_run_is_what_the_command_prints) {
    TilesimError error;
    TilesimMachine *machine = opened();
    assert_ok(tilesim_machine_set(machine, "cores=7", &error), error);
    assert_ok(tilesim_machine_set(machine, "dram.gb_per_s=20.5", &error), error);
    TilesimOptions *options = tilesim_options_create("exact=1", &error);
    TilesimResult *result = tilesim_run(machine, problem, "tile_m=64", options, &error);
    assert_ok(result, error);
    tilesim_options_free(options);
    tilesim_machine_close(machine);
    assert_same_as_command(result,
                           "tilesim run --machine mi100 --set cores=7 --set dram.gb_per_s=20.5 --exact "
                           "--gemm 200x136x96 --dtype fp16 --schedule tile_m=64 --format json");
    assert_in_range(tilesim_result_number(result, "breakdown.compute"), 1,
                    tilesim_result_number(result, "cycles"));
    assert_true(tilesim_result_number(result, "exact") == 1);
    assert_true(isnan(tilesim_result_number(result, "cycles.nothing")));
    assert_string_equal(tilesim_result_text(result, "machine"), "mi100");
    assert_null(tilesim_result_text(result, "cycles"));
    tilesim_result_free(result);
}

TEST(a_search_is_what_the_command_prints) {
    TilesimError error;
    TilesimMachine *machine = opened();
    TilesimOptions *options = tilesim_options_create("top=2,confirm=1", &error);
    TilesimResult *result = tilesim_tune(machine, problem, "tile_k=32", options, &error);
    assert_ok(result, error);
    assert_same_as_command(result,
                           "tilesim tune --machine mi100 --gemm 200x136x96 --dtype fp16 --fix tile_k=32 "
                           "--top 2 --format json");
    assert_contains(tilesim_result_text(result, "top.1.schedule"), "tile_k=32");
    assert_null(tilesim_result_text(result, "top.2.schedule"));
    tilesim_result_free(result);
    tilesim_options_free(options);
    tilesim_machine_close(machine);
}

TEST(failures_have_a_kind_and_change_nothing) {
    TilesimError error;
    assert_null(tilesim_machine_open("mi1000", &error));
    assert_contains(error.message, "did you mean 'mi100'?");
    assert_null(tilesim_options_create("job=2", NULL));
    assert_null(tilesim_builtin_machine(-1));
    assert_null(tilesim_builtin_machine(1000));
    TilesimMachine *machine = opened();
    assert_false(tilesim_machine_set(machine, "cores=7,clock_mhz=0", &error));
    assert_true(tilesim_machine_number(machine, "cores") == 120);
    assert_null(tilesim_run(machine, "gemm=0x1x1", NULL, NULL, &error));
    assert_int_equal(error.kind, TILESIM_BAD_INPUT);
    assert_null(tilesim_run(machine, problem, "tile_m=1024,tile_n=1024", NULL, &error));
    assert_int_equal(error.kind, TILESIM_REFUSED);
    TilesimOptions *options = tilesim_options_create("exact=1", &error);
    tilesim_options_cancel(options);
    assert_null(tilesim_run(machine, "gemm=65536x65536x65536", NULL, options, &error));
    assert_int_equal(error.kind, TILESIM_CANCELLED);
    tilesim_options_free(options);
    tilesim_machine_close(machine);
}

typedef struct {
    const TilesimMachine *machine;
    double cycles;
} Share;

static void *run_share(void *argument) {
    Share *share = argument;
    TilesimResult *result = tilesim_tune(share->machine, problem, "tile_k=32", NULL, NULL);
    share->cycles = result ? tilesim_result_number(result, "best.cycles") : NAN;
    tilesim_result_free(result);
    return NULL;
}

TEST(threads_share_a_machine) {
    TilesimMachine *machine = opened();
    pthread_t threads[THREADS];
    Share shares[THREADS];
    for (int i = 0; i < THREADS; i++) {
        shares[i].machine = machine;
        assert_int_equal(pthread_create(&threads[i], NULL, run_share, &shares[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_true(shares[i].cycles == shares[0].cycles);
    }
    tilesim_machine_close(machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_what_the_command_prints),
        cmocka_unit_test(a_search_is_what_the_command_prints),
        cmocka_unit_test(failures_have_a_kind_and_change_nothing),
        cmocka_unit_test(threads_share_a_machine),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
