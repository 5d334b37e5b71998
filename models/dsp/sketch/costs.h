/* What a sketch's copies and passes cost, by the same rules as network.c and price.c. */
#ifndef MODELS_DSP_SKETCH_COSTS_H
#define MODELS_DSP_SKETCH_COSTS_H

#include "models/dsp/sketch/flows.h"
#include "models/dsp/sketch/tiling.h"

static inline bool lane_is_stage(Lane lane) {
    return lane == LANE_STAGE_A || lane == LANE_STAGE_B;
}

static inline Operand lane_operand(Lane lane) {
    return lane == LANE_STORE ? OPERAND_C : (Operand)(lane % LANE_STAGE_A);
}

static inline int64_t lane_mode(const Schedule *schedule, Lane lane) {
    return lane < LANE_C ? schedule->value[DSP_KEY_A_DMA + lane] : DMA_P2P;
}

SketchCopy sketch_copy(const Job *job, const Schedule *schedule, const Nest *nest, Lane lane,
                       const Extent at[DIM_COUNT]);
double sketch_pass_cycles(const Job *job, const Schedule *schedule, PlainPass kind, Operand operand,
                          const Extent at[DIM_COUNT]);
/* Where cores split K: of a barrier, and taking a tile of partial sums to GSM or back. */
double sketch_exchange_cycles(const Job *job, const Schedule *schedule, const Extent at[DIM_COUNT]);

#endif
