/* What the GPU families share: the grid and its tile order, occupancy, constraints, the search space,
 * lowering, the caches and pricing. A family adds a model of one core, as a GpuCore.
 *
 * A block computes one tile of C, a step of K at a time, and lower.c writes that as a trace. A schedule's
 * trace and a hand-written one are priced by the same code, in pricing/. That asks occupancy.c how many
 * blocks a core holds, the core how long each statement takes, traffic.c what each level of memory passes,
 * and waits.c what disorder adds. The cores are in sm/ and cu/. */
#ifndef MODELS_GPU_GPU_H
#define MODELS_GPU_GPU_H

#include "models/family.h"
#include "models/gpu/keys.h"
#include "models/gpu/pass_plan.h"
#include "models/gpu/schedule_keys.h"

/* A block's product kernel: all that a core's timing may depend on. It is also a memo's key, so it has no
 * padding. A key that is unset or does not apply is 0. */
typedef struct {
    int64_t kernel, instruction; /* GpuKernel, GpuInstruction */
    int64_t tile_m, tile_n, tile_k, warps;
    int64_t thread_m, thread_n; /* fma */
    int64_t warp_m, warp_n;     /* matrix units */
    int64_t stages, prefetch;
    int64_t copy; /* GpuCopy */
    int64_t swap, ping_pong, c_pieces, relaxed, pair;
    int64_t tmem_bytes;     /* of a trace's buffers in tensor memory */
    int64_t fused, overlap; /* see models/gpu/fused/fused.h */
    int64_t registers, shared_bytes, spill_bytes, spills_are_reported; /* the compiler's report */
    int64_t cluster_m, cluster_n;
    int64_t atomic;           /* K is split, so the block adds its sums to C */
    int64_t partial;          /* K is split, and it stores them in a workspace instead */
    int64_t dtype, out_dtype; /* Dtype */
    int64_t b_dtype;          /* if not 0, B's narrower type in memory, which the kernel widens */
    int64_t a_transposed, b_transposed;
    int64_t narrow_bytes[OPERAND_COUNT]; /* what all of an operand's rows start on, where that is under 16 */
    int64_t gathers;                     /* A is read through a convolution's windows */
    int64_t adds_c;                      /* the epilogue adds the tile of C that was there */
} GpuBlock;

/* How tiles reach shared memory. One K step of each: */
typedef enum {
    /* Wait for the loads, stash them, fetch the step `prefetch` ahead, multiply. With a prefetch of 0 the
     * fetch comes first. */
    GPU_THROUGH_REGISTERS,
    /* Wait, multiply, fetch the step `stages` - 1 ahead straight into shared memory. */
    GPU_ASYNCHRONOUS,
    /* A producer fills a queue of `stages` buffers; the consumers multiply, and free a buffer a step later.
     */
    GPU_PRODUCER,
} GpuPipeline;

/* Cycles of the phases of a block that has the core to itself and whose data are never late. Barriers are
 * inside. The two `unit` figures are the core's time that a block uses up when `resident` blocks share it. */
typedef struct {
    double setup_cycles; /* from the end of the slot's last block to the first fetch, dispatch included */
    double clear_cycles; /* the part of that which zeroes the sums */
    double fetch_cycles; /* issuing one step's loads of A and B */
    double stash_cycles; /* registers to shared memory */
    double multiply_cycles;
    double step_unit_cycles; /* of fetch, stash and multiply together */
    double epilogue_cycles, epilogue_unit_cycles;
    /* More of the epilogue, which passes beside the stores of its first pieces or, with ping-pong, beside the
     * next tile's products. */
    double trailing_cycles;
    double copy_latency_cycles; /* what the core adds to the memory's latency */
    double
        refetch_cycles; /* without registers between: from a step's arrival to the fetch that it lets start */
    double extra_round_trips; /* where a step's loads go out in several batches, one after another */
    double split_cycles;      /* once a launch, for a kernel that prepares or finishes the C of a split K */
    /* A block waits this much longer for a tile: that crosses an edge of C; whose K ends inside a step; and
     * for each other block that adds to the same part of C at the same time. */
    double edge_cycles, tail_cycles, rival_cycles;
} GpuTiming;

/* The parts of a kernel, each of which a statement runs. The first three make up a K step. */
typedef enum {
    GPU_PHASE_FETCH,
    GPU_PHASE_STASH,
    GPU_PHASE_MULTIPLY,
    GPU_PHASE_SETUP,
    GPU_PHASE_CLEAR,
    GPU_PHASE_EPILOGUE,
    GPU_PHASE_COUNT
} GpuPhase;

