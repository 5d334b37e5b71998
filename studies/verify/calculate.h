/* Works out a formula on numbers, in double: a statement's on a tile, or an expectation on whole tensors. */
#ifndef STUDIES_VERIFY_CALCULATE_H
#define STUDIES_VERIFY_CALCULATE_H

#include "studies/verify/contents.h"

/* Sets the part `box` of `result`. The formula's inputs are found in `inputs` by their index; they contain
 * the box, and `result` may be one of them. False when out of memory. */
bool calculate(const Trace *trace, Formula formula, const Contents *const *inputs, const Range *box,
               Contents *result);

typedef struct {
    int64_t operations; /* a term on an element */
    int64_t elements;   /* in the results of its reductions */
} Effort;

/* What `calculate` would take for a tensor's expectation. */
Effort calculate_effort(const Trace *trace, const Tensor *tensor);

#endif
