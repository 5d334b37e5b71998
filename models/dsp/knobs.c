/* The values that the tuner tries for each key. */
#include "base/arith.h"
#include "models/dsp/dsp.h"
#include "models/dsp/teams.h"

#define BIT(name) KEY_BIT(DSP_KEY_##name)
#define SPLIT                                                                                                \
    (BIT(CLUSTERS) | BIT(CLUSTERS_N) | BIT(CLUSTERS_BATCH) | BIT(CORES) | BIT(CORES_M) | BIT(CORES_K) |      \
     BIT(VECTOR) | BIT(CLUSTERS_K) | BIT(CORES_BATCH))
#define PATHS (BIT(A_PATH) | BIT(B_PATH))

enum { MOST_VECTORS = 8, MOST_DOT_COLUMNS = 16, MOST_MR = 24, LEAST_DEPTH = 8, MOST_ROUNDS = 4096 };
enum { LEAST_INPUTS_A_SUM = 12, LEAST_CLUSTER_DEPTH = 32, MOST_FINE_STEPS = 128 };

/* Keeps the list sorted and without repeats, and returns its new length. */
static int insert(int64_t *values, int count, int64_t value) {
    int at = count;
    while (at > 0 && values[at - 1] > value)
        at--;
    if (count == KNOB_MOST_CHOICES || (at > 0 && values[at - 1] == value))
        return count;
    for (int i = count; i > at; i--)
        values[i] = values[i - 1];
    values[at] = value;
    return count + 1;
}

/* Rungs of a ladder on which each is about 1/`fineness` above the last. */
static int64_t next_rung(int64_t rung, int64_t fineness) {
    return rung + 1 + rung / fineness;
}

static int only(int64_t value, int64_t *values) {
    values[0] = value;
    return 1;
}

static int from_to(int64_t least, int64_t most, int64_t *values) {
    for (int64_t value = least; value <= most; value++)
        values[value - least] = value;
    return (int)(most - least + 1);
}

/* A key that a fixed `scheme` settles has no choice. */
static bool is_settled(const Schedule *schedule, int key, int64_t *values) {
    values[0] = dsp_scheme_value(schedule->value[DSP_KEY_SCHEME], key);
    return values[0] != SCHEDULE_UNSET;
}

static int divisors(int64_t total, int64_t most, int64_t *values) {
    int count = only(1, values);
    for (int divisor = 2; divisor <= min64(total, most); divisor++)
        if ((int)total % divisor == 0)
            count = insert(values, count, divisor);
    return count;
}

static int ways(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    if (is_settled(schedule, key, values))
        return 1;
    const Problem *problem = job->problem;
    const bool is_cores = key == DSP_KEY_CORES_M || key == DSP_KEY_CORES_K;
    const int64_t total = schedule->value[is_cores ? DSP_KEY_CORES : DSP_KEY_CLUSTERS];
    const int64_t most = key == DSP_KEY_CLUSTERS_BATCH ? dsp_problem_extent(problem, DIM_BATCH)
                         : key == DSP_KEY_CORES_K      ? problem->k / LEAST_DEPTH
                                                       : total;
    return divisors(total, most, values);
}

/* Clusters split K only where their sums are small beside the inputs, and cores only a batch that they have.
 * A published scheme does neither. */
static int further_ways(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    const double m = (double)job->problem->m, n = (double)job->problem->n, k = (double)job->problem->k;
    const bool is_cores = key == DSP_KEY_CORES_BATCH;
    const int64_t total = schedule->value[is_cores ? DSP_KEY_CORES : DSP_KEY_CLUSTERS];
    const int64_t most = is_cores ? ceil_div(job->problem->batch, schedule->value[DSP_KEY_CLUSTERS_BATCH])
                         : (m + n) * k >= LEAST_INPUTS_A_SUM * m * n ? job->problem->k / LEAST_CLUSTER_DEPTH
                                                                     : 1;
    const int count = schedule->value[DSP_KEY_SCHEME] == SCHEDULE_UNSET ? divisors(total, most, values) : 1;
    return count > 1 ? count : only(SCHEDULE_UNSET, values);
}

static int paths(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    if (is_settled(schedule, key, values))
        return 1;
    const bool has_hbsm = job->machine->value[DSP_HBSM_BYTES] > 0;
    return from_to(PATH_DIRECT,
                   schedule->value[DSP_KEY_CORES_BATCH] > 1 ? PATH_DIRECT
                   : has_hbsm                               ? PATH_HBSM
                                                            : PATH_GSM,
                   values);
}

static int any_word(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    (void)job;
    if (is_settled(schedule, key, values))
        return 1;
    const bool is_mode = key == DSP_KEY_A_DMA || key == DSP_KEY_B_DMA;
    return from_to(
        0, is_mode && schedule->value[DSP_KEY_CORES] == 1 ? 0 : (int64_t)dsp_schedule_keys[key].most, values);
}

