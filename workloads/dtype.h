/* Element types. */
#ifndef WORKLOADS_DTYPE_H
#define WORKLOADS_DTYPE_H

#include "base/error.h"

typedef enum {
    DTYPE_FP64,
    DTYPE_FP32,
    DTYPE_TF32,
    DTYPE_FP16,
    DTYPE_BF16,
    DTYPE_INT8,
    DTYPE_INT32, /* for outputs only */
    DTYPE_FP8,   /* these two are for a trace's tensors, and no problem has them */
    DTYPE_INT4,
    DTYPE_COUNT
} Dtype;

const char *dtype_name(Dtype dtype);
int dtype_bits(Dtype dtype);
/* Rounded up, so use the bits where a type may be narrower than a byte. */
int dtype_bytes(Dtype dtype);
/* The type in which products and sums of this one are kept. */
Dtype dtype_of_sums(Dtype dtype);
/* The type that has the same bits in memory: fp32 for tf32, and otherwise itself. */
Dtype dtype_stored(Dtype dtype);

/* A type that a problem may have. Takes the usual spellings too (f32, half, double), in any letter case. */
bool dtype_parse(const char *text, Dtype *dtype, Error *error);
/* Likewise, any type. */
bool dtype_parse_any(const char *text, Dtype *dtype, Error *error);

#endif
