/* One block on one core, with its data always in time: what `kernel` shows. */
#include "base/arith.h"
#include "models/gpu/block.h"
#include "models/gpu/constraints.h"

#include <inttypes.h>

static bool pin(Schedule *schedule, int key, int64_t size, Error *error) {
    if (!key_check(&gpu_schedule_keys[key], (double)size, error))
        return false;
    if (schedule->value[key] != SCHEDULE_UNSET && schedule->value[key] != size)
        return error_set(error, ERROR_INPUT, "the tile gives %s=%" PRId64 "; the schedule gives %" PRId64,
                         gpu_schedule_keys[key].name, size, schedule->value[key]);
    schedule->value[key] = size;
    return true;
}

/* The tile's K is one step, unless the schedule gives a step or no step that deep is legal. */
static bool resolve(const Job *job, Schedule *schedule, Error *error) {
    if (!gpu_accepts(job, error) || !pin(schedule, GPU_TILE_M, job->problem->m, error) ||
        !pin(schedule, GPU_TILE_N, job->problem->n, error))
        return false;
    Schedule whole = *schedule;
    if (whole.value[GPU_TILE_K] == SCHEDULE_UNSET && pin(&whole, GPU_TILE_K, job->problem->k, NULL)) {
        gpu_complete(job, &whole);
        if (gpu_is_legal(job, &whole, NULL))
            *schedule = whole;
    }
    gpu_complete(job, schedule);
    return gpu_is_legal(job, schedule, error);
}

static void list_phases(const GpuTiming *timing, int64_t steps, int resident, Text *text) {
    text_printf(text, "\ncycles          alone  core's time with %d resident\n", resident);
    text_printf(text, "set-up       %8.0f\n", timing->setup_cycles);
    text_printf(text, "K step       %8.0f  %8.0f   (%" PRId64 " of them)\n",
                timing->fetch_cycles + timing->stash_cycles + timing->multiply_cycles,
                timing->step_unit_cycles, steps);
    text_printf(text, "  fetch      %8.0f\n", timing->fetch_cycles);
    text_printf(text, "  stash      %8.0f\n", timing->stash_cycles);
    text_printf(text, "  multiply   %8.0f\n", timing->multiply_cycles);
    text_printf(text, "epilogue     %8.0f  %8.0f\n\n", timing->epilogue_cycles, timing->epilogue_unit_cycles);
}

bool gpu_kernel(const Job *job, const Schedule *given, KernelReport *report, Error *error) {
    const Machine *machine = job->machine;
    Schedule schedule = *given;
    if (!resolve(job, &schedule, error))
        return false;
    const GpuBlock block = gpu_block(job, &schedule);
    const GpuOccupancy occupancy = gpu_occupancy(machine, &block);
    GpuKernelTiming timed;
    if (!gpu_time(machine, &block, occupancy.blocks, &timed, error))
        return false;
    const GpuTiming timing = timed.timing;
    const int64_t steps = ceil_div(job->problem->k, block.tile_k);
    const bool has_producer = block.kernel == GPU_SPECIALIZED;
    const double step_cycles =
        (has_producer ? 0 : timing.fetch_cycles) + timing.stash_cycles + timing.multiply_cycles;
    report->cycles =
        (int64_t)(timing.setup_cycles + (double)steps * step_cycles + timing.epilogue_cycles + 0.5);
    const double peak_fmas = gpu_peak_gflops(job) * 1e3 / 2 / machine->value[MACHINE_CORES] /
                             machine->value[MACHINE_CLOCK_MHZ] * (double)report->cycles;
    report->peak_fraction = (double)(block.tile_m * block.tile_n) * (double)job->problem->k / peak_fmas;
    Text *text = &report->listing;
    text_printf(text,
                "%s kernel with %s: %" PRId64 "x%" PRId64 "x%" PRId64 " a step, %" PRId64 " warps, %" PRId64
                " stages\n",
                gpu_schedule_keys[GPU_KERNEL].words[block.kernel],
                gpu_schedule_keys[GPU_INSTRUCTION].words[block.instruction], block.tile_m, block.tile_n,
                block.tile_k, block.warps, block.stages);
    text_printf(text,
                "%" PRId64 " registers a thread, %" PRId64
                " bytes of shared memory; %d resident, limited by %s\n",
                occupancy.registers, occupancy.shared_bytes, occupancy.blocks, occupancy.limit);
    list_phases(&timing, steps, occupancy.blocks, text);
    gpu_core(machine)->describe(machine, &block, occupancy.blocks, text);
    return !text->failed || error_out_of_memory(error);
}
