/* Executes a VLIW program on numbers, with every result landing as late as the core's latencies say. It
 * shares no code with the pipeline or the generator. Elements are doubles, whatever their size in the
 * program. */
#ifndef TESTS_MODELS_VLIW_EXECUTOR_H
#define TESTS_MODELS_VLIW_EXECUTOR_H

#include "isa/vliw/vliw.h"
#include "tests/check.h"

#include <stdlib.h>

enum { MOST_LANES = 128, MOST_LANDINGS = 8192, LANDING_CYCLES = VLIW_MOST_LATENCY_CYCLES + 1 };

typedef struct {
    double *elements;
    int64_t count;
} Memory;

typedef struct {
    const VliwCore *core;
    const VliwProgram *program;
    Memory am, sm;
    int64_t now;
    double packet; /* a double, so that a branch lands like any other result */
    double registers[VLIW_REGISTER_COUNT][MOST_LANES];
    int landing_count[LANDING_CYCLES];
    struct {
        double *place, value;
    } landings[LANDING_CYCLES][MOST_LANDINGS];
} Executor;

static void land_later(Executor *executor, const VliwInstruction *instruction, double *place, double value) {
    const int64_t cycle =
        (executor->now + executor->core->latency_cycles[instruction->opcode]) % LANDING_CYCLES;
    const int index = executor->landing_count[cycle]++;
    assert_true(index < MOST_LANDINGS);
    executor->landings[cycle][index].place = place;
    executor->landings[cycle][index].value = value;
}

static double *element_at(Executor *executor, const VliwInstruction *instruction, int64_t element) {
    const Memory *memory = instruction->unit == VLIW_VLS ? &executor->am : &executor->sm;
    const int64_t address = (int64_t)executor->registers[instruction->b][0] + instruction->immediate;
    const int64_t index = address / executor->program->element_bytes + element;
    if (index < 0 || index >= memory->count)
        fail_msg("packet %d reaches outside memory", instruction->packet);
    return &memory->elements[index];
}

static double lane_result(Executor *executor, const VliwInstruction *in, int vector, int lane) {
    const int lanes = executor->program->lanes;
    const int lanes_a_word = 8 / executor->program->element_bytes;
    const double *a = executor->registers[in->a == VLIW_NONE ? 0 : in->a];
    const double *b = executor->registers[in->b == VLIW_NONE ? 0 : in->b];
    switch (in->opcode) {
    case VLIW_FMA: return executor->registers[in->to][lane] + a[lane] * b[lane];
    case VLIW_ADD:
    case VLIW_SCALAR_ADD: return a[lane] + b[lane];
    case VLIW_CLEAR:
    case VLIW_SET: return (double)in->immediate;
    case VLIW_LOAD:
        if (in->stride > 0)
            return *element_at(executor, in, vector + (int64_t)lane * in->stride);
        return vector * lanes + lane < in->elements ? *element_at(executor, in, vector * lanes + lane) : 0;
    case VLIW_BROADCAST: return lane % lanes_a_word == 0 ? a[0] : NAN;
    case VLIW_SPLIT: return a[lane - lane % lanes_a_word];
    case VLIW_TO_LANES: return a[lane];
    case VLIW_FROM_LANE: return a[in->immediate];
    case VLIW_SCALAR_LOAD: return *element_at(executor, in, 0);
    default: return a[0] + (double)in->immediate;
    }
}

static void execute_instruction(Executor *executor, const VliwInstruction *in) {
    const int lanes = executor->program->lanes;
    if (in->opcode == VLIW_STORE || in->opcode == VLIW_SCALAR_STORE) {
        for (int i = 0; i < (in->opcode == VLIW_STORE ? in->elements : 1); i++)
            land_later(executor, in, element_at(executor, in, i),
                       executor->registers[in->a + i / lanes][i % lanes]);
    } else if (in->unit == VLIW_SBR) {
        if (in->a == VLIW_NONE || executor->registers[in->a][0] != 0)
            land_later(executor, in, &executor->packet,
                       in->opcode == VLIW_RETURN ? -1 : (double)in->immediate);
    } else {
        const int written = in->to < VLIW_R0 || in->to == VLIW_LANE_REGISTER ? lanes : 1;
        for (int vector = 0; vector < in->width; vector++) {
            for (int lane = 0; lane < written; lane++)
                land_later(executor, in, &executor->registers[in->to + vector][lane],
                           lane_result(executor, in, vector, lane));
        }
    }
}

/* The caller sets the core, the program, the memories and the arguments. Returns the cycles. */
static int64_t execute(Executor *executor) {
    const VliwProgram *program = executor->program;
    for (executor->now = 0, executor->packet = 0; executor->packet >= 0;) {
        assert_true(executor->packet < program->packets);
        for (int i = 0; i < program->count && program->instructions[i].packet <= executor->packet; i++) {
            if (program->instructions[i].packet == (int)executor->packet)
                execute_instruction(executor, &program->instructions[i]);
        }
        executor->packet++;
        const int64_t cycle = ++executor->now % LANDING_CYCLES;
        for (int i = 0; i < executor->landing_count[cycle]; i++)
            *executor->landings[cycle][i].place = executor->landings[cycle][i].value;
        executor->landing_count[cycle] = 0;
    }
    return executor->now;
}

#endif
