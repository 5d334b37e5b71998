/* The end of a dot-product kernel or of a reduction: from a vector of partial results for each element, to
 * the elements.
 *
 * No instruction adds across lanes. So a round stores the vectors to scratch space, reads each four back with
 * stride 4 and adds those, which leaves a quarter as many vectors with a quarter as many lanes an element.
 * When each element has one lane, a dot product's lanes cross to C in SM one at a time. */
#include "models/dsp/vliw/generator.h"

#include "base/arith.h"

enum {
    LANE_SCALARS = 4,
    FIRST_C_SCALAR = FIRST_FREE_SCALAR + LANE_SCALARS,
    C_SCALARS = VLIW_LANE_REGISTER - FIRST_C_SCALAR,
};

typedef struct {
    Packer *packer;
    const LaneFold *fold;
    int earliest_packet;
    int next_block; /* blocks of registers are used in turn, so that sums overlap */
} Reduction;

/* Vectors in scratch space. */
typedef struct {
    int first, count;
    int lanes_an_element;
    int stored; /* the cycle by which all are there */
} Round;

static int stride_for(int lanes_an_element) {
    if (lanes_an_element % 4 == 0)
        return 4;
    int stride = lanes_an_element > 1 ? 2 : 1;
    while (lanes_an_element % stride != 0)
        stride++;
    return stride;
}

static int64_t scratch_bytes(const LaneFold *fold, int vector, int element) {
    return ((int64_t)vector * fold->lanes + element) * fold->element_bytes;
}

static void store_vectors(const Reduction *reduction, int first_register, int width, Round *round) {
    VliwInstruction store = vliw_instruction(VLIW_STORE, VLIW_NONE, first_register, POINTER_SCRATCH,
                                             scratch_bytes(reduction->fold, round->first + round->count, 0));
    store.width = (int16_t)width;
    store.elements = width * reduction->fold->lanes;
    round->stored =
        (int)max64(round->stored, packer_schedule(reduction->packer, store, reduction->earliest_packet));
    round->count += width;
}

static void add_vector(const Reduction *reduction, int to, int from) {
    packer_schedule(reduction->packer, vliw_instruction(reduction->fold->combine, to, to, from, 0),
                    reduction->earliest_packet);
}

/* Folds `stride` vectors of a round, from `vector` on, into one. Returns its register. */
static int fold_vectors(Reduction *reduction, const Round *round, int vector, int stride) {
    const int blocks = reduction->packer->core->vector_registers / REDUCTION_REGISTERS;
    const int sum = reduction->next_block++ % blocks * REDUCTION_REGISTERS;
    for (int phase = 0; phase < stride; phase += 2) {
        const int pair = phase == 0 ? sum : sum + 2;
        VliwInstruction load = vliw_instruction(VLIW_LOAD, pair, VLIW_NONE, POINTER_SCRATCH,
                                                scratch_bytes(reduction->fold, round->first + vector, phase));
        load.width = phase + 1 < stride ? 2 : 1;
        load.elements = load.width * reduction->fold->lanes;
        load.stride = stride;
        packer_schedule(reduction->packer, load, round->stored);
        if (load.width == 2)
            add_vector(reduction, pair, pair + 1);
        if (pair != sum)
            add_vector(reduction, sum, pair);
    }
    return sum;
}

static void add_lanes_to_c(const void *context, int vector, int first_element, int lanes) {
    const Reduction *reduction = context;
    packer_schedule(reduction->packer,
                    vliw_instruction(VLIW_TO_LANES, VLIW_LANE_REGISTER, vector, VLIW_NONE, 0),
                    reduction->earliest_packet);
    for (int lane = 0; lane < lanes; lane++) {
        const int element = first_element + lane;
        const int sum = FIRST_FREE_SCALAR + element % LANE_SCALARS;
        const int c = FIRST_C_SCALAR + element % C_SCALARS;
        const int64_t offset_bytes = (int64_t)element * reduction->fold->element_bytes;
        const VliwInstruction update[] = {
            vliw_instruction(VLIW_SCALAR_LOAD, c, VLIW_NONE, POINTER_C, offset_bytes),
            vliw_instruction(VLIW_FROM_LANE, sum, VLIW_LANE_REGISTER, VLIW_NONE, lane),
            vliw_instruction(VLIW_SCALAR_ADD, c, c, sum, 0),
            vliw_instruction(VLIW_SCALAR_STORE, VLIW_NONE, c, POINTER_C, offset_bytes),
        };
        for (int i = 0; i < COUNT_OF(update); i++)
            packer_schedule(reduction->packer, update[i], reduction->earliest_packet);
    }
}

void emit_lane_fold(Packer *packer, const LaneFold *fold, int earliest_packet) {
    Reduction reduction = {.packer = packer, .fold = fold, .earliest_packet = earliest_packet};
    Round round = {.lanes_an_element = fold->lanes};
    for (int number = 0; number < fold->vectors; number += 2)
        store_vectors(&reduction, number, number + 1 < fold->vectors ? 2 : 1, &round);
    while (round.count > 0) {
        const int stride = stride_for(round.lanes_an_element);
        Round next = {.first = round.first + round.count,
                      .lanes_an_element = round.lanes_an_element / stride};
        for (int vector = 0; vector < round.count; vector += stride) {
            const int sum = fold_vectors(&reduction, &round, vector, stride);
            const int first = vector / stride * fold->lanes;
            if (next.lanes_an_element > 1)
                store_vectors(&reduction, sum, 1, &next);
            else
                fold->deliver(fold->context, sum, first, (int)min64(fold->lanes, fold->vectors - first));
        }
        round = next;
    }
}

void emit_reduction(Packer *packer, const Allocation *allocation, int earliest_packet) {
    LaneFold fold = {
        allocation->first_b, allocation->lanes, allocation->element_bytes, VLIW_ADD, add_lanes_to_c, NULL};
    const Reduction reduction = {.packer = packer, .fold = &fold, .earliest_packet = earliest_packet};
    fold.context = &reduction;
    emit_lane_fold(packer, &fold, earliest_packet);
}
