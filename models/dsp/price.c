/* Prices a trace on a DSP: clusters that share nothing, each with one DDR channel and a GSM that its cores
 * reach through ports.
 *
 * Ignored: channel priorities, DDR banks and refresh, the ports of AM and SM (DMA never slows the vector
 * unit), instruction fetch, and bringing the operands to each cluster. */
#include "base/arith.h"
#include "models/dsp/cover.h"
#include "models/dsp/dsp.h"
#include "models/dsp/network.h"
#include "models/dsp/pass.h"

#include <math.h>
#include <stdlib.h>

/* A pass covers the last two axes, and is repeated along the others. */
static void price_plain_pass(const DspModel *model, PlainPass kind, const Statement *statement,
                             const Tile *tile, Price *price) {
    const Buffer *buffer = &model->trace->buffers[statement->to];
    const AxisList *axes = &buffer->axes;
    const int64_t rows = axes->count > 1 ? tile->range[axes->at[axes->count - 2]].length : 1;
    const int64_t columns = axes->count > 0 ? tile->range[axis_list_last(axes)].length : 1;
    const double elements = (double)rows * (double)columns;
    const double times =
        tile_elements(tile, axes->set) / elements * (kind == PLAIN_ADD ? statement->deal.ways : 1);
    Counters one = {0};
    if (dsp_level_of(model, statement->to) == LEVEL_NEAR) {
        const double bytes = elements * dtype_bytes(buffer->dtype);
        price->cycles = times * bytes / SCALAR_STORE_BYTES;
        one.of[COUNTER_INSTRUCTIONS + CLASS_LOCAL] = ceil(bytes / SCALAR_STORE_BYTES);
        one.of[COUNTER_WRITE_BYTES + LEVEL_NEAR] = bytes;
    } else {
        price->cycles =
            times * (double)microkernel_pass_cycles(model->job.machine, kind, buffer->dtype, rows, columns);
        microkernel_pass_count(model->job.machine, kind, buffer->dtype, rows, columns, &one);
    }
    counters_add(&price->counters, &one, times);
}

/* The statement's largest tile has been timed, so only a lack of memory can fail here. The simulator refuses
 * a price that is not a number. */
static void price_generated_pass(const DspModel *model, const Statement *statement, const Tile *tile,
                                 Price *price) {
    const Machine *machine = model->job.machine;
    Pass pass;
    PassTiming timing = {0};
    const double times = pass_of_statement(model->trace, model->binding.places, statement, tile, &pass);
    price->cycles = dsp_time_pass(machine, &pass, &timing, NULL)
                        ? times * (timing.cycles + machine->value[DSP_CALL_CYCLES])
                        : NAN;
    counters_add(&price->counters, &timing.counters, times);
}

static void price_compute(const DspModel *model, const Statement *compute, const Tile *tile, Price *price) {
    const DspKernel *use = &model->binding.kernels[compute->kernel];
    const MicroKernel largest = dsp_compute_kernel(model->trace, &model->binding, compute);
    const ProductAxes axes = statement_product_axes(model->trace, compute);
    const double times = tile_elements(tile, axes.batch);
    Counters one = {0};
    price->cycles =
        times * (use->pads ? cover_tile_padded_counted : cover_tile_counted)(
                    model->job.machine, &largest, tile_length(tile, use->swaps ? axes.columns : axes.rows),
                    tile_length(tile, use->swaps ? axes.rows : axes.columns), tile_length(tile, axes.depth),
                    &one);
    counters_add(&price->counters, &one, times);
}

static void price_control(double cycles, Price *price) {
    price->cycles = cycles;
    price->counters.of[COUNTER_INSTRUCTIONS + CLASS_CONTROL] = 1;
}

static void price_statement(void *context, const Statement *statement, const Tile *tile, Price *price) {
    const DspModel *model = context;
    const double *value = model->job.machine->value;
    const Op op = statement->op;
    if (dsp_runs_generated_pass(model->trace, statement))
        price_generated_pass(model, statement, tile, price);
    else if (op == OP_COPY && !tile->fresh)
        dsp_price_copy(model, statement, tile, price);
    else if (op == OP_COPY || op == OP_CLEAR)
        price_plain_pass(model, PLAIN_CLEAR, statement, tile, price);
    else if (op == OP_MOVE || op == OP_ADD)
        price_plain_pass(model, op == OP_MOVE ? PLAIN_TRANSPOSE : PLAIN_ADD, statement, tile, price);
    else if (op == OP_COMPUTE)
        price_compute(model, statement, tile, price);
    else /* a spare wait or drain is one packet */
        price_control(op == OP_CALL      ? value[DSP_CALL_CYCLES]
                      : op == OP_BARRIER ? value[DSP_BARRIER_CYCLES]
                                         : 1,
                      price);
}

double dsp_core_gflops(const Job *job) {
    const double *value = job->machine->value;
    return 2 * value[DSP_VECTOR_FMA_SLOTS] * (double)dsp_lanes(job) * value[MACHINE_CLOCK_MHZ] / 1000;
}

static Caveats caveats_of(const Trace *trace, const DspBinding *binding) {
    Caveats caveats =
        (trace->teams > 1 ? CAVEAT_OWN_DDR : 0) | (trace->shares_launch ? CAVEAT_SHARED_LAUNCH : 0);
    caveats |= trace->class_count > 0 ? CAVEAT_WORK_LIST : 0;
    for (int i = 0; i < trace->buffer_count; i++)
        caveats |= binding->memories[i] == MEMORY_HBSM ? CAVEAT_HBSM : 0;
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count;
         each++) {
        caveats |= each->mode == COPY_BROADCAST || each->mode == COPY_SEGMENT ? CAVEAT_DMA_MODES : 0;
        caveats |= each->mode == COPY_PARTIAL ? CAVEAT_BETWEEN_CLUSTERS : 0;
        caveats |= dsp_runs_generated_pass(trace, each) ? CAVEAT_DSP_PASSES : 0;
    }
    return caveats;
}

bool dsp_price(const Job *job, const Trace *trace, PricedTrace *priced, Error *error) {
    DspModel *model = malloc(sizeof *model);
    if (!model)
        return error_out_of_memory(error);
    *model = (DspModel){.job = *job, .trace = trace};
    if (!dsp_bind(job->machine, trace, &model->binding, error)) {
        free(model);
        return false;
    }
    *priced = (PricedTrace){.clock_mhz = job->machine->value[MACHINE_CLOCK_MHZ],
                            .peak_gflops = dsp_core_gflops(job) * trace->teams * trace->members,
                            .cores_in_use = (int)(trace->teams * trace->members),
                            .chip_cores = (int)(machine_whole(job->machine, DSP_CLUSTERS) *
                                                machine_whole(job->machine, MACHINE_CORES)),
                            .caveats = caveats_of(trace, &model->binding)};
    platform_init(&priced->platform);
    dsp_build_network(model, &priced->platform);
    priced->platform.model = model;
    priced->platform.price = price_statement;
    return true;
}
