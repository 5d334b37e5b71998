/* The instruction set of an in-order VLIW core with a scalar and a vector side.
 *
 * Latencies are exposed: nothing stalls. An instruction reads its sources in the cycle of its packet, and its
 * result lands a fixed number of cycles later. Until then the register keeps its old value, which may still
 * be read. Likewise the packets after a branch still run until it lands. */
#ifndef ISA_VLIW_VLIW_H
#define ISA_VLIW_VLIW_H

#include "base/text.h"
#include "isa/counters.h"

#include <stdint.h>

/* Registers share one numbering: the vector ones, the scalar ones, then the lane register, through which a
 * vector reaches the scalar side. */
enum {
    VLIW_NONE = -1,
    VLIW_MOST_VECTOR_REGISTERS = 1024,
    VLIW_SCALAR_REGISTERS = 64,
    VLIW_R0 = VLIW_MOST_VECTOR_REGISTERS,
    VLIW_LANE_REGISTER = VLIW_R0 + VLIW_SCALAR_REGISTERS,
    VLIW_REGISTER_COUNT,
    VLIW_ARGUMENTS = 4, /* the first scalar registers hold a value from the start */
    VLIW_MOST_LATENCY_CYCLES = 63,
};

typedef enum {
    VLIW_VMAC,
    VLIW_VIEU,
    VLIW_VLS,
    VLIW_SMAC1,
    VLIW_SMAC2, /* the one that can broadcast */
    VLIW_SIEU,
    VLIW_SLS,
    VLIW_SBR,
    VLIW_UNIT_COUNT
} VliwUnit;

typedef enum {
    VLIW_FMA,            /* to += a * b */
    VLIW_ADD,            /* to = a + b */
    VLIW_MULTIPLY,       /* to = a * b */
    VLIW_MULTIPLY_ADD,   /* to = a * b + c, with either sign: the FMA outside a product */
    VLIW_EXTREME,        /* to = the greater or the lesser of a and b */
    VLIW_CONVERT,        /* to = a, in another type */
    VLIW_BITS,           /* to = a shift, mask or integer sum of a and b */
    VLIW_CLEAR,          /* to = 0 */
    VLIW_LOAD,           /* to = vector memory at b + immediate; lanes past `elements` are 0 */
    VLIW_STORE,          /* vector memory at b + immediate = the first `elements` lanes of a */
    VLIW_BROADCAST,      /* every 64-bit word of to = the scalar a */
    VLIW_SPLIT,          /* every lane of to = the first lane of its 64-bit word in a */
    VLIW_TO_LANES,       /* the lane register = a */
    VLIW_FROM_LANE,      /* the scalar to = lane `immediate` of the lane register */
    VLIW_TO_LANE,        /* the lane register = b, if any, with the scalar a in lane `immediate` */
    VLIW_FROM_LANES,     /* to = the lane register */
    VLIW_SCALAR_LOAD,    /* to = scalar memory at b + immediate */
    VLIW_SCALAR_STORE,   /* scalar memory at b + immediate = a */
    VLIW_SCALAR_ADD,     /* to = a + b, in floating point */
    VLIW_SET,            /* to = immediate */
    VLIW_COUNT,          /* to = a + immediate */
    VLIW_AM_ADDRESS,     /* to = a + immediate, a pointer into vector memory */
    VLIW_SCALAR_ADDRESS, /* likewise into scalar memory */
    VLIW_BRANCH,         /* to packet `immediate`, unless there is an a and it is 0 */
    VLIW_RETURN,
    VLIW_OPCODE_COUNT
} VliwOpcode;

typedef struct {
    VliwOpcode opcode;
    VliwUnit unit;
    int packet;
    int16_t to, a, b; /* registers, or VLIW_NONE */
    int16_t width;    /* a vector load or store moves this many neighbouring registers, 1 or 2; otherwise 1 */
    int elements;     /* that a vector load or store moves */
    int stride;       /* of a strided load, whose register r takes elements r, r + stride, ...; otherwise 0 */
    int16_t c;        /* a third source, or VLIW_NONE */
    int16_t element_bytes; /* of a load or store whose type is not the program's; otherwise 0 */
    int64_t immediate;
} VliwInstruction;

typedef struct {
    int vector_bytes, vector_registers;
    int slots[VLIW_UNIT_COUNT];
    int latency_cycles[VLIW_OPCODE_COUNT]; /* from 1 to VLIW_MOST_LATENCY_CYCLES */
} VliwCore;

/* Instructions in the order of their packets. A packet without any is a no-op. */
typedef struct {
    VliwInstruction *instructions;
    int count, packets;
    int element_bytes, lanes;
} VliwProgram;

typedef struct {
    int64_t cycles; /* until the return has landed, and every result */
    int64_t issued[VLIW_UNIT_COUNT];
} VliwTiming;

/* One slot a unit and the customary latencies. The caller sets the vector sizes, and whatever differs. */
VliwCore vliw_core_default(void);

/* An instruction on single registers, not yet in a packet. */
VliwInstruction vliw_instruction(VliwOpcode opcode, int to, int a, int b, int64_t immediate);
/* The units that can run an opcode, as a bit for each. */
unsigned vliw_units(VliwOpcode opcode);
const char *vliw_unit_name(VliwUnit unit);

/* Adds what an instruction of this program does when it runs `times` times. */
void vliw_count_instruction(const VliwProgram *program, const VliwInstruction *instruction, double times,
                            Counters *counters);
/* Likewise for a program whose packets from loop_start to before loop_end run `trips` times, and others once.
 */
void vliw_count(const VliwProgram *program, int loop_start, int loop_end, int64_t trips, Counters *counters);

/* A packet a line. */
void vliw_print(const VliwProgram *program, Text *text);
void vliw_program_free(VliwProgram *program);

/* Runs a program cycle by cycle, following its branches but not its data. Refuses one that overfills a unit,
 * reads a register before a value has landed there, or overwrites a value that nothing has read: which is
 * what becomes of a result that is read too early or too late. */
bool vliw_time(const VliwCore *core, const VliwProgram *program, VliwTiming *timing, Error *error);

#endif
