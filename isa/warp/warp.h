/* The instructions of a warp, and a core that runs its resident warps cycle by cycle.
 *
 * Each scheduler issues from the oldest of its warps that is ready. A warp issues in order and stalls on a
 * scoreboard, on a full pipe or at its block's barrier. Integer, vector, special-function and matrix pipes
 * belong to a scheduler; one load-store pipe, with the banks of shared memory, serves the whole core. Memory
 * beyond the core is not here: a global load only takes its turn in that pipe. */
#ifndef ISA_WARP_WARP_H
#define ISA_WARP_WARP_H

#include "base/text.h"
#include "isa/counters.h"

#include <stdint.h>

enum {
    WARP_LANES = 32,
    WARP_MOST_INSTRUCTIONS = 72,
    WARP_MOST_RESIDENT = 128,
    WARP_MOST_SCHEDULERS = 8,
    WARP_GROUPS = 4, /* of registers, each with one entry in the scoreboard */
    WARP_NO_GROUP = -1,

};

typedef enum {
    WARP_PIPE_NONE,
    WARP_PIPE_INTEGER,
    WARP_PIPE_VECTOR,
    WARP_PIPE_SPECIAL,
    WARP_PIPE_MATRIX,
    WARP_PIPE_TMEM, /* a scheduler's rows of tensor memory */
    WARP_PIPE_MEMORY
} WarpPipe;

/* X(constant, mnemonic, pipe, class) */
#define WARP_OPS(X)                                                                                          \
    X(WARP_ALU, "alu", WARP_PIPE_INTEGER, CLASS_INTEGER)                                                     \
    X(WARP_CONVERT, "cvt", WARP_PIPE_INTEGER, CLASS_VECTOR)                                                  \
    X(WARP_FMA, "fma", WARP_PIPE_VECTOR, CLASS_VECTOR)                                                       \
    X(WARP_LOGIC, "logic", WARP_PIPE_INTEGER, CLASS_VECTOR)                                                  \
    X(WARP_SPECIAL, "mufu", WARP_PIPE_SPECIAL, CLASS_SPECIAL)                                                \
    X(WARP_SHUFFLE, "shfl", WARP_PIPE_MEMORY, CLASS_VECTOR)                                                  \
    X(WARP_MMA, "mma", WARP_PIPE_MATRIX, CLASS_MATRIX)                                                       \
    X(WARP_WGMMA, "wgmma", WARP_PIPE_MATRIX, CLASS_MATRIX)                                                   \
    X(WARP_TCGEN05, "tcgen05.mma", WARP_PIPE_MATRIX, CLASS_MATRIX)                                           \
    X(WARP_TMEM, "ld/st.tmem", WARP_PIPE_TMEM, CLASS_LOCAL)                                                  \
    X(WARP_WGMMA_WAIT, "wgmma.wait", WARP_PIPE_NONE, CLASS_CONTROL)                                          \
    X(WARP_WGMMA_DRAIN, "wgmma.wait 0", WARP_PIPE_NONE, CLASS_CONTROL)                                       \
    X(WARP_LD_SHARED, "ld.shared", WARP_PIPE_MEMORY, CLASS_LOCAL)                                            \
    X(WARP_ST_SHARED, "st.shared", WARP_PIPE_MEMORY, CLASS_LOCAL)                                            \
    X(WARP_LDMATRIX, "ldmatrix", WARP_PIPE_MEMORY, CLASS_LOCAL)                                              \
    X(WARP_LD_HIT, "ld.global.ca", WARP_PIPE_MEMORY, CLASS_LOCAL)                                            \
    X(WARP_LOCAL, "ld/st.local", WARP_PIPE_MEMORY, CLASS_LOCAL)                                              \
    X(WARP_LD_GLOBAL, "ld.global", WARP_PIPE_MEMORY, CLASS_GLOBAL)                                           \
    X(WARP_ST_GLOBAL, "st.global", WARP_PIPE_MEMORY, CLASS_GLOBAL)                                           \
    X(WARP_RED_GLOBAL, "red.global", WARP_PIPE_MEMORY, CLASS_GLOBAL)                                         \
    X(WARP_CP_ASYNC, "cp.async", WARP_PIPE_MEMORY, CLASS_GLOBAL)                                             \
    X(WARP_BRANCH, "bra", WARP_PIPE_NONE, CLASS_CONTROL)                                                     \
    X(WARP_BARRIER, "bar.sync", WARP_PIPE_NONE, CLASS_CONTROL)                                               \
    X(WARP_REPEAT, "repeat", WARP_PIPE_NONE, CLASS_CONTROL)

