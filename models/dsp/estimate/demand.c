#include "models/dsp/estimate/demand.h"

#include "base/real.h"
#include "models/dsp/dma.h"
#include "models/dsp/estimate/around.h"

/* One copy statement, over the whole run. */
typedef struct {
    double count;          /* the first core's transfers */
    double link_cycles;    /* of all cores' together, on DDR or GSM */
    double latency_cycles; /* of one */
    double port_cycles;    /* of the first core's, on its port to DDR */
    double engine_cycles;  /* of one */
    double bytes;          /* of all cores' together */
    double first, last;    /* those tiles, against the mean */
    double flows;          /* that share the memory when all cores move a tile */
    bool is_ddr;
} Traffic;

/* The tiles of a dimension that a copy moves: the cluster's if it goes to GSM, whatever loops are around it.
 */
static const Tiles *moved_tiles(const Census *census, int depth, Dim dim, bool is_shared) {
    for (int i = 0; is_shared && i < depth; i++)
        if (census->nest.loops[i].dim == dim && census->nest.loops[i].tier != TIER_SHARED)
            return census->at[i][dim];
    return census->at[depth][dim];
}

/* How often the cluster fetches all of an operand. */
static double fetches(const Census *census, Operand operand, int depth, bool is_collective) {
    const Dim dim = dsp_reuse_dim(operand);
    const Tiles *reusers = census->at[depth][dim];
    if (is_collective)
        return reusers->own;
    for (int i = depth; i < census->nest.loop_count; i++)
        if (census->nest.loops[i].dim == dim && census->nest.loops[i].ways > 1 && operand != OPERAND_C)
            return reusers->own * lesser((double)census->nest.loops[i].ways,
                                         census->at[i + 1][dim]->all / census->at[i][dim]->all);
    return reusers->all;
}

static double shared_bytes_per_cycle(const Census *census, Memory memory, int64_t mode) {
    const double *value = census->job->machine->value;
    const double ports = mode == DMA_BROADCAST ? 1
                                               : (double)ceil_div(census->schedule->value[DSP_KEY_CORES],
                                                                  (int64_t)value[DSP_GSM_PORT_CORES]);
    return lesser(dma_shared_bytes_per_cycle(census->job->machine, memory),
                  ports * value[DSP_GSM_PORT_BYTES_PER_CYCLE]);
}

static inline Traffic traffic_of(const Census *census, Operand operand, DmaHop hop, bool is_write) {
    const Machine *machine = census->job->machine;
    const bool is_stage = hop == DMA_DDR_TO_GSM;
    const int64_t mode = operand == OPERAND_C ? DMA_P2P : census->schedule->value[DSP_KEY_A_DMA + operand];
    const int depth = is_stage ? census->nest.stage_depth[operand] : census->nest.depth[operand];
    const Dim dims[] = {operand_row_dim(operand), operand_column_dim(operand)};
    const Memory memory = operand == OPERAND_C ? MEMORY_GSM : dsp_stage_memory(census->schedule, operand);
    const Tiles *rows = moved_tiles(census, depth, dims[0], is_stage),
                *columns = moved_tiles(census, depth, dims[1], is_stage);
    int64_t lengths[] = {rows->lengths[0], columns->lengths[0]};
    for (int i = 0; mode == DMA_SEGMENT && !is_stage && i < 2; i++)
        lengths[i] =
            min64(lengths[i] * dsp_core_ways(census->schedule, dims[i]), census->nest.extent[dims[i]]);
    const double elements = (double)lengths[0] * (double)lengths[1];
    const double tiles = rows->own * columns->own;
    const double per_mean =
        tiles / (rows->total * columns->total); /* of the first core's tiles, in elements */
    const double transfers = census->at[depth][DIM_BATCH]->all *
                             fetches(census, operand, depth, is_stage || mode == DMA_BROADCAST) *
                             (double)census->nest.extent[dims[0]] * (double)census->nest.extent[dims[1]] *
                             census->at[depth][dims[0]]->own * census->at[depth][dims[1]]->own /
                             (elements * tiles);
    const DmaShape shape = dma_shape(census->job->problem, operand, hop, lengths[0], lengths[1]);
    Traffic traffic = {.count = census_visits(census, depth),
                       .latency_cycles = hop == DMA_GSM_TO_CORE ? dma_shared_latency_cycles(machine, memory)
                                                                : dma_ddr_latency_cycles(machine),
                       .engine_cycles = dma_engine_cycles(machine, shape),
                       .bytes = transfers * shape.bytes,
                       .first = (double)rows->lengths[0] * (double)columns->lengths[0] * per_mean,
                       .last = (double)rows->lengths[rows->kind_count - 1] *
                               (double)columns->lengths[columns->kind_count - 1] * per_mean,
                       .flows =
                           is_stage || mode != DMA_P2P ? 1 : (double)census->schedule->value[DSP_KEY_CORES],
                       .is_ddr = hop != DMA_GSM_TO_CORE};
    traffic.link_cycles = traffic.is_ddr ? traffic.bytes / dma_ddr_bytes_per_cycle(machine) +
                                               transfers * dma_ddr_row_cycles(machine, shape, is_write)
                                         : traffic.bytes / shared_bytes_per_cycle(census, memory, mode);
    if (hop == DMA_DDR_TO_CORE)
        traffic.port_cycles = traffic.count * shape.bytes /
                              (per_mean * elements * machine->value[DSP_DRAM_PORT_BYTES_PER_CYCLE]);
    return traffic;
}

