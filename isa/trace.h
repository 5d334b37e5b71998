/* The trace language: a small program for each kind of actor. docs/traces.md gives its text form.
 *
 * Tensors lie in main memory, along named axes. Loops cut the axes into tiles, and every other statement
 * works on the tile that its enclosing loops select. A buffer is a ring of slots. Each statement that fills
 * it takes the next slot; a wait makes the oldest copy not yet waited for the current one (the core's own
 * work does so at once); statements that read or update the buffer use the current slot.
 *
 * A trace holds no cycles: a model prices it. */
#ifndef ISA_TRACE_H
#define ISA_TRACE_H

#include "base/text.h"
#include "isa/formula.h"
#include "workloads/dtype.h"

#include <stdint.h>

enum {
    TRACE_VERSION = 2,
    TRACE_MOST_AXES = 6,
    TRACE_MOST_TENSORS = 12,
    TRACE_MOST_STATEMENTS = 384,
    TRACE_MOST_BUFFERS = 18,
    TRACE_MOST_KERNELS = 8,
    TRACE_MOST_SETTINGS = 24,
    TRACE_MOST_SIGNALS = 4,
    TRACE_MOST_ROLES = 4,
    TRACE_MOST_CLASSES = 1024,
    TRACE_MOST_CLASS_NAMES = 16,
    TRACE_MOST_TERMS = 512, /* in all its formulas */
    TRACE_MOST_INPUTS = 4,  /* buffers that one formula reads */
    TRACE_MOST_DEPTH = 12,
    TRACE_MOST_SLOTS = 32,
    TRACE_MOST_MEMBERS = 4096,
    TRACE_NAME_BYTES = 24,
    TRACE_PROBLEM_BYTES = 4608, /* enough for the longest list of groups */
    TRACE_MEMORY = -1,          /* in place of a buffer: the statement's tensor, in main memory */
    TRACE_NO_KERNEL = -1,
    TRACE_NO_TENSOR = -1,
};

#define TRACE_MOST_SIZE INT64_C(1099511627776) /* of a loop's tile, and of a slot */

/* A bit for each axis. */
typedef unsigned AxisSet;
#define AXIS_BIT(axis) (1U << (axis))

/* Some of the trace's axes, in an order. */
typedef struct {
    AxisSet set;
    uint8_t count, at[TRACE_MOST_AXES];
} AxisList;

typedef struct {
    char name[TRACE_NAME_BYTES];
    int64_t extent;
} Axis;

/* Terms of the trace. */
typedef struct {
    int first, count;
} Formula;

/* Here and in a buffer, elements that are neighbours along the last axis are neighbours in memory. */
typedef struct {
    char name[TRACE_NAME_BYTES];
    AxisList axes;
    Dtype dtype;
    Formula expected; /* what it must hold at the end, from the tensors' first contents; or no terms */
    /* If `run` is not 0, one stored element stands for so many places along `run_axis`. A buffer may lack
     * that axis, and then gets the element at its tile's start. */
    int run_axis;
    int64_t run;
} Tensor;

typedef enum {
    SHARING_PRIVATE, /* each actor has its own */
    SHARING_TEAM,    /* one a team; its leader fills it, and only barriers tell the others */
    SHARING_QUEUE,   /* one a team; one role acquires and fills slots, another waits and releases them */
} Sharing;

typedef struct {
    char name[TRACE_NAME_BYTES];
    char memory[TRACE_NAME_BYTES]; /* a name that the model knows */
    AxisList axes;
    Dtype dtype;
    Sharing sharing;
    int slots;
    int64_t slot_bytes;
    int tensor; /* derived: whose tiles it is copied or moved from or to, or TRACE_NO_TENSOR */
    int line;   /* in the file, or 0 */
} Buffer;

/* Code for a product, and for whatever else names it: a kind and settings that mean something to the model
 * alone. */
typedef struct {
    char name[TRACE_NAME_BYTES], kind[TRACE_NAME_BYTES];
    int setting_count;
    struct {
        char name[TRACE_NAME_BYTES];
        int64_t value;
    } settings[TRACE_MOST_SETTINGS];
} Kernel;

/* Counters in main memory that start at 0: one for each place along its axes at which a tile can start. */
typedef struct {
    char name[TRACE_NAME_BYTES];
    AxisList axes;
} Signal;

