/* What can be told of a warp's program without running it. */
#include "isa/warp/warp.h"

#include "base/arith.h"
#include "base/real.h"

#include <math.h>
#include <string.h>

#define MNEMONIC(constant, mnemonic, pipe, class) mnemonic,
#define CLASS(constant, mnemonic, pipe, class) class,

enum { WORD_BYTES = 4, MOST_BANKS = 64 };

typedef struct {
    double instructions, issue_cycles, serial_cycles;
    double pipe_cycles[WARP_PIPE_MEMORY + 1];
} Totals;

static inline Totals totals_of(const WarpProgram *program) {
    Totals totals = {0};
    int loop_start = program->count;
    double trips = 1;
    for (int i = program->count - 1; i >= 0; i--) {
        const WarpInstruction *instruction = &program->instructions[i];
        if (instruction->op == WARP_REPEAT) {
            loop_start = i - instruction->body;
            trips = instruction->count;
            continue;
        }
        const double count = instruction->count * (i >= loop_start ? trips : 1);
        const WarpPipe pipe = warp_pipe(instruction->op);

        totals.instructions += count;
        totals.issue_cycles += count * instruction->issue_cycles;
        totals.serial_cycles += count * greater(instruction->warp_cycles, instruction->issue_cycles);
        totals.serial_cycles += instruction->op == WARP_BARRIER ? count * instruction->latency_cycles : 0;
        totals.pipe_cycles[WARP_PIPE_MEMORY] += count * instruction->bank_cycles;
        totals.pipe_cycles[WARP_PIPE_MATRIX] += count * instruction->stall_cycles;
        totals.pipe_cycles[pipe] += count * instruction->pipe_cycles;
    }
    return totals;
}

static double busiest_of(Totals totals, WarpResidents residents) {
    double math = 0;
    for (int pipe = WARP_PIPE_INTEGER; pipe < WARP_PIPE_MEMORY; pipe++)
        math = greater(math, totals.pipe_cycles[pipe]);
    return residents.blocks * residents.warps *
           greater(greater(totals.issue_cycles, math) / residents.schedulers,
                   totals.pipe_cycles[WARP_PIPE_MEMORY]);
}

double warp_busiest_cycles(const WarpProgram *program, WarpResidents residents) {
    return busiest_of(totals_of(program), residents);
}

double warp_least_cycles(const WarpProgram *program, WarpResidents residents) {
    const Totals totals = totals_of(program);
    return greater(busiest_of(totals, residents), totals.serial_cycles);
}

double warp_serial_cycles(const WarpProgram *program) {
    return totals_of(program).serial_cycles;
}

double warp_memory_cycles(const WarpProgram *program) {
    return totals_of(program).pipe_cycles[WARP_PIPE_MEMORY];
}

int64_t warp_instruction_count(const WarpProgram *program) {
    return (int64_t)totals_of(program).instructions;
}

uint64_t warp_hash(const WarpProgram *program) {
    uint64_t hash = 0;
    for (const WarpInstruction *each = program->instructions; each < program->instructions + program->count;
         each++) {
        const double fields[] = {each->op,           each->count,        each->body,
                                 each->reads,        each->writes,       each->issue_cycles,
                                 each->warp_cycles,  each->pipe_cycles,  each->latency_cycles,
                                 each->queue_cycles, each->stall_cycles, each->bank_cycles};
        uint64_t words[COUNT_OF(fields)];
        memcpy(words, fields, sizeof words);
        for (int i = 0; i < COUNT_OF(words); i++)
            hash = hash_mix(hash, words[i]);
    }
    return hash;
}

