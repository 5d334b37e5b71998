/* The statements that touch tiles. Each checks that its slots hold what it needs, have room for what it
 * brings, and are not in use by anything that it does not know to be over. */
#include "studies/verify/checker.h"

#include "base/arith.h"

#include <inttypes.h>
#include <string.h>

/* A trace may move or multiply the same tile any number of times. Past this, the numbers are dropped. */
#define MOST_NUMBERS_TOUCHED (8 * VERIFY_MOST_FMAS)

/* One visit to a statement. */
typedef struct {
    Checker *checker;
    Actor *actor;
    const Statement *statement;
    Access event;
} Visit;

static const Buffer *buffer_at(const Visit *visit, int index) {
    return &visit->checker->trace->buffers[index];
}

static Visit begin_visit(Checker *checker, Actor *actor, int stream, int64_t number) {
    return (Visit){checker, actor, actor->next,
                   (Access){.actor = actor->knowledge.leader + actor->knowledge.member,
                            .number = (uint32_t)number,
                            .statement = (uint16_t)(actor->next - checker->trace->statements),
                            .stream = (uint8_t)stream}};
}

/* `around` is a block that contains the tile. */
static Extract extract_tile(const Visit *visit, Operand operand, const Box *box, const Block *around) {
    Extract extract = {.box = *box, .with_numbers = visit->checker->verdict.with_numbers};
    if (operand == OPERAND_C)
        extract.cell_box = cuts_cells(&visit->checker->cuts, &around->cell_box, box);
    return extract;
}

static void count_work(Checker *checker, const Extract *extract, int64_t times_a_cell,
                       int64_t times_a_number) {
    checker->cells_touched += box_volume(&extract->cell_box) * times_a_cell;
    if (checker->verdict.with_numbers) {
        checker->numbers_touched += box_volume(&extract->box) * times_a_number;
        checker->verdict.with_numbers = checker->numbers_touched <= MOST_NUMBERS_TOUCHED;
    }
}

static bool access_slot(Visit *visit, int buffer, Slot *slot, AccessKind kind) {
    visit->event.kind = (uint8_t)kind;
    const Access *earlier =
        history_add(&slot->history, &visit->checker->pool, &visit->actor->knowledge, &visit->event);
    return !earlier ||
           fault_race(visit->checker, visit->actor, &visit->event, earlier, buffer_at(visit, buffer)->name);
}

static bool access_c(Visit *visit, const Extract *extract, AccessKind kind) {
    Checker *checker = visit->checker;
    visit->event.kind = (uint8_t)kind;
    for (int64_t row = 0; row < box_rows(&extract->cell_box); row++) {
        const int64_t first = box_row_offset(&checker->memory[OPERAND_C].cell_box, &extract->cell_box, row);
        for (int64_t cell = first; cell < first + extract->cell_box.side[SIDE_COLUMNS].length; cell++) {
            const Access *earlier = history_add(&checker->c_histories[cell], &checker->pool,
                                                &visit->actor->knowledge, &visit->event);
            if (earlier) {
                const Box box = cuts_elements(&checker->cuts, cell);
                char place[BOX_TEXT_BYTES];
                return fault_race(checker, visit->actor, &visit->event, earlier,
                                  describe_box(checker, OPERAND_C, &box, place));
            }
        }
    }
    return true;
}

static bool explain_wrong_slot(const Visit *visit, int index, const Slot *slot, const Box *box) {
    const Checker *checker = visit->checker;
    const Buffer *buffer = buffer_at(visit, index);
    const Holding *holding = &visit->actor->holdings[index];
    char needed[BOX_TEXT_BYTES];
    char found[ACCESS_TEXT_BYTES];
    describe_box(checker, buffer->operand, box, needed);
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
                 needed, buffer->name, describe_box(checker, buffer->operand, &slot->block.box, found),
                 holding->unwaited ? ", and a later copy has had no wait" : "");
}

