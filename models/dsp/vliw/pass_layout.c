/* Lays a pass's run out: the call, the constants, overlapping steps with their steady part rolled into a
 * loop, and a reduction's way to its result. Every step adds one interval, inside the loop or not. */
#include "models/dsp/vliw/pass_loop.h"

#include "base/arith.h"

/* The part of a block that lies inside the tile. */
typedef struct {
    int rows, columns;
} Extent;

typedef struct {
    const PassLoop *loop;
    Extent kept; /* of the result */
    int64_t steps;
    bool omits_steps; /* leaves only what surrounds them */
    int loop_start, loop_end, steps_end;
    int64_t trips;
    Packer packer;
} Layout;

static Extent whole_block(const PassLoop *loop) {
    return (Extent){loop->shape.rows, loop->shape.vectors * loop->flow.lanes};
}

static bool keeps_rows(const Pass *pass) {
    return pass->kind == PASS_REDUCE && pass->result.has_rows;
}

static bool keeps_columns(const Pass *pass) {
    return pass->kind == PASS_REDUCE && pass->result.has_columns;
}

LoopRuns pass_loop_runs(const Pass *pass, BlockShape shape, int lanes) {
    const int64_t down = ceil_div(pass->rows, shape.rows);
    const int64_t across = ceil_div(pass->columns, (int64_t)shape.vectors * lanes);
    if (keeps_rows(pass))
        return (LoopRuns){(double)down, across};
    return keeps_columns(pass) ? (LoopRuns){(double)across, down} : (LoopRuns){1, down * across};
}

/* Sets or moves the pointer of a source, or after the last source that of the result. */
static VliwInstruction pointer_update(const Pass *pass, int index, bool is_first) {
    const bool is_result = index == pass->source_count;
    const int pointer = is_result ? POINTER_C : FIRST_SOURCE_POINTER + index;
    const bool is_near = (is_result ? pass->result : pass->sources[index]).place == LEVEL_NEAR;
    return vliw_instruction(is_near ? VLIW_SCALAR_ADDRESS : VLIW_AM_ADDRESS, pointer,
                            is_first ? VLIW_R0 : pointer, VLIW_NONE, 0);
}

static int accumulators_in_use(const Layout *layout) {
    const Pass *pass = layout->loop->pass;
    if (keeps_columns(pass))
        return (int)ceil_div(layout->kept.columns, layout->loop->flow.lanes);
    return keeps_rows(pass) ? layout->kept.rows : layout->loop->accumulators;
}

/* The caller sets the pointers and the trips in the delay slots of its branch. Returns the first step's
 * packet. */
static int emit_entry(Layout *layout) {
    const PassLoop *loop = layout->loop;
    Packer *packer = &layout->packer;
    for (int i = 0; i <= loop->pass->source_count; i++)
        packer_put(packer, pointer_update(loop->pass, i, true), 0);
    packer_put(packer, vliw_instruction(VLIW_AM_ADDRESS, POINTER_SCRATCH, VLIW_R0, VLIW_NONE, 0), 0);
    packer_put(packer, vliw_instruction(VLIW_SET, TRIP_COUNTER, VLIW_NONE, VLIW_NONE, layout->trips - 1), 0);
    packer_put(packer,
               vliw_instruction(VLIW_BRANCH, VLIW_NONE, VLIW_NONE, VLIW_NONE,
                                loop->core->latency_cycles[VLIW_BRANCH]),
               0);
    const int entry = packer->end;
    for (int number = 0; number < accumulators_in_use(layout); number++)
        packer_put(packer, vliw_instruction(VLIW_CLEAR, number, VLIW_NONE, VLIW_NONE, 0), entry);
    for (int number = loop->accumulators; number < loop->flow.resident_vectors; number += 2) {
        const Vectors constants = {number, (int)min64(loop->flow.resident_vectors - number, 2)};
        packer_put(packer, flow_access(&loop->flow, VLIW_LOAD, constants, POINTER_SCRATCH), entry);
    }
    return packer->end;
}

