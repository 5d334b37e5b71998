/* AMD's matrix rates are those of its matrix instruction calculator, and NVIDIA's those of the CUDA
 * programming guide and of its architecture papers. The first row that matches counts. */
#include "studies/import_chips.h"

#include <string.h>

#define UNKNOWN "its architecture is not known"
#define WITHOUT_DOT_PRODUCTS "vector.fp64.fmas_per_cycle=4,vector.int8.fmas_per_cycle=64"

static const Architecture wavefront_chips[] = {
    {"gfx906", "mi60", true},
    {"gfx908", "mi100", true},
    {"gfx90a", "mi250x", true},
    {"gfx90", "mi60", true, WITHOUT_DOT_PRODUCTS, "dram.gb_per_s=420"},
    {"gfx928", "k100-ai", true},
    {"gfx92", "k100-ai", .caveat = "the matrix units of this DCU are not known"},
    {"gfx93", "k100-ai", .caveat = "the matrix units of this DCU are not known"},
    {"gfx94", "mi250x", false,
     "vector.fp32.fmas_per_cycle=128,matrix.fp64.fmas_per_cycle=128,matrix.fp32.fmas_per_cycle=128,"
     "matrix.tf32.fmas_per_cycle=512,matrix.tf32.depth=8,matrix.fp16.fmas_per_cycle=1024,"
     "matrix.bf16.fmas_per_cycle=1024,matrix.int8.fmas_per_cycle=2048,matrix.int8.depth=32",
     "dram.gb_per_s=4300", "the model has one L2 for all chiplets, and no L3"},
    {"gfx95", "mi250x", false, NULL,
     "vector.fp32.fmas_per_cycle=128,matrix.fp64.fmas_per_cycle=64,matrix.fp16.fmas_per_cycle=2048,"
     "matrix.fp16.depth=32,matrix.bf16.fmas_per_cycle=2048,matrix.bf16.depth=32,"
     "matrix.int8.fmas_per_cycle=4096,matrix.int8.depth=32,dram.gb_per_s=6400",
     "the model has one L2 for all chiplets, and no L3"},
    {"gfx8", "mi60", false, WITHOUT_DOT_PRODUCTS ",vector.fp16.fmas_per_cycle=64", "dram.gb_per_s=220"},
    {"gfx1", "mi60", false, NULL, "vector.fp64.fmas_per_cycle=4",
     "an RDNA core is modelled as a GCN one, with wavefronts of 64 and no matrix units"},
    {"", "mi60", .caveat = UNKNOWN},
};

static const Architecture sm_chips[] = {
    {"", "a100-pcie", .caveat = UNKNOWN},
};

const Architecture *architecture_of(const Card *card) {
    const Architecture *row = card->kind == DUMP_ROCMINFO ? wavefront_chips : sm_chips;
    while (strncmp(card->architecture, row->prefix, strlen(row->prefix)) != 0)
        row++;
    return row;
}
