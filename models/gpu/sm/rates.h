/* How fast an SM multiplies, by instruction and type. A rate of 0 means that it cannot. */
#ifndef MODELS_GPU_SM_RATES_H
#define MODELS_GPU_SM_RATES_H

#include "models/gpu/gpu.h"

/* The peak of one SM's tensor cores. */
double sm_matrix_fmas_per_cycle(const Machine *machine, Dtype dtype);
/* Whether the vector units take the type without widening it. */
bool sm_is_vector_type(Dtype dtype);
/* Of one SM, with the block's instruction and type. */
double sm_fmas_per_cycle(const Machine *machine, const GpuBlock *block);

#endif
