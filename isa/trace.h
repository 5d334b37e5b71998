/* The trace language: a small program for each kind of actor. docs/traces.md gives its text form.
 *
 * Loops cut the problem's dimensions into tiles, and every other statement works on the tile that its
 * enclosing loops select. A buffer is a ring of slots. Each copy, move or clear into it takes the next
 * slot; a wait makes the oldest slot not yet waited for the current one (a move or clear does so at once);
 * statements that read or update the buffer use the current slot.
 *
 * A trace holds no cycles: a model prices it. */
#ifndef ISA_TRACE_H
#define ISA_TRACE_H

#include "base/text.h"

#include <stdint.h>

enum {
    TRACE_VERSION = 1,
    TRACE_MOST_STATEMENTS = 256,
    TRACE_MOST_BUFFERS = 16,
    TRACE_MOST_KERNELS = 8,
    TRACE_MOST_SETTINGS = 24,
    TRACE_MOST_ROLES = 4,
    TRACE_MOST_DEPTH = 12,
    TRACE_MOST_SLOTS = 32,
    TRACE_MOST_MEMBERS = 4096,
    TRACE_NAME_BYTES = 24,
    TRACE_MEMORY = -1, /* in place of a buffer: the operand itself, in main memory */
    TRACE_NO_KERNEL = -1,
};

typedef enum { DIM_BATCH, DIM_M, DIM_N, DIM_K, DIM_COUNT } Dim;
typedef enum { OPERAND_A, OPERAND_B, OPERAND_C, OPERAND_COUNT } Operand;

typedef enum {
    SHARING_PRIVATE, /* each actor has its own */
    SHARING_TEAM,    /* one a team; its leader fills it, and only barriers tell the others */
    SHARING_QUEUE,   /* one a team; one role acquires and fills slots, another waits and releases them */
} Sharing;

typedef struct {
    char name[TRACE_NAME_BYTES];
    char memory[TRACE_NAME_BYTES]; /* a name that the model knows */
    Operand operand;
    Sharing sharing;
    int slots, element_bytes;
    int64_t slot_bytes;
} Buffer;

/* A micro-kernel: a kind and settings that mean something to the model alone. */
typedef struct {
    char name[TRACE_NAME_BYTES], kind[TRACE_NAME_BYTES];
    int setting_count;
    struct {
        char name[TRACE_NAME_BYTES];
        int64_t value;
    } settings[TRACE_MOST_SETTINGS];
} Kernel;

typedef enum {
    OP_LOOP,    /* over tiles of one dimension */
    OP_GRID,    /* over this block's share of the grid's tiles */
    OP_END,     /* of a loop or grid */
    OP_COPY,    /* starts an asynchronous copy `from` -> `to` */
    OP_WAIT,    /* for the oldest copy into `to` that this actor has not waited for, if there is one */
    OP_DRAIN,   /* until at most `keep` copies from `from` to main memory are under way */
    OP_MOVE,    /* the core itself moves a tile `from` -> `to`, two buffers: a transpose, a stash */
    OP_CLEAR,   /* zeroes a tile in the next slot of `to` */
    OP_COMPUTE, /* `to` += `from` * `other` */
    OP_ADD,     /* `to` += each of the tiles gathered in `from` */
    OP_CALL,    /* runs a kernel that touches no tile, such as a block's set-up */
    OP_BARRIER, /* meets the rest of the team */
    OP_ACQUIRE, /* until the queue `to` has a free slot */
    OP_RELEASE, /* frees the slots of the queue `to` that this actor has waited for, but the newest `keep` */
    OP_COUNT
} Op;

typedef enum {
    COPY_PLAIN,      /* for this actor alone; into a team's buffer, by the leader for all */
    COPY_BROADCAST,  /* the leader sends one tile to every member's buffer */
    COPY_SEGMENT,    /* the leader reads the tiles of a whole round at once and sends each member its own */
    COPY_GATHER,     /* the same tile from the buffer `from` of each member of `deal`, one after another */
    COPY_ACCUMULATE, /* to main memory, adding atomically */
    COPY_MULTICAST,  /* this block's tile, fetched once for `deal.ways` blocks that want the same one */
    COPY_MODE_COUNT
} CopyMode;

/* Actor number i (counted over all teams) has place (i / stride) % ways. */
typedef struct {
    int ways, stride;
} Deal;

