/* DSP cores for tests: the published one, and seeded others. */
#ifndef TESTS_MODELS_DSP_CORES_H
#define TESTS_MODELS_DSP_CORES_H

#include "base/arith.h"
#include "isa/vliw/vliw.h"
#include "models/dsp/keys.h"
#include "models/family.h"

static inline Machine published_core(void) {
    return (Machine){.value = {[DSP_VECTOR_BYTES] = 128,
                               [DSP_VECTOR_REGISTERS] = 64,
                               [DSP_VECTOR_FMA_SLOTS] = 3,
                               [DSP_VECTOR_MEMORY_SLOTS] = 2,
                               [DSP_FMA_CYCLES] = 6,
                               [DSP_VECTOR_LOAD_CYCLES] = 9,
                               [DSP_VECTOR_STORE_CYCLES] = 4,
                               [DSP_SCALAR_LOAD_CYCLES] = 7,
                               [DSP_BROADCAST_CYCLES] = 4,
                               [DSP_BRANCH_CYCLES] = 7}};
}

static inline Machine random_core(uint64_t *seed) {
    Machine machine = {0};
    machine.value[DSP_VECTOR_BYTES] = (double)(8 + 8 * random_below(seed, 24));
    machine.value[DSP_VECTOR_REGISTERS] = (double)(4 + random_below(seed, 125));
    machine.value[DSP_VECTOR_FMA_SLOTS] = (double)(1 + random_below(seed, 8));
    machine.value[DSP_VECTOR_MEMORY_SLOTS] = (double)(1 + random_below(seed, 4));
    for (int key = DSP_FMA_CYCLES; key <= DSP_BRANCH_CYCLES; key++)
        machine.value[key] =
            (double)(1 + random_below(seed, random_below(seed, 8) ? 10 : VLIW_MOST_LATENCY_CYCLES));
    return machine;
}

#endif