/* A resident operand's loops are the innermost wherever an order names them, so such orders are listed once.
 */
static int orders(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    (void)job;
    if (is_settled(schedule, key, values))
        return 1;
    const int64_t resident = schedule->value[DSP_KEY_RESIDENT];
    const bool is_staged = dsp_is_staged_along(schedule, DIM_K);
    int count = 0;
    for (int64_t order = 0; order < ORDER_COUNT; order++)
        if (resident == RESIDENT_NONE ||
            dsp_order_dim(order, 2) == dsp_reuse_dim((Operand)(resident - RESIDENT_A)))
            values[count++] = order;
    return key == DSP_KEY_OUTER_ORDER && !is_staged ? 1 : count;
}

static int buffers(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    (void)job;
    const int64_t *value = schedule->value;
    if (is_settled(schedule, key, values))
        return 1;
    if (key == DSP_KEY_GSM_BUFFERS)
        return from_to(1, dsp_is_staged_along(schedule, DIM_K) ? 2 : 1, values);
    if (key == DSP_KEY_C_BUFFERS)
        return from_to(value[DSP_KEY_VECTOR] == VECTOR_M ? 3 : 1,
                       value[DSP_KEY_CORES_K] > 1 && value[DSP_KEY_VECTOR] != VECTOR_M ? 1 : 3, values);
    return from_to(1, key - DSP_KEY_A_BUFFERS == (int)dsp_streamed_operand(schedule) ? 3 : 2, values);
}

/* One core's share of a dimension, if it is dealt in `rounds` rounds. */
static int64_t share(const Job *job, const Schedule *schedule, Dim dim, int64_t rounds) {
    const int64_t extent = dsp_cluster_extent(job, schedule, dim);
    return min64(extent, round_up(ceil_div(extent, dsp_core_ways(schedule, dim) * rounds),
                                  dsp_granule(job, schedule, dim)));
}

static int kernel_sizes(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    if (key == DSP_KEY_MR)
        return from_to(1, min64(MOST_MR, share(job, schedule, dsp_row_dim(schedule), 1)), values);
    const Dim columns = dsp_column_dim(schedule);
    const int64_t unit = dsp_granule(job, schedule, columns);
    const int64_t most = min64(schedule->value[DSP_KEY_VECTOR] == VECTOR_K ? MOST_DOT_COLUMNS : MOST_VECTORS,
                               ceil_div(share(job, schedule, columns, 1), unit));
    for (int64_t i = 0; i < most; i++)
        values[i] = (i + 1) * unit;
    return (int)most;
}

static int slices(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    (void)key;
    const int64_t rows = share(job, schedule, dsp_row_dim(schedule), 1);
    const int64_t mr = schedule->value[DSP_KEY_MR];
    int count = 0;
    for (int64_t kernels = 1; kernels * mr < rows && kernels <= 256; kernels = next_rung(kernels, 4))
        count = insert(values, count, kernels * mr);
    count = insert(values, count, rows);
    return count;
}

/* Of a rising list and a falling one, without repeats. Where there is no room for both, the first is kept. */
static int merge(const int64_t *rising, int rising_count, const int64_t *falling, int falling_count,
                 int64_t *values) {
    int count = 0;
    for (int up = 0, down = falling_count - 1; up < rising_count || down >= 0;) {
        const bool takes_rising = down < 0 || (up < rising_count && rising[up] <= falling[down]);
        const int64_t value = takes_rising ? rising[up++] : falling[down--];
        if ((count == 0 || values[count - 1] != value) &&
            (takes_rising || count + rising_count - up < KNOB_MOST_CHOICES))
            values[count++] = value;
    }
    return count;
}

/* Whole numbers of steps, and the sizes that share the dimension evenly over a few rounds. */
static int core_tiles(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    const Dim dim = (Dim)(DIM_M + key - DSP_KEY_MA);
    const bool is_rows = dim == dsp_row_dim(schedule);
    const int64_t granule = dsp_granule(job, schedule, dim);
    const int64_t step =
        dim == DIM_K ? max64(granule, LEAST_DEPTH) : schedule->value[is_rows ? DSP_KEY_MS : DSP_KEY_NR];
    const int64_t extent = dsp_cluster_extent(job, schedule, dim);
    const int64_t whole = min64(extent, round_up(ceil_div(extent, dsp_core_ways(schedule, dim)), granule));
    const int64_t room =
        machine_whole(job->machine, DSP_AM_BYTES) / machine_whole(job->machine, DSP_VECTOR_BYTES);
    const int64_t most = min64(whole, max64(room * (dim == DIM_K ? 2 : 1), step));
    const bool is_coarse = most / step > MOST_FINE_STEPS;
    int64_t stepped[KNOB_MOST_CHOICES], even[KNOB_MOST_CHOICES];
    int stepped_count = 0, even_count = 0;
    for (int64_t steps = 1; steps * step < most && stepped_count < KNOB_MOST_CHOICES;
         steps = is_coarse ? next_rung(steps, 5) : next_rung(steps, 10))
        stepped[stepped_count++] = steps * step;
    stepped_count = insert(stepped, stepped_count, is_rows ? max64(most, step) : most);
    const int64_t unit = is_rows ? schedule->value[DSP_KEY_MR] : granule;
    for (int64_t rounds = 2; rounds <= 40 && whole >= step * rounds; rounds = next_rung(rounds, 12))
        if (whole < most * rounds)
            even[even_count++] = ceil_div(whole, rounds * unit) * unit;
    return merge(stepped, stepped_count, even, even_count, values);
}

