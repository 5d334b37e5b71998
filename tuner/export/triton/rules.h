/* The problems and schedules that the kernels of templates/ can be, as Triton compiles them. */
#ifndef TUNER_EXPORT_TRITON_RULES_H
#define TUNER_EXPORT_TRITON_RULES_H

#include "models/gpu/gpu.h"

/* Its num_stages, and on AMD's chips its matrix_instr_nonkdim, which is otherwise 0. */
int64_t triton_stages(const Job *job, const Schedule *schedule);
int64_t triton_mfma_rows(const Schedule *schedule);

/* Names what a problem has for which the file holds sizes but no kernel; otherwise NULL. */
const char *triton_lacks_kernel(const Problem *problem);

/* The parts of an Exporter. */
bool triton_serves(const Machine *machine, Error *why);
bool triton_takes(const Job *job, Error *why);
bool triton_is_faithful(const Problem *problem, Error *why);
extern const Constraint triton_constraint;
int triton_offer(const Job *job, const Schedule *schedule, int key, int64_t values[KNOB_MOST_CHOICES],
                 int count);

/* Those of its companion, which searches for what a triton.Config can say. */
bool triton_takes_config(const Job *job, Error *why);
extern const Constraint triton_config_constraint;

#endif
