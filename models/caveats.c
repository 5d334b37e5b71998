#include "models/caveats.h"

#include "base/arith.h"

#include <string.h>

static const struct {
    Caveats caveat;
    const char *sentence;
} notes[] = {
    {CAVEAT_BEATS_PEAK, "This edited trace beats the chip's peak, so it cannot compute its product; "
                        "`tilesim verify` says why."},
    {CAVEAT_UNVERIFIED, "This trace was edited or written by hand, and was timed without a check of what "
                        "it computes; `tilesim verify` does that."},
    {CAVEAT_OWN_DDR, "Each cluster is taken to have its operands in its own DDR already."},
    {CAVEAT_OWN_OPERANDS, "Each rank is taken to have the operands that it needs already."},
    {CAVEAT_FOLDED_PANELS, "The first panels stand for the rest, which may be a tenth off where they wait "
                           "for messages; --exact runs all."},
    {CAVEAT_TORUS, "On the torus a collective sends along one of a node's links at a time, and hops add no "
                   "latency; a library made for a torus can be up to six times as fast."},
    {CAVEAT_UNEVEN_NODES,
     "These chips do not divide evenly over nodes, so a collective cannot use all of a node's ports."},
    {CAVEAT_PARTS_OF_NODES,
     "These chips do not fill whole nodes, so every node gives the same smaller number of them."},
    {CAVEAT_OVERLAP, "Messages during a product are taken to need main memory, but no cores."},
    {CAVEAT_PADDED_ROWS,
     "TMA cannot address this problem's rows, so this trace is timed as if they were padded "
     "to multiples of 16 bytes."},
};

static const struct {
    Caveats caveat;
    const char *name, *word;
} features[] = {
    {CAVEAT_DMA_MODES, "dma_modes", "broadcast or segment DMA"},
    {CAVEAT_BETWEEN_CLUSTERS, "between_clusters", "sums sent between clusters"},
    {CAVEAT_SHARED_LAUNCH, "shared_launch", "a shared launch"},
    {CAVEAT_OWN_PLATFORM, "platform", "a platform from a file"},
    {CAVEAT_BETWEEN_NODES, "between_nodes", "messages between nodes"},
    {CAVEAT_HBSM, "hbsm", "HBSM"},
    {CAVEAT_DSP_PASSES, "dsp_passes", "maps or reductions"},
    {CAVEAT_GPU_PASSES, "gpu_passes", "statements without a kernel"},
    {CAVEAT_WORK_LIST, "work_list", "signals or several classes of tiles"},
    {CAVEAT_SEVERAL_KERNELS, "several_kernels", "several kernels in a block"},
};

void caveats_describe(Caveats caveats, Text *text) {
    for (int i = 0; i < COUNT_OF(notes); i++)
        if (caveats & notes[i].caveat)
            text_printf(text, "%s%s", text->length ? " " : "", notes[i].sentence);
}

Caveats caveats_in_text(const char *text) {
    Caveats caveats = 0;
    for (int i = 0; *text && i < COUNT_OF(notes); i++)
        caveats |= strstr(text, notes[i].sentence) ? notes[i].caveat : 0;
    return caveats;
}

void caveats_add_features(Caveats caveats, Traits *traits) {
    for (int i = 0; i < COUNT_OF(features); i++)
        traits_add_feature(traits, features[i].name, caveats & features[i].caveat, features[i].word);
}
