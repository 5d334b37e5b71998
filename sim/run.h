/* The state of one island's simulation, private to this folder.
 *
 * An actor has a clock of its own and may run ahead of the island's while it only spends time. Before it
 * touches what others can see at once (a unit, a queue), and at the end of each iteration, it sleeps until
 * the two clocks agree. That saves an event for most statements. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include "sim/layout.h"
#include "sim/path.h"
#include "sim/timers.h"

/* A Price in whole cycles and bytes. What may be carried over to another statement is rounded there. */
typedef struct {
    int64_t cycles, queue_cycles, latency_cycles, turn_cycles, idle_cycles;
    double unit_cycles, side_cycles, dealt_cycles, chain_cycles;
    int cause, wait_cause, unit, queue;
    LoadGrouping grouping;
    int leg_count, routes[PRICE_MOST_LEGS];
    int64_t bytes[PRICE_MOST_LEGS];
    int member_legs;
    double overhead_bytes;
    Counters counters;
} RoundedPrice;

enum { PRICES_KEPT = 4 };

/* A statement's prices for the tile sizes that it saw last. */
typedef struct {
    uint64_t last_shape; /* as cursor_shape gave it for `last`, or 0 */
    const RoundedPrice *last;
    int count;
    int64_t keys[PRICES_KEPT][TRACE_MOST_AXES + 1];
    RoundedPrice prices[PRICES_KEPT];
} PriceCache;

/* Whatever grows with every iteration, in one array so that a jump can scale it. */
enum {
    TALLY_CAUSES = 0,                                       /* cycles */
    TALLY_LOADS = PLATFORM_MOST_CAUSES,                     /* a unit's cycles, a link's weighted bytes */
    TALLY_COUNTERS = TALLY_LOADS + PLATFORM_MOST_RESOURCES, /* weighted */
    TALLY_STARVED = TALLY_COUNTERS + COUNTER_COUNT,         /* cycles spent waiting for copies */
    TALLY_CHAIN,                                            /* the `chain_cycles` of its copies */
    TALLY_TILE_STARTS,                                      /* cycles */
    TALLY_OWED_UNIT, /* these three are the cycles that await the next statement that takes a unit */
    TALLY_OWED_SIDE,
    TALLY_OWED_DEALT,
    TALLY_COUNT
};

typedef struct Actor Actor;
typedef struct Window Window;
typedef struct Probes Probes;

