/* Inside models/gpu: a block, its grid, and the traffic that they cause. Pricing works these out from a
 * trace, and the tuner's bound from a schedule, by the same code. */
#ifndef MODELS_GPU_LAUNCH_H
#define MODELS_GPU_LAUNCH_H

#include "models/gpu/gpu.h"

enum { GPU_PRODUCER_WARPS = 4 };

/* Of one operand, averaged over the grid's tiles. */
typedef struct {
    double port_bytes; /* into the core */
    double l2_bytes;   /* out of L2 */
    double dram_bytes;
    double dram_busy_bytes; /* as many as keep main memory busy for as long, in one long row */

} GpuReads;

typedef struct {
    GpuReads reads[OPERAND_COUNT]; /* a tile's, over its whole slice of K; C's are for beta */
    double miss_chance;            /* that a K step waits for main memory */
    double store_bytes, dram_write_bytes;
    double dram_write_cost; /* main memory's time for a byte written, over that for a byte read */
} GpuTraffic;

typedef struct {
    const Job *job;
    GpuBlock block;
    Grid grid;
    GpuPipeline pipeline;
    int64_t ahead; /* K steps by which loads run ahead */
    int blocks_per_core;
    int64_t rows, columns; /* of tiles, padded to whole clusters */
    int64_t tiles;         /* K slices and batch entries included */
    int64_t depth, steps;  /* of a tile's slice of K */
    int64_t lanes;         /* blocks that run at once */
    int sites, slots;      /* cores in use, and blocks on the fullest */
    double peak_cycles;    /* that the grid's multiplications take at the whole chip's peak */
    GpuTraffic traffic;
    double clock_mhz; /* at which main memory's rates and latencies are turned into cycles */
    GpuTiming least;  /* the core's least_time */
} GpuLaunch;

Grid gpu_grid(const Job *job, const Schedule *schedule);
/* The block must be legal. */
void gpu_launch_init(GpuLaunch *launch, const Job *job, const GpuBlock *block, const Grid *grid);
/* The tiles that pass through one slot of one core. */
int64_t gpu_launch_trips(const GpuLaunch *launch, int site, int slot);
double gpu_launch_clock_mhz(const GpuLaunch *launch, double cycles);
/* From the cycles of the cores that work to those that are counted. */
void gpu_launch_scale_timing(const GpuLaunch *launch, GpuTiming *timing);
double gpu_launch_bytes_per_cycle(const GpuLaunch *launch, int gb_per_s_key);
/* The machine key of the rate at which L2 takes this launch's stores. */
int gpu_launch_write_key(const GpuLaunch *launch);

/* From a copy statement until the last of its bytes can start through the links. */
typedef struct {
    double first_cycles; /* of the copies that fill a pipeline */
    double later_cycles;
} GpuLatency;

GpuLatency gpu_launch_latency(const GpuLaunch *launch, const GpuTiming *timing);
/* For one K step of one block to pass its core's port. */
double gpu_launch_port_cycles(const GpuLaunch *launch);
/* How much faster than its even share a core reads from L2 and main memory, while others multiply. */
double gpu_launch_read_burst(const GpuLaunch *launch, const GpuTiming *timing);
/* Likewise for its stores to L2. */
double gpu_launch_write_burst(const GpuLaunch *launch, const GpuTiming *timing);
/* The core's time that a K step uses up, with the idling that its blocks' waits leave. */
double gpu_launch_step_unit_cycles(const GpuLaunch *launch, const GpuTiming *timing);

/* Needs all of the launch but its traffic and clock. */
GpuTraffic gpu_traffic(const GpuLaunch *launch);

/* The core's `time`, remembered. */
bool gpu_time(const Machine *machine, const GpuBlock *block, int resident, GpuTiming *timing, Error *error);

/* Buffers of A and of B in shared memory. */
int64_t gpu_buffers(const Machine *machine, const GpuBlock *block);
int64_t gpu_look_ahead(const Machine *machine, const GpuBlock *block);
/* Whether a tile's stores may still be under way when the next tile starts. */
bool gpu_posts_stores(const Machine *machine, int64_t persistent);
/* Sets warp_m and warp_n, where they are 0, so that the warps cover the tile if they can. */
void gpu_arrange_warps(GpuBlock *block);
/* Whether the machine has the block's kernel and instruction for its type. */
bool gpu_offers(const Machine *machine, const GpuBlock *block, Error *why);
/* Whether defaults and searches consider the block's instruction, if it is on offer. */
bool gpu_is_usual(const Machine *machine, const GpuBlock *block);
/* The first constraint that a complete schedule breaks, as a refusal. */
bool gpu_is_legal(const Job *job, const Schedule *schedule, Error *why);

/* The schedule keys that a trace's kernel carries as settings; its grid holds the others. */
enum { GPU_KERNEL_SETTING_COUNT = 12 };
extern const int gpu_kernel_settings[GPU_KERNEL_SETTING_COUNT];

#endif
