/* How a grid's tiles fall on the cores. Blocks are dealt to the cores in turn, and a slot that comes free
 * takes the next tile; every tile is taken to last as long as any other. */
#include "models/gpu/launch.h"

#include "base/arith.h"

#include <math.h>

Grid gpu_grid(const Job *job, const Schedule *schedule) {
    const int64_t *value = schedule->value;
    const int64_t steps = ceil_div(job->problem->k, value[GPU_TILE_K]);
    return (Grid){
        .tile_m = value[GPU_TILE_M],
        .tile_n = value[GPU_TILE_N],
        .slice_k = ceil_div(steps, value[GPU_SPLIT_K]) * value[GPU_TILE_K],
        .slices = value[GPU_SPLIT_K],
        .band = max64(1, value[GPU_GROUP_M] / value[GPU_CLUSTER_M]) * value[GPU_CLUSTER_M],
        .cluster_m = value[GPU_CLUSTER_M],
        .cluster_n = value[GPU_CLUSTER_N],
        .blocks = value[GPU_PERSISTENT],
    };
}

static void place(GpuLaunch *launch) {
    const Problem *problem = launch->job->problem;
    const Grid *grid = &launch->grid;
    launch->rows = round_up(ceil_div(problem->m, grid->tile_m), grid->cluster_m);
    launch->columns = round_up(ceil_div(problem->n, grid->tile_n), grid->cluster_n);
    launch->tiles =
        saturating_mul(saturating_mul(launch->rows, launch->columns), grid->slices * problem->batch);
    launch->depth = min64(grid->slice_k, problem->k);
    launch->steps = ceil_div(launch->depth, launch->block.tile_k);
    const int64_t cores =
        round_down(machine_whole(launch->job->machine, MACHINE_CORES), grid->cluster_m * grid->cluster_n);
    launch->lanes = min64(launch->tiles, cores * launch->blocks_per_sm);
    if (grid->blocks > 0)
        launch->lanes = min64(launch->lanes, grid->blocks);
    launch->sites = (int)min64(cores, launch->lanes);
    launch->slots = (int)ceil_div(launch->lanes, launch->sites);
}

/* The clock follows the load, which is not known before the run: this takes the roofline's. */
static double roofline_clock_mhz(const GpuLaunch *launch) {
    const Machine *machine = launch->job->machine;
    const GpuTraffic *traffic = &launch->traffic;
    const double dram_bytes =
        (double)launch->tiles * (traffic->reads[OPERAND_A].dram_bytes + traffic->reads[OPERAND_B].dram_bytes +
                                 traffic->dram_write_bytes);
    const double l2_bytes =
        (double)launch->tiles * (traffic->reads[OPERAND_A].l2_bytes + traffic->reads[OPERAND_B].l2_bytes);
    const double memory_ns =
        fmax(dram_bytes / machine->value[MACHINE_DRAM_GB_PER_S], l2_bytes / machine->value[GPU_L2_GB_PER_S]);
    const double cycles = fmax(launch->peak_cycles * machine->value[MACHINE_CORES] / launch->sites,
                               memory_ns * machine->value[MACHINE_CLOCK_MHZ] / 1e3);
    return gpu_launch_clock_mhz(launch, cycles + machine->value[GPU_STARTUP_CYCLES]);
}

void gpu_launch_init(GpuLaunch *launch, const Job *job, const GpuBlock *block, const Grid *grid) {
    const Machine *machine = job->machine;
    const GpuCore *core = gpu_core(machine);
    launch->job = job;
    launch->block = *block;
    launch->grid = *grid;
    launch->pipeline = core->pipeline(machine, block);
    launch->ahead = gpu_look_ahead(machine, block);
    launch->blocks_per_sm = gpu_occupancy(machine, block).blocks;
    place(launch);
    launch->peak_cycles = (double)launch->tiles * (double)launch->steps *
                          (double)(block->tile_m * block->tile_n * block->tile_k) /
                          (core->fmas_per_cycle(machine, block) * machine->value[MACHINE_CORES]);
    launch->traffic = gpu_traffic(launch);
    launch->clock_mhz = roofline_clock_mhz(launch);
}

int64_t gpu_launch_trips(const GpuLaunch *launch, int site, int slot) {
    const int64_t lane = (int64_t)slot * launch->sites + site;
    return lane < launch->lanes ? ceil_div(launch->tiles - lane, launch->lanes) : 0;
}

double gpu_launch_clock_mhz(const GpuLaunch *launch, double cycles) {
    const Machine *machine = launch->job->machine;
    const GpuCore *core = gpu_core(machine);
    if (!core->clock_mhz)
        return machine->value[MACHINE_CLOCK_MHZ];
    return core->clock_mhz(machine, &launch->block, launch->lanes,
                           fmin(1, launch->peak_cycles / fmax(1, cycles)));
}

double gpu_launch_bytes_per_cycle(const GpuLaunch *launch, int gb_per_s_key) {
    return launch->job->machine->value[gb_per_s_key] * 1e3 / launch->clock_mhz;
}

static double round_trip_cycles(const GpuLaunch *launch) {
    const double *value = launch->job->machine->value;
    const double ns = value[GPU_L2_LATENCY_NS] + launch->traffic.miss_chance * value[GPU_DRAM_LATENCY_NS];
    return ns * launch->clock_mhz / 1e3;
}

