#include "models/dsp/vliw/packer.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_ROOM = 256 };

static int later(int a, int b) {
    return a > b ? a : b;
}

static bool make_packet_room(Packer *packer, int packet) {
    if (packet < packer->packet_room)
        return true;
    const int room = later(FIRST_ROOM, 2 * packet);
    void *grown = realloc(packer->used_slots, (size_t)room * sizeof *packer->used_slots);
    if (!grown)
        return false;
    packer->used_slots = grown;
    memset(packer->used_slots + packer->packet_room, 0,
           (size_t)(room - packer->packet_room) * sizeof *packer->used_slots);
    packer->packet_room = room;
    return true;
}

static bool make_instruction_room(Packer *packer) {
    if (packer->count < packer->instruction_room)
        return true;
    const int room = later(FIRST_ROOM, 4 * packer->count);
    VliwInstruction *grown = realloc(packer->instructions, (size_t)room * sizeof *grown);
    if (!grown)
        return false;
    packer->instructions = grown;
    packer->instruction_room = room;
    return true;
}

static bool take_slot(Packer *packer, VliwInstruction *instruction, int packet) {
    const unsigned units = vliw_units(instruction->opcode);
    for (; make_packet_room(packer, packet); packet++) {
        for (unsigned rest = units; rest != 0; rest &= rest - 1) {
            const int unit = __builtin_ctz(rest);
            if (packer->used_slots[packet][unit] < packer->core->slots[unit]) {
                packer->used_slots[packet][unit]++;
                instruction->unit = (VliwUnit)unit;
                instruction->packet = packet;
                return true;
            }
        }
    }
    return false;
}

static void postpone(int *cycles, int first, int width, int cycle) {
    for (int number = first; first != VLIW_NONE && number < first + width; number++)
        cycles[number] = later(cycles[number], cycle);
}

static int latest(const int *cycles, int first, int width) {
    return first == VLIW_NONE ? 0 : later(cycles[first], cycles[first + width - 1]);
}

int packer_put(Packer *packer, VliwInstruction instruction, int packet) {
    packer->failed =
        packer->failed || !make_instruction_room(packer) || !take_slot(packer, &instruction, packet);
    if (packer->failed)
        return packet;
    const int lands = instruction.packet + packer->core->latency_cycles[instruction.opcode];
    postpone(packer->last_read, instruction.a, instruction.width, instruction.packet);
    postpone(packer->last_read, instruction.b, 1, instruction.packet);
    postpone(packer->last_read, instruction.c, 1, instruction.packet);
    postpone(packer->ready, instruction.to, instruction.width, lands);
    packer->end = later(packer->end, lands);
    packer->instructions[packer->count++] = instruction;
    return lands;
}

int packer_schedule(Packer *packer, VliwInstruction instruction, int earliest_packet) {
    const int sources_ready =
        later(latest(packer->ready, instruction.a, instruction.width),
              later(latest(packer->ready, instruction.b, 1), latest(packer->ready, instruction.c, 1)));
    const int old_value_used = later(latest(packer->last_read, instruction.to, instruction.width),
                                     latest(packer->ready, instruction.to, instruction.width));
    const int harmless = old_value_used + 1 - packer->core->latency_cycles[instruction.opcode];
    return packer_put(packer, instruction, later(earliest_packet, later(sources_ready, harmless)));
}

/* A counting sort, which keeps the order within a packet. */
static VliwInstruction *sort_by_packet(const Packer *packer) {
    int *places = calloc((size_t)packer->end + 1, sizeof *places);
    VliwInstruction *sorted = places ? malloc((size_t)packer->count * sizeof *sorted) : NULL;
    if (sorted) {
        for (int i = 0; i < packer->count; i++)
            places[packer->instructions[i].packet + 1]++;
        for (int packet = 0; packet < packer->end; packet++)
            places[packet + 1] += places[packet];
        for (int i = 0; i < packer->count; i++)
            sorted[places[packer->instructions[i].packet]++] = packer->instructions[i];
    }
    free(places);
    return sorted;
}

bool packer_finish(Packer *packer, VliwProgram *program, Error *error) {
    program->instructions = packer->failed ? NULL : sort_by_packet(packer);
    program->count = packer->count;
    program->packets = packer->end;
    free(packer->instructions);
    free(packer->used_slots);
    return program->instructions || error_out_of_memory(error);
}
