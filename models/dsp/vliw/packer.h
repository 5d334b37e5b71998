/* Packs instructions into VLIW packets, keeping track of free slots and of when registers are ready. */
#ifndef MODELS_DSP_VLIW_PACKER_H
#define MODELS_DSP_VLIW_PACKER_H

#include "isa/vliw/vliw.h"

/* Starts as {.core = core}. Running out of memory sets `failed` and drops what follows. */
typedef struct {
    const VliwCore *core;
    VliwInstruction *instructions;
    uint8_t (*used_slots)[VLIW_UNIT_COUNT]; /* by packet */
    int count, instruction_room, packet_room;
    int end;                        /* the cycle by which everything so far has landed */
    int ready[VLIW_REGISTER_COUNT]; /* the cycle at which a register's last result lands */
    int last_read[VLIW_REGISTER_COUNT];
    bool failed;
} Packer;

/* Puts an instruction in the first packet from `packet` on that has a slot for it, whatever its registers
 * hold by then. These two return the cycle at which it lands. */
int packer_put(Packer *packer, VliwInstruction instruction, int packet);
/* List scheduling: also waits until its sources are ready and its result would destroy nothing. */
int packer_schedule(Packer *packer, VliwInstruction instruction, int earliest_packet);

/* Hands the instructions over in order, and frees the packer. */
bool packer_finish(Packer *packer, VliwProgram *program, Error *error);

#endif
