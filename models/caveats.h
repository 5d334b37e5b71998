/* What a result rests on that nothing has checked, or takes for granted. */
#ifndef MODELS_CAVEATS_H
#define MODELS_CAVEATS_H

enum {
    CAVEAT_BEATS_PEAK = 1U << 0,
    CAVEAT_UNVERIFIED = 1U << 1,
    CAVEAT_OWN_DDR = 1U << 2,
    CAVEAT_DMA_MODES = 1U << 3,
    CAVEAT_DSP_PASSES = 1U << 4,
    CAVEAT_SPLIT_K = 1U << 5,
    CAVEAT_GPU_PASSES = 1U << 6,
    CAVEAT_WORK_LIST = 1U << 7,
    CAVEAT_SEVERAL_KERNELS = 1U << 8,
    CAVEATS_TEXT_BYTES = 1024,
};

/* Any of those bits. */
typedef unsigned Caveats;

/* Their sentences, in `text`; NULL if there are none. */
const char *caveats_describe(Caveats caveats, char text[CAVEATS_TEXT_BYTES]);

#endif
