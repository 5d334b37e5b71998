/* The instructions of one step of a pass, on values that have no registers yet. */
#ifndef MODELS_DSP_VLIW_DATAFLOW_H
#define MODELS_DSP_VLIW_DATAFLOW_H

#include "isa/vliw/vliw.h"

/* Enough for one vector of the longest formula, or of five operands moved lane by lane. */
enum { FLOW_MOST_NODES = 8192, FLOW_MOST_CONSTANTS = 128 };

typedef enum { FILE_VECTOR, FILE_SCALAR, FILE_LANES } RegisterFile;

typedef struct {
    RegisterFile file;
    bool is_resident;                 /* it has a register to itself, throughout the loop */
    bool pairs_with_next;             /* one access moves both, so their registers are neighbours */
    int number;                       /* of its register */
    int lands, first_read, last_read; /* cycles of the step */
} FlowValue;

/* One or two values that follow each other. Where one meets two, it serves both. */
typedef struct {
    int first, width;
} Vectors;

/* Where an instruction's first element lies in the step's block. A tile's edge leaves out those beyond it. */
typedef struct {
    int row, column;
} Position;

typedef struct {
    VliwInstruction instruction; /* whose registers are numbers of values */
    Position position;
    int cell; /* the part of the step for which it was made */
} FlowNode;

typedef struct {
    int lanes, element_bytes, significand_bits;
    bool reloads_constants; /* from AM at each use, to spare their registers */
    bool overflowed;        /* then the rest means nothing */
    Position position;      /* these two are given to new nodes */
    int cell;
    int node_limit, node_count, value_count, constant_count;
    int resident_vectors; /* the first registers */
    int constant_pointer; /* a value */
    struct {
        double number;
        Vectors vectors;
    } constants[FLOW_MOST_CONSTANTS];
    FlowNode nodes[FLOW_MOST_NODES];
    FlowValue values[2 * FLOW_MOST_NODES];
} Dataflow;

#define NO_VECTORS ((Vectors){VLIW_NONE, 1})

Vectors flow_values(Dataflow *flow, RegisterFile file, int width);
Vectors flow_resident_vectors(Dataflow *flow, int width);
/* Returns the value that stands for a scalar register. */
int flow_pointer(Dataflow *flow, int number);

/* Adds an instruction that starts `column` elements after the current position. */
void flow_add(Dataflow *flow, VliwInstruction instruction, int column);
/* An instruction for each vector of the widest source. Sources that it lacks are NO_VECTORS. */
void flow_assign(Dataflow *flow, VliwOpcode opcode, Vectors to, Vectors a, Vectors b, Vectors c);
Vectors flow_ternary(Dataflow *flow, VliwOpcode opcode, Vectors a, Vectors b, Vectors c);
Vectors flow_binary(Dataflow *flow, VliwOpcode opcode, Vectors a, Vectors b);
/* A number in every lane. Equal ones share a register. */
Vectors flow_constant(Dataflow *flow, double number, int width);
/* A load or store of whole vectors. */
VliwInstruction flow_access(const Dataflow *flow, VliwOpcode opcode, Vectors vectors, int pointer);

#endif
