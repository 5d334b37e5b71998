/* A CU has four SIMDs, each with a vector ALU and a matrix unit. Each clock one SIMD has its turn and issues
 * at most one instruction a wavefront and one of each class; wavefronts that want the same unit get it in the
 * order of asking, and keep it for a run. Two SIMDs share a port to the LDS, and all share its banks and the
 * path from L1. Memory operations end in order, and only s_waitcnt or a full counter waits for them. On some
 * chips their data take the matrix unit's way into and out of the registers, so that it stands still
 * meanwhile.
 *
 * Time is kept to the cycle, but cycles in which nothing can issue are skipped.
 *
 * Ignored: instruction fetch, register bank conflicts, priorities, and wait states between dependent
 * multiplications. Every load takes the same time; misses belong to the workgroup level. */
#include "isa/wavefront/core.h"

#include "base/arith.h"

#include <math.h>

enum {
    HISTORY = 64, /* a power of two above every counter's limit */
    SIMDS_A_PORT = 2,
    WARM_ITERATIONS = 1,
    TIMED_ITERATIONS = 2,
};

#define PARKED INT64_MAX

typedef struct {
    int simd, workgroup;
    int iteration, next, part; /* `part` instructions of the run `next` have been issued */
    int64_t now;               /* its first turn at which `next` may issue */
    int64_t vector_from;       /* when its last matrix instruction leaves the vector ALU */
    int64_t timed_from;        /* when its warming up ended */
    unsigned issued[WAVE_COUNTER_COUNT];
    int64_t ends[WAVE_COUNTER_COUNT][HISTORY]; /* of its latest memory operations */
} Wavefront;

typedef struct {
    const WaveLoop *loop;
    const CuTiming *timing;
    int wavefronts_each, unfinished;
    Wavefront wavefronts[CU_MOST_WAVEFRONTS];
    int64_t queue[CU_MOST_WAVEFRONTS]; /* each wavefront's time and number in one, or PARKED at a barrier */
    int arrived[CU_MOST_WAVEFRONTS];   /* at each workgroup's barrier */
    int64_t free_at[CU_UNIT_COUNT][CU_SIMDS];
    double owed_cycles[CU_SIMDS]; /* to transfers, by each matrix unit: less than a whole one */
    double iterations_per_cycle;  /* summed over the wavefronts that have finished */
    CuRun run;
} Cu;

static int registers_moved(const WaveInstruction *access) {
    return (access->lane_bytes + WAVE_REGISTER_BYTES - 1) / WAVE_REGISTER_BYTES;
}

static int port_cycles(const CuTiming *timing, const WaveInstruction *access) {
    /* A lane sends whole registers, and a store sends its address the same way first. */
    const int registers = registers_moved(access) + (access->opcode == WAVE_LDS_WRITE);
    return (registers * WAVE_REGISTER_BYTES * WAVE_LANES + timing->lds_port_bytes - 1) /
           timing->lds_port_bytes;
}

/* The SIMD's first turn at or after a cycle. */
static int64_t turn_from(int64_t cycle, int simd) {
    return cycle + (int64_t)((uint64_t)(simd - cycle) % CU_TURN_CYCLES);
}

/* Takes a unit from `cycle` or as soon after as it is free, and returns when it is given back. */
static int64_t occupy(int64_t *free_at, int64_t cycle, int64_t cycles) {
    *free_at = max64(*free_at, cycle) + cycles;
    return *free_at;
}

/* Moves the wavefront on to its first turn with at most `outstanding` operations under way. */
static void await(Wavefront *wavefront, WaveCounter counter, int outstanding) {
    const unsigned last = wavefront->issued[counter] - 1U - (unsigned)outstanding;
    wavefront->now =
        turn_from(max64(wavefront->now, wavefront->ends[counter][last % HISTORY]), wavefront->simd);
}

