/* What part each tensor plays, and where values can travel. This is read off the trace, without running it.
 */
#ifndef STUDIES_VERIFY_FLOW_H
#define STUDIES_VERIFY_FLOW_H

#include "isa/trace.h"

/* A place is a tensor, by its index, or a buffer, counted on from there. A set has a bit for each. */
typedef uint32_t PlaceSet;
enum { PLACE_COUNT = TRACE_MOST_TENSORS + TRACE_MOST_BUFFERS };
#define PLACE_BIT(place) ((PlaceSet)1 << (place))
#define BUFFER_BIT(buffer) PLACE_BIT(TRACE_MOST_TENSORS + (buffer))

typedef struct {
    PlaceSet inputs;  /* tensors with first contents: A, B and C, and those that an expectation reads */
    PlaceSet outputs; /* C, and the tensors that have an expectation */
    PlaceSet cleared; /* outputs that blocks add to, and that the host clears first */
    PlaceSet watched; /* tensors whose cells are followed: all in use but the inputs that are only read */
    PlaceSet ledgers; /* places in which the problem's sums may lie */
} Flow;

Flow flow_find(const Trace *trace, bool has_beta);

typedef enum {
    THROUGH_COPIES, /* statements that leave values as they are */
    THROUGH_SUMS,   /* those, and the ones that only add */
    THROUGH_ANYTHING
} Through;

bool flow_passes(const Trace *trace, const Statement *statement, Through through);
PlaceSet flow_read_by(const Trace *trace, const Statement *statement);
/* These places, and all that their values can reach; and all that can reach them. */
PlaceSet flow_downstream(const Trace *trace, PlaceSet places, Through through);
PlaceSet flow_upstream(const Trace *trace, PlaceSet places, Through through);

const AxisList *place_axes(const Trace *trace, int place);

#endif
