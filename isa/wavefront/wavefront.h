/* The instructions of a wavefront core that GEMM kernels, maps and reductions need.
 *
 * Nothing in the hardware holds an instruction back until a load has filled its registers. Instead, two
 * counters tell how many vector-memory and LDS operations are outstanding, operations of a kind end in order,
 * and s_waitcnt waits until a counter has fallen to a number. */
#ifndef ISA_WAVEFRONT_WAVEFRONT_H
#define ISA_WAVEFRONT_WAVEFRONT_H

#include "base/text.h"
#include "isa/counters.h"

#include <stdint.h>

enum { WAVE_LANES = 64, WAVE_REGISTER_BYTES = 4, WAVE_MNEMONIC_BYTES = 40 };

typedef enum { WAVE_VMCNT, WAVE_LGKMCNT, WAVE_COUNTER_COUNT, WAVE_UNCOUNTED = -1 } WaveCounter;

/* Opcode, mnemonic, the counter that it raises until it ends, and class. */
#define WAVE_OPCODES(X)                                                                                      \
    X(WAVE_FMA, "v_fma", WAVE_UNCOUNTED, CLASS_VECTOR)                                                       \
    X(WAVE_MFMA, "v_mfma", WAVE_UNCOUNTED, CLASS_MATRIX)                                                     \
    X(WAVE_MATH, "v_math", WAVE_UNCOUNTED, CLASS_VECTOR)                                                     \
    X(WAVE_SPECIAL, "v_special", WAVE_UNCOUNTED, CLASS_SPECIAL)                                              \
    X(WAVE_PACK, "v_perm_b32", WAVE_UNCOUNTED, CLASS_VECTOR)                                                 \
    X(WAVE_VECTOR, "v_add_u32", WAVE_UNCOUNTED, CLASS_INTEGER)                                               \
    X(WAVE_SCALAR, "s_add_u32", WAVE_UNCOUNTED, CLASS_INTEGER)                                               \
    X(WAVE_LDS_READ, "ds_read", WAVE_LGKMCNT, CLASS_LOCAL)                                                   \
    X(WAVE_LDS_WRITE, "ds_write", WAVE_LGKMCNT, CLASS_LOCAL)                                                 \
    X(WAVE_LOAD, "buffer_load", WAVE_VMCNT, CLASS_GLOBAL)                                                    \
    X(WAVE_LOAD_HIT, "global_load", WAVE_VMCNT, CLASS_LOCAL)                                                 \
    X(WAVE_STORE, "buffer_store", WAVE_VMCNT, CLASS_GLOBAL)                                                  \
    X(WAVE_WAIT, "s_waitcnt", WAVE_UNCOUNTED, CLASS_CONTROL)                                                 \
    X(WAVE_BARRIER, "s_barrier", WAVE_UNCOUNTED, CLASS_CONTROL)                                              \
    X(WAVE_BRANCH, "s_cbranch_scc1", WAVE_UNCOUNTED, CLASS_CONTROL)

#define WAVE_AS_ENUMERATOR(opcode, ...) opcode,
typedef enum { WAVE_OPCODES(WAVE_AS_ENUMERATOR) WAVE_OPCODE_COUNT } WaveOpcode;

typedef struct {
    int first, count;
} WaveRegisters;

/* A run of `repeat` like instructions that together read and write the registers named. */
typedef struct {
    WaveOpcode opcode;
    int repeat;
    WaveRegisters written, read[2];
    int lane_bytes;      /* of a memory access */
    int passes;          /* of an LDS access through the banks, or of a load through L1; a cycle each */
    WaveCounter counter; /* s_waitcnt waits until this counter is at most `outstanding` */
    int outstanding;
    int cycles;   /* for which each v_math or v_special holds the vector ALU */
    double bytes; /* that each access moves, if lanes idle or share addresses; otherwise 0 */
} WaveInstruction;

/* The body of a loop. Starts as {0}. Running out of memory sets `failed` and drops later appends. */
typedef struct {
    char multiply[WAVE_MNEMONIC_BYTES]; /* the full mnemonic of its v_fma or v_mfma */
    WaveInstruction *instructions;
    int count, capacity;
    bool failed;
} WaveLoop;

WaveCounter wave_opcode_counter(WaveOpcode opcode);
/* The most that a counter can hold. A wavefront stalls rather than pass it. */
int wave_counter_limit(WaveCounter counter);

/* Does nothing with a run of no instructions. */
void wave_loop_append(WaveLoop *loop, WaveInstruction instruction);
void wave_loop_free(WaveLoop *loop);

/* Adds the weakest waits under which no register is read before its load has ended, even a load of the
 * iteration before, and no barrier is reached with an LDS access outstanding. */
void wave_loop_insert_waits(WaveLoop *loop);

/* Adds an iteration of so many wavefronts: instructions by class, and bytes in the CU's own memories.
 * Multiply-adds, and bytes beyond the CU, are the caller's to count. */
void wave_loop_count(const WaveLoop *loop, double wavefronts, Counters *counters);

/* As assembly, a run to a line. */
void wave_loop_print(const WaveLoop *loop, Text *text);

/* Passes that one LDS access takes. Lanes go through the banks in groups that would just fill them; in a
 * group, different words of one bank take a pass each, and lanes that want the same word share one. */
int wave_lds_passes(const int64_t address_bytes[WAVE_LANES], int lane_bytes, int banks);

#endif
