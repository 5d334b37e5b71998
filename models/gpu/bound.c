/* The tuner's view of a schedule: the least time that each resource, and each block's own chain of waits,
 * must take. Nothing here runs instructions or events. */
#include "base/arith.h"
#include "base/real.h"
#include "models/gpu/block.h"
#include "models/gpu/forecast.h"
#include "models/gpu/split.h"
#include "models/gpu/tiles.h"
#include "models/gpu/waits.h"
#include "workloads/parts.h"

#include <limits.h>
#include <math.h>

#define SLACK 0.995 /* for what folding may round away */

typedef struct {
    double start;               /* cycles before anything runs */
    double core, chain, memory; /* cycles after that, each a lower bound */
    double idle;                /* cycles that the busiest core is likely to add to its own */
} Limits;

/* The simulator rounds every time to whole cycles. */
static void round_timing_down(GpuTiming *timing) {
    double *const times[] = {&timing->setup_cycles,        &timing->fetch_cycles,
                             &timing->stash_cycles,        &timing->multiply_cycles,
                             &timing->step_unit_cycles,    &timing->epilogue_cycles,
                             &timing->epilogue_unit_cycles};
    for (int i = 0; i < COUNT_OF(times); i++)
        *times[i] = (double)(int64_t)*times[i];
}

static int64_t busiest_core_tiles(const GpuLaunch *launch) {
    const int64_t rest = launch->tiles % launch->lanes;
    return launch->tiles / launch->lanes * launch->slots + ceil_div(rest, launch->sites);
}

/* For a tile's last step, which may be short, to pass the port. */
static double least_port_cycles(const GpuForecast *forecast) {
    const GpuSteps *steps = &forecast->launch.steps;
    return forecast->traffic.streamed.port_bytes / forecast->launch.machine->value[GPU_PORT_BYTES_PER_CYCLE] *
           (1 - (steps->count - 1) / (steps->count * steps->fill));
}

static bool either_runs_ahead(const GpuForecast *forecast) {
    const Machine *machine = forecast->launch.machine;
    return gpu_feed(machine, &forecast->block, OPERAND_A).ahead > 0 ||
           gpu_feed(machine, &forecast->block, OPERAND_B).ahead > 0;
}

/* From a tile's first fetch to the end of its last multiplication. */
static double main_loop_cycles(const GpuForecast *forecast, const GpuTiming *timing, GpuLatency latency) {
    const GpuLaunch *launch = &forecast->launch;
    const double steps = launch->steps.count;
    const double math = timing->stash_cycles + timing->multiply_cycles;
    const double fetch = launch->steps.pipeline == GPU_PRODUCER ? 0 : timing->fetch_cycles;
    const double port = gpu_port_cycles(launch, &forecast->traffic);
    /* Where one operand still runs ahead, its bytes pass the port meanwhile. */
    if (launch->steps.ahead == 0)
        return steps *
               (fetch + floor(latency.later_cycles) + (either_runs_ahead(forecast) ? 0 : port) + math);
    /* A step's fetch waits until the step `ahead` before it has arrived, and perhaps been multiplied. */
    const double turn = floor(latency.later_cycles) + port + timing->fetch_cycles +
                        (launch->steps.pipeline == GPU_ASYNCHRONOUS ? math : timing->stash_cycles);
    /* A producer starts with one more buffer free. */
    const int64_t turns =
        max64(0, (int64_t)steps - 1 - (launch->steps.pipeline == GPU_PRODUCER)) / launch->steps.ahead;
    return floor(latency.first_cycles) + least_port_cycles(forecast) +
           greater(steps * math + (steps - (double)launch->steps.ahead) * fetch, (double)turns * turn + math);
}

