/* Prices a trace on a DSP: clusters that share nothing, each with one DDR channel and a GSM that its cores
 * reach through ports.
 *
 * Ignored: channel priorities, DDR banks and refresh, the ports of AM and SM (DMA never slows the vector
 * unit), instruction fetch, and moving operands between clusters. */
#include "base/arith.h"
#include "models/dsp/cover.h"
#include "models/dsp/dma.h"
#include "models/dsp/dsp.h"
#include "models/dsp/footprint.h"
#include "models/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SCALAR_STORE_BYTES = 16 };

typedef struct {
    MicroKernel largest;
    Dim row_dim, column_dim;
    bool pads;
} KernelUse;

typedef struct {
    Job job;
    const Trace *trace;
    Memory memories[TRACE_MOST_BUFFERS];
    KernelUse kernels[TRACE_MOST_KERNELS];
    int ddr_route, ddr_broadcast_route, segment_route, stage_route, port_route, broadcast_route;
    int issue_cause, ddr_cause, gsm_cause;
} Model;

static int64_t length(const Tile *tile, Dim dim) {
    return tile->range[dim].length;
}

static double pass_cycles(const Model *model, PlainPass kind, const Statement *statement, const Tile *tile) {
    const Operand operand = statement_operand(model->trace, statement);
    const int64_t rows = length(tile, operand_row_dim(operand));
    const int64_t columns = length(tile, operand_column_dim(operand));
    const Dtype dtype = model->job.problem->dtype;
    if (model->memories[statement->to] == MEMORY_SCALAR)
        return (double)rows * (double)columns * dtype_bytes(dtype) / SCALAR_STORE_BYTES;
    return (double)microkernel_pass_cycles(model->job.machine, kind, dtype, rows, columns);
}

static DmaHop hop_of(const Model *model, const Statement *copy) {
    if (copy->from != TRACE_MEMORY && copy->to != TRACE_MEMORY)
        return DMA_GSM_TO_CORE;
    const int buffer = copy->to == TRACE_MEMORY ? copy->from : copy->to;
    return model->memories[buffer] == MEMORY_GSM ? DMA_DDR_TO_GSM : DMA_DDR_TO_CORE;
}

/* A segment's parts go to different cores, so no one core's port limits it. */
static int ddr_route(const Model *model, DmaHop hop, CopyMode mode) {
    if (hop == DMA_DDR_TO_GSM)
        return model->stage_route;
    if (mode == COPY_BROADCAST)
        return model->ddr_broadcast_route;
    return mode == COPY_SEGMENT ? model->segment_route : model->ddr_route;
}

static void price_copy(const Model *model, const Statement *copy, const Tile *tile, Price *price) {
    const Machine *machine = model->job.machine;
    const Operand operand = statement_operand(model->trace, copy);
    const DmaHop hop = hop_of(model, copy);
    DmaShape shape = dma_shape(model->job.problem, operand, hop, length(tile, operand_row_dim(operand)),
                               length(tile, operand_column_dim(operand)));
    const double tiles = (double)length(tile, DIM_BATCH) * (copy->mode == COPY_GATHER ? copy->deal.ways : 1);
    shape = (DmaShape){shape.bytes * tiles, shape.rows * tiles};
    price->cycles = machine->value[DSP_DMA_ISSUE_CYCLES];
    price->cause = model->issue_cause;
    price->latency_cycles = dma_latency_cycles(machine, hop, shape);
    if (hop == DMA_GSM_TO_CORE) {
        price->wait_cause = model->gsm_cause;
        price_add_leg(
            price, statement_is_collective(model->trace, copy) ? model->broadcast_route : model->port_route,
            shape.bytes);
    } else {
        price->wait_cause = model->ddr_cause;
        price_add_leg(price, ddr_route(model, hop, copy->mode),
                      dma_ddr_load_bytes(machine, shape, copy->to == TRACE_MEMORY));
        *(copy->to == TRACE_MEMORY ? &price->dram_write_bytes : &price->dram_read_bytes) = shape.bytes;
    }
}

static double compute_cycles(const Model *model, const KernelUse *use, const Tile *tile) {
    const int64_t rows = length(tile, use->row_dim);
    const int64_t columns = length(tile, use->column_dim);
    const int64_t depth = length(tile, DIM_K);
    return use->pads ? cover_tile_padded(model->job.machine, &use->largest, rows, columns, depth)
                     : cover_tile(model->job.machine, &use->largest, rows, columns, depth, NULL);
}

