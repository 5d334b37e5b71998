/* The partial schedules from which a search starts. */
#include "base/arith.h"
#include "models/dsp/dsp.h"
#include "models/dsp/teams.h"
#include "models/schedule.h"

enum { LEAST_DEPTH_A_SIDE = 16 }; /* for clusters to split K */
enum { SHALLOW_DEPTH = 48, WIDE_VECTORS = 42 };

#define P2P DMA_P2P, DMA_P2P
#define SHARE_A DMA_BROADCAST, DMA_P2P
#define SHARE_B DMA_P2P, DMA_BROADCAST

typedef struct {
    int64_t vector, resident, a_path, b_path, a_dma, b_dma, c_buffers;
    enum { DEPTH_USUAL, DEPTH_SHALLOW, DEPTH_WHOLE } depth; /* of a core's tile */
    int64_t n_ways, k_ways; /* of the cores at most, where no broadcast settles that; the rest split M */
    enum { PANELS_USUAL, PANELS_DEEP, PANELS_WIDE } panels; /* in GSM */
} Design;

/* Each pays only when several keys are right together, which a walk seldom hits upon. */
static const Design designs[] = {
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_GSM, SHARE_B, 1, DEPTH_SHALLOW},
    {VECTOR_N, RESIDENT_C, PATH_GSM, PATH_GSM, SHARE_B, 3, DEPTH_SHALLOW},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_GSM, SHARE_B, 3},
    {VECTOR_N, RESIDENT_C, PATH_GSM, PATH_GSM, SHARE_B, 3},
    {VECTOR_N, RESIDENT_B, PATH_GSM, PATH_DIRECT, DMA_BROADCAST, DMA_SEGMENT, 3, DEPTH_WHOLE},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_DIRECT, SHARE_B, 1, DEPTH_SHALLOW},
    {VECTOR_N, RESIDENT_A, PATH_GSM, PATH_GSM, SHARE_B, 3},
    {VECTOR_N, RESIDENT_B, PATH_GSM, PATH_GSM, SHARE_B, 3},
    {VECTOR_N, RESIDENT_NONE, PATH_GSM, PATH_GSM, SHARE_B, 3},
    {VECTOR_N, RESIDENT_NONE, PATH_GSM, PATH_GSM, SHARE_B, 3, DEPTH_SHALLOW, .panels = PANELS_DEEP},
    {VECTOR_N, RESIDENT_NONE, PATH_DIRECT, PATH_GSM, SHARE_B, 3, DEPTH_SHALLOW, .panels = PANELS_WIDE},
    {VECTOR_N, RESIDENT_B, PATH_GSM, PATH_GSM, SHARE_B, 3, DEPTH_WHOLE},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_DIRECT, DMA_BROADCAST, DMA_SEGMENT, 1},
    {VECTOR_N, RESIDENT_B, PATH_GSM, PATH_DIRECT, SHARE_A, 3},
    {VECTOR_N, RESIDENT_C, PATH_GSM, PATH_DIRECT, SHARE_A, 2},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_DIRECT, DMA_BROADCAST, DMA_SEGMENT, 1, DEPTH_SHALLOW},
    {VECTOR_M, RESIDENT_C, PATH_DIRECT, PATH_DIRECT, DMA_SEGMENT, DMA_BROADCAST, 3},
    {VECTOR_N, RESIDENT_C, PATH_GSM, PATH_DIRECT, SHARE_B, 2},
    {VECTOR_M, RESIDENT_C, PATH_GSM, PATH_DIRECT, SHARE_A, 3},
    {VECTOR_M, RESIDENT_C, PATH_DIRECT, PATH_DIRECT, SHARE_A, 3},
    {VECTOR_M, RESIDENT_B, PATH_GSM, PATH_GSM, SHARE_A, 3},
    {VECTOR_M, RESIDENT_A, PATH_DIRECT, PATH_GSM, SHARE_B, 3},
    {VECTOR_K, RESIDENT_C, PATH_DIRECT, PATH_GSM, SHARE_B, 2},
    {VECTOR_K, RESIDENT_B, PATH_DIRECT, PATH_DIRECT, SHARE_A, 3, DEPTH_WHOLE},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_GSM, P2P, 2, DEPTH_SHALLOW, 1, 1},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_GSM, P2P, 2, DEPTH_SHALLOW, 3, 1},
    {VECTOR_N, RESIDENT_C, PATH_GSM, PATH_GSM, P2P, 2, DEPTH_SHALLOW, 6, 1},
    {VECTOR_M, RESIDENT_C, PATH_DIRECT, PATH_GSM, P2P, 3, DEPTH_SHALLOW, 1, 1},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_GSM, P2P, 1, DEPTH_SHALLOW, 1, 3},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_GSM, P2P, 1, DEPTH_SHALLOW, 1, 6},
    {VECTOR_N, RESIDENT_C, PATH_DIRECT, PATH_GSM, P2P, 1, DEPTH_SHALLOW, 1, 8},
    {VECTOR_N, RESIDENT_C, PATH_GSM, PATH_DIRECT, P2P, 1, DEPTH_SHALLOW, MACHINE_MOST_CORES, 2},
    {VECTOR_N, RESIDENT_C, PATH_GSM, PATH_DIRECT, P2P, 1, DEPTH_SHALLOW, MACHINE_MOST_CORES, 4},
    {VECTOR_N, RESIDENT_NONE, PATH_HBSM, PATH_HBSM, SHARE_A, 3, DEPTH_SHALLOW, .panels = PANELS_DEEP},
    {VECTOR_N, RESIDENT_NONE, PATH_HBSM, PATH_HBSM, SHARE_B, 3, DEPTH_SHALLOW, .panels = PANELS_DEEP},
    {VECTOR_N, RESIDENT_NONE, PATH_GSM, PATH_HBSM, SHARE_B, 3, DEPTH_SHALLOW, .panels = PANELS_DEEP},
    {VECTOR_N, RESIDENT_NONE, PATH_HBSM, PATH_HBSM, P2P, 3, DEPTH_SHALLOW, 3, 1, PANELS_DEEP},
};

