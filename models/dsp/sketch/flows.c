#include "models/dsp/sketch/flows.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

enum { LEGS_OF_A_LANE = (1 << COPY_LEGS) - 1 };

static double later(double a, double b) {
    return a > b ? a : b;
}

void flows_start(Flows *flows, double engines) {
    memset(flows, 0, offsetof(Flows, legs));
    flows->engines = engines;
    for (Lane lane = LANE_A; lane < LANE_COUNT; lane++)
        flows->lanes[lane].issued = flows->lanes[lane].arrived = 0;
}

static double next_ready_at(const Flows *flows, int lane) {
    return flows->lanes[lane].ready_at[flows->lanes[lane].arrived % LANE_MOST_COPIES];
}

static void start_copy(Flows *flows, int lane) {
    const SketchCopy *copy = flows->lanes[lane].copies[flows->lanes[lane].arrived % LANE_MOST_COPIES];
    for (int i = 0; i < COPY_LEGS; i++) {
        flows->legs[lane * COPY_LEGS + i] = copy->legs[i];
        flows->flows[copy->legs[i].link] += copy->legs[i].flows;
    }
    flows->moving |= (unsigned)LEGS_OF_A_LANE << lane * COPY_LEGS;
    flows->queued &= ~(1U << lane);
}

static void end_leg(Flows *flows, int leg) {
    const int lane = leg / COPY_LEGS;
    flows->flows[flows->legs[leg].link] -= flows->legs[leg].flows;
    flows->legs[leg].cycles = 0;
    flows->moving &= ~(1U << leg);
    if (!(flows->moving >> lane * COPY_LEGS & LEGS_OF_A_LANE) &&
        ++flows->lanes[lane].arrived != flows->lanes[lane].issued)
        flows->queued |= 1U << lane;
}

/* To the next start or end of a leg, or to `limit` if that is sooner. */
static inline void advance(Flows *flows, double limit) {
    int starting = -1, ending = -1;
    for (LaneSet lanes = flows->queued; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        const double at = next_ready_at(flows, lane);
        if (at <= flows->now) {
            start_copy(flows, lane);
        } else if (at < limit) {
            limit = at;
            starting = lane;
        }
    }
    double span = limit - flows->now;
    for (unsigned legs = flows->moving; legs; legs &= legs - 1) {
        const SketchLeg *leg = &flows->legs[__builtin_ctz(legs)];
        const double left = leg->cycles * flows->flows[leg->link];
        ending = left < span ? __builtin_ctz(legs) : ending;
        span = left < span ? left : span;
    }
    for (unsigned legs = flows->moving; legs; legs &= legs - 1) {
        SketchLeg *leg = &flows->legs[__builtin_ctz(legs)];
        leg->cycles -= span / flows->flows[leg->link];
    }
    flows->now = ending >= 0 ? flows->now + span : limit;
    if (ending >= 0)
        end_leg(flows, ending);
    else if (starting >= 0)
        start_copy(flows, starting);
}

void flows_issue(Flows *flows, Lane lane, const SketchCopy *copy) {
    LaneQueue *queue = &flows->lanes[lane];
    flows->core_at += copy->issue_cycles;
    const double start = later(flows->core_at, flows->engine_at);
    flows->engine_at = start + copy->engine_cycles / flows->engines;
    queue->copies[queue->issued % LANE_MOST_COPIES] = copy;
    queue->ready_at[queue->issued % LANE_MOST_COPIES] = start + copy->engine_cycles + copy->latency_cycles;
    flows->queued |= (LaneSet)(queue->issued++ == queue->arrived) << lane;
}

void flows_wait(Flows *flows, Lane lane, int64_t keep) {
    while (flows->lanes[lane].issued - flows->lanes[lane].arrived > keep)
        advance(flows, INFINITY);
    flows->core_at = later(flows->core_at, flows->now);
}

void flows_mark(Flows *flows, FlowMark *mark) {
    while (flows->now < flows->core_at)
        advance(flows, flows->core_at);
    mark->now = flows->now;
    mark->skipped = flows->skipped;
    mark->moving = flows->moving;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const LaneQueue *queue = &flows->lanes[lane];
        double *left = &mark->left[lane * COPY_LEGS];
        mark->arrived[lane] = queue->arrived;
        left[0] = left[1] = 0;
        for (unsigned at = queue->arrived; at != queue->issued; at++) {
            const bool is_moving = at == queue->arrived && !(flows->queued >> lane & 1U);
            const SketchLeg *legs =
                is_moving ? &flows->legs[lane * COPY_LEGS] : queue->copies[at % LANE_MOST_COPIES]->legs;
            for (int i = 0; i < COPY_LEGS; i++)
                left[i] += legs[i].cycles * legs[i].flows;
        }
        if (flows->queued >> lane & 1U)
            left[0] += next_ready_at(flows, lane) - flows->now;
    }
}

bool flows_are_undisturbed(const FlowMark *from, const FlowMark *to, LaneSet outer) {
    for (; outer; outer &= outer - 1) {
        const int lane = __builtin_ctz(outer);
        if (from->arrived[lane] != to->arrived[lane] ||
            ((from->moving ^ to->moving) >> lane * COPY_LEGS & LEGS_OF_A_LANE))
            return false;
    }
    return true;
}

double flows_drift(const FlowMark *from, const FlowMark *to, LaneSet outer) {
    double drift = 0;
    for (LaneSet lanes = ~outer & ((1U << LANE_COUNT) - 1); lanes; lanes &= lanes - 1)
        for (int i = 0, leg = __builtin_ctz(lanes) * COPY_LEGS; i < COPY_LEGS; i++, leg++)
            drift = later(drift, fabs(to->left[leg] - from->left[leg]));
    return drift;
}

int64_t flows_repeat(Flows *flows, const FlowMark *from, const FlowMark *to, LaneSet outer, int64_t period,
                     int64_t most) {
    const double cycles = flows_cycles_between(from, to) / (double)period;
    double steps[LANE_COUNT * COPY_LEGS] = {0};
    double room = (double)most;
    for (LaneSet lanes = outer & flows->queued; lanes; lanes &= lanes - 1)
        room = fmin(room, (next_ready_at(flows, __builtin_ctz(lanes)) - flows->now) / cycles);
    for (unsigned legs = flows->moving; legs; legs &= legs - 1) {
        const int leg = __builtin_ctz(legs);
        if (!(outer >> leg / COPY_LEGS & 1U))
            continue;
        steps[leg] = (from->left[leg] - to->left[leg]) / (flows->legs[leg].flows * (double)period);
        if (steps[leg] * room > flows->legs[leg].cycles && steps[leg] > 0)
            room = flows->legs[leg].cycles / steps[leg];
    }
    const int64_t count = room > 0 ? (int64_t)room : 0;
    for (unsigned legs = flows->moving; legs; legs &= legs - 1)
        flows->legs[__builtin_ctz(legs)].cycles -= (double)count * steps[__builtin_ctz(legs)];
    for (; outer; outer &= outer - 1) {
        LaneQueue *queue = &flows->lanes[__builtin_ctz(outer)];
        for (unsigned at = queue->arrived; at != queue->issued; at++)
            queue->ready_at[at % LANE_MOST_COPIES] -= (double)count * cycles;
    }
    flows->skipped += (double)count * cycles;
    return count;
}
