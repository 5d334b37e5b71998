/* Element types. */
#ifndef WORKLOADS_DTYPE_H
#define WORKLOADS_DTYPE_H

#include "base/arith.h"
#include "base/error.h"

#include <limits.h>
#include <stdint.h>

typedef enum {
    DTYPE_FP64,
    DTYPE_FP32,
    DTYPE_TF32,
    DTYPE_FP16,
    DTYPE_BF16,
    DTYPE_INT8,
    DTYPE_INT32, /* for outputs only */
    DTYPE_FP8,
    DTYPE_INT4, /* for B only */
    DTYPE_FP4,
    DTYPE_COUNT
} Dtype;

const char *dtype_name(Dtype dtype);
static inline int dtype_bits(Dtype dtype) {
    static const int bits[DTYPE_COUNT] = {
        [DTYPE_FP64] = 64, [DTYPE_FP32] = 32,  [DTYPE_TF32] = 32, [DTYPE_FP16] = 16, [DTYPE_BF16] = 16,
        [DTYPE_INT8] = 8,  [DTYPE_INT32] = 32, [DTYPE_FP8] = 8,   [DTYPE_INT4] = 4,  [DTYPE_FP4] = 4};
    return bits[dtype];
}

/* Rounded up, so use the bits where a type may be narrower than a byte. */
static inline int dtype_bytes(Dtype dtype) {
    return (dtype_bits(dtype) + CHAR_BIT - 1) / CHAR_BIT;
}

/* The type in which products and sums of this one are kept. */
Dtype dtype_of_sums(Dtype dtype);
/* The type that has the same bits in memory: fp32 for tf32, and otherwise itself. */
Dtype dtype_stored(Dtype dtype);
/* The type of a product's results, unless a problem names another. */
Dtype dtype_of_results(Dtype dtype);
/* Of so many elements side by side, rounded up. */
static inline int64_t dtype_span_bytes(Dtype dtype, int64_t elements) {
    const int bits = dtype_bits(dtype);
    return bits < CHAR_BIT ? ceil_div(elements, CHAR_BIT / bits) : elements * (bits / CHAR_BIT);
}

/* Takes the usual spellings too (f32, half, torch.float16), in any letter case. */
bool dtype_parse(const char *text, Dtype *dtype, Error *error);

#endif
