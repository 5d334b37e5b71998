/* A search of one's own: climbs from a poor tile by doubling or halving one size at a time, and compares
 * where it ends with tilesim's tuner.
 *
 *     cc climb.c $(pkg-config --cflags --libs tilesim) -o climb && ./climb h100
 */
#include <tilesim.h>

#include <math.h>
#include <stdio.h>

enum { TILE_M, TILE_N, TILE_K, SIZE_COUNT };

typedef struct {
    int size[SIZE_COUNT];
    double time_us;
} Point;

static const char problem[] = "gemm=2048x2048x2048 dtype=fp32";

/* An illegal schedule takes for ever. */
static Point simulate(const TilesimMachine *machine, Point point) {
    char schedule[96];
    snprintf(schedule, sizeof schedule, "kernel=simt,tile_m=%d,tile_n=%d,tile_k=%d", point.size[TILE_M],
             point.size[TILE_N], point.size[TILE_K]);
    TilesimResult *result = tilesim_run(machine, problem, schedule, NULL, NULL);
    point.time_us = result ? tilesim_result_number(result, "time_us") : INFINITY;
    tilesim_result_free(result);
    return point;
}

static Point best_neighbour(const TilesimMachine *machine, Point from) {
    Point best = from;
    for (int move = 0; move < 2 * SIZE_COUNT; move++) {
        Point next = from;
        int *size = &next.size[move / 2];
        *size = move % 2 ? *size * 2 : *size / 2;
        next = simulate(machine, next);
        if (next.time_us < best.time_us)
            best = next;
    }
    return best;
}

static void climb(const TilesimMachine *machine) {
    Point here = simulate(machine, (Point){{32, 32, 16}, 0});
    for (;;) {
        printf("%3d x %3d x %3d  %8.1f us\n", here.size[TILE_M], here.size[TILE_N], here.size[TILE_K],
               here.time_us);
        const Point next = best_neighbour(machine, here);
        if (next.time_us >= here.time_us)
            return;
        here = next;
    }
}

int main(int argc, char **argv) {
    TilesimError error;
    TilesimMachine *machine = tilesim_machine_open(argc > 1 ? argv[1] : "h100", &error);
    TilesimResult *tuned = machine ? tilesim_tune(machine, problem, "kernel=simt", NULL, &error) : NULL;
    const int status = tuned ? 0 : 1;
    if (tuned) {
        climb(machine);
        printf("the tuner:       %8.1f us with %s\n", tilesim_result_number(tuned, "best.time_us"),
               tilesim_result_text(tuned, "best.schedule"));
    } else {
        fprintf(stderr, "climb: %s\n", error.message);
    }
    tilesim_result_free(tuned);
    tilesim_machine_close(machine);
    return status;
}
