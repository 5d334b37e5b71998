#include "models/dsp/vliw/dataflow.h"

#include "base/arith.h"

Vectors flow_values(Dataflow *flow, RegisterFile file, int width) {
    flow->overflowed |= flow->value_count + width > COUNT_OF(flow->values);
    if (flow->overflowed)
        return (Vectors){0, width};
    for (int i = 0; i < width; i++)
        flow->values[flow->value_count++] = (FlowValue){.file = file};
    return (Vectors){flow->value_count - width, width};
}

Vectors flow_resident_vectors(Dataflow *flow, int width) {
    const Vectors vectors = flow_values(flow, FILE_VECTOR, width);
    for (int i = 0; i < width; i++)
        flow->values[vectors.first + i] =
            (FlowValue){.is_resident = true, .number = flow->resident_vectors++};
    return vectors;
}

int flow_pointer(Dataflow *flow, int number) {
    const int value = flow_values(flow, FILE_SCALAR, 1).first;
    flow->values[value] = (FlowValue){.file = FILE_SCALAR, .is_resident = true, .number = number};
    return value;
}

void flow_add(Dataflow *flow, VliwInstruction instruction, int column) {
    flow->overflowed |= flow->node_count == flow->node_limit;
    if (flow->overflowed)
        return;
    if (instruction.width == 2)
        flow->values[instruction.opcode == VLIW_LOAD ? instruction.to : instruction.a].pairs_with_next = true;
    flow->nodes[flow->node_count++] =
        (FlowNode){instruction, {flow->position.row, flow->position.column + column}, flow->cell};
}

static int value_for(Vectors vectors, int vector) {
    return vectors.first + vector % vectors.width;
}

void flow_assign(Dataflow *flow, VliwOpcode opcode, Vectors to, Vectors a, Vectors b, Vectors c) {
    for (int i = 0; i < to.width; i++) {
        VliwInstruction instruction =
            vliw_instruction(opcode, to.first + i, value_for(a, i), value_for(b, i), 0);
        instruction.c = (int16_t)value_for(c, i);
        flow_add(flow, instruction, i * flow->lanes);
    }
}

Vectors flow_ternary(Dataflow *flow, VliwOpcode opcode, Vectors a, Vectors b, Vectors c) {
    const Vectors to = flow_values(flow, FILE_VECTOR, (int)max64(a.width, max64(b.width, c.width)));
    flow_assign(flow, opcode, to, a, b, c);
    return to;
}

Vectors flow_binary(Dataflow *flow, VliwOpcode opcode, Vectors a, Vectors b) {
    return flow_ternary(flow, opcode, a, b, NO_VECTORS);
}

VliwInstruction flow_access(const Dataflow *flow, VliwOpcode opcode, Vectors vectors, int pointer) {
    VliwInstruction access = opcode == VLIW_LOAD
                                 ? vliw_instruction(opcode, vectors.first, VLIW_NONE, pointer, 0)
                                 : vliw_instruction(opcode, VLIW_NONE, vectors.first, pointer, 0);
    access.width = (int16_t)vectors.width;
    access.elements = vectors.width * flow->lanes;
    return access;
}

Vectors flow_constant(Dataflow *flow, double number, int width) {
    for (int i = 0; i < flow->constant_count; i++)
        if (flow->constants[i].number == number)
            return flow->constants[i].vectors;
    if (flow->reloads_constants || flow->constant_count == FLOW_MOST_CONSTANTS) {
        const Vectors vectors = flow_values(flow, FILE_VECTOR, width);
        flow_add(flow, flow_access(flow, VLIW_LOAD, vectors, flow->constant_pointer), 0);
        return vectors;
    }
    flow->constants[flow->constant_count].number = number;
    flow->constants[flow->constant_count].vectors = flow_resident_vectors(flow, width);
    return flow->constants[flow->constant_count++].vectors;
}
