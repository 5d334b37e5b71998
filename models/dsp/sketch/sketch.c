/* A sketch of a run, for the tuner: the first core's statements in the order in which lower.c writes them,
 * with all other cores taken to keep in step with it. It shows how first and last tiles, bursts of C and
 * buffers fit together, as no formula does, in a small part of a simulation's time. No result comes from
 * here.
 *
 * Ignores: cores that run ahead of others, the other clusters, epilogues, and the limit on DMA channels. */
#include "models/dsp/cover.h"
#include "models/dsp/dsp.h"
#include "models/dsp/estimate/around.h"
#include "models/dsp/footprint.h"
#include "models/dsp/sketch/costs.h"

#include <string.h>

enum {
    SET_UP_STEPS = 48,    /* a step is a slice */
    LEAST_SKIPPED = 2,    /* trips, for which it pays to watch a loop */
    LENIENT_SLICES = 200, /* each so many allow as much drift again, so that any sketch ends soon */
};

#define STEADY_SHARE 0.01 /* of a trip, by which its copies may drift */

typedef struct {
    SketchCopy copy;
    double pass_cycles;  /* of transposing the tile, or adding up the cores' sums */
    double clear_cycles; /* for a store */
} TileCosts;

/* A copy statement. */
typedef struct {
    int depth;  /* or -1 if there is none */
    int within; /* the depth outside which nothing is requested ahead */
    int64_t ahead;
    double barrier_cycles; /* where one core loads for all */
    bool is_transposed;
    int64_t requested; /* tiles that have been asked for and not yet waited for */
    bool is_known[LOOP_SETS];
    TileCosts tiles[LOOP_SETS];
} Copier;

typedef struct {
    const Job *job;
    const Schedule *schedule;
    Memo *memo;
    NestTiling tiling;
    Place place;
    Flows flows;
    bool adds_to_c, reads_c, splits_k;
    Lane streamed, held;
    LaneSet lanes_at[NEST_MOST_LOOPS + 1];
    Copier copiers[LANE_COUNT];
    int64_t slices_done;
    double slice_cycles[LOOP_SETS]; /* 0 until it is known */
} Sketch;

static void find_tile_costs(const Sketch *sketch, Lane lane, LoopSet ragged, TileCosts *costs) {
    const Copier *copier = &sketch->copiers[lane];
    const Job *job = sketch->job;
    const Schedule *schedule = sketch->schedule;
    Extent at[DIM_COUNT];
    tiling_extents(&sketch->tiling, ragged, copier->depth, at);
    costs->copy = sketch_copy(job, schedule, &sketch->tiling.nest, lane, at);
    costs->pass_cycles = copier->is_transposed
                             ? sketch_pass_cycles(job, schedule, PLAIN_TRANSPOSE, lane_operand(lane), at)
                             : 0;
    if (lane == LANE_STORE && sketch->splits_k)
        costs->pass_cycles = 2 * sketch_exchange_cycles(job, schedule, at) +
                             sketch_pass_cycles(job, schedule, PLAIN_ADD, OPERAND_C, at);
    if (lane == LANE_STORE)
        costs->clear_cycles = sketch_pass_cycles(job, schedule, PLAIN_CLEAR, OPERAND_C, at);
}

static inline const TileCosts *tile_costs(Sketch *sketch, Lane lane, const Place *place) {
    Copier *copier = &sketch->copiers[lane];
    const LoopSet ragged = place->ragged & ((1U << copier->depth) - 1);
    if (!copier->is_known[ragged])
        find_tile_costs(sketch, lane, ragged, &copier->tiles[ragged]);
    copier->is_known[ragged] = true;
    return &copier->tiles[ragged];
}

/* Asks for all tiles up to so many after the present one. */
static void request(Sketch *sketch, Lane lane, int64_t ahead) {
    Copier *copier = &sketch->copiers[lane];
    Place place = sketch->place;
    for (int64_t i = 0; i <= ahead; i++) {
        if (i > 0 && !place_step(&place, &sketch->tiling, copier->within, copier->depth))
            return;
        if (i == copier->requested) {
            flows_issue(&sketch->flows, lane, &tile_costs(sketch, lane, &place)->copy);
            copier->requested++;
        }
    }
}

static void load(Sketch *sketch, Lane lane) {
    Copier *copier = &sketch->copiers[lane];
    Flows *flows = &sketch->flows;
    const bool requests_late = copier->ahead > 0 && (copier->barrier_cycles > 0 || copier->is_transposed);
    flows->core_at += copier->ahead == 0 ? copier->barrier_cycles : 0;
    if (!requests_late || copier->requested == 0)
        request(sketch, lane, copier->ahead - requests_late);
    flows_wait(flows, lane, copier->requested - 1);
    flows->core_at += copier->barrier_cycles;
    if (copier->is_transposed)
        flows->core_at += tile_costs(sketch, lane, &sketch->place)->pass_cycles +
                          (copier->ahead > 0 ? copier->barrier_cycles : 0);
    if (requests_late)
        request(sketch, lane, copier->ahead);
    copier->requested--;
}