/* A phase's instructions, taken apart from the others. The cycles are given only for those of a K step. */
typedef struct {
    double issue_cycles;   /* of one warp */
    double busiest_cycles; /* of the core's busiest pipe, for one block */
    double memory_cycles;  /* likewise of the banks of shared memory */
    double a_share;        /* of a fetch or a stash: how much of it is for A, the rest being for B */
    Counters counters;     /* of all the block's warps, without multiply-adds or TMA's bytes */
} GpuPhaseLoad;

typedef struct {
    GpuTiming timing;
    GpuPhaseLoad phases[GPU_PHASE_COUNT];
} GpuKernelTiming;

/* What any block pays, with a product kernel or without. */
typedef struct {
    double start_cycles;        /* from the end of the slot's last block until it has found its tile */
    double start_instructions;  /* of each warp in that time */
    double interval_cycles;     /* the least between the starts of two blocks on one core */
    double load_latency_cycles; /* that the core adds to the round trip of a thread's load */
    double tma_latency_cycles;  /* likewise of TMA's */
    double barrier_cycles;
    double instruction_cycles; /* of one that does next to nothing */
} GpuOverheads;

/* A matrix instruction's outputs for one warp, its depth, and the warps that issue it together. Those
 * stack along M or, with swapped operands, along N, and so make the least tile. */
typedef struct {
    int64_t m, n, k, warps;
    int64_t tile_m, tile_n;
} GpuShape;

enum { GPU_MOST_CHOICES = 16 };

/* The values that the tuner tries. Each list rises, and ends at its first 0. */
typedef struct {
    int tile_sizes[GPU_MOST_CHOICES];       /* tile_m and tile_n */
    int tile_depth_bytes[GPU_MOST_CHOICES]; /* tile_k times the size of an element */
    int thread_sizes[GPU_MOST_CHOICES];     /* fma: thread_m and thread_n, from which warps follows */
    int warps[GPU_MOST_CHOICES];            /* matrix units, from which warp_m and warp_n follow */
    int stages[GPU_MOST_CHOICES];
    int most_prefetch; /* through registers: 0 to this; 0 itself ties prefetch to stages */
} GpuChoices;

/* What stands before L2, and serves several cores' requests for one line with a single read. */
typedef struct {
    double cores;     /* of a group, whose requests can be joined */
    double requests;  /* the most that one read serves */
    double spread_ns; /* between the requests of blocks that have their cores to themselves, after one step */
    double window_ns; /* for which a read can be joined */
} GpuCoalescer;

/* The pages whose addresses a core remembers, and how long its port stands still for any other. */
typedef struct {
    double page_bytes, entries, miss_cycles;
} GpuTlb;

/* A core's tensor memory, and the rate at which its warps load or store there. */
typedef struct {
    double bytes, bytes_per_cycle;
} GpuTmem;

/* The most blocks that run at once, and the cores that they may be on. */
typedef struct {
    int64_t blocks, cores;
} GpuRoom;

