/* Modulo scheduling and register allocation of a pass's step.
 *
 * The cells' last instructions are spread over the interval, and every other goes as late as its readers and
 * the slots allow, which keeps values short-lived. A value holds its register from its landing to its last
 * read, and the next step's lands there an interval later. If the values do not fit, the interval grows. */
#include "models/dsp/vliw/pass_loop.h"

#include "base/arith.h"

#include <limits.h>
#include <stdlib.h>

/* The interval grows by a cycle and this fraction. */
enum { GROWTH_DIVISOR = 16 };

typedef struct {
    const VliwCore *core;
    Dataflow *flow;
    int interval;
    uint8_t *slots; /* in use, by cycle of the interval and unit */
    uint8_t *held;  /* by register and cycle of the interval */
} Scheduler;

static int wrap(int cycle, int interval) {
    return (cycle % interval + interval) % interval;
}

static void note_read(Dataflow *flow, int first, int width, int cycle) {
    for (int i = first; first != VLIW_NONE && i < first + width; i++) {
        flow->values[i].first_read = (int)min64(flow->values[i].first_read, cycle);
        flow->values[i].last_read = (int)max64(flow->values[i].last_read, cycle);
    }
}

static bool is_lanes(const Dataflow *flow, int value) {
    return value != VLIW_NONE && flow->values[value].file == FILE_LANES;
}

static int deadline(const Scheduler *scheduler, const FlowNode *node) {
    const VliwInstruction *instruction = &node->instruction;
    const FlowValue *values = scheduler->flow->values;
    if (instruction->to == VLIW_NONE || values[instruction->to].is_resident)
        return node->cell * scheduler->interval / (scheduler->flow->cell + 1);
    return (int)min64(values[instruction->to].first_read,
                      values[instruction->to + instruction->width - 1].first_read) -
           scheduler->core->latency_cycles[instruction->opcode];
}

/* The interval is no shorter than any unit's work, so a slot is always found. */
static void place_nodes(const Scheduler *scheduler) {
    Dataflow *flow = scheduler->flow;
    for (int i = 0; i < flow->value_count; i++) {
        flow->values[i].first_read = INT_MAX;
        flow->values[i].last_read = INT_MIN;
    }
    int lanes_overwritten = INT_MAX; /* there is one lane register, so its uses keep their order */
    for (int i = flow->node_count - 1; i >= 0; i--) {
        VliwInstruction *instruction = &flow->nodes[i].instruction;
        int cycle = deadline(scheduler, &flow->nodes[i]);
        if (is_lanes(flow, instruction->a) || is_lanes(flow, instruction->b))
            cycle = (int)min64(cycle, lanes_overwritten - 1);
        uint8_t *used = scheduler->slots + (size_t)instruction->unit * (size_t)scheduler->interval;
        while (used[wrap(cycle, scheduler->interval)] == scheduler->core->slots[instruction->unit])
            cycle--;
        used[wrap(cycle, scheduler->interval)]++;
        instruction->packet = cycle;
        note_read(flow, instruction->a, instruction->width, cycle);
        note_read(flow, instruction->b, 1, cycle);
        note_read(flow, instruction->c, 1, cycle);
        const int lands = cycle + scheduler->core->latency_cycles[instruction->opcode];
        for (int k = 0; instruction->to != VLIW_NONE && k < instruction->width; k++)
            flow->values[instruction->to + k].lands = lands;
        if (is_lanes(flow, instruction->to))
            lanes_overwritten = lands;
    }
}

/* The table leaves out the vector registers that the core lacks. */
static uint8_t *held_row(const Scheduler *scheduler, int number) {
    const int row = number < VLIW_R0 ? number : number - VLIW_R0 + scheduler->core->vector_registers;
    return scheduler->held + (size_t)row * (size_t)scheduler->interval;
}

static bool is_free(const Scheduler *scheduler, const FlowValue *value, int number) {
    const uint8_t *held = held_row(scheduler, number);
    for (int cycle = value->lands; cycle <= value->last_read; cycle++)
        if (held[wrap(cycle, scheduler->interval)])
            return false;
    return true;
}

