/* Prints a lowered DSP trace as the body of an hthreads kernel, in terms of the helpers in the .inc files. */
#ifndef TUNER_EXPORT_HTHREADS_KERNEL_H
#define TUNER_EXPORT_HTHREADS_KERNEL_H

#include "models/family.h"

/* The arrays in GSM, and the function tilesim_kernel. */
void export_kernel(const Job *job, const Trace *trace, Text *text);

#endif
