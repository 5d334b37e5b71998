#include "isa/wavefront/wavefront.h"

#include "base/arith.h"

#include <stdlib.h>

#define AS_ROW(opcode, mnemonic, counter, class) {mnemonic, counter, class},
static const struct {
    const char *mnemonic;
    WaveCounter counter;
    InstructionClass class;
} opcodes[] = {WAVE_OPCODES(AS_ROW)};

static const struct {
    const char *name;
    int limit;
} wait_counters[] = {[WAVE_VMCNT] = {"vmcnt", 63}, [WAVE_LGKMCNT] = {"lgkmcnt", 15}};

WaveCounter wave_opcode_counter(WaveOpcode opcode) {
    return opcodes[opcode].counter;
}

int wave_counter_limit(WaveCounter counter) {
    return wait_counters[counter].limit;
}

void wave_loop_append(WaveLoop *loop, WaveInstruction instruction) {
    if (loop->failed || instruction.repeat <= 0)
        return;
    if (loop->count == loop->capacity) {
        const int capacity = loop->capacity ? 2 * loop->capacity : 256;
        WaveInstruction *grown = realloc(loop->instructions, (size_t)capacity * sizeof *grown);
        if (!grown) {
            loop->failed = true;
            return;
        }
        loop->instructions = grown;
        loop->capacity = capacity;
    }
    loop->instructions[loop->count++] = instruction;
}

void wave_loop_free(WaveLoop *loop) {
    free(loop->instructions);
    *loop = (WaveLoop){0};
}

void wave_loop_count(const WaveLoop *loop, double wavefronts, Counters *counters) {
    for (int i = 0; i < loop->count; i++) {
        const WaveInstruction *run = &loop->instructions[i];
        const double count = run->repeat * wavefronts;
        const double bytes = count * (run->bytes > 0 ? run->bytes : run->lane_bytes * WAVE_LANES);
        counters->of[COUNTER_INSTRUCTIONS + opcodes[run->opcode].class] += count;
        if (run->opcode == WAVE_LDS_READ)
            counters->of[COUNTER_READ_BYTES + LEVEL_LOCAL] += bytes;
        if (run->opcode == WAVE_LOAD_HIT)
            counters->of[COUNTER_READ_BYTES + LEVEL_NEAR] += bytes;
        if (run->opcode == WAVE_LDS_WRITE)
            counters->of[COUNTER_WRITE_BYTES + LEVEL_LOCAL] += bytes;
    }
}

/* ---- Waits ---- */

/* The operations of one counter, numbered from 1 in the order of issue. */
typedef struct {
    int issued, known_ended;
    int *filler; /* for each register, the last operation that loads it */
} Ledger;

static int last_needed(const Ledger *ledger, WaveCounter counter, const WaveInstruction *instruction) {
    if (instruction->opcode == WAVE_BARRIER)
        return counter == WAVE_LGKMCNT ? ledger->issued : 0;
    int needed = 0;
    for (int operand = 0; operand < COUNT_OF(instruction->read); operand++) {
        const WaveRegisters read = instruction->read[operand];
        for (int r = read.first; r < read.first + read.count; r++)
            needed = ledger->filler[r] > needed ? ledger->filler[r] : needed;
    }
    return needed;
}

/* Follows one iteration, and copies it with its waits to `waited` unless that is NULL. */
static void follow_iteration(const WaveLoop *loop, Ledger ledgers[WAVE_COUNTER_COUNT], WaveLoop *waited) {
    for (int i = 0; i < loop->count; i++) {
        const WaveInstruction *instruction = &loop->instructions[i];
        for (WaveCounter counter = 0; counter < WAVE_COUNTER_COUNT; counter++) {
            Ledger *ledger = &ledgers[counter];
            const int needed = last_needed(ledger, counter, instruction);
            const int later = ledger->issued - needed;
            if (needed > ledger->known_ended && later < wave_counter_limit(counter) && waited)
                wave_loop_append(waited,
                                 (WaveInstruction){WAVE_WAIT, 1, .counter = counter, .outstanding = later});
            ledger->known_ended = (int)max64(ledger->known_ended, needed);
            if (wave_opcode_counter(instruction->opcode) != counter)
                continue;
            ledger->issued += instruction->repeat;
            for (int r = 0; r < instruction->written.count; r++)
                ledger->filler[instruction->written.first + r] = ledger->issued;
        }
        if (waited)
            wave_loop_append(waited, *instruction);
    }
}

