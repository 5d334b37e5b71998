/* Proves that a trace computes its product, under every timing that its waits and barriers allow. */
#ifndef STUDIES_VERIFY_VERIFY_H
#define STUDIES_VERIFY_VERIFY_H

#include "models/family.h"

/* Up to this many multiply-adds, and this many elements in A, B and C together, numbers are run too. */
#define VERIFY_MOST_FMAS INT64_C(1100000000)
#define VERIFY_MOST_ELEMENTS INT64_C(16000000)
/* A trace that runs more statements over all its actors, or cuts C into more pieces, is not checked. */
#define VERIFY_MOST_STEPS INT64_C(400000000)
#define VERIFY_MOST_CELLS INT64_C(4000000)

typedef struct {
    bool with_numbers; /* false: only coverage and order were checked */
    int64_t actors;    /* cores, or roles of blocks */
    int64_t copies, computes;
    int64_t compared; /* elements of C that equal those of a plain GEMM; 0 without numbers */
} Verdict;

/* Checks a finished trace on the problem that it names. A fault in it, or a buffer that the machine cannot
 * hold, is ERROR_REFUSED; a trace past the limits is ERROR_INPUT. `path` is the trace's file, for
 * messages, or NULL for a lowered one. */
bool verify_trace(const Machine *machine, const Trace *trace, const char *path, Verdict *verdict,
                  Error *error);

/* One sentence that says what was checked, without a line end. */
void verdict_describe(const Verdict *verdict, Text *text);

#endif