/* `starts` is how often the stream begins with nothing requested ahead. A load is waited for then, and a
 * store when the stream ends. */
static inline void add_stream(const Census *census, const Traffic *traffic, int64_t ahead, double starts,
                              bool is_write, Demand *demand) {
    const double size = is_write ? traffic->last : traffic->first,
                 other_size = is_write ? traffic->first : traffic->last;
    const double unhidden = ahead > 0 && starts < traffic->count ? starts / traffic->count : 1;
    const double unhidden_bytes = ahead > 0 ? lesser(unhidden * size, 1) : 1;
    const double moving = greater(traffic->link_cycles, traffic->port_cycles);
    const double latency = traffic->count * (traffic->engine_cycles + traffic->latency_cycles);
    Waits *waits = traffic->is_ddr ? &demand->ddr_waits : &demand->gsm_waits;
    waits->moving += unhidden_bytes * moving;
    waits->latency += unhidden * latency;
    *(traffic->is_ddr ? &demand->ddr : &demand->gsm) += traffic->link_cycles;
    demand->port += traffic->port_cycles;
    demand->engine += traffic->count * traffic->engine_cycles;
    demand->core += traffic->count * census->job->machine->value[DSP_DMA_ISSUE_CYCLES];
    demand->hidden_latency += (1 - unhidden) * latency / (double)(ahead + 1);
    if (traffic->is_ddr)
        demand->streams[demand->stream_count++] = (Stream){traffic->count,
                                                           traffic->count * (1 - unhidden),
                                                           (double)ahead,
                                                           traffic->flows,
                                                           traffic->link_cycles,
                                                           traffic->link_cycles * (1 - unhidden_bytes),
                                                           ahead > 0 ? lesser(unhidden * other_size, 1) : 1};
}

/* Where one core loads for all, a lone buffer must be known to be free as well as full. */
static double barriers_a_load(int64_t buffers) {
    return buffers > 1 ? 1 : 2;
}

static void add_input(const Census *census, Operand operand, Demand *demand) {
    const int64_t *value = census->schedule->value;
    const int stage_depth = census->nest.stage_depth[operand];
    const double barrier_cycles =
        value[DSP_KEY_CORES] > 1 ? census->job->machine->value[DSP_BARRIER_CYCLES] : 0;
    const Traffic traffic =
        traffic_of(census, operand, stage_depth < 0 ? DMA_DDR_TO_CORE : DMA_GSM_TO_CORE, false);
    add_stream(census, &traffic, value[DSP_KEY_A_BUFFERS + operand] - 1,
               stage_depth < 0 ? 1 : census_visits(census, stage_depth), false, demand);
    if (value[DSP_KEY_A_DMA + operand] != DMA_P2P)
        demand->core += traffic.count * barrier_cycles * barriers_a_load(value[DSP_KEY_A_BUFFERS + operand]);
    if (stage_depth >= 0) {
        const Traffic staging = traffic_of(census, operand, DMA_DDR_TO_GSM, false);
        add_stream(census, &staging, value[DSP_KEY_GSM_BUFFERS] - 1, 1, false, demand);
        demand->core_copies += traffic.link_cycles;
        demand->core += staging.count * barrier_cycles * barriers_a_load(value[DSP_KEY_GSM_BUFFERS]);
        demand->gsm += staging.bytes / dma_shared_bytes_per_cycle(
                                           census->job->machine, dsp_stage_memory(census->schedule, operand));
    }
}

static Traffic stores_of_c(const Census *census) {
    const Machine *machine = census->job->machine;
    const double senders = dsp_sender_count(census->job, &census->nest);
    Traffic stores = traffic_of(census, OPERAND_C, DMA_DDR_TO_CORE, true);
    stores.link_cycles *= senders;
    if (senders > 1) {
        stores.latency_cycles += dma_link_latency_cycles(machine);
        stores.port_cycles =
            greater(stores.port_cycles, (senders - 1) * stores.bytes / dma_link_bytes_per_cycle(machine));
    }
    return stores;
}

static void add_output(const Census *census, Demand *demand) {
    const int64_t slots = census->schedule->value[DSP_KEY_C_BUFFERS];
    const bool splits_k = census->schedule->value[DSP_KEY_CORES_K] > 1;
    const Traffic stores = stores_of_c(census);
    const double passes = census->at[census->nest.pass_depth][DIM_K]->own;
    const double starts = census_visits(census, census->nest.pass_depth);
    const double read_share =
        census->job->problem->beta && dsp_cluster_ways(census->schedule, DIM_K) == 1 ? 1 : 1 - 1 / passes;
    if (read_share > 0) {
        Traffic loads = traffic_of(census, OPERAND_C, DMA_DDR_TO_CORE, false);
        loads.count *= read_share;
        loads.link_cycles *= read_share;
        loads.port_cycles *= read_share;
        add_stream(census, &loads, splits_k ? 0 : min64(slots - 1, 1), starts * read_share, false, demand);
    }
    add_stream(census, &stores, splits_k ? 0 : max64(slots - 1 - (read_share > 0), 0), starts, true, demand);
}

void demand_add_copies(const Census *census, Demand *demand) {
    add_input(census, OPERAND_A, demand);
    add_input(census, OPERAND_B, demand);
    add_output(census, demand);
}