typedef enum {
    OP_LOOP,    /* over tiles of one axis */
    OP_TILES,   /* over a block's share of the work list or, without a grid, that of a place of the deal */
    OP_WHEN,    /* a loop that runs once for a tile of some classes, and not at all for the others */
    OP_END,     /* of any of those three */
    OP_COPY,    /* starts an asynchronous copy `from` -> `to` */
    OP_WAIT,    /* for the oldest copy into `to` that this actor has not waited for, if there is one */
    OP_DRAIN,   /* until at most `keep` copies from `from` to main memory are under way */
    OP_FLUSH,   /* for as long as a tile of `from` takes to leave the core; it orders nothing */
    OP_MOVE,    /* the core itself moves a tile `from` -> `to`, two buffers, turning or converting it */
    OP_CLEAR,   /* zeroes a tile in the next slot of `to` */
    OP_COMPUTE, /* `to` += `from` * `other`, summed along the axes that `to` lacks */
    OP_ADD,     /* `to` += each of the tiles gathered in `from` */
    OP_MAP,     /* `to` = `formula`, element by element */
    OP_REDUCE,  /* likewise, and the formula's last term reduces it along an axis that `to` lacks */
    OP_CALL,    /* runs a kernel's set-up, which touches no tile */
    OP_BARRIER, /* meets the rest of the team */
    OP_ACQUIRE, /* until the queue `to` has a free slot */
    OP_RELEASE, /* frees the slots of the queue `to` that this actor has waited for, but the newest `keep` */
    OP_POST,    /* adds 1 to the tile's counter of `signal` */
    OP_AWAIT,   /* until that counter has reached `posts` */
    OP_COUNT
} Op;

typedef enum {
    COPY_PLAIN,      /* for this actor alone; into a team's buffer, by the leader for all */
    COPY_BROADCAST,  /* the leader sends one tile to every member's buffer */
    COPY_SEGMENT,    /* the leader reads the tiles of a whole round at once and sends each member its own */
    COPY_GATHER,     /* the same tile from the buffer `from` of each member of `deal`, one after another */
    COPY_ACCUMULATE, /* to main memory, adding atomically */
    COPY_MULTICAST,  /* this block's tile, fetched once for `deal.ways` blocks that want the same one */
    COPY_PARTIAL,    /* to a workspace of this tile's own, which a later kernel adds to the tensor */
    COPY_MODE_COUNT
} CopyMode;

/* Actor number i (counted over all teams) has place (i / stride) % ways. */
typedef struct {
    int ways, stride;
} Deal;

/* One end of a loop's range: the same end of the tile that an enclosing loop has along another axis, moved by
 * `shift`. */
typedef struct {
    int level; /* that loop's; 0 is no bound */
    int axis;
    int64_t shift;
} Bound;

typedef struct {
    char name[TRACE_NAME_BYTES];
    int axis;
    Bound from, until;
    unsigned class_names; /* of an OP_WHEN: a bit for each */
    int64_t size;         /* of a tile; each round gives one tile to each place of the deal */
    int64_t edge; /* if not 0, the size of the tiles of a last, short round, provided that they cover it */
    /* Derived: */
    int end;           /* the index of its OP_END */
    int reach;         /* how many iterations ahead a copy inside it may look */
    int prologue;      /* statements at its head that only its first iteration runs */
    bool synchronises; /* it holds a barrier or uses a queue, so actors without a tile still go round */
    bool primes;       /* a copy inside it runs only in its first iteration */
    bool first_differs;
    bool signals; /* it holds a post or an await, so no two of its iterations are alike */
    bool steers;  /* where its tile lies decides the range of a loop inside it, with the same effect */
} Loop;

typedef struct {
    Op op;
    int from, other, to; /* buffers */
    int tensor, kernel, signal;
    /* For each axis, the depth of the loop whose tile is meant; 0 is the whole axis. */
    int level[TRACE_MOST_AXES];
    Deal deal;
    int keep, posts;
    Formula formula; /* its inputs are buffers */
    /* Copies: */
    CopyMode mode;
    int ahead_least, ahead_most; /* one copy each for the tiles this many visits from now, where they exist */
    int within;                  /* looks ahead only through loops deeper than this */
    bool first_only;             /* runs only on the first visit of the loops deeper than `within` */
    bool fresh; /* where the tile starts at 0 along `fresh_axis`, zeroes the slot and reads nothing */
    int fresh_axis;
    Loop loop;
    /* Derived: */
    AxisSet axes;    /* that its tiles have between them */
    bool uses_queue; /* its `to` is one */
    bool fills;      /* it takes the next slot of `to`; a formula that reads `to` updates the current one */
    /* A wait, drain, acquire or release that follows its like in the same loop, with nothing between them for
     * it to act on. A model's price for a copy covers the others. */
    bool is_spare;
    int depth; /* loops around it; an OP_END is inside its loop */
    int start; /* of the innermost loop around it, or -1 */
    int line;  /* in the file that it came from, or 0 */
} Statement;

