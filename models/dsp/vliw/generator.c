/* Lays a kernel out: the call, the accumulators, overlapping steps with their steady part rolled into a loop,
 * and the way back to C. Filling and draining do not depend on the depth, and every step starts one interval
 * after the one before, inside the loop or not. */
#include "models/dsp/vliw/generator.h"

#include "base/arith.h"
#include "models/dsp/keys.h"

typedef struct {
    const Allocation *allocation;
    int64_t depth;
    Outline *outline;
    Packer packer;
    Step step;
} Generator;

VliwCore generator_core(const Machine *machine) {
    static const struct {
        VliwOpcode opcode;
        int key;
    } latencies[] = {
        {VLIW_FMA, DSP_FMA_CYCLES},
        {VLIW_ADD, DSP_FMA_CYCLES},
        {VLIW_MULTIPLY, DSP_FMA_CYCLES},
        {VLIW_MULTIPLY_ADD, DSP_FMA_CYCLES},
        {VLIW_EXTREME, DSP_FMA_CYCLES},
        {VLIW_CONVERT, DSP_FMA_CYCLES},
        {VLIW_LOAD, DSP_VECTOR_LOAD_CYCLES},
        {VLIW_STORE, DSP_VECTOR_STORE_CYCLES},
        {VLIW_SCALAR_LOAD, DSP_SCALAR_LOAD_CYCLES},
        {VLIW_BROADCAST, DSP_BROADCAST_CYCLES},
        {VLIW_BRANCH, DSP_BRANCH_CYCLES},
        {VLIW_RETURN, DSP_BRANCH_CYCLES},
    };
    VliwCore core = vliw_core_default();
    core.vector_bytes = (int)machine_whole(machine, DSP_VECTOR_BYTES);
    core.vector_registers =
        (int)min64(machine_whole(machine, DSP_VECTOR_REGISTERS), VLIW_MOST_VECTOR_REGISTERS);
    core.slots[VLIW_VMAC] = (int)machine_whole(machine, DSP_VECTOR_FMA_SLOTS);
    core.slots[VLIW_VLS] = (int)machine_whole(machine, DSP_VECTOR_MEMORY_SLOTS);
    for (int i = 0; i < COUNT_OF(latencies); i++)
        core.latency_cycles[latencies[i].opcode] = (int)machine_whole(machine, latencies[i].key);
    return core;
}

static VliwOpcode address_opcode(const Allocation *allocation, int pointer) {
    const int in_scalar_memory = allocation->kind == MICRO_DOT ? POINTER_C : POINTER_A;
    return pointer == in_scalar_memory ? VLIW_SCALAR_ADDRESS : VLIW_AM_ADDRESS;
}

/* How far a pointer moves from one step to the next. */
static int64_t step_bytes(const Allocation *allocation, int pointer) {
    const bool is_row = allocation->kind == MICRO_OUTER && pointer == POINTER_B;
    return (int64_t)(is_row ? allocation->nr : allocation->step_depth) * allocation->element_bytes;
}

/* The caller sets the pointers in the delay slots of its branch. Returns the kernel's first packet. */
static int emit_call(Generator *generator) {
    Packer *packer = &generator->packer;
    const int last = generator->allocation->kind == MICRO_DOT ? POINTER_SCRATCH : POINTER_C;
    for (int pointer = POINTER_A; pointer <= last; pointer++) {
        const VliwOpcode opcode = address_opcode(generator->allocation, pointer);
        packer_put(packer, vliw_instruction(opcode, pointer, pointer - VLIW_ARGUMENTS, VLIW_NONE, 0), 0);
    }
    const int entry = packer->core->latency_cycles[VLIW_BRANCH];
    packer_put(packer, vliw_instruction(VLIW_BRANCH, VLIW_NONE, VLIW_NONE, VLIW_NONE, entry), 0);
    return packer->end;
}

/* Loads or stores all of an outer product's C. Returns the packet after the last one that it took. */
static int move_c(Generator *generator, VliwOpcode opcode, int earliest_packet) {
    const Allocation *allocation = generator->allocation;
    Packer *packer = &generator->packer;
    for (int row = 0; row < allocation->rows; row++) {
        for (int column = 0; column < allocation->columns; column += 2)
            packer_schedule(packer, row_access(allocation, opcode, 0, POINTER_C, row, column),
                            earliest_packet);
    }
    return packer->end - packer->core->latency_cycles[opcode] + 1;
}

/* Sets up the accumulators. Returns the packet of the first multiply-add. */
static int emit_fill(Generator *generator, int entry) {
    int loads_free = entry;
    if (generator->allocation->kind == MICRO_OUTER)
        loads_free = move_c(generator, VLIW_LOAD, entry);
    else
        for (int number = 0; number < generator->allocation->first_b; number++)
            packer_put(&generator->packer, vliw_instruction(VLIW_CLEAR, number, VLIW_NONE, VLIW_NONE, 0),
                       entry);
    int64_t start = generator->packer.end;
    for (int i = 0; i < generator->step.count; i++) {
        const VliwInstruction *instruction = &generator->step.instructions[i];
        start = max64(start, (instruction->unit == VLIW_VLS ? loads_free : entry) - instruction->packet);
    }
    return (int)start;
}