/* The published schemes, at their published depths. */
static int published_seeds(const Job *job, Schedule *schedules) {
    static const struct {
        int64_t scheme, depth_bytes;
    } published[] = {{SCHEME_REGULAR, 1024}, {SCHEME_REGULAR, 2048}, {SCHEME_REGULAR, 4096},
                     {SCHEME_SHORT_A, 4096}, {SCHEME_DOT, 4096},     {SCHEME_DOT, 8192},
                     {SCHEME_DOT, 16384}};
    for (int i = 0; i < COUNT_OF(published); i++) {
        schedules[i] = schedule_empty();
        schedules[i].value[DSP_KEY_SCHEME] = published[i].scheme;
        schedules[i].value[DSP_KEY_KA] =
            min64(job->problem->k, published[i].depth_bytes / dtype_bytes(job->problem->dtype));
    }
    return COUNT_OF(published);
}

/* A shallow tile leaves room for a wide one, and a whole one for no second buffer. */
static void set_depth(const Job *job, const Design *design, int64_t *value) {
    const int64_t k = job->problem->k;
    if (design->depth == DEPTH_WHOLE) {
        value[DSP_KEY_KA] = k;
        value[DSP_KEY_B_BUFFERS] = 1;
    } else if (design->depth == DEPTH_SHALLOW) {
        value[DSP_KEY_KA] = min64(SHALLOW_DEPTH, ceil_div(k, 2));
        value[DSP_KEY_KG] = min64(k, 3 * value[DSP_KEY_KA] * max64(value[DSP_KEY_CORES_K], 1));
        if (design->b_dma == DMA_BROADCAST || design->panels != PANELS_USUAL)
            value[DSP_KEY_NA] = min64(WIDE_VECTORS / design->c_buffers * dsp_lanes(job),
                                      ceil_div(job->problem->n, value[DSP_KEY_CLUSTERS_N]));
    }
}

/* GSM or HBSM has one buffer, with panels of the whole depth, so that C passes through DDR once. Deep ones
 * share it evenly between A and B. A wide one is all B's, and a core's tile is as wide as it is. */
static void set_panels(const Job *job, const Design *design, int64_t *value) {
    const Problem *problem = job->problem;
    const double *machine = job->machine->value;
    const int64_t element_bytes = dtype_bytes(problem->dtype), lanes = dsp_lanes(job);
    const int64_t side = (int64_t)machine[design->a_path == PATH_HBSM ? DSP_HBSM_BYTES : DSP_GSM_BYTES] /
                         element_bytes / problem->k / (design->panels == PANELS_DEEP ? 2 : 1);
    const int64_t room = (int64_t)machine[DSP_AM_BYTES] / element_bytes;
    value[DSP_KEY_GSM_BUFFERS] = 1;
    value[DSP_KEY_OUTER_ORDER] = ORDER_NMK;
    value[DSP_KEY_INNER_ORDER] = ORDER_MNK;
    value[DSP_KEY_KG] = problem->k;
    value[DSP_KEY_NG] =
        min64(max64(round_down(side, lanes), lanes), ceil_div(problem->n, value[DSP_KEY_CLUSTERS_N]));
    value[DSP_KEY_NA] =
        design->panels == PANELS_WIDE ? value[DSP_KEY_NG] : min64(value[DSP_KEY_NA], value[DSP_KEY_NG]);
    value[DSP_KEY_KA] = clamp64(room / 4 / value[DSP_KEY_NA], 1, ceil_div(problem->k, 2));
}

