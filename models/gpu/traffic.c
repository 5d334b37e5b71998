/* The bytes that a tile moves at each level of memory, averaged over the grid.
 *
 * The blocks that run at once walk K side by side, so a panel of A or B that several of them want comes from
 * main memory once. Whether it is still in L2 for later blocks depends on the bytes touched in between, which
 * follow from the tile order. L2 starts empty, and need not be written back by the kernel's end. Ignored:
 * set conflicts, address translation, and blocks that fall so far behind that their panels have left L2. */
#include "base/arith.h"
#include "models/gpu/launch.h"

#include <math.h>

/* The part of the grid that so many successive blocks cover, in tiles. */
typedef struct {
    double rows, columns;
} Window;

/* How one step of A or B lies in memory. */
typedef struct {
    int64_t bytes, pitch_bytes;
} Rows;

static Rows rows_of(const GpuLaunch *launch, Operand operand) {
    const Problem *problem = launch->job->problem;
    const GpuBlock *block = &launch->block;
    const int64_t size = dtype_bytes(problem->dtype);
    if (operand == OPERAND_A ? !problem->a_transposed : problem->b_transposed)
        return (Rows){block->tile_k * size, problem->k * size};
    return operand == OPERAND_A ? (Rows){block->tile_m * size, problem->m * size}
                                : (Rows){block->tile_n * size, problem->n * size};
}

/* What cores read for each useful byte. */
static double sector_waste(const Machine *machine, Rows rows) {
    if (rows.bytes >= rows.pitch_bytes)
        return 1;
    const int64_t starts = rows.bytes | rows.pitch_bytes | machine_whole(machine, GPU_L2_SECTOR_BYTES);
    const int64_t alignment = starts & -starts;
    return (double)(rows.bytes + machine_whole(machine, GPU_L2_SECTOR_BYTES) - alignment) /
           (double)rows.bytes;
}

/* Each row of a tile opens a page of its own, unless the rows follow each other. */
static double page_waste(const Machine *machine, Rows rows) {
    return rows.bytes >= rows.pitch_bytes ? 1 : 1 + machine->value[GPU_DRAM_ROW_BYTES] / (double)rows.bytes;
}

/* Replacement is not strictly by age, so hits fade around the capacity and do not stop at it. */
static double miss_chance(const Machine *machine, double distance_bytes) {
    const double ratio =
        distance_bytes / (machine->value[GPU_L2_BYTES] * machine->value[GPU_L2_USABLE_FRACTION]);
    const double fourth = ratio * ratio * ratio * ratio;
    const double steep = fourth * fourth;
    return steep / (1 + steep);
}

static Window window_of(const GpuLaunch *launch, double blocks) {
    const double rows = (double)launch->rows;
    const double columns = (double)launch->columns;
    const double tiles = fmin(blocks, rows * columns);
    const double height = fmin(rows, fmax(fmin((double)launch->grid.band, tiles), tiles / columns));
    return (Window){height, tiles / height};
}

/* Neighbouring cores that ask for the same line at about the same time are served by one read of L2. Blocks
 * start in step and wander apart: the sooner, the more of them share a core and the further they read ahead.
 */
static double merged_share(const GpuLaunch *launch, Operand operand) {
    const Machine *machine = launch->job->machine;
    const GpuCore *core = gpu_core(machine);
    if (!core->merging)
        return 0;
    const GpuMerging merging = core->merging(machine);
    if (merging.fraction == 0)
        return 0;
    const Grid *grid = &launch->grid;
    const double cluster_blocks = (double)(grid->cluster_m * grid->cluster_n);
    const Window neighbours = window_of(launch, fmin(merging.cores * cluster_blocks, (double)launch->lanes));
    const double sharers = operand == OPERAND_A ? neighbours.columns / (double)grid->cluster_n
                                                : neighbours.rows / (double)grid->cluster_m;
    const double step_bytes = (double)gpu_step_bytes(&launch->block);
    const double flying_bytes = launch->slots * (double)max64(1, launch->ahead) * step_bytes;
    const double loaded_bytes = (double)launch->tiles / launch->sites * (double)launch->steps * step_bytes;
    const double wandered =
        pow(launch->slots * flying_bytes / merging.flying_bytes, merging.flying_exponent) *
        log(1 + loaded_bytes / merging.loaded_bytes);
    const Rows rows = rows_of(launch, operand);
    return merging.fraction * (1 - 1 / fmax(1, sharers)) / (1 + merging.decay * wandered) *
           (cluster_blocks > 1 ? merging.cluster_fraction : 1) *
           ((rows.bytes | rows.pitch_bytes) % merging.line_bytes ? merging.part_line_fraction : 1);
}

