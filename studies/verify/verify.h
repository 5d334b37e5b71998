/* Proves that a trace computes what it says, under every timing that its waits, barriers and signals allow.
 */
#ifndef STUDIES_VERIFY_VERIFY_H
#define STUDIES_VERIFY_VERIFY_H

#include "base/parallel.h"
#include "models/family.h"

/* Up to this many multiply-adds in a problem, and this many elements in all tensors, numbers are run too. */
#define VERIFY_MOST_FMAS INT64_C(1100000000)
#define VERIFY_MOST_ELEMENTS INT64_C(16000000)
/* A trace is not checked if it runs more statements over all its actors, cuts the tensors that it stores to
 * into more pieces, has expectations that take more operations, has signals and more blocks, or needs more
 * memory for its slots or its signals. */
#define VERIFY_MOST_STEPS INT64_C(400000000)
#define VERIFY_MOST_CELLS INT64_C(4000000)
#define VERIFY_MOST_OPERATIONS INT64_C(5000000000)
#define VERIFY_MOST_SIGNALLING_BLOCKS INT64_C(16384)
#define VERIFY_MOST_BYTES (INT64_C(1) << 30)
/* A distributed problem is not checked if its tensors, times its ranks, have more elements. */
#define VERIFY_MOST_RANK_ELEMENTS INT64_C(50000000)
/* Unless all is whole numbers, an element may be off by this part of its size plus its tensor's median size.
 */
#define VERIFY_TOLERANCE 1e-9

typedef struct {
    bool with_numbers;                  /* false: only coverage and order were checked */
    bool with_coverage;                 /* there is a problem, and each of its products was followed into C */
    bool is_exact;                      /* the numbers were whole, and no tolerance was allowed */
    int64_t actors;                     /* cores, or roles of blocks */
    int64_t copies, computes, formulas; /* the last are maps and reductions */
    int64_t compared;                   /* elements that agree with their reference; 0 without numbers */
    int draws;                          /* sets of numbers that the trace was run on */
    int output_count;
    char outputs[TRACE_MOST_TENSORS][TRACE_NAME_BYTES];
    int other_kernel_count; /* that run before or after it, and were checked on numbers too */
    const char *other_kernels[MOST_OTHER_KERNELS];
} Verdict;

/* Checks a finished trace against its problem and its expectations. A fault in it, or anything that the
 * machine refuses, is ERROR_REFUSED; a trace past the limits, or with nothing to be checked against, is
 * ERROR_INPUT. `path` is the trace's file, for messages, or NULL for a lowered one. `monitor` may be NULL. */
bool verify_trace(const Machine *machine, const Trace *trace, const char *path, const Monitor *monitor,
                  Verdict *verdict, Error *error);

/* One sentence that says what was checked, without a line end. */
void verdict_describe(const Verdict *verdict, Text *text);

#endif