static void count_run(const WarpInstruction *instruction, double times, Counters *counters) {
    static const InstructionClass classes[] = {WARP_OPS(CLASS)};
    const bool writes = instruction->op == WARP_ST_SHARED || instruction->op == WARP_CP_ASYNC;
    const MemoryLevel level =
        instruction->op == WARP_LD_HIT || instruction->op == WARP_LOCAL ? LEVEL_NEAR : LEVEL_LOCAL;
    const double count = instruction->count * times;
    counters->of[COUNTER_INSTRUCTIONS + classes[instruction->op]] += count / greater(1, instruction->sharers);
    counters->of[(writes ? COUNTER_WRITE_BYTES : COUNTER_READ_BYTES) + level] += count * instruction->bytes;
}

void warp_count(const WarpProgram *program, double warps, Counters *counters) {
    for (int i = 0; i < program->count; i++) {
        const WarpInstruction *instruction = &program->instructions[i];
        if (instruction->op != WARP_REPEAT)
            count_run(instruction, warps, counters);
        else
            for (int j = i - instruction->body; j < i; j++)
                count_run(&program->instructions[j], warps * (instruction->count - 1), counters);
    }
}

/* Lanes that want the same word share it; different words of one bank take turns. */
static int group_passes(const int64_t *addresses, int lanes, int words, int banks) {
    int turns[MOST_BANKS] = {0};
    int passes = 1;
    for (int lane = 0; lane < lanes; lane++) {
        int first = 0;
        while (addresses[first] / WORD_BYTES != addresses[lane] / WORD_BYTES)
            first++;
        for (int word = 0; first == lane && word < words; word++) {
            const int turn = ++turns[(addresses[lane] / WORD_BYTES + word) % banks];
            passes = turn > passes ? turn : passes;
        }
    }
    return passes;
}

static bool lanes_pair_up(const int64_t addresses[WARP_LANES], int distance) {
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (addresses[lane] != addresses[lane ^ distance])
            return false;
    return true;
}

/* Wide accesses are served half or a quarter of the warp at a time; twice as many lanes go together if
 * neighbours pair up on the same address. */
int warp_bank_passes(const int64_t addresses[WARP_LANES], int bytes, int banks) {
    const int words = bytes > WORD_BYTES ? bytes / WORD_BYTES : 1;
    int lanes = WARP_LANES / words;
    if (words > 1 && (lanes_pair_up(addresses, 1) || lanes_pair_up(addresses, 2)))
        lanes *= 2;
    int passes = 0;
    for (int first = 0; first < WARP_LANES; first += lanes)
        passes += group_passes(addresses + first, lanes, words, banks);
    return passes;
}

static int loop_starting_at(const WarpProgram *program, int index) {
    for (int i = index; i < program->count; i++)
        if (program->instructions[i].op == WARP_REPEAT)
            return i - program->instructions[i].body == index ? i : -1;
    return -1;
}

void warp_print_program(const WarpProgram *program, Text *text) {
    static const char *const mnemonics[] = {WARP_OPS(MNEMONIC)};
    int indent = 0;
    text_printf(text, "  count  instruction    issue    pipe\n");
    for (int i = 0; i < program->count; i++) {
        const WarpInstruction *instruction = &program->instructions[i];
        const int loop = loop_starting_at(program, i);
        if (loop >= 0) {
            text_printf(text, "  %5d  times:\n", program->instructions[loop].count);
            indent = 2;
        }
        if (instruction->op == WARP_REPEAT)
            indent = 0;
        else
            text_printf(text, "  %5d  %*s%-*s %7.2f %7.2f  %s\n", instruction->count, indent, "", 12 - indent,
                        mnemonics[instruction->op], instruction->issue_cycles, instruction->pipe_cycles,
                        instruction->note);
    }
}

void warp_print_stalls(const WarpRun *run, Text *text) {
    static const char *const names[WARP_STATE_COUNT] = {
        "issuing",        "stall: scoreboard",   "stall: math pipe", "stall: memory pipe",
        "stall: barrier", "stall: not selected",
    };
    for (int state = 0; state < WARP_STATE_COUNT; state++)
        text_printf(text, "  %-20s %5.1f%%\n", names[state], 100 * run->share[state]);
}
