/* The timing hooks of the SM's GpuCore. */
#ifndef MODELS_GPU_SM_TIMING_H
#define MODELS_GPU_SM_TIMING_H

#include "models/gpu/gpu.h"

int64_t sm_look_ahead(const Machine *machine, const GpuBlock *block);
bool sm_time(const Machine *machine, const GpuBlock *block, int resident, GpuKernelTiming *result);
GpuOverheads sm_overheads(const Machine *machine);
void sm_least_time(const Machine *machine, const GpuBlock *block, GpuTiming *timing);
void sm_describe(const Machine *machine, const GpuBlock *block, int resident, Text *listing);

#endif
