/* Clusters of VLIW cores with scratchpads and DMA engines.
 *
 * There are no caches. A cluster's cores reach its DDR through a port each, and its shared memories, GSM and
 * HBSM, through ports that neighbours share. A core computes only on its own AM (vectors) and SM (scalars).
 * schedule.h says how a product is cut, nest.h where the copies sit, network.c what they take, and vliw/
 * generates the kernels. price.c lists what is ignored.
 *
 * A convolution that goes through GSM reads each input pixel from DDR once a tile, and gathers its windows
 * from GSM. Straight from DDR, every window is read anew.
 *
 * DDR has no cost for each written byte. One would explain five of the six eight-core rows of
 * tests/data/ft-m7032-expert.csv within 2.1%, but makes two FP64 rows 40% too slow. */
#include "base/arith.h"
#include "models/dsp/dsp.h"
#include "models/dsp/edges.h"
#include "models/dsp/split.h"
#include "models/schedule.h"

#include <inttypes.h>

static bool accepts(const Job *job, Error *error) {
    const Problem *problem = job->problem;
    if (problem->dtype != DTYPE_FP64 && problem->dtype != DTYPE_FP32 && problem->dtype != DTYPE_FP16)
        return error_set(error, ERROR_REFUSED, "%s computes in fp64, fp32 and fp16, not in %s",
                         job->machine->name, dtype_name(problem->dtype));
    if (problem_widens_b(problem))
        return error_set(error, ERROR_REFUSED,
                         "%s has only fp64, fp32 and fp16, so it cannot widen b_dtype=%s", job->machine->name,
                         dtype_name(problem->b_dtype));
    return problem->out_dtype == problem->dtype ||
           error_set(error, ERROR_REFUSED, "%s gives %s results from %s inputs, not %s", job->machine->name,
                     dtype_name(problem->dtype), dtype_name(problem->dtype), dtype_name(problem->out_dtype));
}

static double peak_gflops(const Job *job) {
    return dsp_core_gflops(job) * job->machine->value[MACHINE_CORES] * job->machine->value[DSP_CLUSTERS];
}

static double peak_gb_per_s(const Machine *machine) {
    return machine->value[MACHINE_DRAM_GB_PER_S] * machine->value[DSP_CLUSTERS];
}

/* The same multipliers serve every type. */
static Inventory inventory(const Machine *machine) {
    const double *value = machine->value;
    const double lanes = value[DSP_VECTOR_BYTES] / dtype_bytes(DTYPE_FP64);
    return (Inventory){.clusters = value[DSP_CLUSTERS],
                       .lanes = lanes,
                       .fp64_fmas = lanes * value[DSP_VECTOR_FMA_SLOTS],
                       .register_bytes = value[DSP_VECTOR_REGISTERS] * value[DSP_VECTOR_BYTES],
                       .sram_bytes = {[LEVEL_COMMON] = value[DSP_GSM_BYTES] + value[DSP_HBSM_BYTES],
                                      [LEVEL_LOCAL] = value[DSP_AM_BYTES],
                                      [LEVEL_NEAR] = value[DSP_SCALAR_MEMORY_BYTES]}};
}

/* The tile is the micro-kernel, unless mr or nr says otherwise. */
static bool kernel(const Job *job, const Schedule *given, KernelReport *report, Error *error) {
    Schedule schedule = *given;
    if (schedule.value[DSP_KEY_MR] == SCHEDULE_UNSET)
        schedule.value[DSP_KEY_MR] = dsp_problem_extent(job->problem, dsp_row_dim(given));
    if (schedule.value[DSP_KEY_NR] == SCHEDULE_UNSET)
        schedule.value[DSP_KEY_NR] = dsp_problem_extent(job->problem, dsp_column_dim(given));
    dsp_complete_microkernel(job, &schedule);
    const MicroKernel microkernel = dsp_microkernel(job, &schedule);
    return microkernel_fits(job->machine, &microkernel, error) &&
           microkernel_report(job->machine, &microkernel, job->problem->k, report, error);
}

static void keep_to_p2p(Machine *machine, Schedule *schedule) {
    int64_t *value = schedule->value;
    machine->value[DSP_HBSM_BYTES] = 0;
    value[DSP_KEY_CLUSTERS_K] = 1;
    for (Operand operand = OPERAND_A; operand <= OPERAND_B; operand++) {
        value[DSP_KEY_A_DMA + operand] = DMA_P2P;
        if (value[DSP_KEY_A_PATH + operand] == PATH_HBSM)
            value[DSP_KEY_A_PATH + operand] = PATH_GSM;
    }
}

static const Method products = {
    .keys = KEY_BIT(DSP_KEY_SHARERS) - 1,
    .constraints = dsp_constraints,
    .constraint_count = DSP_CONSTRAINT_COUNT,
    .knobs = dsp_knobs,
    .knob_count = DSP_KNOB_COUNT,
    .complete = dsp_complete,
    .lower = dsp_lower,
    .traits = dsp_traits,
    .bound_us = dsp_bound_us,
    .estimate_us = dsp_estimate_us,
    .sketch_us = dsp_sketch_us,
    .seeds = dsp_seeds,
    .edges = dsp_describe_edges,
};

const Family dsp_family = {
    .name = "dsp",
    .memory_owner = "a cluster",
    .level_names = {"dram", "gsm", "am", "sm"},
    .machine_keys = {dsp_machine_keys, DSP_MACHINE_KEY_COUNT},
    .schedule_keys = {dsp_schedule_keys, DSP_KEY_COUNT},
    .methods =
        {[PROBLEM_PRODUCT] = &products, [PROBLEM_ATTENTION] = &dsp_attention, [PROBLEM_PASS] = &dsp_rows},
    .error_key = DSP_ERROR_PERCENT,
    .one_launch = "launch=shared",
    .clusters = {DSP_CLUSTERS, DSP_CLUSTER_LINK_GB_PER_S, DSP_CLUSTER_LINK_LATENCY_NS},
    .accepts = accepts,
    .peak_gflops = peak_gflops,
    .peak_gb_per_s = peak_gb_per_s,
    .inventory = inventory,
    .price = dsp_price,
    .reside = dsp_reside,
    .other_kernels = dsp_other_kernels,
    .workspace_bytes = dsp_workspace_bytes,
    .kernel = kernel,
    .keep_to_p2p = keep_to_p2p,
};
