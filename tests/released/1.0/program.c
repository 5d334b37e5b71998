/* A user's program, written against the header of 1.0 beside it. It calls every function there. Do not edit
 * either file: they must build and run with every later 1.x. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilesim.h>

#define EXPECT(condition) expect(condition, #condition)

static void expect(bool holds, const char *condition) {
    if (holds)
        return;
    fprintf(stderr, "not so: %s\n", condition);
    exit(1);
}

int main(void) {
    static const char problem[] = "gemm=200x136x96 dtype=fp16";
    TilesimError error;
    EXPECT(strncmp(tilesim_version(), "1.", 2) == 0 && tilesim_model_version() >= 1);
    EXPECT(tilesim_builtin_machine(0) != NULL);
    EXPECT(!tilesim_machine_open("mi1000", &error) && error.kind == TILESIM_BAD_INPUT);
    EXPECT(strstr(error.message, "mi100") != NULL);

    TilesimMachine *machine = tilesim_machine_open("mi100", &error);
    EXPECT(machine && tilesim_machine_set(machine, "cores=7", &error));
    EXPECT(tilesim_machine_number(machine, "cores") == 7);
    TilesimResult *run = tilesim_run(machine, problem, "tile_k=32", NULL, &error);
    EXPECT(run && strcmp(tilesim_result_text(run, "overrides"), "cores=7") == 0);

    TilesimOptions *options = tilesim_options_create("top=2,jobs=1", &error);
    TilesimResult *tuning = tilesim_tune(machine, problem, "tile_k=32", options, &error);
    EXPECT(tuning && tilesim_result_number(tuning, "best.cycles") > 0);
    EXPECT(tilesim_result_number(tuning, "best.time_us") <= tilesim_result_number(run, "time_us"));
    char *json = tilesim_result_json(tuning);
    EXPECT(json && strstr(json, "\"top\""));
    free(json);

    tilesim_options_cancel(options);
    TilesimResult *so_far = tilesim_tune(machine, problem, NULL, options, &error);
    EXPECT(so_far ? tilesim_result_number(so_far, "stopped_early") == 1 : error.kind == TILESIM_CANCELLED);

    tilesim_result_free(so_far);
    tilesim_result_free(tuning);
    tilesim_result_free(run);
    tilesim_options_free(options);
    tilesim_machine_close(machine);
    return 0;
}