/* The block in the slot that is current for the visitor, in the buffer of `owner`. NULL after a fault. */
static Block *use_slot(Visit *visit, const Actor *owner, int buffer, const Box *box, AccessKind kind) {
    const int64_t turn = visit->actor->holdings[buffer].current;
    Slot *slot = turn == NO_TURN
                     ? NULL
                     : &owner->holdings[buffer]
                            .ring->slots[(uint32_t)turn % (uint32_t)buffer_at(visit, buffer)->slots];
    if (!slot || slot->turn != turn || !box_contains(&slot->block.box, box)) {
        explain_wrong_slot(visit, buffer, slot, box);
        return NULL;
    }
    return access_slot(visit, buffer, slot, kind) ? &slot->block : NULL;
}

/* Zeroes the slot of a turn, ready for a tile. NULL after a fault. */
static Block *fill_slot(Visit *visit, const Ring *ring, int64_t turn, const Extract *extract, int parts) {
    const int index = visit->statement->to;
    const Buffer *buffer = buffer_at(visit, index);
    const int64_t bytes = saturating_mul(box_volume(&extract->box), (int64_t)parts * buffer->element_bytes);
    if (bytes > buffer->slot_bytes) {
        char tile[BOX_TEXT_BYTES];
        fault(visit->checker, visit->actor, visit->statement,
              "overflows %s: a slot holds %" PRId64 " bytes, and %s needs %" PRId64, buffer->name,
              buffer->slot_bytes, describe_box(visit->checker, buffer->operand, &extract->box, tile), bytes);
        return NULL;
    }
    Slot *slot = &ring->slots[(uint32_t)turn % (uint32_t)buffer->slots];
    if (!access_slot(visit, index, slot, ACCESS_WRITE))
        return NULL;
    slot->turn = turn;
    return block_reset(&slot->block, extract, parts) || error_out_of_memory(visit->checker->error)
               ? &slot->block
               : NULL;
}

/* The actor whose buffer gives one part of a tile. NULL after a fault. */
static const Actor *source_actor(const Visit *visit, int part) {
    const Statement *statement = visit->statement;
    if (statement->op != OP_COPY || statement->mode != COPY_GATHER)
        return visit->actor;
    const Deal deal = statement->deal;
    const int member =
        visit->actor->knowledge.member + (part - visit->event.actor / deal.stride % deal.ways) * deal.stride;
    if (member >= 0 && member < visit->checker->members)
        return &visit->checker->actors[member];
    fault(visit->checker, visit->actor, statement, "gathers from an actor outside its team");
    return NULL;
}

static bool read_into(Visit *visit, Block *to, int part, const Extract *extract) {
    const int buffer = visit->statement->from;
    const Operand operand = buffer_at(visit, visit->statement->to)->operand;
    const Block *from = &visit->checker->memory[operand];
    if (buffer != TRACE_MEMORY) {
        const Actor *owner = source_actor(visit, part);
        from = owner ? use_slot(visit, owner, buffer, &extract->box, ACCESS_READ) : NULL;
    }
    if (!from || (buffer == TRACE_MEMORY && !access_c(visit, extract, ACCESS_READ)))
        return false;
    block_transfer(to, part, from, 0, extract, false);
    return true;
}

/* A load, move or clear into the next slot of a ring. */
static bool deliver(Visit *visit, Ring *ring, const Tile *tile) {
    const Statement *statement = visit->statement;
    const int64_t turn = ring->turns++;
    if (tile->idle)
        return true;
    const Operand operand = buffer_at(visit, statement->to)->operand;
    const Box box = box_of_tile(tile->range, operand);
    const Extract extract = extract_tile(visit, operand, &box, &visit->checker->memory[operand]);
    const int parts = statement->op == OP_COPY && statement->mode == COPY_GATHER ? statement->deal.ways : 1;
    Block *block = fill_slot(visit, ring, turn, &extract, parts);
    count_work(visit->checker, &extract, parts, parts);
    for (int part = 0; block && statement->op != OP_CLEAR && !tile->fresh && part < parts; part++) {
        if (!read_into(visit, block, part, &extract))
            return false;
    }
    return block != NULL;
}