/* A model of one core. `why` may be NULL. */
typedef struct {
    const char *name, *shared_name, *warp_name; /* what people call it, its shared memory and a warp */
    GpuChoices choices[GPU_KERNEL_COUNT];
    /* A block ends once its stores have left the core, and does not wait for them to arrive. */
    bool posts_stores;
    /* Loads and writes to shared memory are dealt between the multiplications, and have no time of their own
     * in a GpuTiming. */
    bool deals_copies;
    /* The kernels around a split K are in a GpuTiming's `split_cycles`, and are not simulated. */
    bool counts_split_kernels;

    /* These three read only the block's kernel, instruction and types. */
    /* Refuses what the machine lacks. Shared code has checked that the kernel can use the instruction. */
    bool (*offers)(const Machine *machine, const GpuBlock *block, Error *why);
    /* Of one core. The default instruction is the one offered with the most; the first wins a tie. */
    double (*fmas_per_cycle)(const Machine *machine, const GpuBlock *block);
    GpuPipeline (*pipeline)(const Machine *machine, const GpuBlock *block);

    /* Optional. False for an instruction on offer that is used only when a schedule names it. */
    bool (*is_usual)(const Machine *machine, const GpuBlock *block);
    /* Optional. The family's own limits on a block whose threads or warps cover its tile. */
    bool (*allows)(const Machine *machine, const GpuBlock *block, Error *why);
    /* Optional. True for an operand that the kernel's copies cannot bring, so that threads carry it through
     * registers in the step that needs it. */
    bool (*carries)(const GpuBlock *block, Operand operand);
    /* Optional. An operand's buffers in shared memory, if not `stages`. */
    int64_t (*buffers)(const GpuBlock *block, Operand operand);
    /* Optional. The steps by which the loads of B's scales run ahead, if not as far as B's. */
    int64_t (*scales_ahead)(const GpuBlock *block, int64_t b_ahead);
    /* Optional. The steps that loads through registers really run ahead, if not `prefetch`. It shapes the
     * trace, so it reads no key that `--set` may change. */
    int64_t (*look_ahead)(const Machine *machine, const GpuBlock *block);
    /* With a producer: L2's time for a row beyond an operand's edge, over that for one inside. */
    double (*edge_cost)(const Machine *machine);
    /* Optional. Without it, no requests are joined. */
    GpuCoalescer (*coalescer)(const Machine *machine);
    /* Optional. Without it, addresses are translated for nothing. */
    GpuTlb (*tlb)(const Machine *machine);
    /* Optional. Without it, there is none. */
    GpuTmem (*tmem)(const Machine *machine);
    /* Optional. Most blocks in a cluster, if not 1. */
    int64_t (*cluster_blocks)(const Machine *machine);
    /* Optional. Where clusters of more than one block find room, if not anywhere. */
    GpuRoom (*cluster_room)(const Machine *machine, int64_t cluster_blocks, int64_t blocks_per_core);
    /* Estimates, for when there is no report. Shared code caps registers at what a launch allows. */
    int64_t (*registers)(const Machine *machine, const GpuBlock *block);
    int64_t (*shared_bytes)(const Machine *machine, const GpuBlock *block);
    /* Optional. Whether the block spills registers, by the report or else by estimate. */
    bool (*spills)(const Machine *machine, const GpuBlock *block);
    /* Optional. Warps that one scheduler's registers hold, if they are not one plain pool. */
    int64_t (*warps_by_registers)(const Machine *machine, const GpuBlock *block, int64_t registers);

    /* Runs the block instruction by instruction. Shared code remembers the result, so it may read only
     * KEY_CORE keys. False when out of memory. */
    bool (*time)(const Machine *machine, const GpuBlock *block, int resident, GpuKernelTiming *result);
    /* Likewise for a statement that names no kernel. */
    bool (*time_pass)(const Machine *machine, const Pass *pass, int resident, PassTiming *timing);
    /* Likewise for one phase of a plan, which it adds to `timing`. */
    bool (*time_phase)(const Machine *machine, const PlanPhase *phase, int warps, int resident,
                       PassTiming *timing);
    PlanTarget (*plan_target)(const Machine *machine);
    GpuOverheads (*overheads)(const Machine *machine);
    /* A closed form, of well under a microsecond, that is nowhere above `time` for any `resident`. */
    void (*least_time)(const Machine *machine, const GpuBlock *block, GpuTiming *timing);
    /* Optional. The clock when so many blocks run, and keep the chip's multipliers at this share of peak. */
    double (*clock_mhz)(const Machine *machine, bool lowers_clock, int64_t blocks, double use);
    /* Lists the block's instructions and stalls, for gpu_kernel. */
    void (*describe)(const Machine *machine, const GpuBlock *block, int resident, Text *listing);
} GpuCore;

/* ---- For cores ---- */

enum { GPU_LEAST_SPARE_REGISTERS = 16, GPU_REGISTER_BYTES = 4, GPU_WIDEST_ACCESS_BYTES = 16 };

GpuShape gpu_instruction_shape(const GpuBlock *block);
/* The block as its matrix units see it: with swapped operands, that of the transposed product. */
GpuBlock gpu_unswapped(const GpuBlock *block);
/* Of consumers: two with ping-pong, unless the sums are in tensor memory. */
int64_t gpu_teams(const GpuBlock *block);
/* Warps that multiply one tile: all but a producer's, or one team of those. */
int64_t gpu_math_warps(const GpuBlock *block);
/* Groups of warps that each cover the tile and take a part of every K step. Usually 1. */
int64_t gpu_k_groups(const Machine *machine, const GpuBlock *block);
/* 32-bit registers of a thread that hold its sums. */
int64_t gpu_accumulator_registers(const Machine *machine, const GpuBlock *block);
/* Of A or B in main memory. */
Dtype gpu_factor_dtype(const GpuBlock *block, Operand operand);
/* That one K step loads: of A or B, and of both. */
int64_t gpu_factor_bytes(const GpuBlock *block, Operand operand);
int64_t gpu_step_bytes(const GpuBlock *block);
/* Of a step's A or B in the type that is multiplied. */
int64_t gpu_wide_bytes(const GpuBlock *block, Operand operand);
/* Whether a narrow B, once in shared memory, is widened as fragments in registers, and not into a further
 * buffer there. */