/* `length` elements from `start`, in tiles of `size`. Those beyond the axis are idle. */
typedef struct {
    uint32_t start, length, size;
} Cut;

/* Like tiles of the work list: every combination of one from the cut of each axis. A tile's range along an
 * axis is also the bounds of the loops over that axis inside it. */
typedef struct {
    int name;       /* in the trace's `class_names` */
    AxisList order; /* the first is stepped fastest. The axes left out follow, and each is one whole tile */
    Cut cuts[TRACE_MOST_AXES];
    int64_t band; /* if not 0: after so many tiles along the first axis, the second is stepped through */
    /* Derived, with the tiles that only pad it to whole clusters: */
    int64_t first, count;
} TileClass;

/* How blocks are launched. */
typedef struct {
    int64_t blocks;     /* at most this many, taking the list's tiles in turn; 0 is a block a tile */
    int64_t cluster[2]; /* neighbours that are launched together, along the first two axes of each class */
    int64_t warps;      /* of a block */
    int64_t registers, shared_bytes; /* a compiler's report, or 0 */
    bool interleaves; /* the work list has the first tile of each class, then the second of each, and so on */
} Grid;

typedef struct {
    char name[TRACE_NAME_BYTES];
    int first, end; /* its statements */
} Role;

/* Either `teams` teams of `members` actors that all run the one role, or, with a grid, a team a block,
 * made of one actor for each role. A team's first actor is its leader. */
typedef struct {
    int version; /* of the text that it came from, which is older than TRACE_VERSION if it was upgraded */
    char family[TRACE_NAME_BYTES];
    char problem[TRACE_PROBLEM_BYTES]; /* in words that the models read, or empty. Its axes and tensors come
                                          first */
    char schedule[768];                /* a label: it does not affect the run */
    bool is_product;                   /* the problem, or the one that was lowered, is one */
    int problem_axes, problem_tensors; /* that the problem declares */
    int teams, members;
    bool shares_launch; /* the teams are running already, and start on it when all have ended what came before
                         */
    bool has_grid;
    Grid grid;
    int axis_count, tensor_count, buffer_count, kernel_count, signal_count, role_count, statement_count;
    int term_count, class_name_count, class_count;
    int open_loop;              /* while building: the innermost loop not yet ended, or -1 */
    int64_t tile_count;         /* derived: in the work list */
    AxisSet looped_axes;        /* derived: that some loop cuts */
    AxisSet bounded_axes;       /* derived: likewise, with a bound */
    AxisSet fresh_axes;         /* derived: at whose start some copy zeroes its slot */
    Axis axes[TRACE_MOST_AXES]; /* those past the count have an extent of 1 */
    Tensor tensors[TRACE_MOST_TENSORS];
    Buffer buffers[TRACE_MOST_BUFFERS];
    Kernel kernels[TRACE_MOST_KERNELS];
    Signal signals[TRACE_MOST_SIGNALS];
    Role roles[TRACE_MOST_ROLES];
    Statement statements[TRACE_MOST_STATEMENTS];
    Term terms[TRACE_MOST_TERMS];
    char class_names[TRACE_MOST_CLASS_NAMES][TRACE_NAME_BYTES];
    TileClass classes[TRACE_MOST_CLASSES];
} Trace;

static inline bool trace_names_product(const Trace *trace) {
    return trace->problem[0] && trace->is_product;
}

static inline bool loop_is_bounded(const Loop *loop) {
    return loop->from.level > 0 || loop->until.level > 0;
}

static inline bool statement_counts_visits(const Statement *statement) {
    return statement->ahead_most > 0 || statement->first_only;
}

/* Whether a store's tile ends up added to what else is stored there. */
static inline bool statement_adds_to_tensor(const Statement *statement) {
    return statement->mode == COPY_ACCUMULATE || statement->mode == COPY_PARTIAL;
}

