/* Writes the best schedule as one C file for hthreads, with a device half and a host half. */
#ifndef MODELS_DSP_EXPORT_H
#define MODELS_DSP_EXPORT_H

#include "models/family.h"

extern const Exporter hthreads_exporter;

#endif
