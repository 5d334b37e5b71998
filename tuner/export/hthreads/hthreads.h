/* Writes the best schedule as one C file for hthreads, with a device half and a host half. */
#ifndef TUNER_EXPORT_HTHREADS_HTHREADS_H
#define TUNER_EXPORT_HTHREADS_HTHREADS_H

#include "models/family.h"

extern const Exporter hthreads_exporter;

#endif
