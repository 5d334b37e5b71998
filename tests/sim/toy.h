/* A toy chip for cycle counts that can be worked out by hand.
 *
 * A copy holds its actor for 10 cycles, waits 100, and then sends 8 bytes an element over a bus of 64 bytes a
 * cycle and, if the toy has them, a port of 16 for each two sites. A product takes a cycle for each 16 FMAs,
 * on a unit that the blocks of a site share. A barrier takes 5. */
#ifndef TESTS_SIM_TOY_H
#define TESTS_SIM_TOY_H

#include "sim/sim.h"
#include "tests/check.h"

#include <stdio.h>

typedef struct {
    int64_t m, n, k;
    bool has_ports;
    int sites, slots; /* with a grid */
    int channels;
    Trace trace;
    int64_t tiles;
} Toy;

enum { TOY_BUS, TOY_PORT, TOY_PIPE, TOY_WAIT = CAUSE_FIRST_OWN };

static inline void toy_price(void *model, const Statement *statement, const Tile *tile, Price *cost) {
    const Toy *toy = model;
    if (statement->op == OP_BARRIER) {
        cost->cycles = 5;
    } else if (statement->op == OP_COMPUTE) {
        cost->cycles =
            (double)(tile->range[DIM_M].length * tile->range[DIM_N].length * tile->range[DIM_K].length) / 16;
        cost->unit = TOY_PIPE;
        cost->unit_cycles = cost->cycles;
    } else if (statement->op == OP_COPY && !tile->fresh) {
        const Operand operand = statement_operand(&toy->trace, statement);
        const int64_t elements =
            tile->range[operand_row_dim(operand)].length * tile->range[operand_column_dim(operand)].length;
        cost->cycles = 10;
        cost->cause = CAUSE_STARTUP;
        cost->latency_cycles = 100;
        cost->wait_cause = TOY_WAIT;
        cost->dram_read_bytes = 8 * (double)elements;
        price_add_leg(cost, toy->has_ports, 8 * (double)elements);
    }
}

static inline int64_t toy_trips(void *model, int site, int slot) {
    const Toy *toy = model;
    const int64_t places = (int64_t)toy->sites * toy->slots;
    return (toy->tiles + places - 1 - ((int64_t)slot * toy->sites + site)) / places;
}

/* `actors` is the trace's 'actors' or 'grid' line, and `roles` what follows its declarations. */
static inline bool toy_run(Toy *toy, const char *actors, const char *roles, SimOptions options,
                           SimResult *result, Error *error) {
    const bool has_grid = actors[0] == 'g';
    char source[4096];
    snprintf(source, sizeof source,
             "tilesim-trace 1\nfamily toy\nproblem toy\n%s\n"
             "buffer a operand=A memory=x slots=2 bytes=1 element_bytes=8\n"
             "buffer b operand=B memory=x bytes=1 element_bytes=8\n"
             "buffer c operand=C memory=x bytes=1 element_bytes=8\n"
             "buffer s operand=A memory=x slots=2 bytes=1 element_bytes=8 sharing=%s\n"
             "kernel f toy\n%s",
             actors, has_grid ? "queue" : "team", roles);
    assert_ok(trace_parse(source, "toy", &toy->trace, error), *error);
    Platform platform;
    platform_init(&platform);
    platform_add_link(&platform, "bus", 64, 0);
    platform_add_link(&platform, "port", 16, 2);
    platform_add_unit(&platform, "pipe");
    platform_add_route(&platform, (Route){1, {TOY_BUS}});
    platform_add_route(&platform, (Route){2, {TOY_BUS, TOY_PORT}});
    platform_add_cause(&platform, "bus_wait");
    const int64_t extent[DIM_COUNT] = {1, toy->m, toy->n, toy->k};
    memcpy(platform.extent, extent, sizeof extent);
    toy->tiles = has_grid ? grid_tile_count(&toy->trace.grid, extent) : 0;
    platform.sites = toy->sites;
    platform.slots = toy->slots;
    platform.channels = toy->channels > 0 ? toy->channels : platform.channels;
    platform.model = toy;
    platform.price = toy_price;
    platform.grid_trips = toy_trips;
    return sim_run(&toy->trace, &platform, &options, result, error);
}

#endif