static size_t registers_named(const WaveLoop *loop) {
    int64_t end = 1;
    for (int i = 0; i < loop->count; i++) {
        const WaveInstruction *instruction = &loop->instructions[i];
        end = max64(end, instruction->written.first + instruction->written.count);
        end = max64(end, instruction->read[0].first + instruction->read[0].count);
        end = max64(end, instruction->read[1].first + instruction->read[1].count);
    }
    return (size_t)end;
}

void wave_loop_insert_waits(WaveLoop *loop) {
    const size_t registers = registers_named(loop);
    int *fillers = calloc(WAVE_COUNTER_COUNT * registers, sizeof *fillers);
    if (!fillers) {
        loop->failed = true;
        return;
    }
    Ledger ledgers[WAVE_COUNTER_COUNT] = {{.filler = fillers}, {.filler = fillers + registers}};
    WaveLoop waited = {.failed = loop->failed};
    text_copy(waited.multiply, sizeof waited.multiply, loop->multiply);
    /* The first iteration only finds out what is still outstanding when the next begins. */
    follow_iteration(loop, ledgers, NULL);
    follow_iteration(loop, ledgers, &waited);
    free(fillers);
    wave_loop_free(loop);
    *loop = waited;
}

/* ---- Listing ---- */

static void print_operands(const WaveInstruction *instruction, Text *text) {
    const WaveRegisters operands[] = {instruction->written, instruction->read[0], instruction->read[1]};
    const char *separator = " ";
    for (int i = 0; i < COUNT_OF(operands); i++) {
        const WaveRegisters operand = operands[i];
        if (operand.count == 0)
            continue;
        if (operand.count == 1)
            text_printf(text, "%sv%d", separator, operand.first);
        else
            text_printf(text, "%sv[%d:%d]", separator, operand.first, operand.first + operand.count - 1);
        separator = ", ";
    }
}

void wave_loop_print(const WaveLoop *loop, Text *text) {
    for (int i = 0; i < loop->count; i++) {
        const WaveInstruction *instruction = &loop->instructions[i];
        const WaveOpcode opcode = instruction->opcode;
        if (instruction->repeat > 1)
            text_printf(text, "%5d x ", instruction->repeat);
        else
            text_printf(text, "%8s", "");
        const bool multiplies = opcode == WAVE_FMA || opcode == WAVE_MFMA;
        text_printf(text, "%s", multiplies ? loop->multiply : opcodes[opcode].mnemonic);
        if (instruction->lane_bytes)
            text_printf(text, "_b%d", 8 * instruction->lane_bytes);
        if (opcode == WAVE_WAIT)
            text_printf(text, " %s(%d)", wait_counters[instruction->counter].name, instruction->outstanding);
        print_operands(instruction, text);
        text_printf(text, "\n");
    }
}

/* ---- LDS banks ---- */

static int group_passes(const int64_t *address_bytes, int lanes, int banks) {
    int64_t words[WAVE_LANES];
    int bank_of[WAVE_LANES];
    int distinct = 0;
    int worst = 1;
    /* Accesses are aligned to their size, so two of them collide exactly where their first words do. */
    for (int lane = 0; lane < lanes; lane++) {
        const int64_t word = address_bytes[lane] / WAVE_REGISTER_BYTES;
        const int bank = (int)(word % banks);
        int rivals = 0;
        bool shared = false;
        for (int i = 0; i < distinct; i++) {
            rivals += bank_of[i] == bank;
            shared |= words[i] == word;
        }
        if (shared)
            continue;
        words[distinct] = word;
        bank_of[distinct++] = bank;
        worst = (int)max64(worst, rivals + 1);
    }
    return worst;
}

int wave_lds_passes(const int64_t address_bytes[WAVE_LANES], int lane_bytes, int banks) {
    const int group = (int)clamp64(banks / ceil_div(lane_bytes, WAVE_REGISTER_BYTES), 1, WAVE_LANES);
    int passes = 0;
    for (int lane = 0; lane < WAVE_LANES; lane += group)
        passes += group_passes(address_bytes + lane, (int)min64(group, WAVE_LANES - lane), banks);
    return passes;
}
