/* Register allocation and modulo scheduling of a kernel's step.
 *
 * Every operand has one register. That is enough to overlap steps, because a load leaves its register alone
 * until it lands: it is timed to land after the last use of the old value and by the first use of the new
 * one. The multiply-adds are spread evenly over the interval, row by row, and the loads are fitted into
 * those windows; if they do not fit, the interval grows. */
#include "models/dsp/vliw/generator.h"

#include "base/arith.h"

#include <string.h>

/* With two cycles for each multiply-add, every load fits. */
enum { MOST_INTERVAL_CYCLES = 2 * VLIW_MOST_VECTOR_REGISTERS, WORD_BYTES = 8, BROADCAST_SCALARS = 32 };

typedef struct {
    const VliwCore *core;
    const Allocation *allocation;
    int64_t depth;
    Step *step;
    uint8_t loads[MOST_INTERVAL_CYCLES]; /* the modulo reservation table, by landing cycle */
} Scheduler;

static bool needs_split(const MicroKernel *kernel) {
    return kernel->kind == MICRO_OUTER && dtype_bytes(kernel->dtype) < WORD_BYTES;
}

int64_t registers_needed(const MicroKernel *kernel, int64_t vector_bytes) {
    const bool is_dot = kernel->kind == MICRO_DOT;
    const int64_t columns =
        is_dot ? kernel->nr : ceil_div(kernel->nr, vector_bytes / dtype_bytes(kernel->dtype));
    const int64_t needed = saturating_mul(kernel->mr, columns) + kernel->mr + columns + needs_split(kernel);
    return is_dot ? max64(needed, REDUCTION_REGISTERS) : needed;
}

Allocation allocate_registers(const VliwCore *core, const MicroKernel *kernel) {
    const bool is_dot = kernel->kind == MICRO_DOT;
    Allocation allocation = {.kind = kernel->kind,
                             .element_bytes = dtype_bytes(kernel->dtype),
                             .nr = (int)kernel->nr,
                             .rows = (int)kernel->mr,
                             .registers = (int)registers_needed(kernel, core->vector_bytes)};
    allocation.lanes = core->vector_bytes / allocation.element_bytes;
    allocation.step_depth = is_dot ? allocation.lanes : 1;
    allocation.columns = is_dot ? allocation.nr : (int)ceil_div(allocation.nr, allocation.lanes);
    allocation.first_b = allocation.rows * allocation.columns;
    allocation.first_a = allocation.first_b + allocation.columns;
    allocation.staging = needs_split(kernel) ? allocation.first_a + allocation.rows : VLIW_NONE;
    return allocation;
}

VliwInstruction row_access(const Allocation *allocation, VliwOpcode opcode, int first_register, int pointer,
                           int row, int column) {
    const int64_t skipped = (int64_t)column * allocation->lanes;
    const int64_t offset_bytes = ((int64_t)row * allocation->nr + skipped) * allocation->element_bytes;
    const int number = first_register + row * allocation->columns + column;
    VliwInstruction access = opcode == VLIW_LOAD
                                 ? vliw_instruction(opcode, number, VLIW_NONE, pointer, offset_bytes)
                                 : vliw_instruction(opcode, VLIW_NONE, number, pointer, offset_bytes);
    access.width = column + 1 < allocation->columns ? 2 : 1;
    access.elements = (int)min64(allocation->nr - skipped, (int64_t)access.width * allocation->lanes);
    return access;
}

static int fma_cycle(const Scheduler *scheduler, int row, int column) {
    const Allocation *allocation = scheduler->allocation;
    return (row * allocation->columns + column) * scheduler->step->interval_cycles / allocation->first_b;
}

/* Returns the cycle at which it issues. */
static int add_landing_at(const Scheduler *scheduler, VliwInstruction instruction, int cycle) {
    instruction.packet = cycle - scheduler->core->latency_cycles[instruction.opcode];
    scheduler->step->instructions[scheduler->step->count++] = instruction;
    return instruction.packet;
}

static bool fit_load(Scheduler *scheduler, VliwInstruction load, int first_use, int last_use) {
    const int interval = scheduler->step->interval_cycles;
    for (int cycle = first_use; cycle > last_use - interval; cycle--) {
        uint8_t *used = &scheduler->loads[(cycle + interval) % interval];
        if (*used < scheduler->core->slots[VLIW_VLS]) {
            (*used)++;
            add_landing_at(scheduler, load, cycle);
            return true;
        }
    }
    return false;
}

static int64_t row_offset_bytes(const Scheduler *scheduler, int row) {
    return row * scheduler->depth * scheduler->allocation->element_bytes;
}

