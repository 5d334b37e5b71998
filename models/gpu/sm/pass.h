/* The time of a pass on an SM. */
#ifndef MODELS_GPU_SM_PASS_H
#define MODELS_GPU_SM_PASS_H

#include "models/machine.h"
#include "models/pass.h"

/* With `resident` blocks on the core. Reads only KEY_CORE keys. False when out of memory. */
bool sm_time_pass(const Machine *machine, const Pass *pass, int resident, PassTiming *timing);

#endif
