#include "studies/verify/slots.h"

#include <inttypes.h>
#include <limits.h>

/* A trace may move or multiply the same tile any number of times. Past this, the numbers are dropped. */
#define MOST_NUMBERS_TOUCHED (8 * VERIFY_MOST_FMAS)

void visit_extract(const Visit *visit, const Contents *place, const Range *box, const Range *around,
                   int64_t times_a_cell, int64_t times_a_number, Extract *extract) {
    Checker *checker = visit->checker;
    const AxisList *axes = &place->axes;
    if (place->has_ledger) {
        for (int i = 0; i < axes->count; i++)
            extract->cell_box[axes->at[i]] =
                borders_cells(checker->rules.borders, axes->at[i], around[axes->at[i]], box[axes->at[i]]);
        checker->cells_touched += saturating_mul(box_volume(axes, extract->cell_box), times_a_cell);
    }
    if (checker->verdict.with_numbers) {
        checker->numbers_touched += saturating_mul(box_volume(axes, box), times_a_number);
        checker->verdict.with_numbers = checker->numbers_touched <= MOST_NUMBERS_TOUCHED;
    }
    extract->axes = axes;
    extract->box = box;
    extract->with_numbers = checker->verdict.with_numbers;
    extract->lost_at = (uint16_t)(visit->event.statement + 1);
}

void visit_find_cells(const Visit *visit, AxisSet axes, Extract *extract) {
    const Borders *borders = visit->checker->rules.borders;
    for (; axes != 0; axes &= axes - 1) {
        const int axis = __builtin_ctz(axes);
        extract->cell_box[axis] = borders_cells(borders, axis, borders->all[axis], extract->box[axis]);
    }
}

static bool access_slot(Visit *visit, int buffer, Slot *slot, AccessKind kind) {
    visit->event.kind = (uint8_t)kind;
    const Access *earlier =
        history_add(&slot->history, &visit->checker->pool, &visit->actor->knowledge, &visit->event);
    return !earlier || fault_race(visit->checker, visit->actor, &visit->event, earlier,
                                  visit_buffer(visit, buffer)->name);
}

static bool explain_wrong_slot(const Visit *visit, int index, const Slot *slot, const Range *box) {
    const Checker *checker = visit->checker;
    const Buffer *buffer = visit_buffer(visit, index);
    const Holding *holding = &visit->actor->holdings[index];
    char needed[BOX_TEXT_BYTES];
    char found[ACCESS_TEXT_BYTES];
    describe_box(checker, TRACE_MOST_TENSORS + index, box, needed);
    if (!slot)
        return fault(checker, visit->actor, visit->statement, "uses %s before any wait, move or clear of it",
                     buffer->name);
    if (slot->turn > holding->current)
        return fault(checker, visit->actor, visit->statement,
                     "needs %s in %s, but it has been overwritten by %s", needed, buffer->name,
                     describe_access(checker, &slot->history.write, found));
    if (slot->turn < holding->current)
        return fault(checker, visit->actor, visit->statement,
                     "needs %s in %s, but nothing is sure to have put it there", needed, buffer->name);
    return fault(checker, visit->actor, visit->statement, "needs %s, but the current slot of %s holds %s%s",
                 needed, buffer->name,
                 describe_box(checker, TRACE_MOST_TENSORS + index, slot->contents.box, found),
                 holding->unwaited ? ", and a later copy has had no wait" : "");
}

static Slot *slot_of_turn(const Ring *ring, const Buffer *buffer, int64_t turn) {
    const uint32_t slots = (uint32_t)buffer->slots;
    return &ring->slots[slots <= 2 ? (uint32_t)turn & (slots - 1)
                                   : (uint32_t)turn % slots]; /* dividing is slow */
}

Contents *slot_use(Visit *visit, const CheckedActor *owner, int buffer, const Range *box, AccessKind kind) {
    const int64_t turn = visit->actor->holdings[buffer].current;
    Slot *slot = turn == NO_TURN
                     ? NULL
                     : slot_of_turn(owner->holdings[buffer].ring, visit_buffer(visit, buffer), turn);
    if (!slot || slot->turn != turn || !box_contains(&slot->contents.axes, slot->contents.box, box)) {
        explain_wrong_slot(visit, buffer, slot, box);
        return NULL;
    }
    if (kind == ACCESS_WRITE)
        slot->contents.copy_of = TRACE_NO_TENSOR;
    return access_slot(visit, buffer, slot, kind) ? &slot->contents : NULL;
}

/* Whoever waits for a slot of a queue learns what its filler knew, and that the filling is over. */
static void announce_filling(const Visit *visit, const Ring *ring) {
    const int buffer = visit->statement->to;
    const Queue *queue = &visit->actor->team->queues[buffer];
    const int64_t slot = ring->turns % visit_buffer(visit, buffer)->slots;
    queue->filled[slot] = queue->released[slot] = (Clock){0};
    knowledge_tell(&visit->actor->knowledge, &queue->filled[slot]);
    queue->filled[slot].of_role[visit->actor->knowledge.member][visit->event.strand] = visit->event.number;
}

Ring *slot_take_turn(const Visit *visit) {
    const Statement *statement = visit->statement;
    const Sharing sharing = visit_buffer(visit, statement->to)->sharing;
    Holding *holding = &visit->actor->holdings[statement->to];
    if (sharing == SHARING_QUEUE) {
        announce_filling(visit, holding->ring);
        return holding->ring;
    }
    holding->unwaited = holding->unwaited << 1 | (statement->op == OP_COPY);
    holding->current = statement->op == OP_COPY ? holding->current : holding->turns;
    holding->turns++;
    const bool is_collective =
        sharing == SHARING_TEAM || statement_is_collective(visit->checker->trace, statement);
    return is_collective && visit->actor->knowledge.member > 0 ? NULL : holding->ring;
}

Contents *slot_fill(Visit *visit, const Ring *ring, int64_t turn, const Extract *extract, int parts) {
    Checker *checker = visit->checker;
    const int index = visit->statement->to;
    const Buffer *buffer = visit_buffer(visit, index);
    const int64_t bits =
        saturating_mul(box_volume(&buffer->axes, extract->box), (int64_t)parts * ring->element_bits);
    if (bits > buffer->slot_bytes * CHAR_BIT) {
        char tile[BOX_TEXT_BYTES];
        fault(checker, visit->actor, visit->statement,
              "overflows %s: a slot holds %" PRId64 " bytes, and %s needs %" PRId64, buffer->name,
              buffer->slot_bytes, describe_box(checker, TRACE_MOST_TENSORS + index, extract->box, tile),
              ceil_div(bits, CHAR_BIT));
        return NULL;
    }
    Slot *slot = slot_of_turn(ring, buffer, turn);
    if (!access_slot(visit, index, slot, ACCESS_WRITE))
        return NULL;
    slot->turn = turn;
    return contents_shape(&slot->contents, extract, parts, &checker->spare_bytes) ||
                   limits_refuse_memory(checker)
               ? &slot->contents
               : NULL;
}
