/* Prices a GPU trace.
 *
 * A core is one unit, which its blocks take in turn for their multiplications and epilogues. A read is one
 * flow through the core's port, L2 and main memory. Hits are averages over the grid, so each level passes a
 * fixed share of what cores ask for, and its rate is scaled to those bytes. The loads of A and B for one step
 * are issued and awaited together, so the second copy of such a pair carries both. */
#include "base/arith.h"
#include "models/gpu/launch.h"
#include "models/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS = 2 * TRACE_MOST_SLOTS + 4 };

/* Beyond this, a core's turns say more about its blocks' waits than about their work. It chooses
 * how the simulator books those waits, and describes no chip. */
#define MOST_IDLING 1.25

typedef struct {
    const Trace *trace;
    GpuLaunch launch;
    GpuTiming timing;
    GpuLatency latency;
    double step_unit_cycles;
    double dram_scale; /* bytes that cores ask for, for each byte of main memory */
    bool idles;        /* so much that its steps take their turns at latency_unit, before the stash */
    int core_unit, latency_unit;
    int read_route, cached_route, dram_route, store_route;
    int read_cause, store_cause;
} Model;

/* ---- From a trace back to its block ---- */

static bool read_settings(const Kernel *kernel, Schedule *schedule, Error *error) {
    const char *names[GPU_KERNEL_SETTING_COUNT];
    for (int i = 0; i < GPU_KERNEL_SETTING_COUNT; i++)
        names[i] = gpu_schedule_keys[gpu_kernel_settings[i]].name;
    for (int i = 0; i < kernel->setting_count; i++) {
        int at = 0;
        while (at < GPU_KERNEL_SETTING_COUNT && strcmp(names[at], kernel->settings[i].name) != 0)
            at++;
        if (at == GPU_KERNEL_SETTING_COUNT)
            return text_unknown_name(error, "kernel setting", kernel->settings[i].name, names, at);
        if (!key_check(&gpu_schedule_keys[gpu_kernel_settings[at]], (double)kernel->settings[i].value, error))
            return false;
        if (kernel->settings[i].value > 0)
            schedule->value[gpu_kernel_settings[at]] = kernel->settings[i].value;
    }
    return true;
}

static bool read_grid(const Grid *grid, Schedule *schedule, Error *error) {
    const int64_t pairs[][2] = {
        {GPU_TILE_M, grid->tile_m},       {GPU_TILE_N, grid->tile_n},  {GPU_CLUSTER_M, grid->cluster_m},
        {GPU_CLUSTER_N, grid->cluster_n}, {GPU_SPLIT_K, grid->slices}, {GPU_PERSISTENT, grid->blocks},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        const Key *key = &gpu_schedule_keys[pairs[i][0]];
        int64_t *value = &schedule->value[pairs[i][0]];
        if (!key_check(key, (double)pairs[i][1], error))
            return false;
        if (*value != SCHEDULE_UNSET && *value != pairs[i][1])
            return error_set(error, ERROR_REFUSED, "the kernel's %s is %" PRId64 "; the grid's is %" PRId64,
                             key->name, *value, pairs[i][1]);
        *value = pairs[i][1];
    }
    return true;
}

/* An edited trace may declare more shared memory than its kernel is thought to need. */
static bool read_buffers(const Job *job, const Trace *trace, Schedule *schedule, Error *error) {
    static const char *const memories[] = {"shared", "registers"};
    int64_t shared_bytes = 0;
    for (int i = 0; i < trace->buffer_count; i++) {
        const Buffer *buffer = &trace->buffers[i];
        if (strcmp(buffer->memory, memories[0]) == 0)
            shared_bytes += saturating_mul(buffer->slots, buffer->slot_bytes);
        else if (strcmp(buffer->memory, memories[1]) != 0)
            return text_unknown_name(error, "memory", buffer->memory, memories, COUNT_OF(memories));
    }
    const GpuBlock block = gpu_block(job, schedule);
    if (block.shared_bytes || shared_bytes <= gpu_core(job->machine)->shared_bytes(job->machine, &block))
        return true;
    schedule->value[GPU_REPORTED_SHARED_BYTES] = shared_bytes;
    return gpu_is_legal(job, schedule, error);
}