static double memory_cycles(const GpuLaunch *launch, const GpuTraffic *traffic) {
    const double *value = launch->machine->value;
    const double dram_bytes = traffic->stores.dram_write_bytes * traffic->dram_write_cost +
                              traffic->stores.dram_busy_bytes + traffic->other_reads.dram_busy_bytes +
                              traffic->streamed.dram_busy_bytes;
    const double l3_bytes =
        traffic->streamed.l3_read_bytes + traffic->other_reads.l3_read_bytes + traffic->stores.l3_write_bytes;
    const double shared = greater(greater(greater(traffic->streamed.l2_busy_bytes / value[GPU_L2_GB_PER_S],
                                                  l3_bytes / value[GPU_L3_GB_PER_S]),
                                          dram_bytes / value[MACHINE_DRAM_GB_PER_S]),
                                  traffic->stores.l2_busy_bytes / traffic->write_gb_per_s);
    const double own = greater(traffic->streamed.port_bytes / value[GPU_PORT_BYTES_PER_CYCLE],
                               traffic->stores.port_bytes / value[GPU_PORT_STORE_BYTES_PER_CYCLE]);
    return greater(shared * (double)launch->tiles * launch->clock_mhz / 1e3,
                   own * (double)busiest_core_tiles(launch));
}

/* Pieces of C share a buffer, so consumers that do not take turns wait until the last has found room. */
static double pieces_cycles(const GpuForecast *forecast) {
    const GpuLaunch *launch = &forecast->launch;
    if (forecast->block.c_pieces <= 1 || forecast->block.ping_pong)
        return 0;
    const double store =
        forecast->traffic.stores.asked_bytes / launch->machine->value[GPU_PORT_STORE_BYTES_PER_CYCLE];
    return floor(
        greater(store * (1 - 1 / (double)forecast->block.c_pieces), launch->steps.least.trailing_cycles));
}

static Limits limits_of(const GpuForecast *forecast) {
    const GpuLaunch *launch = &forecast->launch;
    const double *value = launch->machine->value;
    GpuTiming timing = launch->steps.least;
    const GpuLatency latency = gpu_exposed_latency(launch, &forecast->traffic, &timing);
    round_timing_down(&timing);

    const double trip = floor(latency.first_cycles) + least_port_cycles(forecast);
    const double store = forecast->traffic.stores.port_bytes / value[GPU_PORT_STORE_BYTES_PER_CYCLE];
    const double trips = (double)ceil_div(launch->tiles, launch->lanes);
    const double loop = main_loop_cycles(forecast, &timing, latency);
    /* A persistent block sets up once and does not wait for its stores; TMA runs on into the next tile.
     */
    double again = timing.epilogue_cycles;
    if (launch->grid.blocks == 0)
        again += timing.setup_cycles + loop + store;
    else
        again += forecast->block.copy == GPU_COPY_TMA ? launch->steps.count * timing.multiply_cycles : loop;
    again += launch->grid.blocks > 0 ? pieces_cycles(forecast) : 0;
    const bool stores_hold_core = launch->grid.blocks == 0 && gpu_posts_stores(launch->machine, 0) &&
                                  launch->steps.pipeline != GPU_PRODUCER;
    const double end_unit = timing.epilogue_unit_cycles + (stores_hold_core ? floor(store) : 0);
    const double tile_unit = launch->steps.count * timing.step_unit_cycles + end_unit;
    /* No store starts before the first tile's sums are complete. */
    const double all_stores = forecast->traffic.stores.l2_busy_bytes * (double)launch->tiles /
                              gpu_launch_bytes_per_cycle(launch, forecast->traffic.write_gb_per_s);
    return (Limits){
        .start = floor(gpu_startup_cycles(launch->machine) + timing.split_cycles),
        .idle = (double)busiest_core_tiles(launch) * launch->steps.count *
                gpu_idle_cycles(launch, &forecast->traffic, &timing),
        .core =
            timing.setup_cycles + trip + (double)busiest_core_tiles(launch) * tile_unit - end_unit + store,
        .chain = timing.setup_cycles + loop + timing.epilogue_cycles +
                 (forecast->block.ping_pong ? floor(timing.trailing_cycles) : 0) +
                 greater(store + (trips - 1) * again, all_stores),
        .memory = timing.setup_cycles + floor(lesser(latency.first_cycles, latency.later_cycles)) +
                  memory_cycles(launch, &forecast->traffic),
    };
}

