#include "workloads/dtype.h"

#include "base/text.h"

#include <strings.h>

enum { MOST_SPELLINGS = 6 };

static const struct {
    int bytes;
    const char *spellings[MOST_SPELLINGS]; /* ours first */
} dtypes[DTYPE_COUNT] = {
    [DTYPE_FP64] = {8, {"fp64", "f64", "double", "float64"}},
    [DTYPE_FP32] = {4, {"fp32", "f32", "float", "single", "float32"}},
    [DTYPE_TF32] = {4, {"tf32", "tfloat32", "xf32"}},
    [DTYPE_FP16] = {2, {"fp16", "f16", "half", "float16"}},
    [DTYPE_BF16] = {2, {"bf16", "bfloat16"}},
    [DTYPE_INT8] = {1, {"int8", "i8", "s8"}},
    [DTYPE_INT32] = {4, {"int32", "i32", "s32"}},
};

const char *dtype_name(Dtype dtype) {
    return dtypes[dtype].spellings[0];
}

int dtype_bytes(Dtype dtype) {
    return dtypes[dtype].bytes;
}

bool dtype_parse(const char *text, Dtype *dtype, Error *error) {
    const char *names[DTYPE_COUNT];
    for (int i = 0; i < DTYPE_COUNT; i++) {
        names[i] = dtypes[i].spellings[0];
        for (int j = 0; j < MOST_SPELLINGS && dtypes[i].spellings[j]; j++) {
            if (strcasecmp(text, dtypes[i].spellings[j]) == 0) {
                *dtype = (Dtype)i;
                return true;
            }
        }
    }
    return text_unknown_name(error, "type", text, names, DTYPE_COUNT);
}
