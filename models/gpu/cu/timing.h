/* The phases of a workgroup on one CU: what the workgroup level asks of this family's core. */
#ifndef MODELS_GPU_CU_TIMING_H
#define MODELS_GPU_CU_TIMING_H

#include "models/gpu/gpu.h"

/* See GpuCore. */
bool wavefront_time(const Machine *machine, const GpuBlock *block, int resident, GpuKernelTiming *result);
GpuOverheads wavefront_overheads(const Machine *machine);
void wavefront_least_time(const Machine *machine, const GpuBlock *block, GpuTiming *timing);
void wavefront_describe(const Machine *machine, const GpuBlock *block, int resident, Text *listing);

#endif
