/* The simulator runs cores that do the same work as one, and blocks that share a core take orderly turns.
 * Real ones fall out of step. Each function here is one consequence of that, with a machine key that turns it
 * off. */
#include "models/gpu/waits.h"

#include "base/arith.h"
#include "models/gpu/block.h"

#include <math.h>

static double lone_step_cycles(const GpuTiming *timing) {
    return timing->fetch_cycles + timing->stash_cycles + timing->multiply_cycles;
}

/* The least that a tile spends multiplying: its last step may be short. */
static double tile_multiply_cycles(const GpuLaunch *launch, const GpuTiming *timing) {
    return timing->multiply_cycles * launch->steps.count * launch->steps.fill;
}

double gpu_port_cycles(const GpuLaunch *launch, const GpuTraffic *traffic) {
    return traffic->streamed.port_bytes / launch->steps.count /
           launch->machine->value[GPU_PORT_BYTES_PER_CYCLE];
}

/* These two are for one step of one block. */
static double l2_cycles(const GpuLaunch *launch, const GpuTraffic *traffic) {
    return traffic->streamed.l2_busy_bytes / launch->steps.count /
           gpu_launch_bytes_per_cycle(launch, launch->machine->value[GPU_L2_GB_PER_S]);
}

static double dram_cycles(const GpuLaunch *launch, const GpuTraffic *traffic, double more_tile_bytes) {
    return (traffic->streamed.dram_busy_bytes + more_tile_bytes) / launch->steps.count /
           gpu_launch_bytes_per_cycle(launch, launch->machine->value[MACHINE_DRAM_GB_PER_S]);
}

/* For one step of every core to pass L2 and main memory. */
static double common_step_cycles(const GpuLaunch *launch, const GpuTraffic *traffic) {
    return fmax(l2_cycles(launch, traffic), dram_cycles(launch, traffic, 0)) * launch->sites;
}

/* Simulated cores keep in lock step, so all wait at once and then all load at once. Real ones spread out,
 * and one's latency and multiplications pass while others load. This is the most of a step that can. */
static double others_turn_cycles(const GpuLaunch *launch, const GpuTraffic *traffic) {
    const double common_cycles = common_step_cycles(launch, traffic);
    const double own_cycles = fmax(gpu_port_cycles(launch, traffic), common_cycles / launch->sites);
    return launch->machine->value[GPU_STAGGER] * fmax(0, common_cycles - own_cycles);
}

/* A step's round trips. Requests collide in slices and banks long before a level's whole rate is used, so the
 * trips grow with the square of the load that the blocks would offer if nothing held them back. */
static double round_trips_cycles(const GpuLaunch *launch, const GpuTraffic *traffic) {
    const double *value = launch->machine->value;
    const GpuTiming *least = &launch->steps.least;
    const double ns = value[GPU_L2_LATENCY_NS] + traffic->miss_chance * value[GPU_DRAM_LATENCY_NS];
    const double idle = ns * launch->clock_mhz / 1e3 * (1 + least->extra_round_trips);
    const double trip =
        idle + least->copy_latency_cycles + least->refetch_cycles + gpu_port_cycles(launch, traffic);
    const double lone = launch->steps.ahead > 0
                            ? fmax(lone_step_cycles(least), trip / (double)launch->steps.ahead)
                            : lone_step_cycles(least) + trip;
    const double steps_a_cycle = (double)launch->lanes / fmax(lone, launch->slots * least->step_unit_cycles);
    const double l2_load = fmin(1, steps_a_cycle * l2_cycles(launch, traffic));
    const double dram_load =
        fmin(1, steps_a_cycle * dram_cycles(launch, traffic, traffic->stores.dram_write_bytes));
    return idle * (1 + value[GPU_L2_QUEUEING] * l2_load * l2_load +
                   value[GPU_DRAM_QUEUEING] * dram_load * dram_load);
}

/* A step's first lines pass the port while its slowest are awaited, and while its last are being asked for.
 */
GpuLatency gpu_latency(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing) {
    const bool asynchronous = launch->steps.pipeline == GPU_ASYNCHRONOUS;
    const double port = gpu_port_cycles(launch, traffic);
    const double overlap = fmin(port, launch->machine->value[GPU_PORT_OVERLAP] * port +
                                          (asynchronous ? timing->fetch_cycles : 0));
    const double trips = fmax(0, round_trips_cycles(launch, traffic) - others_turn_cycles(launch, traffic));
    const double first = fmax(0, trips + timing->copy_latency_cycles - overlap);
    /* The trace has a producer fetch when the step before arrives, and other kernels when it has been
     * multiplied. */
    const double late = timing->refetch_cycles - (asynchronous ? timing->multiply_cycles : 0);
    return (GpuLatency){first, fmax(0, first + late)};
}