static void price_statement(void *context, const Statement *statement, const Tile *tile, Price *price) {
    const Model *model = context;
    if (statement->op == OP_COPY && !tile->fresh)
        price_copy(model, statement, tile, price);
    else if (statement->op == OP_COPY || statement->op == OP_CLEAR)
        price->cycles = pass_cycles(model, PLAIN_CLEAR, statement, tile);
    else if (statement->op == OP_MOVE)
        price->cycles = pass_cycles(model, PLAIN_TRANSPOSE, statement, tile);
    else if (statement->op == OP_ADD)
        price->cycles = statement->deal.ways * pass_cycles(model, PLAIN_ADD, statement, tile);
    else if (statement->op == OP_COMPUTE)
        price->cycles = compute_cycles(model, &model->kernels[statement->kernel], tile);
    else if (statement->op == OP_CALL)
        price->cycles = model->job.machine->value[DSP_CALL_CYCLES];
    else if (statement->op == OP_BARRIER)
        price->cycles = model->job.machine->value[DSP_BARRIER_CYCLES];
    if ((statement->op != OP_COPY || tile->fresh) && length(tile, DIM_BATCH) > 1)
        price->cycles *= (double)length(tile, DIM_BATCH);
}

static bool place_buffers(Model *model, Error *error) {
    const Trace *trace = model->trace;
    int64_t bytes[MEMORY_COUNT] = {0};
    for (int i = 0; i < trace->buffer_count; i++) {
        const Buffer *buffer = &trace->buffers[i];
        const int memory = text_find_name("memory", buffer->memory, dsp_memory_names, MEMORY_COUNT, error);
        if (memory < 0)
            return error_prefix(error, "buffer %s: ", buffer->name);
        if (buffer->sharing == SHARING_TEAM && memory != MEMORY_GSM)
            return error_set(error, ERROR_REFUSED, "buffer %s: cores share only GSM", buffer->name);
        const bool is_each_cores = memory == MEMORY_GSM && buffer->sharing == SHARING_PRIVATE;
        bytes[memory] += buffer->slot_bytes * buffer->slots * (is_each_cores ? trace->members : 1);
        model->memories[i] = (Memory)memory;
    }
    for (Memory memory = MEMORY_AM; memory < MEMORY_COUNT; memory++)
        if (!dsp_memory_holds(model->job.machine, memory, bytes[memory], "trace", error))
            return false;
    return true;
}

static bool read_kernel(const Model *model, const Kernel *kernel, KernelUse *use, Error *error) {
    static const char *const settings[] = {"mr", "nr", "pad"};
    Schedule schedule = schedule_empty();
    schedule.value[DSP_KEY_VECTOR] =
        text_find_name("kind", kernel->kind, dsp_kernel_kinds, VECTOR_COUNT, error);
    if (schedule.value[DSP_KEY_VECTOR] < 0)
        return false;
    for (int i = 0; i < kernel->setting_count; i++)
        if (text_find_name("setting", kernel->settings[i].name, settings, COUNT_OF(settings), error) < 0)
            return false;
    for (int key = DSP_KEY_MR; key <= DSP_KEY_NR; key++) {
        schedule.value[key] = kernel_setting(kernel, dsp_schedule_keys[key].name, 0);
        if (!key_check(&dsp_schedule_keys[key], (double)schedule.value[key], error))
            return false;
    }
    *use = (KernelUse){dsp_microkernel(&model->job, &schedule), dsp_row_dim(&schedule),
                       dsp_column_dim(&schedule), kernel_setting(kernel, "pad", 0) > 0};
    return microkernel_fits(model->job.machine, &use->largest, error);
}

static bool is_in(const Model *model, int buffer, Memory memory) {
    return buffer != TRACE_MEMORY && model->memories[buffer] == memory;
}

static const char *why_impossible(const Model *model, const Statement *statement) {
    const bool is_between_buffers = statement->from != TRACE_MEMORY && statement->to != TRACE_MEMORY;
    const bool touches_gsm =
        is_in(model, statement->from, MEMORY_GSM) || is_in(model, statement->to, MEMORY_GSM);
    if (statement->op == OP_COPY && (statement->mode == COPY_ACCUMULATE || statement->mode == COPY_MULTICAST))
        return "the DMA engine has no such mode";
    if (statement->op == OP_COPY)
        return is_between_buffers && !touches_gsm ? "DMA cannot copy between a core's own memories" : NULL;
    if (statement->op == OP_COMPUTE) {
        const KernelUse *use = &model->kernels[statement->kernel];
        const int buffers[] = {statement->from, statement->other, statement->to};
        const int scalar = use->largest.kind == MICRO_DOT ? OPERAND_C
                           : use->row_dim == DIM_M        ? OPERAND_A
                                                          : OPERAND_B;
        for (int operand = 0; operand < OPERAND_COUNT; operand++)
            if (!is_in(model, buffers[operand], operand == scalar ? MEMORY_SCALAR : MEMORY_AM))
                return "an outer product reads its scalars from SM, a dot product keeps C there, and all "
                       "else is in AM";
    }
    const bool is_cores_work =
        statement->op == OP_MOVE || statement->op == OP_CLEAR || statement->op == OP_ADD;
    return is_cores_work && touches_gsm ? "a core reaches GSM only by DMA" : NULL;
}