static GpuReads port_reads(const GpuLaunch *launch, Operand operand, double panel_bytes) {
    const Machine *machine = launch->job->machine;
    const GpuBlock *block = &launch->block;
    const bool is_a = operand == OPERAND_A;
    const Rows rows = rows_of(launch, operand);
    GpuReads reads = {.port_bytes = panel_bytes * sector_waste(machine, rows)};
    reads.l2_bytes = reads.port_bytes * (1 - merged_share(launch, operand));
    if (launch->pipeline == GPU_PRODUCER) {
        /* TMA fills what lies beyond the edge at its usual pace, and for each such row all cores read one
         * spot. */
        const int64_t whole_bytes =
            (is_a ? block->tile_m : block->tile_n) * launch->depth * dtype_bytes((Dtype)block->dtype);
        const double outside_bytes = fmax(0, (double)whole_bytes - panel_bytes);
        reads.port_bytes += outside_bytes;
        reads.l2_bytes += outside_bytes * gpu_core(machine)->edge_cost(machine);
    }
    reads.l2_bytes /= (double)(is_a ? block->cluster_n : block->cluster_m);
    return reads;
}

/* A panel of A is wanted again by the next window along its band; a panel of B by the next band. */
static void count_dram_reads(const GpuLaunch *launch, const double panel_bytes[2], GpuTraffic *traffic) {
    const Machine *machine = launch->job->machine;
    const double rows = (double)launch->rows;
    const double columns = (double)launch->columns;
    const Window window = window_of(launch, (double)launch->lanes);
    const double a_bytes = window.rows * panel_bytes[OPERAND_A];
    const double column_bytes = panel_bytes[OPERAND_B] + window.rows * traffic->store_bytes;
    /* Waves do not end where bands do, so a band is cut once more than its length asks for. */
    const double waves = rows * columns / (window.rows * window.columns);
    const double cuts = (1 - 1 / waves) * fmin(1, (double)launch->grid.band / window.rows);
    const double windows = fmin(columns, columns / window.columns + cuts);
    const double bands = rows / window.rows;
    const double a_loads = 1 + (windows - 1) * miss_chance(machine, a_bytes + window.columns * column_bytes);
    const double b_loads = 1 + (bands - 1) * miss_chance(machine, a_bytes + columns * column_bytes);
    traffic->reads[OPERAND_A].dram_bytes = panel_bytes[OPERAND_A] * a_loads / columns;
    traffic->reads[OPERAND_B].dram_bytes = panel_bytes[OPERAND_B] * b_loads / rows;
    for (int operand = OPERAND_A; operand <= OPERAND_B; operand++)
        traffic->reads[operand].dram_busy_bytes =
            traffic->reads[operand].dram_bytes * page_waste(machine, rows_of(launch, (Operand)operand));
    traffic->miss_chance = (a_loads / windows + b_loads / bands) / 2;
}

static void count_c(const GpuLaunch *launch, GpuTraffic *traffic) {
    const Machine *machine = launch->job->machine;
    const Problem *problem = launch->job->problem;
    const double tiles = (double)launch->tiles;
    const double slices = (double)launch->grid.slices;
    const double c_bytes = traffic->store_bytes * tiles / slices;
    const double passes = 1 + (slices - 1) * miss_chance(machine, c_bytes / (double)problem->batch);
    /* At the end L2 holds C and the operands in the proportion in which they entered it. */
    const double read_bytes =
        tiles * (traffic->reads[OPERAND_A].dram_bytes + traffic->reads[OPERAND_B].dram_bytes);
    const double kept_bytes = machine->value[GPU_L2_BYTES] * machine->value[GPU_L2_USABLE_FRACTION] *
                              c_bytes / (c_bytes + read_bytes);
    traffic->dram_write_bytes = fmax(0, c_bytes * passes - kept_bytes) / tiles;
    if (launch->block.atomic)
        traffic->reads[OPERAND_C].dram_bytes = c_bytes * passes / tiles;
    else if (problem->beta)
        traffic->reads[OPERAND_C] = (GpuReads){c_bytes / tiles, c_bytes / tiles, c_bytes / tiles};
    /* Writes cost more because the bus must turn round, which it need not where there are few reads. */
    const double reads_a_write =
        (read_bytes / tiles + traffic->reads[OPERAND_C].dram_bytes) / fmax(1, traffic->dram_write_bytes);
    traffic->dram_write_cost = 1 + (machine->value[GPU_DRAM_WRITE_COST] - 1) * fmin(1, reads_a_write);
}

GpuTraffic gpu_traffic(const GpuLaunch *launch) {
    const Problem *problem = launch->job->problem;
    const double depth_bytes = (double)problem->k / (double)launch->grid.slices * dtype_bytes(problem->dtype);
    double panel_bytes[] = {(double)problem->m / (double)launch->rows * depth_bytes,
                            (double)problem->n / (double)launch->columns * depth_bytes};
    GpuTraffic traffic = {.store_bytes = (double)problem->m / (double)launch->rows * (double)problem->n /
                                         (double)launch->columns * gpu_store_element_bytes(&launch->block)};
    for (int operand = OPERAND_A; operand <= OPERAND_B; operand++)
        traffic.reads[operand] = port_reads(launch, (Operand)operand, panel_bytes[operand]);
    /* A convolution's windows overlap: cores read each of them, but memory holds the input once. */
    if (problem->is_convolution)
        panel_bytes[OPERAND_A] *= problem_a_footprint(problem, problem->m, launch->depth) /
                                  ((double)problem->m * (double)launch->depth);
    count_dram_reads(launch, panel_bytes, &traffic);
    count_c(launch, &traffic);

    return traffic;
}
