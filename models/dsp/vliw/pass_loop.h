/* Generates a map or a reduction as a software-pipelined loop, each step of which covers a block of the tile.
 */
#ifndef MODELS_DSP_VLIW_PASS_LOOP_H
#define MODELS_DSP_VLIW_PASS_LOOP_H

#include "models/dsp/vliw/dataflow.h"
#include "models/dsp/vliw/generator.h"
#include "models/pass.h"

enum {
    BLOCK_MOST_VECTORS = 64,
    /* The result's pointer is POINTER_C, and constants lie beside the scratch space. */
    FIRST_SOURCE_POINTER = VLIW_LANE_REGISTER - PASS_MOST_SOURCES,
};

typedef struct {
    int rows, vectors; /* powers of two, with a product of at most BLOCK_MOST_VECTORS */
} BlockShape;

typedef struct {
    const VliwCore *core;
    const Pass *pass; /* a valid one, whose `arithmetic` is the type to compute in */
    BlockShape shape;
    int accumulators;    /* of a reduction: the first vector registers */
    int interval_cycles; /* from one step to the next */
    int span_cycles;     /* from a step's first instruction to after its last, and at least the interval */
    Dataflow flow;
} PassLoop;

/* The instruction with which a reduction combines two vectors. */
static inline VliwOpcode pass_reducer_opcode(const Pass *pass) {
    return pass->reducer == FUNCTION_ADD ? VLIW_ADD : VLIW_EXTREME;
}

/* Builds a step's dataflow from the core, the pass and the shape. False if it is too long. */
bool pass_loop_build(PassLoop *loop, bool reloads_constants);
/* Gives the step its interval, packets and registers. The interval is 0 if the registers are too few. */
bool pass_loop_schedule(PassLoop *loop, Error *error);

/* A map runs its loop once. A reduction runs it once for each block of its result. */
typedef struct {
    double runs;
    int64_t steps; /* of each */
} LoopRuns;
LoopRuns pass_loop_runs(const Pass *pass, BlockShape shape, int lanes);

/* One run, from the call to the return. The caller frees the program. */
bool pass_loop_generate(const PassLoop *loop, int64_t steps, VliwProgram *program, Error *error);
/* Adds what all the runs over the pass's tile do. */
bool pass_loop_count(const PassLoop *loop, Counters *counters, Error *error);

#endif
