/* Maps and reductions on the VLIW core: generated as instructions, and timed on its pipeline. */
#ifndef MODELS_DSP_PASS_H
#define MODELS_DSP_PASS_H

#include "models/family.h"
#include "models/pass.h"

/* Fills `cycles`, from the call to the return and without DSP_CALL_CYCLES, and `counters`; the rest is zero.
 * ERROR_REFUSED for other kinds of pass, for types other than fp64, fp32 and fp16, for operands outside AM
 * and SM, and for a formula that the vector registers cannot hold. The work does not grow with the tile. */
bool dsp_time_pass(const Machine *machine, const Pass *pass, PassTiming *timing, Error *error);

#endif