static void issue_alu(Cu *cu, Wavefront *wavefront, CuUnit unit, int repeat, int cycles_each) {
    const int64_t start = unit == CU_VECTOR ? max64(wavefront->now, wavefront->vector_from) : wavefront->now;
    const int64_t end = occupy(&cu->free_at[unit][wavefront->simd], start, (int64_t)repeat * cycles_each);
    wavefront->now = end - cycles_each + CU_TURN_CYCLES;
}

static void issue_matrix(Cu *cu, Wavefront *wavefront, int repeat) {
    const CuTiming *timing = cu->timing;
    int64_t *vector = &cu->free_at[CU_VECTOR][wavefront->simd];
    int64_t *matrix = &cu->free_at[CU_MATRIX][wavefront->simd];
    const int64_t start = max64(wavefront->now, *vector);
    const int64_t last_issue =
        occupy(matrix, start, (int64_t)repeat * timing->multiply_cycles) - timing->multiply_cycles;
    /* Other wavefronts may use the vector ALU between the run's instructions, so only its share is taken. */
    *vector = start + (int64_t)repeat * timing->matrix_issue_cycles;
    wavefront->vector_from = last_issue + timing->matrix_issue_cycles;
    wavefront->now = last_issue + CU_TURN_CYCLES;
}

static void hold_matrix_unit(Cu *cu, int simd, int64_t now, double transfer_cycles) {
    double *owed = &cu->owed_cycles[simd];
    *owed += transfer_cycles;
    const int64_t cycles = (int64_t)*owed;
    *owed -= (double)cycles;
    if (cycles > 0)
        occupy(&cu->free_at[CU_MATRIX][simd], now, cycles);
}

/* The accesses of a run join the queues together, as far as the counter has room for them. */
static void issue_memory(Cu *cu, Wavefront *wavefront, const WaveInstruction *run) {
    const bool through_l1 = run->opcode != WAVE_LDS_READ && run->opcode != WAVE_LDS_WRITE;
    const WaveCounter counter = through_l1 ? WAVE_VMCNT : WAVE_LGKMCNT;
    const int limit = wave_counter_limit(counter);
    const int latency_cycles = through_l1 ? cu->timing->load_latency_cycles : cu->timing->lds_latency_cycles;
    const int passes = through_l1 && cu->timing->loads_are_in_time ? 0 : run->passes;
    const int transfer_cycles = through_l1 ? 0 : port_cycles(cu->timing, run);
    /* A store holds its wavefront while the data leaves the registers. */
    const int held_cycles = run->opcode == WAVE_LDS_WRITE ? transfer_cycles : CU_TURN_CYCLES;
    const double matrix_cycles = registers_moved(run) * cu->timing->transfer_cycles;
    const int simd = wavefront->simd;
    int64_t *port = &cu->free_at[CU_LDS_PORT][simd / SIMDS_A_PORT];
    int64_t *memory = &cu->free_at[through_l1 ? CU_L1 : CU_LDS_BANKS][0];
    int64_t *ends = wavefront->ends[counter];
    const int64_t queued = wavefront->now;
    for (; wavefront->part < run->repeat; wavefront->part++) {
        const int64_t now = turn_from(wavefront->now, simd);
        if (ends[(wavefront->issued[counter] - (unsigned)limit) % HISTORY] > now) {
            await(wavefront, counter, limit - 1);
            return;
        }
        const int64_t sent = through_l1 ? 0 : occupy(port, queued, transfer_cycles);
        const int64_t served = occupy(memory, queued, passes);
        const int64_t soonest = now + max64(transfer_cycles, passes);
        ends[wavefront->issued[counter]++ % HISTORY] = max64(max64(sent, served), soonest) + latency_cycles;
        if (matrix_cycles > 0)
            hold_matrix_unit(cu, simd, now, matrix_cycles);
        wavefront->now = now + held_cycles;
    }
    wavefront->part = 0;
    wavefront->next++;
}

static void enqueue(Cu *cu, int index) {
    Wavefront *wavefront = &cu->wavefronts[index];
    wavefront->now = turn_from(wavefront->now, wavefront->simd);
    cu->queue[index] = wavefront->now * CU_MOST_WAVEFRONTS + index;
}

