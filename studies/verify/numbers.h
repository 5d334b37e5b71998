/* A problem's operands as small random integers, and its answer worked out without a trace. */
#ifndef STUDIES_VERIFY_NUMBERS_H
#define STUDIES_VERIFY_NUMBERS_H

#include "workloads/problem.h"

/* The elements of a convolution's input. */
int64_t numbers_beside_operands(const Problem *problem);

/* Fills A[m,k], B[k,n] and, unless it starts cleared, C[m,n], each row by row and one batch entry after
 * another. Returns what C must become, for the caller to free, or NULL when out of memory. */
float *numbers_create(const Problem *problem, double *a, double *b, double *c, bool c_starts_cleared);

#endif