/* The cycles between the ends of steps on a core whose `blocks` each work and wait by turns, at random: the
 * queue with a finite number of sources, whose states are the numbers of blocks at work. Blocks of fewer
 * warps than there are schedulers keep to their own, so the fullest part of the core sets the pace. */
static double random_step_cycles(const GpuLaunch *launch, const GpuTiming *timing, int64_t blocks,
                                 double wait_cycles) {
    const int64_t parts =
        clamp64(machine_whole(launch->machine, GPU_SCHEDULERS) / launch->grid.warps, 1, launch->slots);
    const int64_t rivals = ceil_div(blocks, parts);
    const double turn_cycles =
        timing->step_unit_cycles * launch->slots / (double)ceil_div(launch->slots, parts);
    double weight = 1;
    double weights = 1;
    double steps_a_cycle = 0;
    for (int64_t working = 1; working <= rivals; working++) {
        const double interval = fmax(lone_step_cycles(timing) / (double)working, turn_cycles);
        weight *= (double)(rivals - working + 1) * interval / wait_cycles;
        weights += weight;
        steps_a_cycle += weight / interval;
    }
    return weights / steps_a_cycle * (double)rivals / (double)blocks;
}

double gpu_step_unit_cycles(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing) {
    const double disorder = launch->machine->value[GPU_DISORDER];
    if (disorder == 0 || launch->slots == 1 || launch->steps.ahead > 0)
        return timing->step_unit_cycles;
    const double wait =
        fmax(1, gpu_latency(launch, traffic, timing).first_cycles + gpu_port_cycles(launch, traffic));
    const double lone = lone_step_cycles(timing) + wait;
    const double full = random_step_cycles(launch, timing, launch->slots, wait);
    /* The last wave has fewer blocks to hide each other's waits. */
    const int64_t last = ceil_div(launch->tiles % launch->lanes, launch->sites);
    const double last_cycles = last > 0 ? (double)last * random_step_cycles(launch, timing, last, wait) : 0;
    const double last_excess = fmax(0, last_cycles - fmax(lone, (double)last * full));
    const int64_t tiles = launch->tiles / launch->lanes * launch->slots;
    const double orderly = fmax(timing->step_unit_cycles, lone / launch->slots);
    return orderly + disorder * fmax(0, full + last_excess / (double)tiles - orderly);
}

double gpu_read_burst(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing) {
    /* Prefetching, or a second block on the core, overlaps loads and multiplications already. */
    if (launch->steps.pipeline != GPU_THROUGH_REGISTERS || launch->steps.ahead > 0 || launch->slots > 1 ||
        traffic->streamed.port_bytes == 0)
        return 1;
    const double hidden_cycles =
        fmin(fmax(0, others_turn_cycles(launch, traffic) - round_trips_cycles(launch, traffic)),
             tile_multiply_cycles(launch, timing) / launch->steps.count);
    return common_step_cycles(launch, traffic) / (common_step_cycles(launch, traffic) - hidden_cycles);
}

double gpu_write_burst(const GpuLaunch *launch, const GpuTraffic *traffic, const GpuTiming *timing) {
    const double *value = launch->machine->value;
    if (launch->slots > 1 || traffic->stores.port_bytes == 0 ||
        gpu_posts_stores(launch->machine, launch->grid.blocks))
        return 1;
    const double bytes = traffic->stores.port_bytes;
    const double common_cycles =
        bytes * launch->sites / gpu_launch_bytes_per_cycle(launch, traffic->write_gb_per_s);
    const double own_cycles =
        fmax(bytes / value[GPU_PORT_STORE_BYTES_PER_CYCLE], common_cycles / launch->sites);
    const double others_cycles = fmax(0, common_cycles - own_cycles);
    /* Cores start together, so the stores of one round of tiles do come all at once. */
    const double staggered = value[GPU_STAGGER] * (1 - 1 / (double)ceil_div(launch->tiles, launch->lanes));
    const double hidden_cycles = staggered * fmin(others_cycles, tile_multiply_cycles(launch, timing));
    return common_cycles / (common_cycles - hidden_cycles);
}
