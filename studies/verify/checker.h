/* The state of a trace that is being verified.
 *
 * Without signals, teams never meet, so they run one after another; with signals they take turns. A team's
 * actors take turns too, each until it blocks, and a copy moves its data as it starts. That is only one
 * timing, but every access is checked against those before it for a race, and a trace without races computes
 * the same under all. */
#ifndef STUDIES_VERIFY_CHECKER_H
#define STUDIES_VERIFY_CHECKER_H

#include "isa/cursor.h"
#include "studies/verify/flow.h"
#include "studies/verify/ledger.h"
#include "studies/verify/order.h"
#include "studies/verify/verify.h"
#include "workloads/parts.h"

enum { NO_TURN = -1, BOX_TEXT_BYTES = 192, ACCESS_TEXT_BYTES = 320 };

/* The nth statement that fills a buffer is its turn n, and takes slot n mod slots. */
typedef struct {
    int64_t turn; /* that filled it, or NO_TURN */
    History history;
    Contents contents;
} Slot;

typedef struct {
    Slot *slots;
    int element_bits;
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

/* One of a signal's counters. */
typedef struct PostCount {
    int signal;
    Range place[TRACE_MOST_AXES]; /* 1 long along the signal's axes */
    int64_t posts;
    const News *news; /* that the posts have brought */
    History history;  /* a post adds to it, and an await reads it */
    struct PostCount *next;
} PostCount;

typedef struct CheckedTeam CheckedTeam;

typedef struct {
    Cursor cursor;
    Knowledge knowledge;
    CheckedTeam *team;
    const Statement *next, *end;
    PostCount *awaited; /* while it is blocked at an await */
    Holding holdings[TRACE_MOST_BUFFERS];
} CheckedActor;

/* What passes between the roles with each slot of a queue. */
typedef struct {
    Clock *filled, *released;
    unsigned releasers; /* a bit for each role */
} Queue;

struct CheckedTeam {
    CheckedActor *actors;
    Horizon *at_barrier;
    Ring *rings; /* for each member and buffer; a shared buffer uses the leader's */
    Slot *slots;
    int slot_count;
    Queue queues[TRACE_MOST_BUFFERS];
};

typedef struct {
    /* The same for every run: */
    const Trace *trace;
    const Problem *problem; /* NULL if the trace names none */
    const char *path;
    Flow flow;
    LedgerRules rules;
    int members;
    int64_t team_count;
    bool has_signals, needs_numbers;
    bool leaves_epilogue; /* C is added to, so a later kernel takes the problem's epilogue */
    ProblemFrame frame;
    const Monitor *monitor;
    Error *error;

    Contents memory[TRACE_MOST_TENSORS];
    History *histories[TRACE_MOST_TENSORS]; /* of a watched tensor, one a cell */
    Contents expected[TRACE_MOST_TENSORS];  /* what the outputs must become */
    AccessPool pool;
    Archive archive;
    PostCount **post_counts; /* a hash table, in the archive */
    CheckedTeam *teams;      /* all with signals, and otherwise one that is used for each in turn */
    int64_t resident_teams;

    int64_t cells_touched, numbers_touched, spare_bytes;
    Verdict verdict;
} Checker;

static inline int32_t checked_actor_number(const CheckedActor *actor) {
    return actor->knowledge.leader + actor->knowledge.member;
}

/* ---- faults.c: these return false, with ERROR_REFUSED ---- */

/* Names the statement with its line, and the actor; either may be NULL. */
bool fault(const Checker *checker, const CheckedActor *actor, const Statement *statement, const char *format,
           ...) PRINTF_LIKE(4, 5);
/* The actor's next statement makes `access` to `place`, and does not know `earlier` to be over. */
bool fault_race(const Checker *checker, const CheckedActor *actor, const Access *access,
                const Access *earlier, const char *place);
/* No actor of the resident teams can go on. */
bool fault_deadlock(const Checker *checker);

/* These return `text`. */
const char *describe_box(const Checker *checker, int place, const Range *box, char text[BOX_TEXT_BYTES]);
const char *describe_cell(const Checker *checker, int tensor, int64_t index, char text[BOX_TEXT_BYTES]);
const char *describe_element(const char *name, const AxisList *axes, const Range *box,
                             char text[BOX_TEXT_BYTES]);
const char *describe_counter(const Checker *checker, const PostCount *count, char text[BOX_TEXT_BYTES]);
const char *describe_access(const Checker *checker, const Access *access, char text[ACCESS_TEXT_BYTES]);

/* ---- types.c ---- */

bool types_check(const Checker *checker);

/* ---- limits.c: these fail with ERROR_INPUT ---- */

/* Refuses at once what would take too long, and decides whether numbers are run. Gives the rough cost of a
 * run, in operations on numbers. */
bool limits_check_size(Checker *checker, double *operations);
bool limits_check_cells(const Checker *checker);
/* Whether the run may go on, after all that it has touched so far. The monitor may interrupt it. */
bool limits_check_progress(const Checker *checker);
/* After an allocation has failed. Returns false. */
bool limits_refuse_memory(const Checker *checker);

/* ---- memory.c: the tensors ---- */

bool memory_create(Checker *checker);
void memory_free(Checker *checker);

/* ---- team.c ---- */

/* Runs every team or block to its end. */
bool teams_run(Checker *checker);

/* ---- signals.c ---- */

typedef enum { STEP_DONE, STEP_BLOCKED, STEP_FAULT } Step;

/* The actor's next statement, a post or an await. */
Step run_signal(Checker *checker, CheckedActor *actor);

/* ---- transfers.c and arithmetic.c: the actor's next statement, which never blocks ---- */

bool run_copy(Checker *checker, CheckedActor *actor);
/* A move or a clear. */
bool run_move(Checker *checker, CheckedActor *actor);
/* A compute, an add, a map or a reduce. */
bool run_arithmetic(Checker *checker, CheckedActor *actor);

/* ---- judge.c ---- */

/* Whether the outputs are right after a run. */
bool judge_outputs(Checker *checker);

#endif
