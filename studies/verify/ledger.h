/* Follows which products each of a problem's sums is made of.
 *
 * A range of K counts as hash(end) - hash(start), so ranges that join up sum to the same as the whole. Where
 * sums pass through a place that lacks one of C's axes, they could come out at another coordinate; so their
 * fingerprints are multiplied by a hash of the coordinates along such axes. */
#ifndef STUDIES_VERIFY_LEDGER_H
#define STUDIES_VERIFY_LEDGER_H

#include "studies/verify/borders.h"
#include "studies/verify/contents.h"

typedef struct {
    const Borders *borders;
    AxisSet loose_axes; /* of C, that some place with a ledger lacks */
} LedgerRules;

/* Cell number `index` of C, when it holds the first `depth` values of K and, if asked, its first contents. */
Cell ledger_cell_of_c(const LedgerRules *rules, const Contents *c, int64_t index, int64_t depth,
                      bool with_old);

/* c += a * b, summed along `depth_axis`. Returns the most values of K that a cell then holds. */
int64_t ledger_multiply(const LedgerRules *rules, Contents *c, const Contents *a, const Contents *b,
                        const Extract *extract, int depth_axis);

/* `to` = the formula of a map or reduce that only adds. `inputs` are by buffer, and all have ledgers. The
 * extract has the cells along a reduced axis too. */
void ledger_add_up(const LedgerRules *rules, const Term *terms, int count, const Contents *const *inputs,
                   const Extract *extract, Contents *to);

#endif
