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
    DTYPE_COUNT
} Dtype;

const char *dtype_name(Dtype dtype);
int dtype_bytes(Dtype dtype);
/* Takes the usual spellings too (f32, half, double), in any letter case. */
bool dtype_parse(const char *text, Dtype *dtype, Error *error);

#endif
