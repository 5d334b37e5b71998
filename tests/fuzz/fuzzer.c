/* libFuzzer's entry point. $FUZZ_TARGET chooses the parser; scripts/fuzz sets it. */
#include "tests/fuzz/targets.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *name = getenv("FUZZ_TARGET");
    fuzz_target(name ? name : "", (const char *)data, size);
    return 0;
}