#define WARP_OP_CONSTANT(constant, ...) constant,
typedef enum { WARP_OPS(WARP_OP_CONSTANT) WARP_OP_COUNT } WarpOp;

/* A run of `count` like instructions that do not depend on each other. WARP_REPEAT instead runs the `body`
 * instructions before it `count` times in all, unrolled; such loops do not nest. */
typedef struct {
    WarpOp op;
    int count, body;
    int reads, writes;     /* groups */
    double issue_cycles;   /* of the scheduler, for each */
    double warp_cycles;    /* before the same warp can issue again, for each */
    double pipe_cycles;    /* of the op's pipe, for each */
    double latency_cycles; /* from leaving the pipe to the result; for a barrier, from the last arrival */
    double queue_cycles;   /* the backlog in its pipe behind which it can still be issued */
    double stall_cycles;   /* cp.async: of a busy matrix pipe, whose reads its writes hold up */
    double bank_cycles;    /* wgmma and tcgen05: of the load-store pipe, whose banks it reads */
    double bytes;          /* that each reads or writes in the core's own memories, over the whole warp */
    double sharers;        /* if not 0, one thread issues it for so many warps, each of which runs its part */
    const char *note;      /* a string constant, for listings */
} WarpInstruction;

typedef struct {
    int count;
    WarpInstruction instructions[WARP_MOST_INSTRUCTIONS];
} WarpProgram;

/* `blocks` blocks of `warps` warps, dealt to the schedulers in turn. */
typedef struct {
    int schedulers, blocks, warps;
} WarpResidents;

typedef enum {
    WARP_ISSUING,
    WARP_STALL_SCOREBOARD,
    WARP_STALL_MATH_PIPE,
    WARP_STALL_MEMORY_PIPE,
    WARP_STALL_BARRIER,
    WARP_STALL_NOT_SELECTED,
    WARP_STATE_COUNT
} WarpState;

typedef struct {
    double cycles;
    double issue_cycles;            /* of a single pass: until its last instruction has been issued */
    double share[WARP_STATE_COUNT]; /* of the warps' time */
} WarpRun;

/* Runs the program once on every warp, until all have ended and the pipes are empty. */
WarpRun warp_run_once(const WarpProgram *program, WarpResidents residents);
/* Runs it over and over. `cycles` is the time, after a warm-up, in which the core does one pass for each
 * block, and is at least the two bounds below. */
WarpRun warp_run_steadily(const WarpProgram *program, WarpResidents residents);

/* What a pass of each block takes of the busiest scheduler or pipe, on average over the schedulers. */
double warp_busiest_cycles(const WarpProgram *program, WarpResidents residents);
/* What one warp's pass takes if it waits for nothing but its own instructions' issue. */
double warp_serial_cycles(const WarpProgram *program);
/* The greater of those two. */
double warp_least_cycles(const WarpProgram *program, WarpResidents residents);
/* What it takes of the load-store pipe. */
double warp_memory_cycles(const WarpProgram *program);
/* Instructions in one pass. */
int64_t warp_instruction_count(const WarpProgram *program);
/* Of all that bears on a run of it. */
uint64_t warp_hash(const WarpProgram *program);
/* Adds a pass of so many warps: instructions by class, and bytes in the core's own memories. Bytes that lanes
 * share count once. Multiply-adds, and bytes beyond the core, are the caller's to count. */
void warp_count(const WarpProgram *program, double warps, Counters *counters);

/* Cycles of the banks for one access of `bytes` (4, 8 or 16) a lane at these byte addresses. */
int warp_bank_passes(const int64_t addresses[WARP_LANES], int bytes, int banks);

#define WARP_OP_PIPE(constant, mnemonic, pipe, class) pipe,

static inline WarpPipe warp_pipe(WarpOp op) {
    static const WarpPipe pipes[] = {WARP_OPS(WARP_OP_PIPE)};
    return pipes[op];
}

void warp_print_program(const WarpProgram *program, Text *text);
void warp_print_stalls(const WarpRun *run, Text *text);

#endif
