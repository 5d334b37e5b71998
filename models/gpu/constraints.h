/* What makes a GPU schedule, or a trace's kernel, legal. */
#ifndef MODELS_GPU_CONSTRAINTS_H
#define MODELS_GPU_CONSTRAINTS_H

#include "models/gpu/gpu.h"

/* Whether the machine has the block's kernel and instruction for its type. */
bool gpu_offers(const Machine *machine, const GpuBlock *block, Error *why);
/* The first constraint that a complete schedule breaks, as a refusal. */
bool gpu_is_legal(const Job *job, const Schedule *schedule, Error *why);
/* Likewise for a kernel, in a grid that launches at most `persistent` blocks. */
bool gpu_block_is_legal(const Machine *machine, const GpuBlock *block, int64_t persistent, Error *why);
/* These two are the parts of that which hold for a block without a kernel too. */
bool gpu_threads_fit(const Machine *machine, const GpuBlock *block, Error *why);
bool gpu_shared_memory_fits(const Machine *machine, const GpuBlock *block, Error *why);

#endif