typedef struct Transfer {
    struct Transfer *next;
    const Statement *statement;
    const Statement *partner; /* the load that closed its group, or NULL */
    Actor *actor;
    int64_t issued_at, ready_at, turn_cycles;
    int weight, wait_cause;
    int leg_count, routes[PRICE_MOST_LEGS];
    int64_t bytes[PRICE_MOST_LEGS];
    int member_legs;
    Path *path; /* here and below: NULL with a grid */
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
    /* The last copy to count as completed, and when it is over for its actor. Either may be before its legs
     * end. */
    const Statement *arriving;
    int64_t arrives_at;
    int wait_cause;
    int64_t held_cycles; /* for how long links kept the last copy to end from being over, beyond its turn */
    int64_t lag_cycles;  /* by which the last copy to end was over before its legs */
    Path *path;          /* of the last copy to end */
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

/* A field that changes as a run goes on, here or in the types above, belongs in outset.c, outcome.c and
 * inherit.c. */
struct Actor {
    ActorState state;
    const Statement *next, *end;
    int parts_done;         /* of the present statement, such as the copies of a range */
    const int64_t *awaited; /* the counter at which it is blocked */
    int64_t clock;
    int64_t active_at;   /* when it last ran */
    int64_t done_at;     /* when it had run its last statement, or 0 */
    int pending;         /* its transfers that have not ended */
    Transfer *open_load; /* its last load, if that opened a group and has not started to move */
    bool leads;
    bool parts; /* it stands for several sites, some of which have more tiles than it has */
    int role, slot;
    const Site *site;
    Team *team;
    Unit *units;     /* its site's: one for each resource, and as many again for each further engine */
    Stream *streams; /* two a buffer: loads, then stores */
    Stream *loads[TRACE_MOST_BUFFERS]; /* its own, or for a queue its leader's */
    Window *windows;                   /* one a depth */
    Actor *next_ready;
    int64_t waited[TRACE_MOST_BUFFERS], released[TRACE_MOST_BUFFERS];
    double tally[TALLY_COUNT];
    Path *path;
    Cursor cursor;
};

typedef struct TransferBlock TransferBlock;
typedef struct Recall Recall;

typedef struct {
    const Trace *trace;
    const Platform *platform;
    const SimOptions *options;
    Error *error;
    bool failed, is_parting;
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
    int site_units; /* how many of them each site has */
    Stream *streams;
    Path *paths;   /* of the streams, then of the actors */
    Timers timers; /* streams are numbered first, then actors */
    PriceCache *prices;
    unsigned releasers[TRACE_MOST_BUFFERS]; /* a bit for each role that releases the queue */
    Transfer *spare_transfers;
    TransferBlock *transfer_blocks;
    void *signal_counters; /* a tree */
    Timeline *timeline;
    /* Folding in time: */
    Window *windows;
    Probes *probes;      /* one a depth */
    Recall *recall;      /* or NULL */
    int disturbed_depth; /* the least depth at which anything has happened since the last look */
    int64_t epochs[TRACE_MOST_DEPTH + 1];
    int moving_at_depth[TRACE_MOST_DEPTH + 1];
} Run;

/* ---- run.c: setting up, and the event loop ---- */

/* The caller fills in the fields up to `island`, `layout` and `timeline`. Always free the run. */
bool run_prepare(Run *run);
void run_begin(Run *run);
/* Until all actors have finished, or its sites part. */
bool run_on(Run *run);
void run_end(Run *run);
void run_free(Run *run);

/* ---- parting.c ---- */

/* Begins a prepared run, and takes it as far as all its sites do the same. */
bool run_until_sites_part(Run *run);

/* ---- inherit.c ---- */

/* The run has not begun, and each of its sites has the same actors as the joint run's only one. */
bool run_inherit(Run *run, const Run *joint);

/* ---- limits.c ---- */

enum { EVENTS_BETWEEN_CHECKS = 512 };

/* Looks at the limits and the monitor. */
bool run_check_limits(const Run *run);

static inline void run_count_event(Run *run) {
    if ((++run->events & (EVENTS_BETWEEN_CHECKS - 1)) == 0 && !run_check_limits(run))
        run->failed = true;
}

/* ---- What folding asks of the rest ---- */

/* Loops deeper than `depth` can no longer be taken to repeat what they have done so far. */
static inline void run_disturb(Run *run, int depth) {
    if (depth < run->disturbed_depth)
        run->disturbed_depth = depth;
}

/* Starts a new epoch at each depth that has been disturbed. */
static inline void run_begin_epochs(Run *run) {
    for (int deeper = run->disturbed_depth + 1; deeper <= run->depth; deeper++)
        run->epochs[deeper]++;
    run->disturbed_depth = run->depth;
}

static inline bool run_can_move_flows(const Run *run) {
    return run->engine->remaining_bytes && !run->options->rigid_flows;
}

static inline Stream *actor_stores(const Actor *actor, int buffer) {
    return &actor->streams[2 * (ptrdiff_t)buffer + 1];
}

/* ---- interpreter.c ---- */

/* Runs the actor until it sleeps, blocks or finishes. */
void actor_resume(Run *run, Actor *actor);

/* ---- prices.c ---- */

const RoundedPrice *run_price(Run *run, const Statement *statement, const Tile *tile);
/* For the tile of an actor's statement so many visits from now. NULL if there is none. */
const RoundedPrice *run_price_visit(Run *run, const Actor *actor, const Statement *statement, int ahead);

/* The same, and quicker where the tile is like the last. */
static inline const RoundedPrice *run_price_ahead(Run *run, const Actor *actor, const Statement *statement,
                                                  int ahead) {
    const PriceCache *cache = &run->prices[statement - run->trace->statements];
    const uint64_t shape = cursor_shape(&actor->cursor, statement, ahead);
    return shape != 0 && shape == cache->last_shape ? cache->last
                                                    : run_price_visit(run, actor, statement, ahead);
}

/* ---- signals.c ---- */

/* The counter that a post or an await means. NULL when out of memory, which fails the run. */
int64_t *signals_counter(Run *run, const Statement *statement, const Tile *tile);
void signals_free(Run *run);

/* ---- transfers.c ---- */

/* Puts a copy in line, at the actor's clock. */
void transfer_issue(Run *run, Actor *actor, const Statement *copy, const RoundedPrice *price,
                    int64_t ready_at);
/* The stream's timer has run out. */
void stream_advance(Run *run, Stream *stream);
void flow_ended(Run *run, int flow);
void stream_start_leg(Run *run, const Stream *stream, int leg, int64_t bytes);
/* Forgets every transfer, and its flows. */
void transfers_drop(Run *run);
/* NULL when out of memory, which fails the run. That cannot be if as many were in use before. */
Transfer *transfer_take(Run *run);
void transfers_free(Run *run);

static inline int transfer_senders(const Transfer *transfer, int leg) {
    return leg < transfer->member_legs ? transfer->actor->site->weight : transfer->weight;
}

static inline int stream_flow(const Run *run, const Stream *stream, int leg) {
    return (int)(stream - run->streams) * PRICE_MOST_LEGS + leg;
}

/* ---- fold.c ---- */

bool fold_prepare(Run *run);
/* The actor is about to start another iteration of its loop at `depth`. May jump ahead. */
void fold_iteration(Run *run, Actor *actor, int depth);

/* ---- recall.c ---- */

/* Leaves `run->recall` NULL where nothing can be recalled. The last two need it. */
bool recall_prepare(Run *run);
void recall_free(Recall *recall);
/* Ends those at `depth` or deeper, before the closer's present statement. */
void recall_end_stretches(Run *run, Actor *closer, int depth);
/* The actor has started an iteration at `depth`. True if the island has moved on, and the actor is no longer
 * running. */
bool recall_stretch(Run *run, const Actor *starter, int depth);

/* ---- describe.c ---- */

bool run_report_deadlock(const Run *run);
bool run_name_tracks(const Run *run);
/* These need a timeline. A NULL actor is all of them. */
void run_record(const Run *run, const Actor *actor, SpanKind kind, const char *name, int64_t start,
                int64_t end);
void run_record_engine(const Run *run, const Actor *actor, int resource, int engine, int64_t start,
                       int64_t end);
void run_record_transfer(const Run *run, const Transfer *transfer, const Statement *copy, int64_t end);

#endif
