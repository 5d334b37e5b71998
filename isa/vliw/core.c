/* The VLIW pipeline, cycle by cycle.
 *
 * Models: a packet a cycle, the slots of each unit, results in flight, and branches with their delay slots.
 * Ignores: instruction fetch, bank conflicts, and the copy engine's use of the same memories. */
#include "isa/vliw/vliw.h"

#include "base/arith.h"

typedef enum { VALUE_NONE, VALUE_UNREAD, VALUE_READ } ValueState;

typedef struct {
    uint64_t in_flight; /* bit n: a result lands n + 1 cycles after `as_of` */
    int64_t as_of;
    ValueState state;
} Register;

typedef struct {
    const VliwCore *core;
    int64_t now;
    int packet;
    int64_t branch_lands; /* or -1 */
    int branch_target;    /* -1 for a return */
    int64_t counters[VLIW_SCALAR_REGISTERS];
    Register registers[VLIW_REGISTER_COUNT];
    VliwTiming timing;
    Error *error;
} Pipeline;

static bool refuse(const Pipeline *pipeline, const char *what, int number) {
    const bool is_vector = number < VLIW_R0;
    return error_set(pipeline->error, ERROR_REFUSED, "packet %d: %s%d %s", pipeline->packet,
                     is_vector ? "VR" : "R", is_vector ? number : number - VLIW_R0, what);
}

/* Registers are brought up to date when they are used, which spares visiting each one every cycle. */
static inline bool land_results(Pipeline *pipeline, int number) {
    Register *reg = &pipeline->registers[number];
    const int64_t elapsed = min64(pipeline->now - reg->as_of, VLIW_MOST_LATENCY_CYCLES);
    const uint64_t landed = reg->in_flight & ((UINT64_C(1) << elapsed) - 1);
    reg->in_flight >>= elapsed;
    reg->as_of = pipeline->now;
    if (landed == 0)
        return true;
    if (reg->state == VALUE_UNREAD || (landed & (landed - 1)) != 0)
        return refuse(pipeline, "was overwritten before its value was read", number);
    reg->state = VALUE_UNREAD;
    return true;
}

static inline bool read_registers(Pipeline *pipeline, int first, int width) {
    for (int number = first; first != VLIW_NONE && number < first + width; number++) {
        if (!land_results(pipeline, number))
            return false;
        if (pipeline->registers[number].state == VALUE_NONE)
            return refuse(pipeline, "is read before a value has landed in it", number);
        pipeline->registers[number].state = VALUE_READ;
    }
    return true;
}

static inline bool write_registers(Pipeline *pipeline, int first, int width, int latency_cycles) {
    const uint64_t landing = UINT64_C(1) << (latency_cycles - 1);
    for (int number = first; first != VLIW_NONE && number < first + width; number++) {
        if (number < VLIW_R0 && number >= pipeline->core->vector_registers)
            return refuse(pipeline, "does not exist", number);
        if (!land_results(pipeline, number))
            return false;
        if (pipeline->registers[number].in_flight & landing)
            return refuse(pipeline, "gets two results in one cycle", number);
        pipeline->registers[number].in_flight |= landing;
    }
    return true;
}

static bool start_branch(Pipeline *pipeline, const VliwInstruction *branch) {
    if (pipeline->branch_lands >= 0)
        return error_set(pipeline->error, ERROR_REFUSED,
                         "packet %d: a branch is in the delay slots of another", pipeline->packet);
    if (branch->a == VLIW_NONE || pipeline->counters[branch->a - VLIW_R0] != 0) {
        pipeline->branch_lands = pipeline->now + pipeline->core->latency_cycles[branch->opcode];
        pipeline->branch_target = branch->opcode == VLIW_RETURN ? -1 : (int)branch->immediate;
    }
    return true;
}

static bool issue(Pipeline *pipeline, const VliwInstruction *instruction) {
    const int latency_cycles = pipeline->core->latency_cycles[instruction->opcode];
    pipeline->timing.issued[instruction->unit]++;
    pipeline->timing.cycles = max64(pipeline->timing.cycles, pipeline->now + latency_cycles);
    return read_registers(pipeline, instruction->a, instruction->width) &&
           read_registers(pipeline, instruction->b, 1) && read_registers(pipeline, instruction->c, 1) &&
           (instruction->opcode != VLIW_FMA || read_registers(pipeline, instruction->to, 1)) &&
           write_registers(pipeline, instruction->to, instruction->width, latency_cycles) &&
           (instruction->unit != VLIW_SBR || start_branch(pipeline, instruction));
}

static bool issue_packet(Pipeline *pipeline, const VliwInstruction *first, const VliwInstruction *end) {
    int used[VLIW_UNIT_COUNT] = {0};
    for (const VliwInstruction *instruction = first; instruction < end; instruction++) {
        const VliwUnit unit = instruction->unit;
        if (!(vliw_units(instruction->opcode) >> unit & 1U) || ++used[unit] > pipeline->core->slots[unit])
            return error_set(pipeline->error, ERROR_REFUSED, "packet %d: %s has no slot for an instruction",
                             pipeline->packet, vliw_unit_name(unit));
        if (!issue(pipeline, instruction))
            return false;
    }
    /* Counters change after the whole packet, so that a branch beside them sees the old value. */
    for (const VliwInstruction *instruction = first; instruction < end; instruction++) {
        if (instruction->opcode == VLIW_SET)
            pipeline->counters[instruction->to - VLIW_R0] = instruction->immediate;
        else if (instruction->opcode == VLIW_COUNT)
            pipeline->counters[instruction->to - VLIW_R0] =
                pipeline->counters[instruction->a - VLIW_R0] + instruction->immediate;
    }
    return true;
}

static bool run(Pipeline *pipeline, const VliwProgram *program) {
    const VliwInstruction *const last = program->instructions + program->count;
    const VliwInstruction *first = program->instructions;
    while (pipeline->packet >= 0) {
        if (pipeline->packet >= program->packets)
            return error_set(pipeline->error, ERROR_REFUSED, "the program ends without a return");
        while (first > program->instructions && first[-1].packet >= pipeline->packet)
            first--;
        while (first < last && first->packet < pipeline->packet)
            first++;
        const VliwInstruction *end = first;
        while (end < last && end->packet == pipeline->packet)
            end++;
        if (!issue_packet(pipeline, first, end))
            return false;
        first = end;
        pipeline->packet++;
        if (++pipeline->now == pipeline->branch_lands) {
            pipeline->packet = pipeline->branch_target;
            pipeline->branch_lands = -1;
        }
    }
    return true;
}

bool vliw_time(const VliwCore *core, const VliwProgram *program, VliwTiming *timing, Error *error) {
    Pipeline pipeline = {.core = core, .branch_lands = -1, .error = error};
    for (int i = 0; i < VLIW_ARGUMENTS; i++)
        pipeline.registers[VLIW_R0 + i].state = VALUE_READ;
    if (!run(&pipeline, program))
        return false;
    pipeline.now = pipeline.timing.cycles;
    pipeline.packet = program->packets;
    for (int number = 0; number < VLIW_REGISTER_COUNT; number++) {
        if (pipeline.registers[number].in_flight != 0 && !land_results(&pipeline, number))
            return false;
    }
    *timing = pipeline.timing;
    return true;
}
