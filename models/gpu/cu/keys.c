#include "models/gpu/cu/keys.h"

#define CORE_COUNT (KEY_WHOLE | KEY_CORE)

/* clang-format off */
#define TYPE_KEYS(dtype, name)                                                                               \
    [WAVEFRONT_VECTOR_FMAS + (dtype)] = {"vector." name ".fmas_per_cycle", "", 0, 1024, CORE_COUNT,          \
        name " multiply-adds of a CU's vector ALUs; 0 if they have none"},                                   \
    [WAVEFRONT_MATRIX_FMAS + (dtype)] = {"matrix." name ".fmas_per_cycle", "", 0, 65536, CORE_COUNT,         \
        name " multiply-adds of a CU's matrix units; 0 if they have none"},                                  \
    [WAVEFRONT_MATRIX_DEPTH + (dtype)] = {"matrix." name ".depth", "", 4, 32, CORE_COUNT,                    \
        "the K of the " name " instruction mfma_16x16xK"}

const Key wavefront_machine_keys[WAVEFRONT_MACHINE_KEY_COUNT] = {
    COMMON_MACHINE_KEYS,
    GPU_MACHINE_KEYS,
    TYPE_KEYS(DTYPE_FP64, "fp64"),
    TYPE_KEYS(DTYPE_FP32, "fp32"),
    TYPE_KEYS(DTYPE_TF32, "tf32"),
    TYPE_KEYS(DTYPE_FP16, "fp16"),
    TYPE_KEYS(DTYPE_BF16, "bf16"),
    TYPE_KEYS(DTYPE_INT8, "int8"),
    [WAVEFRONT_MATRIX_ALL_SHAPES] = {"matrix.all_shapes", "", 0, 1, CORE_COUNT,
        "1 if there are 32x32 and multi-block matrix instructions as well"},
    [WAVEFRONT_MATRIX_ISSUE_CYCLES] = {"matrix.issue_cycles", "cycles", 4, 64, CORE_COUNT,
        "time for which a matrix instruction holds the vector ALU"},
    [WAVEFRONT_ACCUMULATOR_REGISTERS] = {"registers.accumulators", "", 0, 1048576, CORE_COUNT,
        "how many of registers.count form a file of their own, for matrix sums alone"},
    [WAVEFRONT_LDS_BANKS] = {"lds.banks", "", 4, 256, CORE_COUNT, "LDS banks, each of 4 bytes a clock"},
    [WAVEFRONT_LDS_PORT_BYTES] = {"lds.port_bytes_per_cycle", "B/cycle", 4, 1024, CORE_COUNT,
        "rate between the LDS and a pair of SIMDs"},
    [WAVEFRONT_LDS_LATENCY_CYCLES] = {"lds.latency_cycles", "cycles", 0, 1000, KEY_CORE,
        "what an LDS access takes beyond its transfer"},
    [WAVEFRONT_L1_BYTES_PER_CYCLE] = {"l1.bytes_per_cycle", "B/cycle", 4, 1024, CORE_COUNT,
        "rate of loads through L1, which serves one contiguous piece a clock"},
    [WAVEFRONT_BARRIER_CYCLES] = {"barrier_cycles", "cycles", 0, 1000, KEY_CORE,
        "from the last wavefront's arrival at a barrier to the release"},
    [WAVEFRONT_BRANCH_CYCLES] = {"branch_cycles", "cycles", 0, 1000, KEY_CORE, "a taken branch"},
    [WAVEFRONT_SETUP_CYCLES] = {"workgroup.setup_cycles", "cycles", 0, 1e5, KEY_CORE,
        "dispatching a workgroup, reading its arguments and working out its addresses"},
    [WAVEFRONT_OUTPUT_CYCLES] = {"workgroup.output_cycles", "cycles", 0, 1000, KEY_CORE,
        "a wavefront's time to scale, convert and store one element of C in each lane"},
    [WAVEFRONT_ATOMIC_CYCLES] = {"workgroup.atomic_cycles", "cycles", 0, 1e5, KEY_CORE,
        "what it adds to that if K is split and the element is added to C in place"},
    [WAVEFRONT_SPLIT_CYCLES] = {"split_k.kernel_cycles", "cycles", 0, 1e6, KEY_CORE,
        "the second kernel of a split K, which scales C before or adds up the slices after"},
    [WAVEFRONT_SPECIAL_LANES_PER_CYCLE] = {"special.lanes_per_cycle", "", 1, 64, KEY_CORE | KEY_HAS_FALLBACK,
        "exponentials, reciprocals and the like of a CU's vector ALUs", .fallback = 16},
    [WAVEFRONT_L1_HIT_CYCLES] = {"l1.hit_cycles", "cycles", 1, 1000, KEY_CORE | KEY_HAS_FALLBACK,
        "of a load that hits in L1", .fallback = 135},
};
/* clang-format on */
