/* The copies under way in a sketch. Each copy statement has a lane, whose copies move one after another. A
 * copy has two legs, which move at once, and flows share each link equally. */
#ifndef MODELS_DSP_SKETCH_FLOWS_H
#define MODELS_DSP_SKETCH_FLOWS_H

#include <stdbool.h>
#include <stdint.h>

enum { COPY_LEGS = 2, LANE_MOST_COPIES = 16 /* above any schedule's buffers */ };

/* The first three are numbered as the operands that they bring to the core. */
typedef enum { LANE_A, LANE_B, LANE_C, LANE_STAGE_A, LANE_STAGE_B, LANE_STORE, LANE_COUNT } Lane;
typedef enum { LINK_DDR, LINK_DDR_PORT, LINK_GSM, LINK_HBSM, LINK_GSM_PORT, LINK_COUNT } SketchLink;
typedef unsigned LaneSet;

typedef struct {
    double cycles; /* that one of its flows would take with the link to itself */
    double flows;
    SketchLink link;
} SketchLeg;

/* One tile's copies, by all the cores together. */
typedef struct {
    double issue_cycles, engine_cycles, latency_cycles;
    SketchLeg legs[COPY_LEGS];
} SketchCopy;

typedef struct {
    unsigned issued, arrived;
    const SketchCopy *copies[LANE_MOST_COPIES]; /* a ring */
    double ready_at[LANE_MOST_COPIES];
} LaneQueue;

/* The core runs ahead of the flows, which catch up when it waits. */
typedef struct {
    double core_at; /* add to it for whatever keeps the core busy */
    double now, engine_at, engines;
    double skipped; /* cycles that those clocks leave out */
    double flows[LINK_COUNT];
    LaneSet queued;                         /* whose next copy has been issued and is not yet moving */
    unsigned moving;                        /* a bit for each leg of each lane */
    SketchLeg legs[LANE_COUNT * COPY_LEGS]; /* with the cycles still to go */
    LaneQueue lanes[LANE_COUNT];
} Flows;

/* The flows as they were at the start of an iteration. */
typedef struct {
    double now, skipped;
    unsigned moving, arrived[LANE_COUNT];
    double left[LANE_COUNT * COPY_LEGS]; /* of each leg's copies, latency included */
} FlowMark;

void flows_start(Flows *flows, double engines);
/* The copy must last until it has arrived. */
void flows_issue(Flows *flows, Lane lane, const SketchCopy *copy);
/* The core waits until no more than `keep` of the lane's copies are on their way. */
void flows_wait(Flows *flows, Lane lane, int64_t keep);

void flows_mark(Flows *flows, FlowMark *mark);
static inline double flows_cycles_between(const FlowMark *from, const FlowMark *to) {
    return (to->now - from->now) + (to->skipped - from->skipped);
}
/* Whether no copy of these lanes began or ended between the marks. */
bool flows_are_undisturbed(const FlowMark *from, const FlowMark *to, LaneSet outer);
/* By how many cycles of copying the other lanes are further behind or ahead. */
double flows_drift(const FlowMark *from, const FlowMark *to, LaneSet outer);
/* Repeats what happened between the marks, which took `period` iterations and ended just now, for up to
 * `most` more. Stops before a copy of the outer lanes would begin or end. Returns how many. */
int64_t flows_repeat(Flows *flows, const FlowMark *from, const FlowMark *to, LaneSet outer, int64_t period,
                     int64_t most);

#endif
