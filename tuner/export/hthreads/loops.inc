/* ---- Loops and tiles ---- */

enum { DIM_BATCH, DIM_M, DIM_N, DIM_K, DIMS };

typedef struct {
    long start, length;
} Range;

typedef struct {
    Range range[DIMS];
    bool exists; /* false past the end of the loops */
    bool idle;   /* this core has no work in this round */
} Tile;

/* How a loop's tiles are dealt: each round gives one to each of `ways` places. */
typedef struct {
    long ways, place;
    long edge;  /* the size of the tiles of a last, short round, if they cover it */
    bool meets; /* the loop holds a barrier, so a core without a tile still goes round */
} Deal;

typedef struct Loop {
    const struct Loop *outer;
    int depth, dim;
    long size;
    Deal deal;
    long index, trips;
    Tile tile;
} Loop;

static inline long least(long a, long b) {
    return a < b ? a : b;
}

static inline Range range_of(const Loop *loop, long index) {
    const Range outer = loop->outer->tile.range[loop->dim];
    const long done = index * loop->size * loop->deal.ways;
    const long left = outer.length - done;
    const long size = loop->deal.edge * loop->deal.ways >= left ? loop->deal.edge : loop->size;
    const long skipped = least(loop->deal.place * size, left);
    return (Range){outer.start + done + skipped, least(size, left - skipped)};
}

static inline void seek(Loop *loop, long index) {
    loop->index = index;
    if (index < loop->trips) {
        loop->tile = loop->outer->tile;
        loop->tile.range[loop->dim] = range_of(loop, index);
        loop->tile.idle |= loop->tile.range[loop->dim].length == 0;
    }
}

static inline bool more(const Loop *loop) {
    return loop->index < loop->trips;
}

static inline void next(Loop *loop) {
    seek(loop, loop->index + 1);
}

static inline Loop dealt_loop(const Loop *outer, int dim, long size, Deal deal) {
    Loop loop = {.outer = outer, .depth = outer->depth + 1, .dim = dim, .size = size, .deal = deal};
    loop.trips = (outer->tile.range[dim].length + size * deal.ways - 1) / (size * deal.ways);
    if (loop.trips > 0 && !deal.meets && range_of(&loop, loop.trips - 1).length == 0)
        loop.trips--;
    seek(&loop, 0);
    return loop;
}

static inline Loop plain_loop(const Loop *outer, int dim, long size) {
    return dealt_loop(outer, dim, size, (Deal){.ways = 1});
}

/* Whether this is the first pass through `loop` in this iteration of `within`. */
static inline bool is_first(const Loop *loop, const Loop *within) {
    while (loop != within && loop->index == 0)
        loop = loop->outer;
    return loop == within;
}

/* The tile `passes` passes through `loop` from now, inside this iteration of `within`, as the loops m, n
 * and k cut it. */
static inline Tile wide_tile_ahead(int passes, const Loop *loop, const Loop *within, const Loop *m,
                                   const Loop *n, const Loop *k) {
    Loop nest[DEPTH + 1];
    for (const Loop *level = loop; level; level = level->outer) {
        nest[level->depth] = *level;
        nest[level->depth].outer = level->outer ? &nest[level->depth - 1] : NULL;
    }
    for (int depth = loop->depth; passes > 0;) {
        if (depth == within->depth)
            return (Tile){.exists = false};
        next(&nest[depth]);
        for (; depth < loop->depth && more(&nest[depth]); depth++)
            nest[depth + 1] =
                dealt_loop(&nest[depth], nest[depth + 1].dim, nest[depth + 1].size, nest[depth + 1].deal);
        if (more(&nest[depth]))
            passes--;
        else
            depth--;
    }
    Tile tile = nest[loop->depth].tile;
    tile.range[DIM_M] = nest[m->depth].tile.range[DIM_M];
    tile.range[DIM_N] = nest[n->depth].tile.range[DIM_N];
    tile.range[DIM_K] = nest[k->depth].tile.range[DIM_K];
    return tile;
}

static inline Tile tile_ahead(int passes, const Loop *loop, const Loop *within) {
    return wide_tile_ahead(passes, loop, within, loop, loop, loop);
}