static void load_c(Sketch *sketch, bool is_first_pass) {
    if (sketch->reads_c && (sketch->adds_to_c || !is_first_pass))
        load(sketch, LANE_C);
    else
        sketch->flows.core_at += tile_costs(sketch, LANE_STORE, &sketch->place)->clear_cycles;
}

static void store_c(Sketch *sketch) {
    Flows *flows = &sketch->flows;
    const Copier *copier = &sketch->copiers[LANE_STORE];
    const TileCosts *costs = tile_costs(sketch, LANE_STORE, &sketch->place);
    if (copier->is_transposed)
        flows_wait(flows, LANE_STORE, 0);
    flows->core_at += costs->pass_cycles / 2; /* C is fetched while the sums come back from GSM */
    if (sketch->splits_k && sketch->adds_to_c)
        flows_issue(flows, LANE_C, &tile_costs(sketch, LANE_C, &sketch->place)->copy);
    flows->core_at += costs->pass_cycles / 2;
    if (sketch->splits_k)
        flows_wait(flows, LANE_C, 0);
    flows_issue(flows, LANE_STORE, &costs->copy);
    if (!copier->is_transposed)
        flows_wait(flows, LANE_STORE, copier->ahead);
}

static double find_slice_cycles(Sketch *sketch) {
    Extent at[DIM_COUNT];
    tiling_extents(&sketch->tiling, sketch->place.ragged, sketch->tiling.nest.loop_count, at);
    MicroKernel kernel = dsp_microkernel(sketch->job, sketch->schedule);
    const int64_t rows = at[dsp_row_dim(sketch->schedule)].own,
                  columns = at[dsp_column_dim(sketch->schedule)].own;
    kernel.mr = min64(kernel.mr, rows);
    const int64_t key[] = {kernel.nr << 16 | kernel.mr << 8 | kernel.kind, rows << 32 | columns,
                           at[DIM_K].own};
    double cycles = 0;
    if (!memo_get(sketch->memo, key, sizeof key, &cycles, sizeof cycles)) {
        cycles = cover_tile(sketch->job->machine, &kernel, rows, columns, at[DIM_K].own, NULL);
        memo_put(sketch->memo, key, sizeof key, &cycles, sizeof cycles);
    }
    return cycles;
}

static void compute(Sketch *sketch) {
    double *cycles = &sketch->slice_cycles[sketch->place.ragged];
    if (*cycles == 0)
        *cycles = find_slice_cycles(sketch);
    sketch->flows.core_at += *cycles;
    sketch->slices_done++;
}

/* How many of a loop's last trips must be run, so that what has been requested before them is all alike. */
static int64_t trips_to_keep(const Sketch *sketch, int loop, const LoopCut *cut) {
    int64_t ahead = 1;
    for (LaneSet lanes = sketch->lanes_at[loop + 1] & ~(1U << LANE_STORE); lanes; lanes &= lanes - 1)
        ahead = max64(ahead, sketch->copiers[__builtin_ctz(lanes)].ahead);
    return ahead + cut->is_ragged;
}

static bool is_steady(const Sketch *sketch, const FlowMark *from, const FlowMark *to, LaneSet outer,
                      int64_t period) {
    const double leniency = (double)period * (1 + (double)sketch->slices_done / LENIENT_SLICES);
    return flows_drift(from, to, outer) <= STEADY_SHARE * leniency * flows_cycles_between(from, to);
}

static void run_body(Sketch *sketch, int depth, bool is_first_pass);

/* Once the copies of its body are as far ahead after some trips as before them, those trips stand for the
 * rest.
 */
static void run_loop(Sketch *sketch, int loop, bool is_first_pass) {
    const LoopCut *cut = tiling_cut(&sketch->tiling, sketch->place.ragged, loop);
    const bool is_over_k = sketch->tiling.nest.loops[loop].dim == DIM_K;
    const int64_t kept = trips_to_keep(sketch, loop, cut);
    LaneSet outer = 0;
    for (int depth = 0; depth <= loop; depth++)
        outer |= sketch->lanes_at[depth];
    FlowMark marks[2], *from = &marks[0], *to = &marks[1];
    int64_t period = 0; /* trips since `from` */
    int64_t window = 0; /* after which `from` moves on; 0 while there is none */
    for (int64_t left = cut->trips; left > 0;) {
        place_set(&sketch->place, loop, cut, --left);
        run_body(sketch, loop + 1, is_first_pass);
        is_first_pass &= !is_over_k;
        if (left <= kept + (window == 0 ? LEAST_SKIPPED : 0))
            continue;
        flows_mark(&sketch->flows, to);
        period++;
        if (window == 0 || !flows_are_undisturbed(from, to, outer)) {
            window = 1;
        } else if (is_steady(sketch, from, to, outer, period)) {
            left -= flows_repeat(&sketch->flows, from, to, outer, period, left - kept);
            window = 0;
        } else if (period < window) {
            continue;
        } else {
            window++;
        }
        FlowMark *const spare = from;
        from = to;
        to = spare;
        period = 0;
    }
}