static bool read_block(const Job *job, const Trace *trace, GpuBlock *block, Error *error) {
    if (!trace->has_grid || trace->kernel_count != 1)
        return error_set(error, ERROR_REFUSED, "a GPU trace needs a grid and exactly one kernel");
    Schedule schedule = schedule_empty();
    double instruction = 0;
    if (!key_parse(&gpu_schedule_keys[GPU_INSTRUCTION], trace->kernels[0].kind, &instruction, error) ||
        !read_settings(&trace->kernels[0], &schedule, error) || !read_grid(&trace->grid, &schedule, error))
        return false;
    schedule.value[GPU_INSTRUCTION] = (int64_t)instruction;
    schedule.value[GPU_PREFETCH] = max64(0, schedule.value[GPU_PREFETCH]);
    if (trace->role_count > 1)
        schedule.value[GPU_KERNEL] = GPU_SPECIALIZED;
    gpu_complete(job, &schedule);
    if (!gpu_is_legal(job, &schedule, error) || !read_buffers(job, trace, &schedule, error))
        return false;
    *block = gpu_block(job, &schedule);
    return true;
}

/* ---- Statements ---- */

/* Whether the statement at `index` does for A what the next one does for B. */
static bool starts_pair(const Trace *trace, int64_t index) {
    if (index < 0 || index + 1 >= trace->statement_count)
        return false;
    const Statement *a = &trace->statements[index];
    const Statement *b = a + 1;
    return a->op == b->op && a->start == b->start && a->ahead_least == b->ahead_least &&
           a->ahead_most == b->ahead_most && a->first_only == b->first_only && a->within == b->within &&
           a->level[DIM_K] == b->level[DIM_K] && statement_operand(trace, a) == OPERAND_A &&
           statement_operand(trace, b) == OPERAND_B;
}

/* The share of a step's time that falls on this statement, which works on A or B. */
static double step_share(const Model *model, const Statement *statement) {
    const GpuBlock *block = &model->launch.block;
    const int64_t index = statement - model->trace->statements;
    if (starts_pair(model->trace, index))
        return 0;
    if (starts_pair(model->trace, index - 1))
        return 1;
    const int64_t side =
        statement_operand(model->trace, statement) == OPERAND_A ? block->tile_m : block->tile_n;
    return (double)side / (double)(block->tile_m + block->tile_n);
}

static double steps_in(const Model *model, const Tile *tile) {
    return (double)ceil_div(tile->range[DIM_K].length, model->launch.block.tile_k);
}

static void price_fetch(const Model *model, const Statement *statement, const Tile *tile, Price *price) {
    const double share = step_share(model, statement);
    if (share == 0)
        return;
    const GpuReads *reads = model->launch.traffic.reads;
    GpuReads sum = reads[statement_operand(model->trace, statement)];
    if (share == 1) {
        sum.port_bytes += reads[OPERAND_A].port_bytes;
        sum.dram_bytes += reads[OPERAND_A].dram_bytes;
    }
    const double part = fmin(1, (double)tile->range[DIM_K].length / (double)model->launch.depth);
    price->cycles = model->timing.fetch_cycles * share * steps_in(model, tile);
    price->latency_cycles = statement->first_only ? model->latency.first_cycles : model->latency.later_cycles;
    price->wait_cause = model->read_cause;
    price->dram_read_bytes = sum.dram_bytes * part;
    price_add_leg(price, model->read_route, sum.port_bytes * part);
}

