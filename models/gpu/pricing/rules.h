/* What a GPU can be asked to do. Whatever would otherwise be priced as something that it is not is refused.
 */
#ifndef MODELS_GPU_PRICING_RULES_H
#define MODELS_GPU_PRICING_RULES_H

#include "models/gpu/launch.h"
#include "models/gpu/pricing/binding.h"

bool gpu_check_statements(const GpuBinding *binding, Error *error);
/* What holds only while all blocks are on the chip at once. */
bool gpu_check_residence(const Trace *trace, const GpuLaunch *launch, Error *error);

#endif