/* The tile that another member wants at the leader's place in the loops. False if it wants none. */
static bool members_tile(const Visit *visit, int member, int ahead, Tile *tile) {
    const Cursor *leader = &visit->actor->cursor;
    Cursor cursor = visit->checker->actors[member].cursor;
    for (int depth = 1; depth <= visit->statement->depth; depth++) {
        const Level *level = &leader->levels[depth];
        if (!cursor_enter(&cursor, level->loop) || level->index >= cursor.levels[depth].trips)
            return false;
        cursor_seek(&cursor, depth, level->index);
    }
    return cursor_tile(&cursor, visit->statement, ahead, tile);
}

static bool deliver_to_members(Visit *visit, const Tile *leaders_tile, int ahead) {
    const Statement *copy = visit->statement;
    for (int member = 1; member < visit->checker->members; member++) {
        Tile tile;
        if (members_tile(visit, member, ahead, &tile) &&
            !deliver(visit, visit->checker->actors[member].holdings[copy->to].ring,
                     copy->mode == COPY_SEGMENT ? &tile : leaders_tile))
            return false;
    }
    return true;
}

/* Whoever waits for a slot of a queue learns what its filler knew, and that the filling is over. */
static bool fill_queue(Visit *visit, const Tile *tile) {
    const int buffer = visit->statement->to;
    Ring *ring = visit->actor->holdings[buffer].ring;
    Queue *queue = &visit->checker->queues[buffer];
    const int64_t slot = ring->turns % buffer_at(visit, buffer)->slots;
    memset(&queue->filled[slot], 0, sizeof(Clock));
    memset(&queue->released[slot], 0, sizeof(Clock));
    knowledge_tell(&visit->actor->knowledge, &queue->filled[slot]);
    queue->filled[slot].of_role[visit->actor->knowledge.member][visit->event.stream] = visit->event.number;
    return deliver(visit, ring, tile);
}

static bool take_turn(Visit *visit, const Tile *tile, int ahead) {
    const Statement *statement = visit->statement;
    const Sharing sharing = buffer_at(visit, statement->to)->sharing;
    Holding *holding = &visit->actor->holdings[statement->to];
    if (sharing == SHARING_QUEUE)
        return fill_queue(visit, tile);
    holding->unwaited = holding->unwaited << 1 | (statement->op == OP_COPY);
    holding->current = statement->op == OP_COPY ? holding->current : holding->turns;
    holding->turns++;
    const bool is_collective =
        sharing == SHARING_TEAM || statement_is_collective(visit->checker->trace, statement);
    if (is_collective && visit->actor->knowledge.member > 0)
        return true;
    return deliver(visit, holding->ring, tile) &&
           (!is_collective || sharing == SHARING_TEAM || deliver_to_members(visit, tile, ahead));
}

static bool load(Checker *checker, Actor *actor, const Tile *tile, int ahead) {
    const int buffer = actor->next->to;
    const Holding *holding = &actor->holdings[buffer];
    const bool is_queue = checker->trace->buffers[buffer].sharing == SHARING_QUEUE;
    Visit visit = begin_visit(checker, actor, STREAM_FIRST_LOAD + buffer,
                              (is_queue ? holding->ring->turns : holding->turns) + 1);
    return take_turn(&visit, tile, ahead);
}

static bool store(Checker *checker, Actor *actor, const Tile *tile) {
    const Statement *copy = actor->next;
    Holding *holding = &actor->holdings[copy->from];
    Visit visit = begin_visit(checker, actor, STREAM_FIRST_STORE + copy->from, ++holding->stores);
    if (tile->idle)
        return true;
    holding->last_store = copy;
    holding->last_store_number = holding->stores;
    const Box box = box_of_tile(tile->range, OPERAND_C);
    const Block *from = use_slot(&visit, actor, copy->from, &box, ACCESS_READ);
    if (!from)
        return false;
    const bool adds = copy->mode == COPY_ACCUMULATE;
    const Extract extract = extract_tile(&visit, OPERAND_C, &box, from);
    count_work(checker, &extract, 1, 1);
    block_transfer(&checker->memory[OPERAND_C], 0, from, 0, &extract, adds);
    return access_c(&visit, &extract, adds ? ACCESS_ACCUMULATE : ACCESS_WRITE);
}

