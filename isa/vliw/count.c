/* What a program physically does. An instruction's class follows from its unit. */
#include "isa/vliw/vliw.h"

static const InstructionClass unit_classes[VLIW_UNIT_COUNT] = {
    [VLIW_VMAC] = CLASS_VECTOR,   [VLIW_VIEU] = CLASS_VECTOR,   [VLIW_VLS] = CLASS_LOCAL,
    [VLIW_SMAC1] = CLASS_INTEGER, [VLIW_SMAC2] = CLASS_INTEGER, [VLIW_SIEU] = CLASS_INTEGER,
    [VLIW_SLS] = CLASS_LOCAL,     [VLIW_SBR] = CLASS_CONTROL,
};

void vliw_count_instruction(const VliwProgram *program, const VliwInstruction *instruction, double times,
                            Counters *counters) {
    const InstructionClass class = unit_classes[instruction->unit];
    counters->of[COUNTER_INSTRUCTIONS + class] += times;
    if (instruction->opcode == VLIW_FMA)
        counters->of[COUNTER_FMAS] += times * program->lanes;
    if (class != CLASS_LOCAL)
        return;
    const int bytes = instruction->element_bytes > 0 ? instruction->element_bytes : program->element_bytes;
    const int direction = instruction->to == VLIW_NONE ? COUNTER_WRITE_BYTES : COUNTER_READ_BYTES;
    if (instruction->unit == VLIW_VLS)
        counters->of[direction + LEVEL_LOCAL] += times * bytes * instruction->elements;
    else
        counters->of[direction + LEVEL_NEAR] += times * bytes;
}

void vliw_count(const VliwProgram *program, int loop_start, int loop_end, int64_t trips, Counters *counters) {
    for (int i = 0; i < program->count; i++) {
        const VliwInstruction *instruction = &program->instructions[i];
        const bool repeats = instruction->packet >= loop_start && instruction->packet < loop_end;
        vliw_count_instruction(program, instruction, repeats ? (double)trips : 1, counters);
    }
}