static bool allocate(const Scheduler *scheduler, FlowValue *value, int width) {
    const int firsts[] = {scheduler->flow->resident_vectors, FIRST_FREE_SCALAR, VLIW_LANE_REGISTER};
    const int ends[] = {scheduler->core->vector_registers, FIRST_SOURCE_POINTER, VLIW_REGISTER_COUNT};
    for (int number = firsts[value->file]; number + width <= ends[value->file]; number++) {
        if (!is_free(scheduler, value, number) || (width == 2 && !is_free(scheduler, value + 1, number + 1)))
            continue;
        for (int i = 0; i < width; i++) {
            value[i].number = number + i;
            for (int cycle = value[i].lands; cycle <= value[i].last_read; cycle++)
                held_row(scheduler, number + i)[wrap(cycle, scheduler->interval)] = 1;
        }
        return true;
    }
    return false;
}

static bool allocate_all(const Scheduler *scheduler) {
    Dataflow *flow = scheduler->flow;
    for (int i = 0; i < flow->value_count; i++)
        if (!flow->values[i].is_resident &&
            flow->values[i].last_read - flow->values[i].lands >= scheduler->interval)
            return false;
    for (int i = 0; i < flow->value_count; i += 1 + flow->values[i].pairs_with_next)
        if (!flow->values[i].is_resident &&
            !allocate(scheduler, &flow->values[i], 1 + flow->values[i].pairs_with_next))
            return false;
    return true;
}

/* The busiest unit, the accumulators' latency, and room for the branch and for a pointer a cycle. */
static int least_interval(const PassLoop *loop) {
    const int *latency_cycles = loop->core->latency_cycles;
    int64_t interval =
        max64(latency_cycles[VLIW_BRANCH], latency_cycles[VLIW_AM_ADDRESS] + loop->pass->source_count);
    if (loop->accumulators > 0)
        interval = max64(interval, latency_cycles[pass_reducer_opcode(loop->pass)]);
    int issued[VLIW_UNIT_COUNT] = {0};
    for (int i = 0; i < loop->flow.node_count; i++)
        issued[loop->flow.nodes[i].instruction.unit]++;
    for (int unit = 0; unit < VLIW_UNIT_COUNT; unit++)
        interval = max64(interval, ceil_div(issued[unit], loop->core->slots[unit]));
    return (int)interval;
}

/* Makes the step start at packet 0, and returns its span. */
static int align_step(Dataflow *flow, int interval) {
    int first = INT_MAX;
    int span = interval;
    for (int i = 0; i < flow->node_count; i++)
        first = (int)min64(first, flow->nodes[i].instruction.packet);
    for (int i = 0; i < flow->node_count; i++) {
        flow->nodes[i].instruction.packet -= first;
        span = (int)max64(span, flow->nodes[i].instruction.packet + 1);
    }
    return span;
}

bool pass_loop_schedule(PassLoop *loop, Error *error) {
    Scheduler scheduler = {.core = loop->core, .flow = &loop->flow, .interval = least_interval(loop)};
    const int rows = VLIW_UNIT_COUNT + loop->core->vector_registers + VLIW_REGISTER_COUNT - VLIW_R0;
    int serial_cycles =
        scheduler.interval; /* with nothing overlapping, a longer interval frees no register */
    for (int i = 0; i < loop->flow.node_count; i++)
        serial_cycles += loop->core->latency_cycles[loop->flow.nodes[i].instruction.opcode];
    loop->interval_cycles = 0;
    while (scheduler.interval <= 2 * serial_cycles &&
           loop->flow.resident_vectors <= loop->core->vector_registers) {
        scheduler.slots = calloc((size_t)rows, (size_t)scheduler.interval);
        if (!scheduler.slots)
            return error_out_of_memory(error);
        scheduler.held = scheduler.slots + (size_t)VLIW_UNIT_COUNT * (size_t)scheduler.interval;
        place_nodes(&scheduler);
        const bool fits = allocate_all(&scheduler);
        free(scheduler.slots);
        if (fits) {
            loop->interval_cycles = scheduler.interval;
            loop->span_cycles = align_step(&loop->flow, scheduler.interval);
            break;
        }
        scheduler.interval += 1 + scheduler.interval / GROWTH_DIVISOR;
    }
    return true;
}
