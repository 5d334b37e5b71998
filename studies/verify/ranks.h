/* Proves that the ranks of a distributed problem come to the right result. */
#ifndef STUDIES_VERIFY_RANKS_H
#define STUDIES_VERIFY_RANKS_H

#include "base/parallel.h"
#include "models/chips/script.h"
#include "models/result.h"

typedef struct {
    int64_t messages, products, compared;
    int orders;  /* in which the steps were taken */
    int kernels; /* distinct products of one rank, each verified as a trace */
} RankVerdict;

/* The deeds of a script, as its witness collects them. Starts as {0}; free `all`. */
typedef struct {
    Deed *all;
    int64_t count, capacity;
    bool failed;
} Deeds;

void deeds_add(void *deeds, const Deed *deed);

/* Runs the deeds on numbers, in several of the orders that the program allows. A wrong result is
 * ERROR_REFUSED. */
bool verify_deeds(const Problem *problem, const Script *script, const Deeds *deeds, const Monitor *monitor,
                  RankVerdict *verdict, Error *error);
/* That for the way of a result, with no panel left out, and then each rank's kernels. */
bool verify_ranks(const Machine *machine, const Result *result, const Monitor *monitor, RankVerdict *verdict,
                  Error *error);
/* One sentence, without a line end. */
void rank_verdict_describe(const RankVerdict *verdict, const Result *result, Text *text);

#endif
