/* Micro-kernels of the VLIW core: generated as instructions, and timed on its pipeline. */
#ifndef MODELS_DSP_MICROKERNEL_H
#define MODELS_DSP_MICROKERNEL_H

#include "isa/counters.h"
#include "models/family.h"
#include "workloads/dtype.h"

typedef enum {
    MICRO_OUTER, /* broadcasts mr values from SM against nr values from AM, and keeps C in AM */
    MICRO_DOT,   /* multiplies vectors along K, both from AM, and adds the sums to C in SM */
} MicroKind;

typedef struct {
    MicroKind kind;
    Dtype dtype; /* fp64, fp32 or fp16 */
    int64_t mr, nr;
} MicroKernel;

/* Whether it can be generated; if not, ERROR_REFUSED with the registers held and needed. `why` may be NULL.
 * Cheap: it generates nothing. Whatever is smaller than a kernel that fits also fits. */
bool microkernel_fits(const Machine *machine, const MicroKernel *kernel, Error *why);

/* Cycles of one call over `depth` values of K, from the branch to it until its return, without the
 * DSP_CALL_CYCLES of the loops around it. The kernel must fit. Simulated once a kernel, so later calls cost a
 * look-up. */
int64_t microkernel_cycles(const Machine *machine, const MicroKernel *kernel, int64_t depth);

/* Adds what `calls` such calls do, counted from the kernel's program. Generated once a kernel and depth. */
void microkernel_count(const Machine *machine, const MicroKernel *kernel, int64_t depth, double calls,
                       Counters *counters);

/* The packets, for `tilesim kernel`, with the same cycles. Appends to the listing. */
bool microkernel_report(const Machine *machine, const MicroKernel *kernel, int64_t depth,
                        KernelReport *report, Error *error);

typedef enum {
    PLAIN_CLEAR,     /* stores zeroes */
    PLAIN_ADD,       /* adds one tile to another */
    PLAIN_TRANSPOSE, /* by strided stores, in squares of a vector's lanes */
} PlainPass;

enum { SCALAR_STORE_BYTES = 16 }; /* a cycle, in a pass over a tile in SM */

/* Cycles of one pass of the vector unit over a tile in AM, whose rows are `columns` elements long. */
int64_t microkernel_pass_cycles(const Machine *machine, PlainPass kind, Dtype dtype, int64_t rows,
                                int64_t columns);
/* Adds the instructions and bytes on which those cycles rest. */
void microkernel_pass_count(const Machine *machine, PlainPass kind, Dtype dtype, int64_t rows,
                            int64_t columns, Counters *counters);

#endif
