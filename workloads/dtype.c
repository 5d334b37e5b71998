#include "workloads/dtype.h"

#include "base/arith.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

enum { MOST_SPELLINGS = 9 };

static const struct {
    Dtype sums;
    const char *spellings[MOST_SPELLINGS]; /* ours first */
} dtypes[DTYPE_COUNT] = {
    [DTYPE_FP64] = {DTYPE_FP64, {"fp64", "f64", "double", "float64"}},
    [DTYPE_FP32] = {DTYPE_FP32, {"fp32", "f32", "float", "single", "float32"}},
    [DTYPE_TF32] = {DTYPE_FP32, {"tf32", "tfloat32", "xf32"}},
    [DTYPE_FP16] = {DTYPE_FP32, {"fp16", "f16", "half", "float16"}},
    [DTYPE_BF16] = {DTYPE_FP32, {"bf16", "bfloat16"}},
    [DTYPE_INT8] = {DTYPE_INT32, {"int8", "i8", "s8"}},
    [DTYPE_INT32] = {DTYPE_INT32, {"int32", "i32", "s32"}},
    [DTYPE_FP8] = {DTYPE_FP32,
                   {"fp8", "f8", "e4m3", "e5m2", "float8", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2",
                    "float8_e5m2fnuz"}},
    [DTYPE_INT4] = {DTYPE_INT32, {"int4", "i4", "s4"}},
    [DTYPE_FP4] = {DTYPE_FP32, {"fp4", "f4", "e2m1"}},
};

const char *dtype_name(Dtype dtype) {
    return dtypes[dtype].spellings[0];
}

Dtype dtype_of_sums(Dtype dtype) {
    return dtypes[dtype].sums;
}

Dtype dtype_stored(Dtype dtype) {
    return dtype == DTYPE_TF32 ? DTYPE_FP32 : dtype;
}

Dtype dtype_of_results(Dtype dtype) {
    if (dtype == DTYPE_FP8 || dtype == DTYPE_FP4)
        return DTYPE_BF16;
    return dtype == DTYPE_INT8 ? DTYPE_INT32 : dtype;
}

bool dtype_parse(const char *text, Dtype *dtype, Error *error) {
    static const char *const modules[] = {"torch.", "np.", "numpy.", "jnp.", "tf.", "tl."};
    const char *bare = text;
    for (int i = 0; i < COUNT_OF(modules); i++)
        bare = starts_with(text, modules[i]) ? text + strlen(modules[i]) : bare;
    const char *names[DTYPE_COUNT];
    for (int i = 0; i < DTYPE_COUNT; i++) {
        names[i] = dtypes[i].spellings[0];
        for (int j = 0; j < MOST_SPELLINGS && dtypes[i].spellings[j]; j++) {
            if (strcasecmp(bare, dtypes[i].spellings[j]) == 0) {
                *dtype = (Dtype)i;
                return true;
            }
        }
    }
    return text_unknown_name(error, "type", text, names, DTYPE_COUNT);
}