/* For one K step of one block to pass its core's port. */
static double port_step_cycles(const GpuLaunch *launch) {
    const GpuReads *reads = launch->traffic.reads;
    return (reads[OPERAND_A].port_bytes + reads[OPERAND_B].port_bytes) / (double)launch->steps /
           launch->job->machine->value[GPU_PORT_BYTES_PER_CYCLE];
}

/* For one K step of every core to pass L2 and main memory. */
static double common_step_cycles(const GpuLaunch *launch) {
    const GpuReads *a = &launch->traffic.reads[OPERAND_A];
    const GpuReads *b = &launch->traffic.reads[OPERAND_B];
    const double tile_cycles =
        fmax((a->l2_bytes + b->l2_bytes) / gpu_launch_bytes_per_cycle(launch, GPU_L2_GB_PER_S),
             (a->dram_bytes + b->dram_bytes) / gpu_launch_bytes_per_cycle(launch, MACHINE_DRAM_GB_PER_S));
    return tile_cycles * launch->sites / (double)launch->steps;
}

/* Simulated cores keep in lock step, so all wait at once and then all load at once. Real ones drift apart,
 * and one's latency and multiplications pass while others load. This is the most of a step that can. */
static double others_turn_cycles(const GpuLaunch *launch) {
    const double common_cycles = common_step_cycles(launch);
    const double own_cycles = fmax(port_step_cycles(launch), common_cycles / launch->sites);
    return launch->job->machine->value[GPU_DRIFT] * fmax(0, common_cycles - own_cycles);
}

/* The least that a tile spends multiplying: its last step may be short. */
static double tile_multiply_cycles(const GpuLaunch *launch, const GpuTiming *timing) {
    return timing->multiply_cycles * (double)launch->depth / (double)launch->block.tile_k;
}

double gpu_launch_latency_cycles(const GpuLaunch *launch, const GpuTiming *timing) {
    const double trips_cycles = round_trip_cycles(launch) * (1 + timing->extra_round_trips);
    const double cycles = fmax(0, trips_cycles - others_turn_cycles(launch)) + timing->copy_latency_cycles;
    if (launch->pipeline != GPU_ASYNCHRONOUS)
        return cycles;
    /* The first bytes are on their way while the last copies are still being issued. */
    return fmax(0, cycles - fmin(timing->fetch_cycles, port_step_cycles(launch)));
}

/* Blocks that wait for loads fall out of step with each other, so at times all of them wait and the core
 * idles. This is the queue with a finite number of sources, whose states are the numbers of busy blocks. */
double gpu_launch_step_unit_cycles(const GpuLaunch *launch, const GpuTiming *timing) {
    const double disorder = launch->job->machine->value[GPU_DISORDER];
    const double busy = timing->fetch_cycles + timing->stash_cycles + timing->multiply_cycles;
    const double trip = gpu_launch_latency_cycles(launch, timing) + port_step_cycles(launch);
    const double in_turn = launch->pipeline == GPU_ASYNCHRONOUS ? busy : 0;
    const double wait = launch->ahead > 0 ? (trip + in_turn) / (double)launch->ahead - busy : trip;
    if (disorder == 0 || launch->slots == 1 || wait <= 0)
        return timing->step_unit_cycles;
    double weight = 1;
    double weights = 1;
    double steps_a_cycle = 0;
    for (int blocks = 1; blocks <= launch->slots; blocks++) {
        const double interval = fmax(busy / blocks, timing->step_unit_cycles);
        weight *= (launch->slots - blocks + 1) * interval / fmax(wait, 1);
        weights += weight;
        steps_a_cycle += weight / interval;
    }
    const double orderly = fmax(timing->step_unit_cycles, (busy + wait) / launch->slots);
    return orderly + disorder * fmax(0, weights / steps_a_cycle - orderly);
}

double gpu_launch_read_burst(const GpuLaunch *launch, const GpuTiming *timing) {
    /* Prefetching, or a second block on the core, overlaps loads and multiplications already. */
    if (launch->pipeline != GPU_THROUGH_REGISTERS || launch->ahead > 0 || launch->slots > 1)
        return 1;
    const double trips_cycles = round_trip_cycles(launch) * (1 + timing->extra_round_trips);
    const double hidden_cycles = fmin(fmax(0, others_turn_cycles(launch) - trips_cycles),
                                      tile_multiply_cycles(launch, timing) / (double)launch->steps);
    return common_step_cycles(launch) / (common_step_cycles(launch) - hidden_cycles);
}

double gpu_launch_write_burst(const GpuLaunch *launch, const GpuTiming *timing) {
    const double *value = launch->job->machine->value;
    if (launch->slots > 1 || launch->grid.blocks > 0)
        return 1;
    const double bytes = launch->traffic.store_bytes;
    const double common_cycles =
        bytes * launch->sites / gpu_launch_bytes_per_cycle(launch, gpu_launch_write_key(launch));
    const double own_cycles =
        fmax(bytes / value[GPU_PORT_STORE_BYTES_PER_CYCLE], common_cycles / launch->sites);
    const double others_cycles = fmax(0, common_cycles - own_cycles);
    /* Cores start together, so the stores of one round of tiles do come all at once. */
    const double drifted = value[GPU_DRIFT] * (1 - 1 / (double)gpu_launch_trips(launch, 0, 0));
    const double hidden_cycles = drifted * fmin(others_cycles, tile_multiply_cycles(launch, timing));
    return common_cycles / (common_cycles - hidden_cycles);
}

int gpu_launch_write_key(const GpuLaunch *launch) {
    return launch->block.atomic ? GPU_L2_ATOMIC_GB_PER_S : GPU_L2_WRITE_GB_PER_S;
}
