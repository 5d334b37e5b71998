/* The quick estimate: each resource's demand, and a guess at the stalls. No result comes from here. */
#include "base/real.h"
#include "models/dsp/dma.h"
#include "models/dsp/dsp.h"
#include "models/dsp/estimate/around.h"
#include "models/dsp/estimate/demand.h"

static double pass_cycles(const Census *census, PlainPass kind, Operand operand) {
    const Tiles *const *at = census->at[census->nest.depth[operand]];
    const bool is_turned = operand == OPERAND_C && dsp_is_transposed(census->job, census->schedule, operand);
    const int64_t sides[] = {at[operand_row_dim(operand)]->lengths[0],
                             at[operand_column_dim(operand)]->lengths[0]};
    return census_visits(census, census->nest.depth[operand]) *
           (double)microkernel_pass_cycles(census->job->machine, kind, census->job->problem->dtype,
                                           sides[is_turned], sides[!is_turned]);
}

static double on_chip_cycles(const Census *census) {
    const Machine *machine = census->job->machine;
    const int64_t *value = census->schedule->value;
    double cycles = census->job->problem->beta ? 0
                                               : pass_cycles(census, PLAIN_CLEAR, OPERAND_C) /
                                                     census->at[census->nest.pass_depth][DIM_K]->own;
    for (Operand operand = OPERAND_A; operand < OPERAND_COUNT; operand++)
        if (dsp_is_transposed(census->job, census->schedule, operand))
            cycles +=
                pass_cycles(census, PLAIN_TRANSPOSE, operand) *
                (1 + (operand == OPERAND_C && (census->job->problem->beta || census->nest.pass_depth > 0)));
    if (value[DSP_KEY_CORES_K] > 1) {
        const double bytes = 2 * (double)dsp_slot_bytes(census->job, census->schedule, OPERAND_C) *
                             (double)value[DSP_KEY_CORES];
        const double waits = machine->value[DSP_BARRIER_CYCLES] + machine->value[DSP_GSM_LATENCY_CYCLES] +
                             machine->value[DSP_DMA_ISSUE_CYCLES] +
                             (double)value[DSP_KEY_MA] * machine->value[DSP_DMA_ROW_CYCLES];
        cycles += pass_cycles(census, PLAIN_ADD, OPERAND_C) +
                  census_visits(census, census->nest.depth[OPERAND_C]) *
                      (2 * waits + bytes / machine->value[DSP_GSM_BYTES_PER_CYCLE]);
    }
    return cycles;
}

/* DDR is shared by flows, so while all cores move a tile of C, an input that comes in smaller tiles and by
 * fewer flows starves. The core, which is otherwise busy for `busy` cycles, waits once it has used up what
 * was buffered. */
static double starved_cycles(const Demand *demand, const Stream *burst, double busy) {
    double link_cycles = 0, flows = 0, buffered = 1;
    for (const Stream *input = demand->streams; input < demand->streams + INPUT_STREAMS; input++) {
        if (input->count <= 1.01 * burst->count)
            continue;
        link_cycles += input->link_cycles;
        flows += input->flows;
        buffered = lesser(buffered, input->ahead / input->count);
    }
    if (flows == 0)
        return 0;
    const double lost = burst->hidden_cycles * (1 + flows / burst->flows * (1 - busy / link_cycles));
    return greater(0, lost - 0.22 * burst->hidden_count * buffered * busy);
}

/* DDR rests while the core works on an input's last tile, and until it has made the first tile of C, unless
 * other streams keep it going. */
static double resting_cycles(const Demand *demand, double busy) {
    const Stream *streams = demand->streams, *stores = &streams[demand->stream_count - 1];
    double loading = 0, most = 0;
    for (const Stream *load = streams; load < stores; load++)
        loading += load->hidden_cycles;
    for (const Stream *input = streams; input < streams + INPUT_STREAMS; input++) {
        double others = -input->hidden_cycles;
        for (const Stream *other = streams; other <= stores; other++)
            others += other->count > 1.01 * input->count ? 1.1 * other->link_cycles : other->hidden_cycles;
        most = greater(most, input->resting * (busy - others));
    }
    return greater(most, stores->resting * (busy - 1.5 * loading));
}

/* A little above the largest, since overlap is never perfect when two things are nearly as slow. */
static double soft_maximum(const double *values, int count) {
    double most = 0, sum = 0;
    for (int i = 0; i < count; i++)
        most = greater(most, values[i]);
    for (int i = 0; i < count; i++) {
        double power = values[i] * (1 / most);
        for (int squaring = 0; squaring < 4; squaring++)
            power *= power;
        sum += power;
    }
    return most * sqrt(sqrt(sqrt(sqrt(sum))));
}

/* Each resource's own work, and the waits in which it rests. The shares of those were fitted to simulations
 * of good schedules. */
static double nest_cycles(const Job *job, const Schedule *schedule) {
    Census census;
    census_take(job, schedule, &census);
    Demand demand = {.core = census_compute_cycles(&census, false)};
    demand_add_copies(&census, &demand);
    const Waits ddr = demand.ddr_waits, gsm = demand.gsm_waits;
    const double core = demand.core + on_chip_cycles(&census);
    const double last_slice = (core + demand.core_copies) / census_visits(&census, census.nest.loop_count);
    const double pace = greater(core + gsm.moving + gsm.latency, demand.core_copies);
    double starved = 0;
    for (int i = INPUT_STREAMS; i < demand.stream_count; i++)
        starved += starved_cycles(&demand, &demand.streams[i], pace);
    const double busy[] = {core + gsm.moving + 0.9 * (ddr.moving + gsm.latency + starved) + ddr.latency,
                           demand.ddr + 1.4 * ddr.latency + 0.1 * gsm.moving + 0.16 * last_slice +
                               0.7 * resting_cycles(&demand, pace),
                           demand.port + 0.8 * ddr.moving + 1.8 * ddr.latency,
                           demand.gsm + 0.7 * (ddr.moving + starved) + gsm.latency + 1.7 * ddr.latency,
                           demand.engine / job->machine->value[DSP_DMA_ENGINES]};
    return soft_maximum(busy, COUNT_OF(busy)) + 0.4 * demand.hidden_latency +
           dsp_cycles_around(job, schedule, &census.nest);
}

double dsp_estimate_us(const Job *job, const Schedule *schedule) {
    Problem average;
    double us_a_cycle = 0;
    const Job even = dsp_even_job(job, schedule, &average, &us_a_cycle);
    return us_a_cycle * nest_cycles(&even, schedule) + dsp_further_launch_us(job, schedule);
}
