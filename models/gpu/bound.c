/* The tuner's view of a schedule: the least time that each resource, and each block's own chain of waits,
 * must take. Nothing here runs instructions or events. */
#include "base/arith.h"
#include "models/gpu/launch.h"

#include <math.h>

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
static double least_port_cycles(const GpuLaunch *launch) {
    const int64_t last_depth = launch->depth - (launch->steps - 1) * launch->block.tile_k;
    return gpu_launch_port_cycles(launch) * (double)launch->steps * (double)last_depth /
           (double)launch->depth;
}

/* From a tile's first fetch to the end of its last multiplication. */
static double main_loop_cycles(const GpuLaunch *launch, const GpuTiming *timing, GpuLatency latency) {
    const double steps = (double)launch->steps;
    const double math = timing->stash_cycles + timing->multiply_cycles;
    const double fetch = launch->pipeline == GPU_PRODUCER ? 0 : timing->fetch_cycles;
    const double port = gpu_launch_port_cycles(launch);
    if (launch->ahead == 0)
        return steps * (fetch + floor(latency.later_cycles) + port + math);
    /* A step's fetch waits until the step `ahead` before it has arrived, and perhaps been multiplied. */
    const double turn = floor(latency.later_cycles) + port + timing->fetch_cycles +
                        (launch->pipeline == GPU_ASYNCHRONOUS ? math : timing->stash_cycles);
    /* A producer starts with one more buffer free. */
    const int64_t turns = max64(0, launch->steps - 1 - (launch->pipeline == GPU_PRODUCER)) / launch->ahead;
    return floor(latency.first_cycles) + least_port_cycles(launch) +
           fmax(steps * math + (steps - (double)launch->ahead) * fetch, (double)turns * turn + math);
}

static double memory_cycles(const GpuLaunch *launch, double port_bytes) {
    const double *value = launch->job->machine->value;
    const GpuTraffic *traffic = &launch->traffic;
    double l2_bytes = 0;
    double dram_bytes =
        traffic->dram_write_bytes * traffic->dram_write_cost + traffic->reads[OPERAND_C].dram_bytes;
    for (int operand = OPERAND_A; operand <= OPERAND_B; operand++) {
        l2_bytes += traffic->reads[operand].l2_bytes;
        dram_bytes += traffic->reads[operand].dram_busy_bytes;
    }
    const double shared =
        fmax(fmax(l2_bytes / value[GPU_L2_GB_PER_S], dram_bytes / value[MACHINE_DRAM_GB_PER_S]),
             traffic->store_bytes / value[gpu_launch_write_key(launch)]);
    const double own = fmax(port_bytes / value[GPU_PORT_BYTES_PER_CYCLE],
                            traffic->store_bytes / value[GPU_PORT_STORE_BYTES_PER_CYCLE]);
    return fmax(shared * (double)launch->tiles * launch->clock_mhz / 1e3,
                own * (double)busiest_core_tiles(launch));
}

static Limits limits_of(const Job *job, const Schedule *schedule, GpuLaunch *launch) {
    const double *value = job->machine->value;
    const GpuBlock block = gpu_block(job, schedule);
    const Grid grid = gpu_grid(job, schedule);
    gpu_launch_init(launch, job, &block, &grid);
    GpuTiming timing = launch->least;
    const GpuLatency latency = gpu_launch_latency(launch, &timing);
    round_timing_down(&timing);

    const GpuReads *reads = launch->traffic.reads;
    const double port_bytes = reads[OPERAND_A].port_bytes + reads[OPERAND_B].port_bytes;

    const double trip = floor(latency.first_cycles) + least_port_cycles(launch);
    const double store = launch->traffic.store_bytes / value[GPU_PORT_STORE_BYTES_PER_CYCLE];
    const double trips = (double)gpu_launch_trips(launch, 0, 0);
    const double loop = main_loop_cycles(launch, &timing, latency);
    /* A persistent block sets up once and does not wait for its stores; a producer runs into the next tile.
     */
    double again = timing.epilogue_cycles;
    if (grid.blocks == 0)
        again += timing.setup_cycles + loop + store;
    else
        again += launch->pipeline == GPU_PRODUCER ? (double)launch->steps * timing.multiply_cycles : loop;
    const bool stores_hold_core =
        grid.blocks == 0 && gpu_posts_stores(job->machine, 0) && launch->pipeline != GPU_PRODUCER;
    const double end_unit = timing.epilogue_unit_cycles + (stores_hold_core ? floor(store) : 0);
    const double tile_unit = (double)launch->steps * timing.step_unit_cycles + end_unit;
    /* No store starts before the first tile's sums are complete. */
    const double all_stores = launch->traffic.store_bytes * (double)launch->tiles /
                              gpu_launch_bytes_per_cycle(launch, gpu_launch_write_key(launch));
    return (Limits){
        .start = floor(value[GPU_STARTUP_CYCLES] + timing.split_cycles),
        .idle = (double)busiest_core_tiles(launch) * (double)launch->steps *
                (gpu_launch_step_unit_cycles(launch, &timing) - timing.step_unit_cycles),
        .core =
            timing.setup_cycles + trip + (double)busiest_core_tiles(launch) * tile_unit - end_unit + store,
        .chain = timing.setup_cycles + loop + timing.epilogue_cycles +
                 fmax(store + (trips - 1) * again, all_stores),
        .memory = timing.setup_cycles + floor(fmin(latency.first_cycles, latency.later_cycles)) +
                  memory_cycles(launch, port_bytes),
    };
}

static double microseconds(const GpuLaunch *launch, double cycles) {
    return cycles / gpu_launch_clock_mhz(launch, cycles);
}

double gpu_bound_us(const Job *job, const Schedule *schedule) {
    const double slack = 0.995; /* for what folding may round away */
    GpuLaunch launch;
    const Limits limits = limits_of(job, schedule, &launch);
    return slack * microseconds(&launch, limits.start + fmax(limits.core, fmax(limits.chain, limits.memory)));
}

static double eighth_power(double x) {
    return x * x * x * x * x * x * x * x;
}

/* Limits that lie close together get in each other's way, which a norm mimics. */
double gpu_estimate_us(const Job *job, const Schedule *schedule) {
    GpuLaunch launch;
    const Limits limits = limits_of(job, schedule, &launch);
    const double sum =
        eighth_power(fmax(limits.core + limits.idle, limits.chain)) + eighth_power(limits.memory);
    return microseconds(&launch, limits.start + sqrt(sqrt(sqrt(sum))));
}
