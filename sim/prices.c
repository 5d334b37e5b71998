#include "sim/run.h"

#include <string.h>

/* Far above any real cost, and low enough that sums cannot overflow between two looks at the clock. */
#define MOST_AT_ONCE 1e15

static int64_t whole(Run *run, double amount) {
    if (amount >= 0 && amount < MOST_AT_ONCE)
        return (int64_t)(amount + 0.5);
    run->failed =
        !error_set(run->error, ERROR_INPUT, "one statement may take %g cycles or bytes; this takes %g",
                   MOST_AT_ONCE, amount);
    return 0;
}

static void ask_model(Run *run, const Statement *statement, const Tile *tile, RoundedPrice *price) {
    Price cost = {.unit = NO_UNIT, .queue = NO_UNIT};
    if (statement->op == OP_BARRIER)
        cost.cause = CAUSE_SYNCHRONISATION;
    run->platform->price(run->platform->model, statement, tile, &cost);
    *price = (RoundedPrice){.cycles = whole(run, cost.cycles),
                            .unit_cycles = whole(run, cost.unit_cycles),
                            .queue_cycles = whole(run, cost.queue_cycles),
                            .latency_cycles = whole(run, cost.latency_cycles),
                            .cause = cost.cause,
                            .wait_cause = cost.wait_cause,
                            .unit = cost.unit,
                            .queue = cost.queue,
                            .leg_count = cost.leg_count,
                            .dram_read_bytes = cost.dram_read_bytes,
                            .dram_write_bytes = cost.dram_write_bytes};
    for (int i = 0; i < cost.leg_count; i++) {
        price->routes[i] = cost.legs[i].route;
        price->bytes[i] = whole(run, cost.legs[i].bytes);
    }
}

const RoundedPrice *run_price(Run *run, const Statement *statement, const Tile *tile) {
    static const RoundedPrice nothing = {.unit = NO_UNIT, .queue = NO_UNIT};
    if (tile->idle)
        return &nothing;
    const int64_t key[DIM_COUNT] = {2 * tile->range[DIM_BATCH].length + tile->fresh,
                                    tile->range[DIM_M].length, tile->range[DIM_N].length,
                                    tile->range[DIM_K].length};
    PriceCache *cache = &run->prices[statement - run->trace->statements];
    for (int i = 0; i < cache->count && i < PRICES_KEPT; i++)
        if (memcmp(cache->keys[i], key, sizeof key) == 0)
            return &cache->prices[i];
    if (cache->count == 2 * PRICES_KEPT)
        cache->count = PRICES_KEPT;
    const int slot = cache->count++ % PRICES_KEPT;
    memcpy(cache->keys[slot], key, sizeof key);
    ask_model(run, statement, tile, &cache->prices[slot]);
    return &cache->prices[slot];
}
