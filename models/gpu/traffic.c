/* The bytes that a tile moves at each level of memory, averaged over the grid.
 *
 * The blocks that run at once walk K side by side, so a panel of A or B that several of them want comes from
 * main memory once. Whether it is still in L2 for later blocks depends on the bytes touched in between, which
 * follow from the tile order. L2 starts empty, and need not be written back by the kernel's end. Ignored:
 * set conflicts, address translation, and blocks that drift apart. */
#include "base/arith.h"
#include "models/gpu/launch.h"

#include <math.h>

/* The part of the grid that the running blocks cover, in tiles. */
typedef struct {
    double rows, columns;
} Window;

/* What cores read for each useful byte, when rows of `row_bytes` lie `pitch_bytes` apart. */
static double sector_waste(const Machine *machine, int64_t row_bytes, int64_t pitch_bytes) {
    if (row_bytes >= pitch_bytes)
        return 1;
    const int64_t starts = row_bytes | pitch_bytes | machine_whole(machine, GPU_L2_SECTOR_BYTES);
    const int64_t alignment = starts & -starts;
    return (double)(row_bytes + machine_whole(machine, GPU_L2_SECTOR_BYTES) - alignment) / (double)row_bytes;
}

/* Replacement is not strictly by age, so hits fade around the capacity and do not stop at it. */
static double miss_chance(const Machine *machine, double distance_bytes) {
    const double ratio =
        distance_bytes / (machine->value[GPU_L2_BYTES] * machine->value[GPU_L2_USABLE_FRACTION]);
    const double steep = ratio * ratio * ratio * ratio;
    return steep / (1 + steep);
}

static Window window_of(const GpuLaunch *launch) {
    const double rows = (double)launch->rows;
    const double columns = (double)launch->columns;
    const double tiles = fmin((double)launch->lanes, rows * columns);
    const double height = fmin(rows, fmax(fmin((double)launch->grid.band, tiles), tiles / columns));
    return (Window){height, tiles / height};
}

static void count_port_reads(const GpuLaunch *launch, const double panel_bytes[2], GpuTraffic *traffic) {
    const Machine *machine = launch->job->machine;
    const Problem *problem = launch->job->problem;
    const GpuBlock *block = &launch->block;
    const int64_t size = dtype_bytes(problem->dtype);
    const double waste[] = {
        problem->a_transposed ? sector_waste(machine, block->tile_m * size, problem->m * size)
                              : sector_waste(machine, block->tile_k * size, problem->k * size),
        problem->b_transposed ? sector_waste(machine, block->tile_k * size, problem->k * size)
                              : sector_waste(machine, block->tile_n * size, problem->n * size),
    };
    const int64_t sharers[] = {block->cluster_n, block->cluster_m};
    const Operand common = min64(launch->grid.band, launch->rows) > 1 ? OPERAND_B : OPERAND_A;
    for (int operand = OPERAND_A; operand <= OPERAND_B; operand++) {
        GpuReads *reads = &traffic->reads[operand];
        reads->port_bytes = panel_bytes[operand] * waste[operand];
        reads->l2_bytes = reads->port_bytes / (double)sharers[operand];
        if (operand == (int)common && sharers[operand] == 1 && launch->rows * launch->columns > 1)
            reads->l2_bytes *= 1 - machine->value[GPU_L2_MERGE_FRACTION];
    }
}

/* A panel of A is wanted again by the next window along its band; a panel of B by the next band. */
static void count_dram_reads(const GpuLaunch *launch, const double panel_bytes[2], GpuTraffic *traffic) {
    const Machine *machine = launch->job->machine;
    const double rows = (double)launch->rows;
    const double columns = (double)launch->columns;
    const Window window = window_of(launch);
    const double a_bytes = window.rows * panel_bytes[OPERAND_A];
    const double column_bytes = panel_bytes[OPERAND_B] + window.rows * traffic->store_bytes;
    const double windows = columns / window.columns;
    const double bands = rows / window.rows;
    const double a_loads = 1 + (windows - 1) * miss_chance(machine, a_bytes + window.columns * column_bytes);
    const double b_loads = 1 + (bands - 1) * miss_chance(machine, a_bytes + columns * column_bytes);
    traffic->reads[OPERAND_A].dram_bytes = panel_bytes[OPERAND_A] * a_loads / columns;
    traffic->reads[OPERAND_B].dram_bytes = panel_bytes[OPERAND_B] * b_loads / rows;
    traffic->miss_chance = 1 - (1 - a_loads / windows) * (1 - b_loads / bands);
}

static void count_c(const GpuLaunch *launch, GpuTraffic *traffic) {
    const Machine *machine = launch->job->machine;
    const Problem *problem = launch->job->problem;
    const double tiles = (double)launch->tiles;
    const double c_bytes = (double)problem->m * (double)problem->n * (double)problem->batch *
                           gpu_store_element_bytes(&launch->block);
    const double slices = (double)launch->grid.slices;
    const double passes = 1 + (slices - 1) * miss_chance(machine, c_bytes / (double)problem->batch);
    const double kept_bytes = machine->value[GPU_L2_BYTES] * machine->value[GPU_L2_USABLE_FRACTION];
    traffic->store_bytes = c_bytes * slices / tiles;
    traffic->dram_write_bytes = fmax(0, c_bytes * passes - kept_bytes) / tiles;
    if (launch->block.atomic)
        traffic->reads[OPERAND_C].dram_bytes = c_bytes * passes / tiles;
    else if (problem->beta)
        traffic->reads[OPERAND_C] = (GpuReads){c_bytes / tiles, c_bytes / tiles, c_bytes / tiles};
}

GpuTraffic gpu_traffic(const GpuLaunch *launch) {
    const Problem *problem = launch->job->problem;
    const double depth_bytes = (double)problem->k / (double)launch->grid.slices * dtype_bytes(problem->dtype);
    double panel_bytes[] = {(double)problem->m / (double)launch->rows * depth_bytes,
                            (double)problem->n / (double)launch->columns * depth_bytes};
    GpuTraffic traffic = {0};
    count_c(launch, &traffic);
    count_port_reads(launch, panel_bytes, &traffic);
    /* A convolution's windows overlap: cores read each of them, but memory holds the input once. */
    if (problem->is_convolution)
        panel_bytes[OPERAND_A] *= problem_a_footprint(problem, problem->m, launch->depth) /
                                  ((double)problem->m * (double)launch->depth);
    count_dram_reads(launch, panel_bytes, &traffic);
    return traffic;
}
