/* The state of one island's simulation, private to this folder.
 *
 * An actor has a clock of its own and may run ahead of the island's while it only spends time. Before it
 * touches what others can see at once (a unit, a queue), and at the end of each iteration, it sleeps until
 * the two clocks agree. That saves an event for most statements. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include "sim/layout.h"
#include "sim/sim.h"
#include "sim/timers.h"

/* A Price in whole cycles and bytes. */
typedef struct {
    int64_t cycles, unit_cycles, queue_cycles, latency_cycles;
    int cause, wait_cause, unit, queue;
    int leg_count, routes[PRICE_MOST_LEGS];
    int64_t bytes[PRICE_MOST_LEGS];
    double dram_read_bytes, dram_write_bytes;
} RoundedPrice;

enum { PRICES_KEPT = 4 };

/* A statement's prices for the tile sizes that it saw last. */
typedef struct {
    int count;
    int64_t keys[PRICES_KEPT][DIM_COUNT];
    RoundedPrice prices[PRICES_KEPT];
} PriceCache;

/* Whatever grows with every iteration, in one array so that a jump can scale it. */
enum {
    TALLY_CAUSES = 0,                                        /* cycles */
    TALLY_LOADS = PLATFORM_MOST_CAUSES,                      /* a unit's cycles, a link's weighted bytes */
    TALLY_DRAM_READ = TALLY_LOADS + PLATFORM_MOST_RESOURCES, /* weighted bytes */
    TALLY_DRAM_WRITE,
    TALLY_STARVED, /* cycles spent waiting for copies */
    TALLY_COUNT
};

typedef struct Actor Actor;
typedef struct Window Window;

typedef struct Transfer {
    struct Transfer *next;
    const Statement *statement;
    Actor *actor;
    int64_t issued_at, ready_at;
    int weight, wait_cause;
    int leg_count, routes[PRICE_MOST_LEGS];
    int64_t bytes[PRICE_MOST_LEGS];
} Transfer;

/* The copies into one buffer, or the stores from it. Only the first in line moves. */
typedef struct {
    Transfer *head, *tail;
    int64_t issued, completed;
    unsigned moving_legs;  /* a bit for each leg of `head` that is under way */
    const Statement *last; /* of the last transfer to start moving or to end, and when it did */
    int64_t last_at;
    int64_t last_sent_cycles; /* how long the legs of the last transfer to end were under way, added up */
    int64_t sent_cycles;      /* the same so far for `head` */
} Stream;

typedef struct {
    Actor *actors;
    int size;
    int arrived; /* at the barrier */
} Team;

typedef struct {
    int64_t free_at;
    const Actor *holder; /* the last to book it, and with what */
    const Statement *statement;
} Unit;

typedef enum { ACTOR_READY, ACTOR_ASLEEP, ACTOR_BLOCKED, ACTOR_FINISHED } ActorState;

struct Actor {
    ActorState state;
    const Statement *next, *end;
    int copies_done; /* of the present statement's range of copies */
    int64_t clock;
    int64_t active_at; /* when it last ran */
    int pending;       /* its transfers that have not ended */
    bool leads;
    int role, slot;
    const Site *site;
    Team *team;
    Unit *units;     /* its site's */
    Stream *streams; /* two a buffer: loads, then stores */
    Window *windows; /* one a depth */
    Actor *next_ready;
    int64_t waited[TRACE_MOST_BUFFERS], released[TRACE_MOST_BUFFERS];
    double tally[TALLY_COUNT];
    Cursor cursor;
};

typedef struct TransferBlock TransferBlock;

typedef struct {
    const Trace *trace;
    const Platform *platform;
    const SimOptions *options;
    Error *error;
    bool failed;
    int island;
    Layout layout;
    Engine *engine;
    int64_t now, engine_lag; /* the engine's clock stands still while it is idle and during jumps */
    int64_t events, flows_started;
    int flows_moving;
    int actor_count, stream_count, unfinished, depth;
    Actor *actors, *first_ready, *last_ready;
    Team *teams;
    Unit *units;
    Stream *streams;
    Timers timers; /* streams are numbered first, then actors */
    PriceCache *prices;
    unsigned releasers[TRACE_MOST_BUFFERS]; /* a bit for each role that releases the queue */
    Transfer *spare_transfers;
    TransferBlock *transfer_blocks;
    Timeline *timeline;
    /* Folding in time: */
    Window *windows;
    int disturbed_depth; /* the least depth at which anything has happened since the last look */
    int64_t epochs[TRACE_MOST_DEPTH + 1];
    int moving_at_depth[TRACE_MOST_DEPTH + 1];
} Run;

/* ---- run.c: setting up, and the event loop ---- */

/* The caller fills in the fields up to `island`, `layout` and `timeline`. Always free the run. */
bool run_prepare(Run *run);
bool run_to_end(Run *run);
void run_free(Run *run);
/* Counts an event, and now and then looks at the limits and the monitor. */
void run_count_event(Run *run);

/* Loops deeper than `depth` can no longer be taken to repeat what they have done so far. */
static inline void run_disturb(Run *run, int depth) {
    if (depth < run->disturbed_depth)
        run->disturbed_depth = depth;
}

static inline Stream *run_loads(const Run *run, const Actor *actor, int buffer) {
    const Actor *owner = trace_is_queue(run->trace, buffer) ? actor->team->actors : actor;
    return &owner->streams[2 * (ptrdiff_t)buffer];
}

static inline Stream *run_stores(const Actor *actor, int buffer) {
    return &actor->streams[2 * (ptrdiff_t)buffer + 1];
}

/* ---- interpreter.c ---- */

/* Runs the actor until it sleeps, blocks or finishes. */
void actor_resume(Run *run, Actor *actor);
/* Readies a blocked actor if what it waits for has happened, and charges the stall to `cause`. */
void actor_wake(Run *run, Actor *actor, int cause);
void actor_make_ready(Run *run, Actor *actor);
void actor_spend(Run *run, Actor *actor, SpanKind kind, int cause, int64_t cycles);

/* ---- prices.c ---- */

const RoundedPrice *run_price(Run *run, const Statement *statement, const Tile *tile);

/* ---- transfers.c ---- */

/* Puts a copy in line, at the actor's clock. */
void transfer_issue(Run *run, Actor *actor, const Statement *copy, const RoundedPrice *price,
                    int64_t ready_at);
/* The stream's timer has run out. */
void stream_advance(Run *run, Stream *stream);
void flow_ended(Run *run, int flow);
void transfers_free(Run *run);

static inline int stream_flow(const Run *run, const Stream *stream, int leg) {
    return (int)(stream - run->streams) * PRICE_MOST_LEGS + leg;
}

/* ---- fold.c ---- */

bool fold_prepare(Run *run);
/* The actor is about to start another iteration of its loop at `depth`. May jump ahead. */
void fold_iteration(Run *run, Actor *actor, int depth);

/* ---- describe.c ---- */

bool run_report_deadlock(const Run *run);
bool run_name_tracks(const Run *run);
/* These need a timeline. A NULL actor is all of them. */
void run_record(const Run *run, const Actor *actor, SpanKind kind, const char *name, int64_t start,
                int64_t end);
void run_record_transfer(const Run *run, const Transfer *transfer);

#endif
