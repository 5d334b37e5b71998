#include "models/dsp/sketch/costs.h"

#include "base/real.h"
#include "models/dsp/dma.h"
#include "models/dsp/estimate/around.h"

/* The cores' tiles together, against the first's. */
static double tiles_of(const Extent *extent) {
    return extent->round == extent->own ? 1 : (double)extent->round / (double)extent->own;
}

static SketchLeg ddr_leg(const Machine *machine, DmaShape shape, bool is_write) {
    return (SketchLeg){shape.bytes / dma_ddr_bytes_per_cycle(machine) +
                           dma_ddr_row_cycles(machine, shape, is_write),
                       1, LINK_DDR};
}

static SketchLeg shared_leg(const Machine *machine, Memory memory, double bytes) {
    return (SketchLeg){bytes / dma_shared_bytes_per_cycle(machine, memory), 1,
                       memory == MEMORY_HBSM ? LINK_HBSM : LINK_GSM};
}

static SketchCopy from_ddr(const Machine *machine, DmaShape shape, bool is_write, SketchLeg other) {
    return (SketchCopy){machine->value[DSP_DMA_ISSUE_CYCLES],
                        dma_engine_cycles(machine, shape),
                        dma_ddr_latency_cycles(machine),
                        {ddr_leg(machine, shape, is_write), other}};
}

static double gsm_port_cycles(const Machine *machine, double bytes, double cores) {
    return bytes * lesser(machine->value[DSP_GSM_PORT_CORES], cores) /
           machine->value[DSP_GSM_PORT_BYTES_PER_CYCLE];
}

/* Cores that split K each move a slice of C, and clusters that do all send to one DDR. */
static void share_out_c(const Job *job, const Schedule *schedule, double senders, double bytes,
                        SketchCopy *copy) {
    const double ways = (double)schedule->value[DSP_KEY_CORES_K];
    copy->engine_cycles /= ways;
    copy->legs[0].flows *= ways;
    copy->legs[0].cycles *= senders / ways;
    copy->legs[1].cycles /= ways;
    if (senders > 1) {
        copy->legs[1].cycles =
            greater(copy->legs[1].cycles, (senders - 1) * bytes / dma_link_bytes_per_cycle(job->machine));
        copy->latency_cycles += dma_link_latency_cycles(job->machine);
    }
}

SketchCopy sketch_copy(const Job *job, const Schedule *schedule, const Nest *nest, Lane lane,
                       const Extent at[DIM_COUNT]) {
    const Machine *machine = job->machine;
    const Operand operand = lane_operand(lane);
    const Extent *rows = &at[operand_row_dim(operand)], *columns = &at[operand_column_dim(operand)];
    if (lane_is_stage(lane)) {
        const DmaShape shape =
            dma_shape(job->problem, operand, DMA_DDR_TO_GSM, rows->shared, columns->shared);
        return from_ddr(machine, shape, false,
                        shared_leg(machine, dsp_stage_memory(schedule, operand), shape.bytes));
    }
    const int64_t mode = lane_mode(schedule, lane);
    const DmaHop hop = nest->stage_depth[operand] < 0 ? DMA_DDR_TO_CORE : DMA_GSM_TO_CORE;
    const DmaShape shape = mode == DMA_SEGMENT
                               ? dma_shape(job->problem, operand, hop, rows->round, columns->round)
                               : dma_shape(job->problem, operand, hop, rows->own, columns->own);
    const double repeats =
        (double)(at[DIM_BATCH].takers * (operand == OPERAND_C ? 1 : at[dsp_reuse_dim(operand)].takers));
    const double tiles = mode == DMA_BROADCAST ? 1 : repeats * tiles_of(rows) * tiles_of(columns);
    const double own_bytes = mode == DMA_SEGMENT ? shape.bytes / tiles : shape.bytes;
    SketchCopy copy =
        from_ddr(machine, shape, lane == LANE_STORE,
                 (SketchLeg){own_bytes / machine->value[DSP_DRAM_PORT_BYTES_PER_CYCLE], 1, LINK_DDR_PORT});
    if (hop == DMA_GSM_TO_CORE) {
        copy.latency_cycles = dma_shared_latency_cycles(machine, dsp_stage_memory(schedule, operand));
        copy.legs[0] = shared_leg(machine, dsp_stage_memory(schedule, operand), shape.bytes);
        copy.legs[1] = (SketchLeg){gsm_port_cycles(machine, own_bytes, tiles), 1, LINK_GSM_PORT};
    }
    if (mode == DMA_P2P) {
        copy.legs[0].flows = repeats * (double)(rows->takers * columns->takers);
        copy.legs[0].cycles *= tiles / copy.legs[0].flows;
    }
    if (operand == OPERAND_C)
        share_out_c(job, schedule, lane == LANE_STORE ? dsp_sender_count(job, nest) : 1, tiles * shape.bytes,
                    &copy);
    return copy;
}

double sketch_pass_cycles(const Job *job, const Schedule *schedule, PlainPass kind, Operand operand,
                          const Extent at[DIM_COUNT]) {
    const bool is_turned = operand == OPERAND_C && dsp_is_transposed(job, schedule, operand);
    const int64_t sides[] = {at[operand_row_dim(operand)].own, at[operand_column_dim(operand)].own};
    if (dsp_operand_memory(schedule, operand) == MEMORY_SCALAR)
        return (double)(sides[0] * sides[1] * dtype_bytes(job->problem->dtype)) / SCALAR_STORE_BYTES;
    return (double)microkernel_pass_cycles(job->machine, kind, job->problem->dtype, sides[is_turned],
                                           sides[!is_turned]);
}

double sketch_exchange_cycles(const Job *job, const Schedule *schedule, const Extent at[DIM_COUNT]) {
    const double *value = job->machine->value;
    const DmaShape shape = {(double)(at[DIM_M].own * at[DIM_N].own * dtype_bytes(job->problem->dtype)),
                            (double)at[DIM_M].own};
    const double tiles = tiles_of(&at[DIM_M]) * tiles_of(&at[DIM_N]) *
                         (double)(at[DIM_BATCH].takers * schedule->value[DSP_KEY_CORES_K]);
    return value[DSP_BARRIER_CYCLES] + value[DSP_DMA_ISSUE_CYCLES] + dma_engine_cycles(job->machine, shape) +
           value[DSP_GSM_LATENCY_CYCLES] +
           greater(tiles * shape.bytes / value[DSP_GSM_BYTES_PER_CYCLE],
                   gsm_port_cycles(job->machine, shape.bytes, tiles));
}