static void run_body(Sketch *sketch, int depth, bool is_first_pass) {
    const LaneSet lanes = sketch->lanes_at[depth];
    for (Lane lane = LANE_STAGE_A; lane <= LANE_STAGE_B; lane++)
        if (lanes >> lane & 1U)
            load(sketch, lane);
    if (lanes >> sketch->held & 1U)
        load(sketch, sketch->held);
    if (lanes >> LANE_C & 1U)
        load_c(sketch, is_first_pass);
    if (lanes >> sketch->streamed & 1U)
        load(sketch, sketch->streamed);
    if (depth < sketch->tiling.nest.loop_count)
        run_loop(sketch, depth, is_first_pass);
    else
        compute(sketch);
    if (lanes >> LANE_STORE & 1U)
        store_c(sketch);
    if (depth == sketch->tiling.nest.pass_depth)
        flows_wait(&sketch->flows, LANE_STORE, 0);
}

static void set_up_copier(Sketch *sketch, Lane lane) {
    const int64_t *value = sketch->schedule->value;
    const Nest *nest = &sketch->tiling.nest;
    const Operand operand = lane_operand(lane);
    const bool is_stage = lane_is_stage(lane);
    const int64_t spare_slots = value[is_stage ? DSP_KEY_GSM_BUFFERS : DSP_KEY_A_BUFFERS + operand] - 1;
    Copier *copier = &sketch->copiers[lane];
    copier->depth = is_stage ? nest->stage_depth[operand] : nest->depth[operand];
    if (copier->depth < 0)
        return;
    copier->within = is_stage               ? 0
                     : operand == OPERAND_C ? nest->pass_depth
                                            : (int)max64(nest->stage_depth[operand], 0);
    copier->ahead = lane == LANE_STORE ? (sketch->splits_k ? 0 : max64(spare_slots - sketch->reads_c, 0))
                    : copier->depth <= copier->within && !(is_stage && value[DSP_KEY_CLUSTERS] > 1) ? 0
                    : lane == LANE_C ? min64(spare_slots, 1)
                                     : spare_slots;
    copier->barrier_cycles =
        value[DSP_KEY_CORES] > 1 && (is_stage || lane_mode(sketch->schedule, lane) != DMA_P2P)
            ? sketch->job->machine->value[DSP_BARRIER_CYCLES]
            : 0;
    copier->is_transposed = !is_stage && dsp_is_transposed(sketch->job, sketch->schedule, operand);
    copier->requested = 0;
    memset(copier->is_known, 0, (size_t)1 << copier->depth);
    sketch->lanes_at[copier->depth] |= 1U << lane;
}

static double nest_cycles(const Job *job, const Schedule *schedule, Memo *memo, int64_t *steps) {
    Sketch sketch; /* too large to clear */
    const Nest *nest = &sketch.tiling.nest;
    sketch.job = job;
    sketch.memo = memo;
    sketch.schedule = schedule;
    tiling_make(job, schedule, &sketch.tiling);
    sketch.place = (Place){0};
    flows_start(&sketch.flows, job->machine->value[DSP_DMA_ENGINES]);
    sketch.splits_k = schedule->value[DSP_KEY_CORES_K] > 1;
    sketch.adds_to_c = job->problem->beta && dsp_cluster_ways(schedule, DIM_K) == 1;
    sketch.reads_c = !sketch.splits_k && (sketch.adds_to_c || nest->pass_depth > 0);
    sketch.streamed = (Lane)dsp_streamed_operand(schedule);
    sketch.held = sketch.streamed == LANE_A ? LANE_B : LANE_A;
    sketch.slices_done = 0;
    memset(sketch.lanes_at, 0, sizeof sketch.lanes_at);
    memset(sketch.slice_cycles, 0, sizeof(double) << nest->loop_count);
    for (Lane lane = LANE_A; lane < LANE_COUNT; lane++)
        set_up_copier(&sketch, lane);
    run_body(&sketch, 0, true);
    *steps += SET_UP_STEPS + sketch.slices_done;
    return sketch.flows.core_at + sketch.flows.skipped + dsp_cycles_around(job, schedule, nest);
}

double dsp_sketch_us(const Job *job, const Schedule *schedule, Memo *memo, int64_t *steps) {
    Problem average;
    double us_a_cycle = 0;
    const Job even = dsp_even_job(job, schedule, &average, &us_a_cycle);
    return us_a_cycle * nest_cycles(&even, schedule, memo, steps) + dsp_further_launch_us(job, schedule);
}