static Schedule seed_of(const Job *job, const Design *design, int64_t clusters_n, int64_t clusters_k) {
    Schedule schedule = schedule_empty();
    int64_t *value = schedule.value;
    value[DSP_KEY_CLUSTERS_N] = clusters_n;
    value[DSP_KEY_CLUSTERS_K] = clusters_k > 1 ? clusters_k : SCHEDULE_UNSET;
    value[DSP_KEY_VECTOR] = design->vector;
    value[DSP_KEY_RESIDENT] = design->resident;
    if (design->resident == RESIDENT_NONE)
        value[DSP_KEY_INNER_ORDER] = ORDER_NMK;
    value[DSP_KEY_A_PATH] = design->a_path;
    value[DSP_KEY_B_PATH] = design->b_path;
    value[DSP_KEY_A_DMA] = design->a_dma;
    value[DSP_KEY_B_DMA] = design->b_dma;
    value[DSP_KEY_C_BUFFERS] = design->c_buffers;
    if (design->k_ways > 0) {
        const int64_t cores = machine_whole(job->machine, MACHINE_CORES);
        value[DSP_KEY_CORES_K] = dsp_largest_divisor(cores, design->k_ways);
        const int64_t rest = cores / value[DSP_KEY_CORES_K];
        value[DSP_KEY_CORES_M] = rest / dsp_largest_divisor(rest, design->n_ways);
    }
    set_depth(job, design, value);
    if (design->panels != PANELS_USUAL)
        set_panels(job, design, value);
    return schedule;
}

/* Each design, with each way to share the product between up to four clusters. */
static int designed_seeds(const Job *job, Schedule *schedules, int most) {
    static const struct { int64_t n, k; } splits[] = {{1, 1}, {2, 1}, {4, 1}, {1, 2}, {2, 2}, {1, 4}};
    const Problem *problem = job->problem;
    const bool is_deep = problem->k >= LEAST_DEPTH_A_SIDE * min64(problem->m, problem->n);
    int count = 0;
    for (int i = 0; i < COUNT_OF(splits); i++) {
        for (const Design *design = designs; design < designs + COUNT_OF(designs) && count < most; design++) {
            if (splits[i].n * splits[i].k > machine_whole(job->machine, DSP_CLUSTERS) ||
                (design->b_path == PATH_HBSM && job->machine->value[DSP_HBSM_BYTES] == 0) ||
                (splits[i].k > 1 &&
                 (!is_deep || design->resident != RESIDENT_C || design->b_dma != DMA_BROADCAST)))
                continue;
            schedules[count++] = seed_of(job, design, splits[i].n, splits[i].k);
        }
    }
    return count;
}

/* Every core has a product of its own, or a part of K of its own. */
static int spreading_seeds(const Job *job, Schedule *schedules) {
    const Problem *problem = job->problem;
    const int64_t clusters = machine_whole(job->machine, DSP_CLUSTERS);
    const int64_t cores = machine_whole(job->machine, MACHINE_CORES);
    int count = 0;
    if (problem->batch >= cores) {
        schedules[count] = schedule_empty();
        schedules[count++].value[DSP_KEY_CORES_BATCH] = cores;
    }
    if (clusters > 1 && problem->k >= clusters * cores * max64(problem->m, problem->n)) {
        schedules[count] = schedule_empty();
        schedules[count].value[DSP_KEY_CLUSTERS_K] = clusters;
        schedules[count++].value[DSP_KEY_CORES_K] = cores;
    }
    return count;
}

int dsp_seeds(const Job *job, Schedule schedules[FAMILY_MOST_SEEDS]) {
    int count = published_seeds(job, schedules);
    schedules[count++] = schedule_empty();
    count += spreading_seeds(job, schedules + count);
    return count + designed_seeds(job, schedules + count, FAMILY_MOST_SEEDS - count);
}