static VliwInstruction load_along_k(const Scheduler *scheduler, int first_register, int pointer, int row) {
    VliwInstruction load = vliw_instruction(VLIW_LOAD, first_register + row, VLIW_NONE, pointer,
                                            row_offset_bytes(scheduler, row));
    load.elements = scheduler->allocation->lanes;
    return load;
}

static bool load_b(Scheduler *scheduler) {
    const Allocation *allocation = scheduler->allocation;
    const bool is_dot = allocation->kind == MICRO_DOT;
    const int width = is_dot ? 1 : 2;
    for (int column = (allocation->columns - 1) / width * width; column >= 0; column -= width) {
        const VliwInstruction load =
            is_dot ? load_along_k(scheduler, allocation->first_b, POINTER_B, column)
                   : row_access(allocation, VLIW_LOAD, allocation->first_b, POINTER_B, 0, column);
        if (!fit_load(scheduler, load, fma_cycle(scheduler, 0, column),
                      fma_cycle(scheduler, allocation->rows - 1, column + load.width - 1)))
            return false;
    }
    return true;
}

static bool load_a(Scheduler *scheduler) {
    const Allocation *allocation = scheduler->allocation;
    for (int row = allocation->rows - 1; row >= 0; row--) {
        if (!fit_load(scheduler, load_along_k(scheduler, allocation->first_a, POINTER_A, row),
                      fma_cycle(scheduler, row, 0), fma_cycle(scheduler, row, allocation->columns - 1)))
            return false;
    }
    return true;
}

/* The operand that is in use for longer has the narrower windows, and gets first choice. */
static bool fit_loads(Scheduler *scheduler) {
    if (scheduler->allocation->kind == MICRO_OUTER)
        return load_b(scheduler);
    if (scheduler->allocation->rows == 1)
        return load_a(scheduler) && load_b(scheduler);
    return load_b(scheduler) && load_a(scheduler);
}

/* Each link of the chain lands just as the next one reads it. Rows start in different cycles, so the chains
 * never want the same slot. */
static void broadcast_a(const Scheduler *scheduler) {
    const Allocation *allocation = scheduler->allocation;
    for (int row = 0; row < allocation->rows; row++) {
        const int scalar = FIRST_FREE_SCALAR + row % BROADCAST_SCALARS;
        int vector = allocation->first_a + row;
        int cycle = fma_cycle(scheduler, row, 0);
        if (allocation->staging != VLIW_NONE) {
            cycle = add_landing_at(
                scheduler, vliw_instruction(VLIW_SPLIT, vector, allocation->staging, VLIW_NONE, 0), cycle);
            vector = allocation->staging;
        }
        cycle =
            add_landing_at(scheduler, vliw_instruction(VLIW_BROADCAST, vector, scalar, VLIW_NONE, 0), cycle);
        add_landing_at(scheduler,
                       vliw_instruction(VLIW_SCALAR_LOAD, scalar, VLIW_NONE, POINTER_A,
                                        row_offset_bytes(scheduler, row)),
                       cycle);
    }
}

static void add_fmas(const Scheduler *scheduler) {
    const Allocation *allocation = scheduler->allocation;
    for (int row = 0; row < allocation->rows; row++) {
        for (int column = 0; column < allocation->columns; column++) {
            VliwInstruction *fma = &scheduler->step->instructions[scheduler->step->count++];
            *fma = vliw_instruction(VLIW_FMA, row * allocation->columns + column, allocation->first_a + row,
                                    allocation->first_b + column, 0);
            fma->packet = fma_cycle(scheduler, row, column);
        }
    }
}

static int least_interval_cycles(const VliwCore *core, const Allocation *allocation) {
    const int64_t by_fmas =
        max64(ceil_div(allocation->first_b, core->slots[VLIW_VMAC]), core->latency_cycles[VLIW_FMA]);
    if (allocation->kind == MICRO_DOT)
        return (int)max64(by_fmas, ceil_div(allocation->rows + allocation->columns, core->slots[VLIW_VLS]));
    return (int)max64(by_fmas, allocation->rows);
}

void schedule_step(const VliwCore *core, const Allocation *allocation, int64_t depth, Step *step) {
    Scheduler scheduler = {.core = core, .allocation = allocation, .depth = depth, .step = step};
    for (step->interval_cycles = least_interval_cycles(core, allocation);; step->interval_cycles++) {
        step->count = 0;
        memset(scheduler.loads, 0, (size_t)step->interval_cycles);
        if (fit_loads(&scheduler))
            break;
    }
    if (allocation->kind == MICRO_OUTER)
        broadcast_a(&scheduler);
    add_fmas(&scheduler);
}