static void account(Cu *cu, int index, CuState state, int64_t cycles) {
    const int iteration = cu->wavefronts[0].iteration - WARM_ITERATIONS;
    if (index == 0 && iteration >= 0 && iteration < TIMED_ITERATIONS)
        cu->run.state_cycles[state] += (double)cycles / TIMED_ITERATIONS;
}

static void arrive(Cu *cu, int index) {
    const int workgroup = cu->wavefronts[index].workgroup;
    cu->queue[index] = PARKED;
    if (++cu->arrived[workgroup] < cu->wavefronts_each)
        return;
    cu->arrived[workgroup] = 0;
    /* Wavefronts are run in the order of their times, so this one is the last to arrive. */
    const int64_t release = cu->wavefronts[index].now + max64(cu->timing->barrier_cycles, CU_TURN_CYCLES);
    for (int i = workgroup * cu->wavefronts_each; i < (workgroup + 1) * cu->wavefronts_each; i++) {
        const int64_t arrival = cu->wavefronts[i].now;
        cu->wavefronts[i].now = release;
        enqueue(cu, i);
        account(cu, i, CU_IN_BARRIER, cu->wavefronts[i].now - arrival);
    }
}

static void end_iteration(Cu *cu, Wavefront *wavefront) {
    wavefront->next = 0;
    wavefront->iteration++;
    if (wavefront->iteration == WARM_ITERATIONS)
        wavefront->timed_from = wavefront->now;
    if (wavefront->iteration == WARM_ITERATIONS + TIMED_ITERATIONS) {
        cu->iterations_per_cycle += TIMED_ITERATIONS / (double)(wavefront->now - wavefront->timed_from);
        cu->run.slowest_cycles =
            fmax(cu->run.slowest_cycles, (double)(wavefront->now - wavefront->timed_from) / TIMED_ITERATIONS);
        cu->unfinished--;
    }
}

/* Returns what the time that it takes counts as. */
static CuState issue(Cu *cu, Wavefront *wavefront) {
    const WaveInstruction *run = &cu->loop->instructions[wavefront->next];
    CuState state = CU_IN_OTHER;
    switch (run->opcode) {
    case WAVE_LDS_READ:
    case WAVE_LDS_WRITE:
    case WAVE_LOAD_HIT:
    case WAVE_STORE:
    case WAVE_LOAD: issue_memory(cu, wavefront, run); return state;
    case WAVE_FMA:
        issue_alu(cu, wavefront, CU_VECTOR, run->repeat, cu->timing->multiply_cycles);
        state = CU_IN_MULTIPLY;
        break;
    case WAVE_MFMA:
        issue_matrix(cu, wavefront, run->repeat);
        state = CU_IN_MULTIPLY;
        break;
    case WAVE_PACK:
    case WAVE_VECTOR: issue_alu(cu, wavefront, CU_VECTOR, run->repeat, CU_TURN_CYCLES); break;
    case WAVE_MATH:
    case WAVE_SPECIAL: issue_alu(cu, wavefront, CU_VECTOR, run->repeat, run->cycles); break;
    case WAVE_SCALAR: issue_alu(cu, wavefront, CU_SCALAR, run->repeat, CU_TURN_CYCLES); break;
    case WAVE_WAIT:
        wavefront->now += CU_TURN_CYCLES;
        await(wavefront, run->counter, run->outstanding);
        state = (CuState)run->counter;
        break;
    case WAVE_BRANCH: wavefront->now += max64(cu->timing->branch_cycles, CU_TURN_CYCLES); break;
    case WAVE_BARRIER:
    case WAVE_OPCODE_COUNT: break;
    }
    wavefront->next++;
    return state;
}