static void price_c_copy(const Model *model, const Statement *statement, Price *price) {
    const GpuTraffic *traffic = &model->launch.traffic;
    if (statement->to == TRACE_MEMORY) {
        price->wait_cause = model->store_cause;
        price->dram_write_bytes = traffic->dram_write_bytes;
        price->dram_read_bytes = model->launch.block.atomic ? traffic->reads[OPERAND_C].dram_bytes : 0;
        price_add_leg(price, model->store_route, traffic->store_bytes);
    } else {
        price->wait_cause = model->read_cause;
        price->latency_cycles = model->latency.first_cycles;
        price->dram_read_bytes = traffic->store_bytes;
        price_add_leg(price, model->cached_route, traffic->store_bytes);
    }
    const double write_cost = traffic->dram_write_cost;
    price_add_leg(price, model->dram_route,
                  (price->dram_read_bytes + price->dram_write_bytes * write_cost) * model->dram_scale);
}

static void use_core(const Model *model, double cycles, double unit_cycles, Price *price) {
    price->cycles = cycles;
    if (unit_cycles > 0) {
        price->unit = model->core_unit;
        price->unit_cycles = unit_cycles;
    }
}

/* A call there is the block's end, for which its stores must have left the core. */
static bool follows_store(const Trace *trace, const Statement *statement) {
    return statement > trace->statements && statement[-1].op == OP_COPY && statement[-1].to == TRACE_MEMORY;
}

/* Stores from registers hold up the core's other loads and stores; those by TMA do not. */
static void price_retirement(const Model *model, Price *price) {
    const GpuLaunch *launch = &model->launch;
    const double cycles =
        launch->traffic.store_bytes / launch->job->machine->value[GPU_PORT_STORE_BYTES_PER_CYCLE];
    use_core(model, cycles, launch->pipeline == GPU_PRODUCER ? 0 : cycles, price);
    price->cause = model->store_cause;
}

static void price_stash(const Model *model, double steps, Price *price) {
    price->cycles = model->timing.stash_cycles * steps;
    if (model->idles && steps > 0) {
        price->unit = model->latency_unit;
        price->unit_cycles = model->step_unit_cycles * steps;
        price->cause = model->read_cause;
    }
}

static void price_statement(void *context, const Statement *statement, const Tile *tile, Price *price) {
    const Model *model = context;
    const GpuTiming *timing = &model->timing;
    if (statement->op == OP_CALL && follows_store(model->trace, statement)) {
        price_retirement(model, price);
    } else if (statement->op == OP_CALL) {
        price->cycles = timing->setup_cycles;
        price->cause = CAUSE_STARTUP;
    } else if (statement->op == OP_COMPUTE) {
        const double steps = steps_in(model, tile);
        use_core(model, timing->multiply_cycles * steps,
                 (model->idles ? timing->step_unit_cycles : model->step_unit_cycles) * steps, price);
    } else if (statement->op == OP_COPY || statement->op == OP_MOVE) {
        const bool is_c = statement_operand(model->trace, statement) == OPERAND_C;
        if (statement->op == OP_COPY && is_c)
            price_c_copy(model, statement, price);
        else if (statement->op == OP_COPY)
            price_fetch(model, statement, tile, price);
        else if (is_c)
            use_core(model, timing->epilogue_cycles, timing->epilogue_unit_cycles, price);
        else
            price_stash(model, step_share(model, statement) * steps_in(model, tile), price);
    }
}

static int64_t grid_trips(void *context, int site, int slot) {
    const Model *model = context;
    return gpu_launch_trips(&model->launch, site, slot);
}

/* ---- The platform ---- */

