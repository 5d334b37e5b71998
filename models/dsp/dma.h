/* What a 2-D transfer asks of the memories. Pricing and the tuner's estimates share it. */
#ifndef MODELS_DSP_DMA_H
#define MODELS_DSP_DMA_H

#include "base/real.h"
#include "models/dsp/footprint.h"

typedef struct {
    double bytes;
    double rows; /* separate runs of addresses */
} DmaShape;

typedef enum {
    DMA_DDR_TO_CORE, /* or back */
    DMA_DDR_TO_GSM,  /* here and below, HBSM may stand in for GSM */
    DMA_GSM_TO_CORE, /* or back */
} DmaHop;

/* `rows` and `columns` are in the product's coordinates, however the operand is stored. */
DmaShape dma_shape(const Problem *problem, Operand operand, DmaHop hop, int64_t rows, int64_t columns);

/* Likewise for a copy's tile of any tensor, in any trace. */
DmaShape dma_tile_shape(const Problem *problem, const Trace *trace, const Statement *copy, DmaHop hop,
                        const Tile *tile);

static inline double dma_ddr_bytes_per_cycle(const Machine *machine) {
    return 1000 * machine->value[MACHINE_DRAM_GB_PER_S] / machine->value[MACHINE_CLOCK_MHZ];
}

/* The time that DDR loses between the transfer's rows. No port sees it. */
static inline double dma_ddr_row_cycles(const Machine *machine, DmaShape shape, bool is_write) {
    const double row_ns = machine->value[is_write ? DSP_DRAM_WRITE_ROW_NS : DSP_DRAM_READ_ROW_NS];
    const double page_bytes = machine->value[DSP_DRAM_PAGE_BYTES];
    const double runs = page_bytes > 0 ? greater(shape.rows, shape.bytes / page_bytes) : shape.rows;
    return runs * row_ns * machine->value[MACHINE_CLOCK_MHZ] / 1000;
}

/* For how long the transfer holds an engine. Its latency follows. */
static inline double dma_engine_cycles(const Machine *machine, DmaShape shape) {
    return machine->value[DSP_DMA_SETUP_CYCLES] + shape.rows * machine->value[DSP_DMA_ROW_CYCLES];
}

static inline double dma_ddr_latency_cycles(const Machine *machine) {
    return machine->value[DSP_DRAM_LATENCY_NS] * machine->value[MACHINE_CLOCK_MHZ] / 1000;
}

/* Of GSM or HBSM. */
static inline double dma_shared_latency_cycles(const Machine *machine, Memory memory) {
    return machine->value[memory == MEMORY_HBSM ? DSP_HBSM_LATENCY_CYCLES : DSP_GSM_LATENCY_CYCLES];
}

static inline double dma_shared_bytes_per_cycle(const Machine *machine, Memory memory) {
    return machine->value[memory == MEMORY_HBSM ? DSP_HBSM_BYTES_PER_CYCLE : DSP_GSM_BYTES_PER_CYCLE];
}

double dma_link_bytes_per_cycle(const Machine *machine);
double dma_link_latency_cycles(const Machine *machine);
/* Until all cores of the chip know that all have ended what they were doing. */
double dma_meeting_cycles(const Machine *machine);

#endif