/* ---- Building. The caller stays within the limits above; the parser checks them for users' files. ---- */

void trace_init(Trace *trace, const char *family);
/* These return the new index. */
int trace_add_axis(Trace *trace, const char *name, int64_t extent);
int trace_add_tensor(Trace *trace, const char *name, AxisList axes, Dtype dtype);
int trace_add_buffer(Trace *trace, const Buffer *buffer);
int trace_add_kernel(Trace *trace, const char *name, const char *kind);
void trace_kernel_set(Trace *trace, int kernel, const char *name, int64_t value);
/* A class of one tile that spans every axis, for the caller to cut. Classes may share a name. */
TileClass *trace_add_class(Trace *trace, const char *name);
void tile_class_cut(TileClass *tile_class, int axis, Cut cut);
void trace_begin_role(Trace *trace, const char *name);
/* Appends a statement on the innermost tile, with no kernel and no deal, for the caller to adjust. */
Statement *trace_append(Trace *trace, Op op, int from, int to);
/* Likewise a copy, of which one end may be TRACE_MEMORY and stand for `tensor`. */
Statement *trace_append_copy(Trace *trace, int tensor, int from, int to);
Statement *trace_begin_loop(Trace *trace, const char *name, int axis, int64_t size);
Statement *trace_begin_tiles(Trace *trace);
Statement *trace_begin_when(Trace *trace, unsigned class_names);
void trace_end_loop(Trace *trace);
/* How many loops are open. */
int trace_depth(const Trace *trace);

/* ---- Reading ---- */

static inline void axis_list_append(AxisList *list, int axis) {
    list->at[list->count++] = (uint8_t)axis;
    list->set |= AXIS_BIT(axis);
}

/* The axis along which elements are neighbours, or -1 for a lone number. */
static inline int axis_list_last(const AxisList *list) {
    return list->count > 0 ? list->at[list->count - 1] : -1;
}

static inline bool axis_list_ends_with(const AxisList *list, AxisSet axes) {
    return list->count > 0 && (axes & AXIS_BIT(list->at[list->count - 1]));
}

static inline bool op_is_loop(Op op) {
    return op < OP_END;
}

/* Work on tiles by the core itself. */
static inline bool op_is_arithmetic(Op op) {
    return op >= OP_MOVE && op <= OP_REDUCE;
}

static inline bool loop_holds(const Trace *trace, const Statement *loop, const Statement *statement) {
    return statement > loop && statement <= &trace->statements[loop->loop.end];
}

static inline bool trace_is_queue(const Trace *trace, int buffer) {
    return buffer != TRACE_MEMORY && trace->buffers[buffer].sharing == SHARING_QUEUE;
}

/* Whether the leader does this copy for its whole team. */
static inline bool statement_is_collective(const Trace *trace, const Statement *statement) {
    return statement->op == OP_COPY && statement->to != TRACE_MEMORY &&
           (statement->mode == COPY_BROADCAST || statement->mode == COPY_SEGMENT ||
            trace->buffers[statement->to].sharing == SHARING_TEAM);
}

/* The parts that the axes of a compute play. */
typedef struct {
    AxisSet batch, rows, columns, depth; /* in all three; in `from` and `to`; `other` and `to`; the factors */
} ProductAxes;

ProductAxes statement_product_axes(const Trace *trace, const Statement *compute);
/* That main memory holds. */
double tensor_elements(const Trace *trace, const Tensor *tensor);
int64_t kernel_setting(const Kernel *kernel, const char *name, int64_t otherwise);
/* The name, axes and type of one end of a statement: a buffer, or its tensor for TRACE_MEMORY. */
const char *statement_place_name(const Trace *trace, const Statement *statement, int buffer);
const AxisList *statement_place_axes(const Trace *trace, const Statement *statement, int buffer);
Dtype statement_place_dtype(const Trace *trace, const Statement *statement, int buffer);
/* The distinct buffers that the core reads for a statement, `to` included if it is updated. */
int statement_inputs(const Trace *trace, const Statement *statement, int buffers[TRACE_MOST_INPUTS]);
/* The loop whose tile the statement means along an axis, or NULL for the whole axis. */
const Statement *statement_selecting_loop(const Trace *trace, const Statement *statement, int axis);
/* No tile of the statement is longer along the axis. */
int64_t statement_longest_tile(const Trace *trace, const Statement *statement, int axis);

#endif
