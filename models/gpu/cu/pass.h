/* The time of a pass on a CU. */
#ifndef MODELS_GPU_CU_PASS_H
#define MODELS_GPU_CU_PASS_H

#include "models/machine.h"
#include "models/pass.h"

/* With `resident` blocks on the core. Reads only KEY_CORE keys. False when out of memory. */
bool wavefront_time_pass(const Machine *machine, const Pass *pass, int resident, PassTiming *timing);

#endif