typedef struct {
    char name[TRACE_NAME_BYTES];
    Dim dim;
    int64_t size; /* of a tile; each round gives one tile to each place of the deal */
    int64_t edge; /* if not 0, the size of the tiles of a last, short round, provided that they cover it */
    /* Derived: */
    int end;           /* the index of its OP_END */
    int reach;         /* how many iterations ahead a copy inside it may look */
    bool synchronises; /* it holds a barrier or uses a queue, so actors without a tile still go round */
    bool first_differs;
} Loop;

typedef struct {
    Op op;
    int from, other, to; /* buffers */
    int kernel;
    /* For each dimension, the depth of the loop whose tile is meant; 0 is the whole problem. */
    int level[DIM_COUNT];
    Deal deal;
    int keep;
    /* Copies: */
    CopyMode mode;
    int ahead_least, ahead_most; /* one copy each for the tiles this many visits from now, where they exist */
    int within;                  /* looks ahead only through loops deeper than this */
    bool first_only;             /* runs only on the first visit of the loops deeper than `within` */
    bool fresh;                  /* where the tile's K range starts at 0, zeroes the slot and reads nothing */
    Loop loop;
    /* Derived: */
    int depth; /* loops around it; an OP_END is inside its loop */
    int start; /* of the innermost loop around it, or -1 */
    int line;  /* in the file that it came from, or 0 */
} Statement;

/* Blocks take output tiles column by column in bands of rows, then K slices, then batch entries. */
typedef struct {
    int64_t tile_m, tile_n;
    int64_t slice_k, slices;
    int64_t band;                 /* rows of tiles */
    int64_t cluster_m, cluster_n; /* neighbours that are launched together; the grid is padded to them */
    int64_t blocks;               /* at most this many, taking tiles in turn; 0 is a block a tile */
} Grid;

typedef struct {
    char name[TRACE_NAME_BYTES];
    int first, end; /* its statements */
} Role;

/* Either `teams` teams of `members` actors that all run the one role, or, with a grid, a team a block,
 * made of one actor for each role. A team's first actor is its leader. */
typedef struct {
    char family[TRACE_NAME_BYTES];
    char problem[320];  /* in words that the models read */
    char schedule[768]; /* a label: it does not affect the run */
    int teams, members;
    bool has_grid;
    Grid grid;
    int buffer_count, kernel_count, role_count, statement_count;
    int open_loop; /* while building: the innermost loop not yet ended, or -1 */
    Buffer buffers[TRACE_MOST_BUFFERS];
    Kernel kernels[TRACE_MOST_KERNELS];
    Role roles[TRACE_MOST_ROLES];
    Statement statements[TRACE_MOST_STATEMENTS];
} Trace;

/* ---- Building. The caller stays within the limits above; the parser checks them for users' files. ---- */

void trace_init(Trace *trace, const char *family);
/* These two return the new index. */
int trace_add_buffer(Trace *trace, const Buffer *buffer);
int trace_add_kernel(Trace *trace, const char *name, const char *kind);
void trace_kernel_set(Trace *trace, int kernel, const char *name, int64_t value);
void trace_begin_role(Trace *trace, const char *name);
/* Appends a statement on the innermost tile, with no kernel and no deal, for the caller to adjust. */
Statement *trace_append(Trace *trace, Op op, int from, int to);
Statement *trace_begin_loop(Trace *trace, const char *name, Dim dim, int64_t size);
Statement *trace_begin_grid(Trace *trace);
void trace_end_loop(Trace *trace);
/* How many loops are open. */
int trace_depth(const Trace *trace);
/* Works out the derived fields. */
void trace_finish(Trace *trace);

/* ---- Reading ---- */

static inline bool trace_is_queue(const Trace *trace, int buffer) {
    return buffer != TRACE_MEMORY && trace->buffers[buffer].sharing == SHARING_QUEUE;
}

int64_t kernel_setting(const Kernel *kernel, const char *name, int64_t otherwise);
/* The dimensions of an operand's rows and columns: A[m,k], B[k,n], C[m,n]. */
Dim operand_row_dim(Operand operand);
Dim operand_column_dim(Operand operand);
/* The operand that a copy, move, clear or add works on. */
Operand statement_operand(const Trace *trace, const Statement *statement);
/* Whether the leader does this copy for its whole team. */
bool statement_is_collective(const Trace *trace, const Statement *statement);

/* ---- Text form ---- */

void trace_print(const Trace *trace, Text *text);
/* One statement, without indentation or line end. */
void trace_print_statement(const Trace *trace, const Statement *statement, Text *text);
/* `path` is for messages. The result is finished. */
bool trace_parse(const char *source, const char *path, Trace *trace, Error *error);

#endif
