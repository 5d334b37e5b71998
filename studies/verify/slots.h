/* What the statements that touch tiles have in common. Each checks that its slots hold what it needs, have
 * room for what it brings, and are not in use by anything that it does not know to be over. */
#ifndef STUDIES_VERIFY_SLOTS_H
#define STUDIES_VERIFY_SLOTS_H

#include "studies/verify/checker.h"

/* One visit to a statement. */
typedef struct {
    Checker *checker;
    CheckedActor *actor;
    const Statement *statement;
    Access event;
} Visit;

/* To the actor's next statement, as event `number` of a strand. */
static inline Visit visit_begin(Checker *checker, CheckedActor *actor, int strand, int64_t number) {
    return (Visit){checker, actor, actor->next,
                   (Access){.actor = checked_actor_number(actor),
                            .number = (uint32_t)number,
                            .statement = (uint16_t)(actor->next - checker->trace->statements),
                            .strand = (uint8_t)strand}};
}

static inline Visit visit_begin_on_core(Checker *checker, CheckedActor *actor) {
    return visit_begin(checker, actor, STRAND_CORE, ++actor->knowledge.own[STRAND_CORE]);
}

static inline const Buffer *visit_buffer(const Visit *visit, int index) {
    return &visit->checker->trace->buffers[index];
}

/* The tile `box` of a place, with its cells if that has a ledger. Those are among `around`. Counts the work
 * of touching each cell and each number so many times, and drops the numbers if that is too much. */
void visit_extract(const Visit *visit, const Contents *place, const Range *box, const Range *around,
                   int64_t times_a_cell, int64_t times_a_number, Extract *extract);
/* Adds the cells along further axes. */
void visit_find_cells(const Visit *visit, AxisSet axes, Extract *extract);

/* The contents of the slot that is current for the visitor, in the buffer of `owner`. NULL after a fault. */
Contents *slot_use(Visit *visit, const CheckedActor *owner, int buffer, const Range *box, AccessKind kind);
/* Takes the visitor's next turn with the buffer that the statement fills. Returns the ring, or NULL if the
 * team's leader fills it for the visitor. */
Ring *slot_take_turn(const Visit *visit);
/* Makes the slot of a ring's turn ready for a tile, of any values. NULL after a fault. */
Contents *slot_fill(Visit *visit, const Ring *ring, int64_t turn, const Extract *extract, int parts);

#endif
