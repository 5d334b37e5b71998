/* A formula's functions as sequences of instructions, for a core that has only multiply-adds and integer
 * logic. */
#ifndef MODELS_DSP_VLIW_ELEMENTARY_H
#define MODELS_DSP_VLIW_ELEMENTARY_H

#include "isa/formula.h"
#include "models/dsp/vliw/dataflow.h"

Vectors elementary_reciprocal(Dataflow *flow, Vectors x);
/* A function of one argument ignores `b`. For a division, `b` is the divisor's reciprocal, which a row may
 * share. */
Vectors elementary_apply(Dataflow *flow, Function function, Vectors a, Vectors b);

#endif