static double eighth_power(double x) {
    return x * x * x * x * x * x * x * x;
}

/* Limits that lie close together get in each other's way, which a norm mimics. */
static double likely_cycles(const Limits *limits) {
    const double sum =
        eighth_power(greater(limits->core + limits->idle, limits->chain)) + eighth_power(limits->memory);
    return limits->start + sqrt(sqrt(sqrt(sum)));
}

typedef struct {
    double least, likely;
} Cycles;

/* The forecast is of whole tiles, and the pieces' traffic is not that. So all that is sure is a block's
 * multiplications. Handing sums over takes a store, two signals and a load. */
static Cycles streamed_cycles(const GpuLaunch *launch, const GpuBlock *block, const GpuStreamK *plan,
                              Limits whole) {
    const double *value = launch->machine->value;
    const int64_t waves = plan->whole * block->cluster_m * block->cluster_n / launch->grid.blocks;
    const int64_t steps = waves * plan->steps + plan->shared * plan->steps / plan->sharers;
    const double share = (double)steps / (double)((waves + 1) * plan->steps);
    const double bytes =
        (double)(block->tile_m * block->tile_n * dtype_bytes(dtype_of_sums((Dtype)block->dtype)));
    const double trip = value[GPU_L2_LATENCY_NS] * launch->clock_mhz / 1e3;
    const double fix_up =
        bytes / value[GPU_PORT_STORE_BYTES_PER_CYCLE] + trip +
        (double)ceil_div(plan->sharers, plan->shared) * (bytes / value[GPU_PORT_BYTES_PER_CYCLE] + 2 * trip);
    whole.core *= share;
    whole.chain *= share;
    const GpuTiming *least = &launch->steps.least;
    return (Cycles){whole.start + floor(least->setup_cycles) + (double)steps * floor(least->multiply_cycles),
                    likely_cycles(&whole) + fix_up};
}

/* The forecast is of average tiles. What is sure is all the steps on all the cores, the longest tile's steps
 * in a row, and one reading of each B. */
static double least_of_unlike_tiles(const Problem *problem, const Schedule *schedule,
                                    const GpuForecast *forecast) {
    const GpuLaunch *launch = &forecast->launch;
    const GpuBlock *block = &forecast->block;
    const double *value = launch->machine->value;
    const double columns = (double)ceil_div(problem->n, block->tile_n);
    double steps = 0;
    int64_t longest = 0;
    for (ProblemPart part = {0}; problem_next_part(problem, &part);) {
        const double tiles =
            problem->triangle != TRIANGLE_NONE
                ? problem_count_tiles(problem, block->tile_m, block->tile_n)
                : (double)part.entries * (double)ceil_div(part.rows, block->tile_m) * columns;
        steps += tiles * (double)ceil_div(part.depth, block->tile_k);
        longest = max64(longest, ceil_div(gpu_slice_depth(schedule, part.depth), block->tile_k));
    }
    GpuTiming timing = launch->steps.least;
    round_timing_down(&timing);
    const double b_bytes =
        launch->cold.dram *
        problem_b_bytes(problem, problem->groups.count > 0 ? problem->groups.filled : problem->batch);
    const double memory = problem->is_convolution
                              ? 0
                              : b_bytes / gpu_launch_bytes_per_cycle(launch, value[MACHINE_DRAM_GB_PER_S]);
    return greater(greater(steps * timing.step_unit_cycles / value[MACHINE_CORES],
                           (double)longest * timing.multiply_cycles),
                   memory);
}

static double microseconds(const GpuLaunch *launch, double cycles) {
    return cycles / gpu_launch_clock_mhz(launch, cycles);
}