static int16_t register_of(const Dataflow *flow, int value) {
    return (int16_t)(value == VLIW_NONE ? VLIW_NONE : flow->values[value].number);
}

static void emit_step(Layout *layout, int start) {
    const Dataflow *flow = &layout->loop->flow;
    for (int i = 0; i < flow->node_count; i++) {
        VliwInstruction instruction = flow->nodes[i].instruction;
        instruction.to = register_of(flow, instruction.to);
        instruction.a = register_of(flow, instruction.a);
        instruction.b = register_of(flow, instruction.b);
        instruction.c = register_of(flow, instruction.c);
        packer_put(&layout->packer, instruction, start + instruction.packet);
    }
}

/* One instruction a packet goes to SMAC1, which no step uses. */
static void emit_loop_control(Layout *layout) {
    const Pass *pass = layout->loop->pass;
    const int *latency_cycles = layout->loop->core->latency_cycles;
    Packer *packer = &layout->packer;
    for (int i = 0; i < pass->source_count + (pass->kind == PASS_MAP); i++)
        packer_put(packer, pointer_update(pass, i, false),
                   layout->loop_end - latency_cycles[VLIW_AM_ADDRESS] - i);
    packer_put(packer, vliw_instruction(VLIW_COUNT, TRIP_COUNTER, TRIP_COUNTER, VLIW_NONE, -1),
               layout->loop_end - 1);
    packer_put(packer, vliw_instruction(VLIW_BRANCH, VLIW_NONE, TRIP_COUNTER, VLIW_NONE, layout->loop_start),
               layout->loop_end - latency_cycles[VLIW_BRANCH]);
}

typedef struct {
    const PassLoop *loop;
    Packer *packer;
    int earliest_packet;
} Drain;

static void drain_with(const Drain *drain, VliwInstruction instruction) {
    instruction.element_bytes = (int16_t)dtype_bytes((Dtype)drain->loop->pass->result.dtype);
    packer_schedule(drain->packer, instruction, drain->earliest_packet);
}

static void store_result(const void *context, int vector, int first, int count) {
    const Drain *drain = context;
    const Pass *pass = drain->loop->pass;
    if (pass->result.dtype != pass->arithmetic)
        drain_with(drain, vliw_instruction(VLIW_CONVERT, vector, vector, VLIW_NONE, 0));
    if (pass->result.place == LEVEL_LOCAL) {
        VliwInstruction store = flow_access(&drain->loop->flow, VLIW_STORE, (Vectors){vector, 1}, POINTER_C);
        store.elements = count;
        drain_with(drain, store);
        return;
    }
    drain_with(drain, vliw_instruction(VLIW_TO_LANES, VLIW_LANE_REGISTER, vector, VLIW_NONE, 0));
    for (int lane = 0; lane < count; lane++) {
        const int scalar = FIRST_FREE_SCALAR + (first + lane) % (FIRST_SOURCE_POINTER - FIRST_FREE_SCALAR);
        drain_with(drain, vliw_instruction(VLIW_FROM_LANE, scalar, VLIW_LANE_REGISTER, VLIW_NONE, lane));
        drain_with(drain, vliw_instruction(VLIW_SCALAR_STORE, VLIW_NONE, scalar, POINTER_C, 0));
    }
}

static void emit_exit(Layout *layout) {
    const PassLoop *loop = layout->loop;
    const int lanes = loop->flow.lanes;
    Packer *packer = &layout->packer;
    const Drain drain = {loop, packer, layout->steps_end};
    if (keeps_columns(loop->pass)) {
        for (int first = 0; first < layout->kept.columns; first += lanes)
            store_result(&drain, first / lanes, first, (int)min64(layout->kept.columns - first, lanes));
    } else if (loop->accumulators > 0) {
        const LaneFold fold = {accumulators_in_use(layout),     lanes,        loop->flow.element_bytes,
                               pass_reducer_opcode(loop->pass), store_result, &drain};
        emit_lane_fold(packer, &fold, layout->steps_end);
    }
    packer_put(packer, vliw_instruction(VLIW_RETURN, VLIW_NONE, VLIW_NONE, VLIW_NONE, 0),
               (int)max64(layout->steps_end, packer->end - loop->core->latency_cycles[VLIW_RETURN]));
}

