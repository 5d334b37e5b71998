/* The parts of the DSP family, which family.c puts together. */
#ifndef MODELS_DSP_DSP_H
#define MODELS_DSP_DSP_H

#include "models/dsp/schedule.h"

enum { DSP_CONSTRAINT_COUNT = 19, DSP_KNOB_COUNT = 29 };

extern const Constraint dsp_constraints[DSP_CONSTRAINT_COUNT];
extern const Knob dsp_knobs[DSP_KNOB_COUNT];
extern const Method dsp_attention, dsp_rows;

bool dsp_machine_has_them(const Job *job, const Schedule *schedule, Error *why);
void dsp_complete(const Job *job, Schedule *schedule);
/* Sets `vector`, `mr` and `nr` where they are unset. */
void dsp_complete_microkernel(const Job *job, Schedule *schedule);
bool dsp_lower(const Job *job, const Schedule *schedule, Trace *trace, Error *error);
bool dsp_price(const Job *job, const Trace *trace, PricedTrace *priced, Error *error);
void dsp_reside(const PricedTrace *priced, Residence *residence);
void dsp_traits(const Job *job, const Schedule *schedule, Traits *traits);
double dsp_core_gflops(const Job *job);
int dsp_seeds(const Job *job, Schedule schedules[FAMILY_MOST_SEEDS]);
double dsp_bound_us(const Job *job, const Schedule *schedule);
double dsp_estimate_us(const Job *job, const Schedule *schedule);
double dsp_sketch_us(const Job *job, const Schedule *schedule, Memo *memo, int64_t *steps);

#endif