static bool check_trace(Model *model, Error *error) {
    const Trace *trace = model->trace;
    const Machine *machine = model->job.machine;
    if (trace->has_grid)
        return error_set(error, ERROR_REFUSED, "a DSP runs teams of cores, not a grid");
    if (trace->teams > machine_whole(machine, DSP_CLUSTERS) ||
        trace->members > machine_whole(machine, MACHINE_CORES))
        return error_set(error, ERROR_REFUSED,
                         "the machine has %" PRId64 " clusters of %" PRId64
                         " cores; this trace uses %d of %d",
                         machine_whole(machine, DSP_CLUSTERS), machine_whole(machine, MACHINE_CORES),
                         trace->teams, trace->members);
    if (!place_buffers(model, error))
        return false;
    for (int i = 0; i < trace->kernel_count; i++)
        if (!read_kernel(model, &trace->kernels[i], &model->kernels[i], error))
            return error_prefix(error, "kernel %s: ", trace->kernels[i].name);
    for (int i = 0; i < trace->statement_count; i++) {
        const char *reason = why_impossible(model, &trace->statements[i]);
        if (reason)
            return error_set(error, ERROR_REFUSED, "line %d: %s", trace->statements[i].line, reason);
    }
    return true;
}

static void build_platform(Model *model, Platform *platform) {
    const Machine *machine = model->job.machine;
    const double port_rate = machine->value[DSP_GSM_PORT_BYTES_PER_CYCLE];
    const double ddr_port_rate = machine->value[DSP_DRAM_PORT_BYTES_PER_CYCLE];
    platform_init(platform);
    const int ddr = platform_add_link(platform, "dram", dma_ddr_bytes_per_cycle(machine), 0);
    const int gsm = platform_add_link(platform, "gsm", machine->value[DSP_GSM_BYTES_PER_CYCLE], 0);
    const int port =
        platform_add_link(platform, "gsm_port", port_rate, (int)machine_whole(machine, DSP_GSM_PORT_CORES));
    const int broadcast = platform_add_link(platform, "gsm_broadcast", port_rate, 0);
    const int ddr_port = platform_add_link(platform, "dram_port", ddr_port_rate, 1);
    const int ddr_broadcast = platform_add_link(platform, "dram_broadcast", ddr_port_rate, 0);
    model->ddr_route = platform_add_route(platform, (Route){2, {ddr, ddr_port}});
    model->ddr_broadcast_route = platform_add_route(platform, (Route){2, {ddr, ddr_broadcast}});
    model->segment_route = platform_add_route(platform, (Route){1, {ddr}});
    model->stage_route = platform_add_route(platform, (Route){2, {ddr, gsm}});
    model->port_route = platform_add_route(platform, (Route){2, {gsm, port}});
    model->broadcast_route = platform_add_route(platform, (Route){2, {gsm, broadcast}});
    model->issue_cause = platform_add_cause(platform, "dma_issue");
    model->ddr_cause = platform_add_cause(platform, "dram_wait");
    model->gsm_cause = platform_add_cause(platform, "gsm_wait");
    for (Dim dim = DIM_BATCH; dim < DIM_COUNT; dim++)
        platform->extent[dim] = dsp_problem_extent(model->job.problem, dim);
    platform->channels = (int)machine_whole(machine, DSP_DMA_CHANNELS);
    platform->model = model;
    platform->price = price_statement;
}

double dsp_core_gflops(const Job *job) {
    const double *value = job->machine->value;
    return 2 * value[DSP_VECTOR_FMA_SLOTS] * (double)dsp_lanes(job) * value[MACHINE_CLOCK_MHZ] / 1000;
}

#define OWN_DDR "Each cluster is taken to have its operands in its own DDR already."
#define UNTIMED_MODES "No measurement backs the timing of broadcast and segment DMA."

static const char *caveat(const Trace *trace) {
    bool has_modes = false;
    for (int i = 0; i < trace->statement_count; i++)
        has_modes |= trace->statements[i].mode == COPY_BROADCAST || trace->statements[i].mode == COPY_SEGMENT;
    if (trace->teams > 1)
        return has_modes ? OWN_DDR " " UNTIMED_MODES : OWN_DDR;
    return has_modes ? UNTIMED_MODES : NULL;
}

bool dsp_price(const Job *job, const Trace *trace, PricedTrace *priced, Error *error) {
    Model *model = malloc(sizeof *model);
    if (!model)
        return error_out_of_memory(error);
    *model = (Model){.job = *job, .trace = trace};
    if (!check_trace(model, error)) {
        free(model);
        return false;
    }
    *priced = (PricedTrace){.clock_mhz = job->machine->value[MACHINE_CLOCK_MHZ],
                            .peak_gflops = dsp_core_gflops(job) * trace->teams * trace->members,
                            .caveat = caveat(trace)};
    build_platform(model, &priced->platform);
    return true;
}