static void add_memory(Model *model, Platform *platform) {
    const GpuLaunch *launch = &model->launch;
    const double *value = launch->job->machine->value;
    const GpuReads *a = &launch->traffic.reads[OPERAND_A];
    const GpuReads *b = &launch->traffic.reads[OPERAND_B];
    const double asked_bytes =
        (a->port_bytes + b->port_bytes) * gpu_launch_read_burst(launch, &model->timing);
    const double l2_scale = asked_bytes / (a->l2_bytes + b->l2_bytes);
    model->dram_scale = asked_bytes / (a->dram_busy_bytes + b->dram_busy_bytes);
    const int port = platform_add_link(platform, "port", value[GPU_PORT_BYTES_PER_CYCLE], 1);
    const int l2 =
        platform_add_link(platform, "l2", gpu_launch_bytes_per_cycle(launch, GPU_L2_GB_PER_S) * l2_scale, 0);
    const int dram = platform_add_link(
        platform, "dram", gpu_launch_bytes_per_cycle(launch, MACHINE_DRAM_GB_PER_S) * model->dram_scale, 0);
    const int store_port =
        platform_add_link(platform, "store_port", value[GPU_PORT_STORE_BYTES_PER_CYCLE], 1);
    const int l2_write = platform_add_link(platform, "l2_write",
                                           gpu_launch_bytes_per_cycle(launch, gpu_launch_write_key(launch)) *
                                               gpu_launch_write_burst(launch, &model->timing),
                                           0);
    model->read_route = platform_add_route(platform, (Route){3, {port, l2, dram}});
    model->cached_route = platform_add_route(platform, (Route){2, {port, l2}});
    model->dram_route = platform_add_route(platform, (Route){1, {dram}});
    model->store_route = platform_add_route(platform, (Route){2, {store_port, l2_write}});
    model->read_cause = platform_add_cause(platform, "load_wait");
    model->store_cause = platform_add_cause(platform, "store_wait");
}

static void build_platform(Model *model, Platform *platform) {
    const Job *job = model->launch.job;
    platform_init(platform);
    platform->extent[DIM_BATCH] = job->problem->batch;
    platform->extent[DIM_M] = job->problem->m;
    platform->extent[DIM_N] = job->problem->n;
    platform->extent[DIM_K] = job->problem->k;
    platform->sites = model->launch.sites;
    platform->slots = model->launch.slots;
    platform->channels = CHANNELS;
    platform->startup_cycles = job->machine->value[GPU_STARTUP_CYCLES] + model->timing.split_cycles;
    platform->model = model;
    platform->price = price_statement;
    platform->grid_trips = grid_trips;
    model->core_unit = platform_add_unit(platform, "compute");
    model->latency_unit = platform_add_unit(platform, "latency");
    add_memory(model, platform);
}

bool gpu_price(const Job *job, const Trace *trace, PricedTrace *priced, Error *error) {
    Model model = {.trace = trace};
    GpuBlock block = {0};
    if (!gpu_accepts(job, error) || !read_block(job, trace, &block, error))
        return false;
    gpu_launch_init(&model.launch, job, &block, &trace->grid);
    if (!gpu_time(job->machine, &block, model.launch.slots, &model.timing, error))
        return false;
    gpu_launch_scale_timing(&model.launch, &model.timing);
    model.latency = gpu_launch_latency(&model.launch, &model.timing);
    model.step_unit_cycles = gpu_launch_step_unit_cycles(&model.launch, &model.timing);
    model.idles = model.launch.pipeline == GPU_THROUGH_REGISTERS &&
                  model.step_unit_cycles > MOST_IDLING * model.timing.step_unit_cycles;
    Model *kept = malloc(sizeof *kept);
    if (!kept)
        return error_out_of_memory(error);
    *kept = model;
    build_platform(kept, &priced->platform);
    priced->clock_mhz = model.launch.clock_mhz;
    priced->peak_gflops = gpu_peak_gflops(job);
    priced->blocks_per_core = model.launch.blocks_per_core;
    priced->caveat = block.atomic && model.timing.split_cycles == 0
                         ? "split_k adds into a C of full precision; clearing it first, or converting "
                           "it afterwards, is not counted"
                         : NULL;
    return true;
}

double gpu_clock_mhz(const PricedTrace *priced, int64_t cycles) {
    const Model *model = priced->platform.model;
    return gpu_launch_clock_mhz(&model->launch, (double)cycles);
}
