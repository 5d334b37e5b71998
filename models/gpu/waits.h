/* What a block's waits for memory come to, beyond what the simulator's flows and turns give. `timing` is that
 * of one of the launch's steps. */
#ifndef MODELS_GPU_WAITS_H
#define MODELS_GPU_WAITS_H

#include "models/gpu/traffic.h"

/* From a copy statement until the last of its bytes can start through the links. */
typedef struct {
    double first_cycles; /* of the copies that fill a pipeline */
    double later_cycles;
} GpuLatency;

GpuLatency gpu_latency(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing);
/* For one step of one block to pass its core's port. */
double gpu_port_cycles(const GpuLaunch *launch, const GpuTraffic *traffic);
/* How much faster than its even share a core reads from L2 and main memory, while others multiply. */
double gpu_read_burst(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing);
/* Likewise for its stores to L2. */
double gpu_write_burst(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing);
/* The core's time that a step uses up, with the idling that its blocks' waits leave. */
double gpu_step_unit_cycles(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing);

#endif
