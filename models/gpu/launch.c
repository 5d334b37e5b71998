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
        .slice_k = min64(ceil_div(steps, value[GPU_SPLIT_K]) * value[GPU_TILE_K], job->problem->k),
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
    launch->lanes = min64(launch->tiles, cores * launch->blocks_per_core);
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
    launch->blocks_per_core = gpu_occupancy(machine, block).blocks;
    place(launch);
    launch->peak_cycles = (double)launch->tiles * (double)launch->steps *
                          (double)(block->tile_m * block->tile_n * block->tile_k) /
                          (core->fmas_per_cycle(machine, block) * machine->value[MACHINE_CORES]);
    launch->traffic = gpu_traffic(launch);
    launch->clock_mhz = roofline_clock_mhz(launch);
    launch->least = (GpuTiming){0};
    core->least_time(machine, block, &launch->least);
    gpu_launch_scale_timing(launch, &launch->least);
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

/* A profiler counts the fastest clock on the chip. Where few cores work, that is an idle one's. */
void gpu_launch_scale_timing(const GpuLaunch *launch, GpuTiming *timing) {
    const Machine *machine = launch->job->machine;
    const GpuCore *core = gpu_core(machine);
    if (!core->clock_mhz)
        return;
    const double scale = core->clock_mhz(machine, &launch->block, launch->lanes, 0) /
                         core->clock_mhz(machine, &launch->block, INT64_MAX, 0);
    double *const times[] = {
        &timing->setup_cycles,         &timing->fetch_cycles,     &timing->stash_cycles,
        &timing->multiply_cycles,      &timing->step_unit_cycles, &timing->epilogue_cycles,
        &timing->epilogue_unit_cycles, &timing->refetch_cycles,   &timing->copy_latency_cycles};
    for (int i = 0; i < COUNT_OF(times); i++)
        *times[i] *= scale;
}

int gpu_launch_write_key(const GpuLaunch *launch) {
    return launch->block.atomic ? GPU_L2_ATOMIC_GB_PER_S : GPU_L2_WRITE_GB_PER_S;
}
