#include "models/caveats.h"

#include "base/arith.h"

#include <stdio.h>

const char *caveats_describe(Caveats caveats, char text[CAVEATS_TEXT_BYTES]) {
    static const struct {
        Caveats caveat;
        const char *sentence;
    } table[] = {
        {CAVEAT_BEATS_PEAK, "This edited trace beats the chip's peak, so it cannot compute its product; "
                            "`tilesim verify` says why."},
        {CAVEAT_UNVERIFIED, "This trace was edited or written by hand, and was timed without a check of what "
                            "it computes; `tilesim verify` does that."},
        {CAVEAT_OWN_DDR, "Each cluster is taken to have its operands in its own DDR already."},
        {CAVEAT_DMA_MODES, "No measurement backs the timing of broadcast and segment DMA."},
        {CAVEAT_DSP_PASSES, "No measurement backs the timing of a DSP's maps and reductions."},
        {CAVEAT_SPLIT_K, "split_k adds into a C of full precision; clearing it first, or converting it "
                         "afterwards, is not counted."},
        {CAVEAT_GPU_PASSES, "Statements without a kernel are checked only on an H100, with four fp32 "
                            "kernels: 9% off on average, and up to 40%."},
        {CAVEAT_WORK_LIST,
         "No measurement backs the timing of signals, or of a work list of several classes."},
        {CAVEAT_SEVERAL_KERNELS, "No measurement backs the timing of several kernels in one block."},
    };
    int length = 0;
    for (int i = 0; i < COUNT_OF(table); i++)
        if (caveats & table[i].caveat)
            length += snprintf(text + length, (size_t)(CAVEATS_TEXT_BYTES - length), "%s%s",
                               length ? " " : "", table[i].sentence);
    return length > 0 ? text : NULL;
}