/* Issues the wavefront's next run, and any waits after it: they concern no other wavefront. */
static void step(Cu *cu, int index) {
    Wavefront *wavefront = &cu->wavefronts[index];
    const WaveInstruction *instructions = cu->loop->instructions;
    if (instructions[wavefront->next].opcode == WAVE_BARRIER) {
        wavefront->next++;
        arrive(cu, index);
        return;
    }
    do {
        const int64_t before = wavefront->now;
        const CuState state = issue(cu, wavefront);
        wavefront->now = turn_from(wavefront->now, wavefront->simd);
        account(cu, index, state, wavefront->now - before);
        if (wavefront->next == cu->loop->count)
            end_iteration(cu, wavefront);
    } while (instructions[wavefront->next].opcode == WAVE_WAIT);
    enqueue(cu, index);
}

CuRun cu_run(const WaveLoop *loop, const CuTiming *timing, int workgroups, int wavefronts_each,
             int64_t stagger_cycles) {
    const int count = workgroups * wavefronts_each;
    Cu cu = {loop, timing, wavefronts_each, .unfinished = count};
    for (int i = 0; i < count; i++) {
        Wavefront *wavefront = &cu.wavefronts[i];
        wavefront->simd = i % CU_SIMDS;
        wavefront->workgroup = i / wavefronts_each;
        wavefront->now = wavefront->workgroup * stagger_cycles;
        enqueue(&cu, i);
    }
    /* Wavefronts that have been timed run on, so that the others keep their rivals. */
    while (cu.unfinished > 0) {
        int64_t first = cu.queue[0];
        for (int i = 1; i < count; i++)
            first = min64(first, cu.queue[i]);
        step(&cu, (int)((uint64_t)first % CU_MOST_WAVEFRONTS));
    }
    cu.run.step_cycles = wavefronts_each / cu.iterations_per_cycle;
    return cu.run;
}

void cu_unit_loads(const WaveLoop *loop, const CuTiming *timing, double cycles[CU_UNIT_COUNT]) {
    for (int unit = 0; unit < CU_UNIT_COUNT; unit++)
        cycles[unit] = 0;
    double moved = 0; /* scaled only at the end, so that no order of the runs rounds differently */
    for (int i = 0; i < loop->count; i++) {
        const WaveInstruction *run = &loop->instructions[i];
        const double a_simd = (double)run->repeat / CU_SIMDS;
        moved += a_simd * registers_moved(run);
        switch (run->opcode) {
        case WAVE_FMA: cycles[CU_VECTOR] += a_simd * timing->multiply_cycles; break;
        case WAVE_MFMA:
            cycles[CU_MATRIX] += a_simd * timing->multiply_cycles;
            cycles[CU_VECTOR] += a_simd * timing->matrix_issue_cycles;
            break;
        case WAVE_PACK:
        case WAVE_VECTOR: cycles[CU_VECTOR] += a_simd * CU_TURN_CYCLES; break;
        case WAVE_MATH:
        case WAVE_SPECIAL: cycles[CU_VECTOR] += a_simd * run->cycles; break;
        case WAVE_SCALAR: cycles[CU_SCALAR] += a_simd * CU_TURN_CYCLES; break;
        case WAVE_LDS_READ:
        case WAVE_LDS_WRITE:
            cycles[CU_LDS_BANKS] += (double)run->repeat * run->passes;
            cycles[CU_LDS_PORT] += a_simd * SIMDS_A_PORT * port_cycles(timing, run);
            break;
        case WAVE_LOAD_HIT:
        case WAVE_STORE:
        case WAVE_LOAD: cycles[CU_L1] += (double)run->repeat * run->passes; break;
        default: break;
        }
    }
    cycles[CU_MATRIX] += moved * timing->transfer_cycles;
}

int64_t cu_issue_cycles(const WaveLoop *loop, const CuTiming *timing) {
    int64_t cycles = 0;
    for (int i = 0; i < loop->count; i++) {
        const WaveInstruction *run = &loop->instructions[i];
        const int each = run->opcode == WAVE_LDS_WRITE ? port_cycles(timing, run)
                         : run->opcode == WAVE_BARRIER ? timing->barrier_cycles
                         : run->opcode == WAVE_BRANCH  ? timing->branch_cycles
                                                       : CU_TURN_CYCLES;
        cycles += (int64_t)run->repeat * each;
    }
    return cycles;
}