/* The loop is the first interval in which all the stages of a step are running. */
static bool lay_out(Layout *layout, VliwProgram *program, Error *error) {
    const PassLoop *loop = layout->loop;
    const int written = (int)min64(layout->steps, ceil_div(loop->span_cycles, loop->interval_cycles));
    layout->packer.core = loop->core;
    layout->trips = layout->steps - written + 1;
    const int start = emit_entry(layout);
    for (int step = 0; step < written && !layout->omits_steps; step++)
        emit_step(layout, start + step * loop->interval_cycles);
    layout->loop_start = start + (written - 1) * loop->interval_cycles;
    layout->loop_end = layout->loop_start + loop->interval_cycles;
    layout->steps_end = layout->loop_start + loop->span_cycles;
    if (layout->trips > 1)
        emit_loop_control(layout);
    emit_exit(layout);
    *program = (VliwProgram){.element_bytes = loop->flow.element_bytes, .lanes = loop->flow.lanes};
    return packer_finish(&layout->packer, program, error);
}

bool pass_loop_generate(const PassLoop *loop, int64_t steps, VliwProgram *program, Error *error) {
    Layout layout = {.loop = loop, .kept = whole_block(loop), .steps = steps};
    return lay_out(&layout, program, error);
}

/* What surrounds the steps, in `runs` runs. */
static bool count_frames(const PassLoop *loop, Extent kept, int64_t runs, Counters *counters, Error *error) {
    Layout layout = {.loop = loop, .kept = kept, .omits_steps = true};
    layout.steps = pass_loop_runs(loop->pass, loop->shape, loop->flow.lanes).steps;
    VliwProgram program;
    if (!lay_out(&layout, &program, error))
        return false;
    Counters run = {0};
    vliw_count(&program, layout.loop_start, layout.loop_end, layout.trips, &run);
    counters_add(counters, &run, (double)runs);
    vliw_program_free(&program);
    return true;
}

static void count_steps(const PassLoop *loop, Extent inside, double steps, Counters *counters) {
    const VliwProgram format = {.element_bytes = loop->flow.element_bytes, .lanes = loop->flow.lanes};
    for (int i = 0; i < loop->flow.node_count; i++) {
        const FlowNode *node = &loop->flow.nodes[i];
        VliwInstruction instruction = node->instruction;
        instruction.elements = (int)min64(instruction.elements, inside.columns - node->position.column);
        if (node->position.row < inside.rows && node->position.column < inside.columns)
            vliw_count_instruction(&format, &instruction, steps, counters);
    }
}

/* Along each axis there are whole blocks, and then perhaps one that is cut short. */
bool pass_loop_count(const PassLoop *loop, Counters *counters, Error *error) {
    const Pass *pass = loop->pass;
    const Extent block = whole_block(loop);
    const int rows[] = {block.rows, (int)(pass->rows % block.rows)};
    const int columns[] = {block.columns, (int)(pass->columns % block.columns)};
    const int64_t down[] = {pass->rows / block.rows, rows[1] > 0};
    const int64_t across[] = {pass->columns / block.columns, columns[1] > 0};
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++)
            count_steps(loop, (Extent){rows[i], columns[j]}, (double)down[i] * (double)across[j], counters);
        const int64_t runs = keeps_rows(pass) ? down[i] : keeps_columns(pass) ? across[i] : i == 0;
        if (runs > 0 && !count_frames(loop, (Extent){rows[i], columns[i]}, runs, counters, error))
            return false;
    }
    return true;
}
