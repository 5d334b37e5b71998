/* How the GPU families run a product. */
#include "models/gpu/gpu.h"

const Method gpu_products = {
    .keys = ~(KEY_BIT(GPU_PACK_HEADS) | KEY_BIT(GPU_OVERLAP) | KEY_BIT(GPU_REVERSE)),
    .constraints = gpu_constraints,
    .constraint_count = GPU_CONSTRAINT_COUNT,
    .knobs = gpu_knobs,
    .knob_count = GPU_KNOB_COUNT,
    .complete = gpu_complete,
    .lower = gpu_lower,
    .traits = gpu_traits,
    .bound_us = gpu_bound_us,
    .estimate_us = gpu_estimate_us,
    .appraise = gpu_appraise,
    .rough_bound_us = gpu_rough_bound_us,
};
