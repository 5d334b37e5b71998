/* Inside models/gpu: what follows from a block's product kernel alone. */
#ifndef MODELS_GPU_BLOCK_H
#define MODELS_GPU_BLOCK_H

#include "models/gpu/gpu.h"

enum { GPU_PRODUCER_WARPS = 4, GPU_LEAST_SPARE_REGISTERS = 16 };

/* The core's `time` and `time_pass`, remembered. */
bool gpu_time(const Machine *machine, const GpuBlock *block, int resident, GpuKernelTiming *result,
              Error *error);
bool gpu_time_pass(const Machine *machine, const Pass *pass, int resident, PassTiming *timing);

/* Buffers of A and of B in shared memory. */
int64_t gpu_buffers(const Machine *machine, const GpuBlock *block);
int64_t gpu_look_ahead(const Machine *machine, const GpuBlock *block);
/* Whether a tile's stores may still be under way when the next tile starts. */
bool gpu_posts_stores(const Machine *machine, int64_t persistent);
/* Sets warp_m and warp_n, where they are 0, so that the warps cover the tile if they can. */
void gpu_arrange_warps(GpuBlock *block);
/* Likewise thread_m and thread_n, with the squarest tile for a thread. */
void gpu_arrange_threads(const Machine *machine, GpuBlock *block);
/* `wanted`, or as many fewer as a compiler would keep to so that one block can still be launched. */
int64_t gpu_cap_registers(const Machine *machine, const GpuBlock *block, int64_t wanted);
/* Whether defaults and searches consider the block's instruction, if it is on offer. */
bool gpu_is_usual(const Machine *machine, const GpuBlock *block);

#endif