bool gpu_widens_fragments(const GpuBlock *block);
/* For each element of a narrow B, scale included, in code that is tuned by hand. */
double gpu_widening_instructions(const GpuBlock *block);
/* Matrix units draw enough power to do that, except in fp64. */
bool gpu_lowers_clock(const GpuBlock *block);
/* The widest access, up to 16 bytes, that every row of an operand allows. */
int gpu_access_bytes(const GpuBlock *block, Operand operand);
/* Whether the rows of A or B run along K. A convolution's filters are constants, so they are taken to have
 * been laid out that way beforehand. */
bool gpu_lies_along_k(const GpuBlock *block, Operand operand);
/* Of the buffers of A and B in shared memory. */
int64_t gpu_buffer_bytes(const Machine *machine, const GpuBlock *block);
/* `wanted`, or as many fewer as a compiler would keep to so that one block can still be launched. */
int64_t gpu_cap_registers(const Machine *machine, const GpuBlock *block, int64_t wanted);
/* The most that a thread which multiplies can have, in a block that is launched with so many a thread. */
int64_t gpu_math_registers(const Machine *machine, const GpuBlock *block, int64_t launched);
/* The size of an element of C as a block stores it. */
int gpu_store_element_bytes(const GpuBlock *block);

typedef struct {
    int64_t registers, shared_bytes; /* reported, or else estimated */
    int blocks;                      /* on one core; 0 if not even one fits */
    const char *limit;               /* "blocks", "warps", "registers", "shared memory" or "tensor memory" */
} GpuOccupancy;

GpuOccupancy gpu_occupancy(const Machine *machine, const GpuBlock *block);
GpuBlock gpu_block(const Job *job, const Schedule *schedule);

/* ---- The family: `const Family x_family = {.name = "x", .machine_keys = ..., GPU_FAMILY(&x_core)};` ---- */

enum { GPU_CONSTRAINT_COUNT = 16, GPU_KNOB_COUNT = 24 };

extern const Constraint gpu_constraints[GPU_CONSTRAINT_COUNT];
extern const Knob gpu_knobs[GPU_KNOB_COUNT];

bool gpu_accepts(const Job *job, Error *error);
double gpu_peak_gflops(const Job *job);
double gpu_loaded_gflops(const Job *job);
double gpu_peak_gb_per_s(const Machine *machine);
/* All but a core's units and its L1. */
Inventory gpu_inventory(const Machine *machine);
void gpu_slow_down(Machine *machine, double setting);
void gpu_complete(const Job *job, Schedule *schedule);
bool gpu_lower(const Job *job, const Schedule *schedule, Trace *trace, Error *error);
bool gpu_price(const Job *job, const Trace *trace, PricedTrace *priced, Error *error);
void gpu_reside(const PricedTrace *priced, Residence *residence);
double gpu_clock_mhz(const PricedTrace *priced, int64_t cycles);
int gpu_other_kernels(const Job *job, const Trace *trace, OtherKernel kernels[MOST_OTHER_KERNELS]);
double gpu_workspace_bytes(const Job *job, const Trace *trace);
bool gpu_kernel(const Job *job, const Schedule *schedule, KernelReport *report, Error *error);
void gpu_traits(const Job *job, const Schedule *schedule, Traits *traits);
double gpu_bound_us(const Job *job, const Schedule *schedule);
double gpu_estimate_us(const Job *job, const Schedule *schedule);
double gpu_rough_bound_us(const Job *job, const Schedule *schedule);
void gpu_appraise(const Job *job, const Schedule *schedule, double *bound_us, double *estimate_us);

extern const Method gpu_products, gpu_attention, gpu_rows;

#define GPU_FAMILY(gpu_core)                                                                                 \
    .core = (gpu_core), .level_names = {"dram", "l2", "shared", "l1", "l3"},                                 \
    .schedule_keys = {gpu_schedule_keys, GPU_SCHEDULE_KEY_COUNT},                                            \
    .methods = {[PROBLEM_PRODUCT] = &gpu_products,                                                           \
                [PROBLEM_ATTENTION] = &gpu_attention,                                                        \
                [PROBLEM_PASS] = &gpu_rows},                                                                 \
    .error_key = GPU_ERROR_PERCENT, .accepts = gpu_accepts, .peak_gflops = gpu_peak_gflops,                  \
    .peak_gb_per_s = gpu_peak_gb_per_s, .price = gpu_price, .clock_mhz = gpu_clock_mhz,                      \
    .kernel = gpu_kernel, .other_kernels = gpu_other_kernels, .workspace_bytes = gpu_workspace_bytes,        \
    .memory_owner = "the card", .slow_down = gpu_slow_down, .loaded_gflops = gpu_loaded_gflops,              \
    .reside = gpu_reside

static inline const GpuCore *gpu_core(const Machine *machine) {
    return machine->family->core;
}

#endif
