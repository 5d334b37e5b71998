/* Writes the main loop of a GEMM kernel as wavefront instructions. One iteration is one K step. */
#ifndef MODELS_WAVEFRONT_GENERATE_H
#define MODELS_WAVEFRONT_GENERATE_H

#include "isa/wavefront.h"
#include "models/wavefront/plan.h"

/* The caller frees the loop, and checks its `failed`. */
WaveLoop wave_generate(const WavePlan *plan);

#endif
