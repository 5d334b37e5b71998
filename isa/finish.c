#include "isa/finish.h"

#include "base/arith.h"
#include "isa/work_list.h"

#include <limits.h>

static bool reads_its_result(const Trace *trace, const Statement *statement) {
    const Term *terms = &trace->terms[statement->formula.first];
    for (int i = 0; i < statement->formula.count; i++)
        if (terms[i].kind == TERM_INPUT && terms[i].index == statement->to)
            return true;
    return false;
}

static void derive_tile(const Trace *trace, Statement *statement) {
    const Op op = statement->op;
    if (op == OP_POST || op == OP_AWAIT) {
        statement->axes = trace->signals[statement->signal].axes.set;
        return;
    }
    if (op != OP_COPY && op != OP_FLUSH && !op_is_arithmetic(op))
        return;
    const int places[] = {statement->from, statement->other, statement->to};
    for (int i = 0; i < COUNT_OF(places); i++)
        if (places[i] != TRACE_MEMORY)
            statement->axes |= trace->buffers[places[i]].axes.set;
    if (statement->tensor != TRACE_NO_TENSOR) {
        const Tensor *tensor = &trace->tensors[statement->tensor];
        statement->axes |= tensor->axes.set & ~(tensor->run > 0 ? AXIS_BIT(tensor->run_axis) : 0);
    }
    if (op == OP_REDUCE)
        statement->axes |=
            AXIS_BIT(trace->terms[statement->formula.first + statement->formula.count - 1].axis);
    statement->fills = statement->to != TRACE_MEMORY && op != OP_COMPUTE && op != OP_ADD &&
                       !reads_its_result(trace, statement);
}

/* Where each tile is a block of its own, a copy's visits end with its tile. */
static void keep_within_block(const Trace *trace, Statement *statement) {
    if (trace->grid.blocks > 0 || !statement_counts_visits(statement) || statement->within > 0)
        return;
    for (int at = statement->start; at >= 0; at = trace->statements[at].start)
        if (trace->statements[at].op == OP_TILES)
            statement->within = trace->statements[at].depth + 1;
}

static bool moves_bound(const Statement *outer, Bound bound) {
    return outer->loop.axis == bound.axis && outer->depth < bound.level;
}

static bool steers(const Statement *outer, const Loop *inner) {
    return loop_is_bounded(inner) && (outer->loop.axis == inner->axis || moves_bound(outer, inner->from) ||
                                      moves_bound(outer, inner->until));
}

static void mark_loops(Trace *trace, const Statement *inner) {
    const bool synchronises = inner->op == OP_BARRIER || inner->uses_queue;
    Statement *head = &trace->statements[max64(inner->start, 0)];
    if (inner->first_only && inner->within < inner->depth && inner == head + 1 + head->loop.prologue)
        head->loop.prologue++;
    for (int at = inner->start; at >= 0; at = trace->statements[at].start) {
        Statement *outer = &trace->statements[at];
        outer->loop.synchronises |= synchronises;
        outer->loop.signals |= inner->op == OP_POST || inner->op == OP_AWAIT;
        outer->loop.steers |= inner->op == OP_LOOP && steers(outer, &inner->loop);
        outer->loop.first_differs |= inner->fresh && outer->loop.axis == inner->fresh_axis;
        outer->loop.primes |= inner->first_only && outer->depth >= inner->within;
        if (!inner->first_only && outer->depth >= inner->within && inner->ahead_most > outer->loop.reach)
            outer->loop.reach = inner->ahead_most;
    }
    if (inner->fresh)
        trace->fresh_axes |= AXIS_BIT(inner->fresh_axis);
    if (inner->op == OP_LOOP)
        trace->looped_axes |= AXIS_BIT(inner->loop.axis);
    if (inner->op == OP_LOOP && loop_is_bounded(&inner->loop))
        trace->bounded_axes |= AXIS_BIT(inner->loop.axis);
}

/* Whether `earlier` may leave something for a wait, drain, acquire or release to do. */
static bool gives_work_to(const Statement *earlier, const Statement *statement) {
    if (statement->op == OP_DRAIN)
        return earlier->op == OP_COPY && earlier->from == statement->from;
    if (earlier->to != statement->to)
        return false;
    return statement->op == OP_RELEASE ? earlier->op == OP_WAIT : earlier->fills;
}

static bool is_ever_stored(const Trace *trace, const Statement *drain) {
    for (int i = 0; i < trace->statement_count; i++)
        if (gives_work_to(&trace->statements[i], drain))
            return true;
    return false;
}

static bool is_spare(const Trace *trace, const Statement *statement) {
    const Op op = statement->op;
    if (op != OP_WAIT && op != OP_DRAIN && op != OP_ACQUIRE && op != OP_RELEASE)
        return false;
    for (int at = (int)(statement - trace->statements) - 1; at > statement->start; at--) {
        const Statement *earlier = &trace->statements[at];
        if (gives_work_to(earlier, statement))
            return false;
        if (earlier->op == op && earlier->start == statement->start && earlier->from == statement->from &&
            earlier->to == statement->to)
            return true;
    }
    return op == OP_DRAIN && !is_ever_stored(trace, statement);
}

static bool share_tensor(int *one, int *other) {
    if ((*one == TRACE_NO_TENSOR) == (*other == TRACE_NO_TENSOR))
        return false;
    *one = *other = *one == TRACE_NO_TENSOR ? *other : *one;
    return true;
}

static void trace_tensors_through_buffers(Trace *trace) {
    for (bool changed = true; changed;) {
        changed = false;
        for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count;
             each++) {
            if (each->op != OP_COPY && each->op != OP_MOVE && each->op != OP_ADD)
                continue;
            int tensor = each->tensor;
            changed |= share_tensor(each->from == TRACE_MEMORY ? &tensor : &trace->buffers[each->from].tensor,
                                    each->to == TRACE_MEMORY ? &tensor : &trace->buffers[each->to].tensor);
        }
    }
}

int64_t statement_slot_bytes(const Trace *trace, const Statement *statement) {
    const Buffer *buffer = &trace->buffers[statement->to];
    int64_t bits = dtype_bits(buffer->dtype) * (statement->mode == COPY_GATHER ? statement->deal.ways : 1);
    for (int i = 0; i < buffer->axes.count; i++)
        bits = saturating_mul(bits, statement_longest_tile(trace, statement, buffer->axes.at[i]));
    return ceil_div(bits, CHAR_BIT);
}

static void size_slots(Trace *trace, int buffer) {
    int64_t bytes = 1;
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++)
        if (each->fills && each->to == buffer)
            bytes = max64(bytes, statement_slot_bytes(trace, each));
    trace->buffers[buffer].slot_bytes = min64(bytes, TRACE_MOST_SIZE);
}

void trace_finish(Trace *trace) {
    for (Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++) {
        each->uses_queue = trace_is_queue(trace, each->to);
        derive_tile(trace, each);
        keep_within_block(trace, each);
        mark_loops(trace, each);
        each->is_spare = is_spare(trace, each);
    }
    work_list_count(trace);
    bool has_strays = false;
    for (int i = 0; i < trace->buffer_count; i++) {
        has_strays |= trace->buffers[i].tensor == TRACE_NO_TENSOR;
        if (trace->buffers[i].slot_bytes == 0)
            size_slots(trace, i);
    }
    if (has_strays)
        trace_tensors_through_buffers(trace);
}
