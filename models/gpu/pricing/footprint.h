/* What a trace's block takes of a core, and so how many a core holds. */
#ifndef MODELS_GPU_PRICING_FOOTPRINT_H
#define MODELS_GPU_PRICING_FOOTPRINT_H

#include "models/gpu/pricing/binding.h"

/* Refuses a block that does not fit. */
bool gpu_blocks_per_core(const GpuBinding *binding, int *blocks, Error *error);

#endif