static bool is_within_budget(const Checker *checker) {
    return checker->cells_touched <= 2 * VERIFY_MOST_STEPS ||
           error_set(checker->error, ERROR_INPUT,
                     "verify moves at most %" PRId64 " pieces of C, and this trace moves more. Try the same "
                     "schedule on a smaller problem",
                     2 * VERIFY_MOST_STEPS);
}

bool run_copy(Checker *checker, Actor *actor) {
    const Statement *copy = actor->next;
    if (copy->first_only && !cursor_is_first(&actor->cursor, copy))
        return true;
    const bool is_own = actor->knowledge.member == 0 || !statement_is_collective(checker->trace, copy);
    Tile tile;
    for (int ahead = copy->ahead_least;
         ahead <= copy->ahead_most && cursor_tile(&actor->cursor, copy, ahead, &tile); ahead++) {
        checker->verdict.copies += is_own && !tile.idle;
        if (!(copy->to == TRACE_MEMORY ? store(checker, actor, &tile) : load(checker, actor, &tile, ahead)))
            return false;
    }
    return is_within_budget(checker);
}

static bool multiply(Visit *visit, const Tile *tile) {
    Checker *checker = visit->checker;
    const int buffers[OPERAND_COUNT] = {visit->statement->from, visit->statement->other,
                                        visit->statement->to};
    Block *blocks[OPERAND_COUNT];
    Box box;
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        box = box_of_tile(tile->range, (Operand)operand);
        blocks[operand] = use_slot(visit, visit->actor, buffers[operand], &box,
                                   operand == OPERAND_C ? ACCESS_WRITE : ACCESS_READ);
        if (!blocks[operand])
            return false;
    }
    const Extract extract = extract_tile(visit, OPERAND_C, &box, blocks[OPERAND_C]);
    const int64_t depth =
        block_multiply(blocks[OPERAND_C], blocks[OPERAND_A], blocks[OPERAND_B], &extract, tile->range[DIM_K]);
    count_work(checker, &extract, 1, tile->range[DIM_K].length);
    checker->verdict.computes++;
    char place[BOX_TEXT_BYTES];
    return depth <= checker->extent[DIM_K] ||
           fault(checker, visit->actor, visit->statement,
                 "adds a product twice: %s would hold %" PRId64 " of the %" PRId64 " values of K",
                 describe_box(checker, OPERAND_C, &box, place), depth, checker->extent[DIM_K]);
}

static bool add_parts(Visit *visit, const Tile *tile) {
    const Statement *add = visit->statement;
    const Box box = box_of_tile(tile->range, OPERAND_C);
    const Block *from = use_slot(visit, visit->actor, add->from, &box, ACCESS_READ);
    Block *to = from ? use_slot(visit, visit->actor, add->to, &box, ACCESS_WRITE) : NULL;
    if (!to)
        return false;
    if (to == from)
        return fault(visit->checker, visit->actor, add, "adds a tile to itself");
    if (add->deal.ways > from->parts)
        return fault(visit->checker, visit->actor, add, "adds %d tiles, but %s holds %d", add->deal.ways,
                     buffer_at(visit, add->from)->name, from->parts);
    const Extract extract = extract_tile(visit, OPERAND_C, &box, to);
    count_work(visit->checker, &extract, add->deal.ways, add->deal.ways);
    for (int part = 0; part < add->deal.ways; part++)
        block_transfer(to, 0, from, part, &extract, true);
    return true;
}

bool run_work(Checker *checker, Actor *actor) {
    const Op op = actor->next->op;
    Visit visit = begin_visit(checker, actor, STREAM_CORE, ++actor->knowledge.own[STREAM_CORE]);
    Tile tile;
    cursor_tile(&actor->cursor, actor->next, 0, &tile);
    if (op == OP_MOVE || op == OP_CLEAR)
        return take_turn(&visit, &tile, 0) && is_within_budget(checker);
    return tile.idle ||
           ((op == OP_ADD ? add_parts(&visit, &tile) : multiply(&visit, &tile)) && is_within_budget(checker));
}