/* Only what goes through GSM gains from being cut twice. */
static int shared_tiles(const Job *job, const Schedule *schedule, int key, int64_t *values) {
    const Dim dim = (Dim)(DIM_M + key - DSP_KEY_MG);
    const int64_t tile = schedule->value[dsp_core_tile_key(dim)];
    const int64_t round = tile * dsp_core_ways(schedule, dim);
    const int64_t extent = max64(dsp_cluster_extent(job, schedule, dim), tile);
    const int64_t whole = dsp_is_staged_along(schedule, dim) ? extent : 0;
    const bool has_gsm = dsp_is_staged_along(schedule, DIM_K);
    /* Under a resident C, GSM is filled anew for each round, and so should hold no more than one. */
    if (has_gsm && dim != DIM_K && schedule->value[DSP_KEY_RESIDENT] == RESIDENT_C)
        return only(min64(round, extent), values);
    int count = 0;
    const int64_t most_rounds = whole > 0 ? MOST_ROUNDS : has_gsm;
    for (int64_t rounds = 1; rounds <= most_rounds && rounds * round < extent; rounds = next_rung(rounds, 4))
        count = insert(values, count, rounds * round);
    count = insert(values, count, whole);
    return count;
}

const Knob dsp_knobs[DSP_KNOB_COUNT] = {
    {DSP_KEY_CLUSTERS, 0, dsp_choose_all},
    {DSP_KEY_CORES, 0, dsp_choose_all},
    {DSP_KEY_CLUSTERS_K, BIT(CLUSTERS), further_ways, true},
    {DSP_KEY_CLUSTERS_BATCH, BIT(CLUSTERS), ways, true},
    {DSP_KEY_CLUSTERS_N, BIT(CLUSTERS), ways, true},
    {DSP_KEY_VECTOR, 0, any_word, true},
    {DSP_KEY_RESIDENT, 0, any_word, true},
    {DSP_KEY_CORES_BATCH, BIT(CORES) | BIT(CLUSTERS_BATCH), further_ways, true},
    {DSP_KEY_CORES_K, BIT(CORES), ways, true},
    {DSP_KEY_CORES_M, BIT(CORES), ways, true},
    {DSP_KEY_A_PATH, BIT(CORES_BATCH), paths, true},
    {DSP_KEY_B_PATH, BIT(CORES_BATCH), paths, true},
    {DSP_KEY_A_DMA, BIT(CORES), any_word, true},
    {DSP_KEY_B_DMA, BIT(CORES), any_word, true},
    {DSP_KEY_OUTER_ORDER, BIT(RESIDENT) | PATHS, orders},
    {DSP_KEY_INNER_ORDER, BIT(RESIDENT) | PATHS, orders},
    {DSP_KEY_A_BUFFERS, BIT(VECTOR), buffers},
    {DSP_KEY_B_BUFFERS, BIT(VECTOR), buffers},
    {DSP_KEY_C_BUFFERS, BIT(VECTOR) | BIT(CORES_K), buffers},
    {DSP_KEY_GSM_BUFFERS, PATHS, buffers, true},
    {DSP_KEY_NR, SPLIT, kernel_sizes, .is_size = true},
    {DSP_KEY_MR, SPLIT, kernel_sizes, .is_size = true},
    {DSP_KEY_KA, SPLIT, core_tiles, .is_size = true},
    {DSP_KEY_MS, SPLIT | BIT(MR), slices, .is_size = true},
    {DSP_KEY_NA, SPLIT | BIT(MR) | BIT(NR) | BIT(MS), core_tiles, .is_size = true},
    {DSP_KEY_MA, SPLIT | BIT(MR) | BIT(NR) | BIT(MS), core_tiles, .is_size = true},
    {DSP_KEY_MG, SPLIT | PATHS | BIT(RESIDENT) | BIT(MA), shared_tiles, .is_size = true},
    {DSP_KEY_NG, SPLIT | PATHS | BIT(RESIDENT) | BIT(NA), shared_tiles, .is_size = true},
    {DSP_KEY_KG, SPLIT | PATHS | BIT(RESIDENT) | BIT(KA), shared_tiles, .is_size = true},
};
