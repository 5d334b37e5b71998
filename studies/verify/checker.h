/* The state of a trace that is being verified.
 *
 * Teams never meet, so they run one after another. A team's actors take turns, each until it blocks, and a
 * copy moves its data as it starts. That is only one timing, but every access is checked against those before
 * it for a race, and a trace without races computes the same under all. */
#ifndef STUDIES_VERIFY_CHECKER_H
#define STUDIES_VERIFY_CHECKER_H

#include "studies/verify/contents.h"
#include "studies/verify/order.h"
#include "studies/verify/verify.h"

enum { NO_TURN = -1, BOX_TEXT_BYTES = 128, ACCESS_TEXT_BYTES = 320 };

/* The nth copy, move or clear into a buffer is its turn n, and takes slot n mod slots. */
typedef struct {
    Block block;
    History history;
    int64_t turn; /* that filled it, or NO_TURN */
} Slot;

typedef struct {
    Slot *slots;
    int64_t turns; /* taken by whoever fills it */
} Ring;

/* What one actor has done with one buffer. */
typedef struct {
    Ring *ring;
    int64_t turns;     /* that it has taken, or for a queue waited for */
    int64_t current;   /* a turn, or NO_TURN */
    uint64_t unwaited; /* bit n: the nth turn before its last is a copy that it has not waited for */
    int64_t released;
    uint32_t stores;
    const Statement *last_store; /* that moved anything, and its number */
    uint32_t last_store_number;
} Holding;

typedef struct {
    Cursor cursor;
    Knowledge knowledge;
    const Statement *next, *end;
    Holding holdings[TRACE_MOST_BUFFERS];
} Actor;

/* What passes between the roles with each slot of a queue. */
typedef struct {
    Clock filled[TRACE_MOST_SLOTS], released[TRACE_MOST_SLOTS];
    unsigned releasers; /* a bit for each role */
} Queue;

typedef struct {
    const Trace *trace;
    const Problem *problem;
    const char *path;
    int64_t extent[DIM_COUNT];
    Cuts cuts;
    Block memory[OPERAND_COUNT];
    History *c_histories; /* one a cell */
    AccessPool pool;

    int members;
    Actor *actors;
    Horizon *at_barrier;
    Ring *rings; /* for each member and buffer; a shared buffer uses the leader's */
    Slot *slots;
    int slot_count;
    Queue *queues; /* for each buffer */

    int64_t cells_touched, numbers_touched;
    Verdict verdict;
    Error *error;
} Checker;

/* ---- team.c ---- */

bool team_create(Checker *checker);
void team_free(Checker *checker);
/* Runs one of `teams` teams or blocks to its end. */
bool team_run(Checker *checker, int64_t team, int64_t teams);

/* ---- statements.c: the actor's next statement, which never blocks ---- */

bool run_copy(Checker *checker, Actor *actor);
/* A move, a clear, a product or an addition. */
bool run_work(Checker *checker, Actor *actor);

/* ---- faults.c: these return false, with ERROR_REFUSED ---- */

/* Names the statement with its line, and the actor; either may be NULL. */
bool fault(const Checker *checker, const Actor *actor, const Statement *statement, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* The actor's next statement makes `access` to `place`, and does not know `earlier` to be over. */
bool fault_race(const Checker *checker, const Actor *actor, const Access *access, const Access *earlier,
                const char *place);
bool fault_deadlock(const Checker *checker);

/* These two return `text`. */
const char *describe_box(const Checker *checker, Operand operand, const Box *box, char text[BOX_TEXT_BYTES]);
const char *describe_access(const Checker *checker, const Access *access, char text[ACCESS_TEXT_BYTES]);

#endif