void gpu_appraise(const Job *job, const Schedule *schedule, double *bound_us, double *estimate_us) {
    GpuForecast forecast;
    gpu_forecast(job, schedule, &forecast);
    const GpuBlock *block = &forecast.block;
    GpuLaunch *launch = &forecast.launch;
    const Limits limits = limits_of(&forecast);
    Cycles cycles = {limits.start + greater(limits.core, greater(limits.chain, limits.memory)),
                     likely_cycles(&limits)};
    const GpuStreamK plan = gpu_stream_k(job, schedule);
    if (!problem_has_like_tiles(job->problem)) {
        cycles.least = limits.start + least_of_unlike_tiles(job->problem, schedule, &forecast);
        cycles.likely = greater(cycles.likely, cycles.least);
    } else if (plan.shared > 0) {
        cycles = streamed_cycles(launch, block, &plan, limits);
        /* The clock depends on how many blocks run. */
        launch->lanes = max64(launch->lanes, plan.sharers * block->cluster_m * block->cluster_n);
    }
    const GpuSplitTime others = gpu_split_time(job, block, schedule->value[GPU_SPLIT_K]);
    *bound_us = SLACK * (microseconds(launch, cycles.least) + others.least_us);
    *estimate_us = microseconds(launch, cycles.likely) + others.likely_us;
}

/* Only the busiest core's multiplications, and the bytes of A and B at its port and at L2. It takes no timing
 * of the block, and nothing of the caches. */
double gpu_rough_bound_us(const Job *job, const Schedule *schedule) {
    const Machine *machine = job->machine;
    const Problem *problem = job->problem;
    if (!problem_has_like_tiles(problem) || schedule->value[GPU_STREAM_K] > 0)
        return 0;
    const double *value = machine->value;
    const GpuCore *core = gpu_core(machine);
    const GpuBlock block = gpu_block(job, schedule);
    const double rows = (double)round_up(ceil_div(problem->m, block.tile_m), block.cluster_m);
    const double columns = (double)round_up(ceil_div(problem->n, block.tile_n), block.cluster_n);
    const double slices = (double)schedule->value[GPU_SPLIT_K], depth = (double)problem->k / slices;
    const double tiles = rows * columns * slices * (double)problem->batch;
    /* A convolution's windows may lie on padding, which is not loaded. */
    const double a_bits =
        problem->is_convolution ? 0 : (double)problem->m / rows * dtype_bits(problem->dtype);
    const double b_bits = (double)problem->n / columns * dtype_bits(gpu_factor_dtype(&block, OPERAND_B));
    const double bytes = (a_bits + b_bits) * depth / CHAR_BIT;
    const double tile_cycles =
        greater((double)(block.tile_m * block.tile_n) * depth / core->fmas_per_cycle(machine, &block),
                bytes / (block.pair ? 2 : 1) / value[GPU_PORT_BYTES_PER_CYCLE]);
    const double sharers = greater((double)max64(block.cluster_m, block.cluster_n),
                                   core->coalescer ? core->coalescer(machine).requests : 1);
    const double core_us = ceil(tiles / value[MACHINE_CORES]) * tile_cycles / value[MACHINE_CLOCK_MHZ];
    const double l2_us = tiles * bytes / sharers / value[GPU_L2_GB_PER_S] / 1e3;
    return SLACK * (floor(gpu_startup_cycles(machine)) / value[MACHINE_CLOCK_MHZ] + greater(core_us, l2_us));
}

double gpu_bound_us(const Job *job, const Schedule *schedule) {
    double bound_us = 0, estimate_us = 0;
    gpu_appraise(job, schedule, &bound_us, &estimate_us);
    return bound_us;
}

double gpu_estimate_us(const Job *job, const Schedule *schedule) {
    double bound_us = 0, estimate_us = 0;
    gpu_appraise(job, schedule, &bound_us, &estimate_us);
    return estimate_us;
}