/* The loop starts with the first multiply-add, when all stages are running, and ends before the loads of the
 * last step, which may be a short one. Its body must be long enough for its branch and its pointers. */
static void plan_loop(const Generator *generator) {
    const int *latency_cycles = generator->packer.core->latency_cycles;
    Outline *outline = generator->outline;
    int64_t lead_cycles = 0;
    for (int i = 0; i < generator->step.count; i++)
        lead_cycles = max64(lead_cycles, -generator->step.instructions[i].packet);
    outline->unrolling = (int)ceil_div(max64(latency_cycles[VLIW_BRANCH], latency_cycles[VLIW_AM_ADDRESS]),
                                       outline->interval_cycles);
    const int64_t steady_steps = outline->steps - 1 - ceil_div(lead_cycles, outline->interval_cycles);
    if (steady_steps < 2 * (int64_t)outline->unrolling)
        return;
    outline->trips = steady_steps / outline->unrolling;
    outline->loop_start = outline->fill_cycles;
    outline->loop_end = outline->loop_start + outline->unrolling * outline->interval_cycles;
}

/* Returns the packet after the last step. */
static int emit_steps(Generator *generator) {
    const Allocation *allocation = generator->allocation;
    const Outline *outline = generator->outline;
    const int steps = (int)(outline->steps - max64(outline->trips - 1, 0) * outline->unrolling);
    const int last_depth = (int)(generator->depth - (outline->steps - 1) * allocation->step_depth);
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < generator->step.count; i++) {
            VliwInstruction instruction = generator->step.instructions[i];
            const int packet = outline->fill_cycles + step * outline->interval_cycles + instruction.packet;
            if (instruction.b == POINTER_A || instruction.b == POINTER_B) {
                /* After the loop the pointers have moved once more than the steps that it stands for. */
                const int moved = outline->trips > 0 && packet >= outline->loop_end ? outline->unrolling : 0;
                instruction.immediate += (step - moved) * step_bytes(allocation, instruction.b);
                if (allocation->kind == MICRO_DOT && step == steps - 1)
                    instruction.elements = last_depth;
            }
            packer_put(&generator->packer, instruction, packet);
        }
    }
    return outline->fill_cycles + steps * outline->interval_cycles;
}

static void put_landing_at(Packer *packer, VliwInstruction instruction, int cycle) {
    packer_put(packer, instruction, cycle - packer->core->latency_cycles[instruction.opcode]);
}

/* Everything here lands just as the next trip starts. */
static void emit_loop_control(Generator *generator) {
    const Outline *outline = generator->outline;
    Packer *packer = &generator->packer;
    put_landing_at(packer, vliw_instruction(VLIW_SET, TRIP_COUNTER, VLIW_NONE, VLIW_NONE, outline->trips - 1),
                   outline->loop_start);
    for (int pointer = POINTER_A; pointer <= POINTER_B; pointer++) {
        const int64_t trip_bytes = outline->unrolling * step_bytes(generator->allocation, pointer);
        const VliwOpcode opcode = address_opcode(generator->allocation, pointer);
        put_landing_at(packer, vliw_instruction(opcode, pointer, pointer, VLIW_NONE, trip_bytes),
                       outline->loop_end);
    }
    put_landing_at(packer, vliw_instruction(VLIW_COUNT, TRIP_COUNTER, TRIP_COUNTER, VLIW_NONE, -1),
                   outline->loop_end);
    put_landing_at(packer,
                   vliw_instruction(VLIW_BRANCH, VLIW_NONE, TRIP_COUNTER, VLIW_NONE, outline->loop_start),
                   outline->loop_end);
}

/* The last stores go in the delay slots of the return. */
static void emit_drain(Generator *generator, int steps_end) {
    Packer *packer = &generator->packer;
    if (generator->allocation->kind == MICRO_DOT)
        emit_reduction(packer, generator->allocation, steps_end);
    else
        move_c(generator, VLIW_STORE, steps_end);
    packer_put(packer, vliw_instruction(VLIW_RETURN, VLIW_NONE, VLIW_NONE, VLIW_NONE, 0),
               (int)max64(steps_end, packer->end - packer->core->latency_cycles[VLIW_RETURN]));
    generator->outline->drain_cycles = packer->end - steps_end;
}

bool generate_kernel(const VliwCore *core, const Allocation *allocation, int64_t depth, VliwProgram *program,
                     Outline *outline, Error *error) {
    Generator generator; /* not zeroed: the step is large, and mostly unused */
    generator.allocation = allocation;
    generator.depth = depth;
    generator.outline = outline;
    generator.packer = (Packer){.core = core};
    schedule_step(core, allocation, depth, &generator.step);
    *outline = (Outline){.interval_cycles = generator.step.interval_cycles,
                         .steps = ceil_div(depth, allocation->step_depth)};
    outline->fill_cycles = emit_fill(&generator, emit_call(&generator));
    plan_loop(&generator);
    const int steps_end = emit_steps(&generator);
    if (outline->trips > 0)
        emit_loop_control(&generator);
    emit_drain(&generator, steps_end);
    *program = (VliwProgram){.element_bytes = allocation->element_bytes, .lanes = allocation->lanes};
    return packer_finish(&generator.packer, program, error);
}
