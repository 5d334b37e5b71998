/* Runs warps on their schedulers. Time moves from one issue to the next, and a run of like instructions is
 * issued in one go, as a scheduler that stays with its warp does. */
#include "isa/warp/warp.h"

#include "base/arith.h"

#include <math.h>

/* A short program needs several passes before its mean settles. */
enum { LEAST_MEASURED_ISSUES = 256 };

/* The pipes of all schedulers lie in one row, and the load-store pipe that they share comes last. */
enum { SHARED_PIPE = WARP_MOST_SCHEDULERS * WARP_PIPE_MEMORY };

typedef struct {
    double now; /* nothing can be issued sooner */
    double free_at;
} Scheduler;

typedef struct {
    int scheduler, next, trips_done;
    WarpPipe pipe;       /* of the next instruction */
    int pipe_place;      /* of that in the row */
    double queue_cycles; /* likewise */
    double free_at;      /* when its last instruction let go of it */
    double woken_at;     /* likewise, or when its barrier opened */
    double ready_at;     /* when its operands are there too; infinite at a barrier and after the end */
    double written_at[WARP_GROUPS];
    double batch_ends_at, earlier_batch_ends_at; /* of its wgmmas */
} Warp;

typedef struct {
    const WarpProgram *program;
    WarpResidents residents;
    bool loops;
    int warp_count;
    double now, issued_at, ends_at;
    double pipe_free_at[SHARED_PIPE + 1];
    double state_cycles[WARP_STATE_COUNT];
    int arrived[WARP_MOST_RESIDENT];
    Scheduler schedulers[WARP_MOST_SCHEDULERS];
    Warp warps[WARP_MOST_RESIDENT];
} Core;

static double later(double a, double b) {
    return a > b ? a : b;
}

static int place_of_pipe(const Warp *warp, WarpPipe pipe) {
    return pipe == WARP_PIPE_MEMORY ? SHARED_PIPE : warp->scheduler * WARP_PIPE_MEMORY + (int)pipe;
}

static inline void decode(const Core *core, Warp *warp, double woken_at) {
    warp->woken_at = woken_at;
    if (warp->next == core->program->count) {
        warp->ready_at = INFINITY;
        return;
    }
    const WarpInstruction *instruction = &core->program->instructions[warp->next];
    warp->pipe = warp_pipe(instruction->op);
    warp->pipe_place = place_of_pipe(warp, warp->pipe);
    warp->queue_cycles = instruction->queue_cycles;
    warp->ready_at = woken_at;
    if (instruction->reads != WARP_NO_GROUP)
        warp->ready_at = later(warp->ready_at, warp->written_at[instruction->reads]);

    if (instruction->op == WARP_WGMMA_WAIT)
        warp->ready_at = later(warp->ready_at, warp->earlier_batch_ends_at);
    if (instruction->op == WARP_WGMMA_DRAIN)
        warp->ready_at = later(warp->ready_at, warp->batch_ends_at);
}

static void advance(const Core *core, Warp *warp) {
    const WarpProgram *program = core->program;
    if (++warp->next < program->count && program->instructions[warp->next].op == WARP_REPEAT) {
        const WarpInstruction *loop = &program->instructions[warp->next];
        warp->trips_done = (warp->trips_done + 1) % loop->count;
        warp->next += warp->trips_done > 0 ? -loop->body : 1;
    }
    if (warp->next == program->count && core->loops)
        warp->next = 0;
}

/* Blocks in a loop start evenly apart. Started together, they could stay in a step that real ones, which wait
 * for memory now and then, would not keep. */
static void start(Core *core, const WarpProgram *program, WarpResidents residents, bool loops) {
    *core = (Core){program, residents, loops, residents.blocks * residents.warps};
    const double apart_cycles = loops ? warp_busiest_cycles(program, residents) / residents.blocks : 0;
    for (int i = 0; i < core->warp_count; i++) {
        const int block = i / residents.warps;
        core->warps[i].scheduler = i % residents.schedulers;
        core->warps[i].free_at = block * apart_cycles;
        decode(core, &core->warps[i], core->warps[i].free_at);
    }
}

static void arrive(Core *core, int index, double opens_at) {
    const int block = index / core->residents.warps;
    core->warps[index].ready_at = INFINITY;
    if (++core->arrived[block] < core->residents.warps)
        return;
    core->arrived[block] = 0;
    for (int i = block * core->residents.warps; i < (block + 1) * core->residents.warps; i++) {
        Scheduler *scheduler = &core->schedulers[core->warps[i].scheduler];
        decode(core, &core->warps[i], opens_at);
        if (scheduler->now > opens_at)
            scheduler->now = later(opens_at, scheduler->free_at);
    }
}

static WarpState pipe_stall(const Warp *warp) {
    return warp->pipe == WARP_PIPE_MEMORY ? WARP_STALL_MEMORY_PIPE : WARP_STALL_MATH_PIPE;
}

static void count_stalls(Core *core, const Warp *warp, double pipe_at) {
    const double selectable_at = later(warp->ready_at, pipe_at);
    core->state_cycles[WARP_STALL_BARRIER] += warp->woken_at - warp->free_at;
    core->state_cycles[WARP_STALL_SCOREBOARD] += warp->ready_at - warp->woken_at;
    core->state_cycles[pipe_stall(warp)] += selectable_at - warp->ready_at;
    core->state_cycles[WARP_STALL_NOT_SELECTED] += core->now - selectable_at;
}

static void note_results(Core *core, Warp *warp, const WarpInstruction *instruction, double result_at) {
    core->ends_at = later(core->ends_at, result_at);
    core->issued_at = later(core->issued_at, warp->free_at);
    if (instruction->writes != WARP_NO_GROUP)
        warp->written_at[instruction->writes] = result_at;
    if (instruction->op == WARP_WGMMA || instruction->op == WARP_TCGEN05)
        warp->batch_ends_at = result_at;
    if (instruction->op == WARP_WGMMA_WAIT)
        warp->earlier_batch_ends_at = warp->batch_ends_at;
}

static void issue(Core *core, Scheduler *scheduler, int index) {
    Warp *warp = &core->warps[index];
    const WarpInstruction *instruction = &core->program->instructions[warp->next];
    const double count = instruction->count;
    double *pipe = &core->pipe_free_at[warp->pipe_place];
    double *banks = &core->pipe_free_at[SHARED_PIPE];
    double *matrix = &core->pipe_free_at[place_of_pipe(warp, WARP_PIPE_MATRIX)];
    count_stalls(core, warp, *pipe - warp->queue_cycles);
    scheduler->now = scheduler->free_at = core->now + count * instruction->issue_cycles;
    const double paced_at = later(scheduler->free_at, core->now + count * instruction->warp_cycles);
    warp->free_at = paced_at;
    if (warp->pipe != WARP_PIPE_NONE) {
        *pipe = later(core->now, *pipe) + count * instruction->pipe_cycles;
        warp->free_at = later(paced_at, *pipe - instruction->pipe_cycles - instruction->queue_cycles);
    }
    const double result_at = later(paced_at, *pipe) + instruction->latency_cycles;
    if (instruction->bank_cycles > 0)
        *banks = later(*banks, core->now) + count * instruction->bank_cycles;
    if (instruction->stall_cycles > 0 && *matrix > core->now)
        *matrix += count * instruction->stall_cycles;
    core->state_cycles[WARP_ISSUING] += paced_at - core->now;
    core->state_cycles[pipe_stall(warp)] += warp->free_at - paced_at;
    note_results(core, warp, instruction, result_at);
    advance(core, warp);
    if (instruction->op == WARP_BARRIER)
        arrive(core, index, result_at);
    else
        decode(core, warp, warp->free_at);
}

static double issuable_at(const Core *core, const Warp *warp) {
    return later(warp->ready_at, core->pipe_free_at[warp->pipe_place] - warp->queue_cycles);
}

static double run_issue_cycles(const Core *core, const Warp *warp) {
    const WarpInstruction *instruction = &core->program->instructions[warp->next];
    return instruction->count * instruction->issue_cycles;
}

/* A real scheduler fits a few multiply-adds in among a longer run of other instructions, so they go first. */
static int overtaker_of(const Core *core, int oldest) {
    const Warp *first = &core->warps[oldest];
    if (first->pipe == WARP_PIPE_VECTOR)
        return oldest;
    for (int i = oldest + core->residents.schedulers; i < core->warp_count; i += core->residents.schedulers) {
        const Warp *warp = &core->warps[i];
        if (warp->pipe == WARP_PIPE_VECTOR && issuable_at(core, warp) <= core->now &&
            run_issue_cycles(core, warp) < run_issue_cycles(core, first))
            return i;
    }
    return oldest;
}

/* Issues for the scheduler's oldest ready warp, or else moves its clock on to when one will be. */
static bool try_to_issue(Core *core, int which) {
    Scheduler *scheduler = &core->schedulers[which];
    double soonest = INFINITY;
    for (int i = which; i < core->warp_count; i += core->residents.schedulers) {
        const double at = issuable_at(core, &core->warps[i]);
        if (at <= core->now) {
            issue(core, scheduler, overtaker_of(core, i));
            return true;
        }
        soonest = at < soonest ? at : soonest;
    }
    scheduler->now = soonest;
    return false;
}

/* Returns the sum of the times at which it issued. */
static double run(Core *core, int64_t issues) {
    double times = 0;
    int first = 0; /* the schedulers take turns at winning ties */
    while (issues > 0) {
        int which = first;
        double now = core->schedulers[first].now;
        for (int i = 0; i < core->residents.schedulers; i++) {
            which = core->schedulers[i].now < now ? i : which;
            now = core->schedulers[i].now < now ? core->schedulers[i].now : now;
        }
        if (now == INFINITY)
            break;
        core->now = now;
        if (try_to_issue(core, which)) {
            issues--;
            times += core->now;
            first = which + 1 < core->residents.schedulers ? which + 1 : 0;
        }
    }
    return times;
}

static WarpRun report(const Core *core, double cycles) {
    WarpRun result = {cycles, core->issued_at};
    double total = 0;
    for (int state = 0; state < WARP_STATE_COUNT; state++)
        total += core->state_cycles[state];
    for (int state = 0; total > 0 && state < WARP_STATE_COUNT; state++)
        result.share[state] = core->state_cycles[state] / total;
    return result;
}

WarpRun warp_run_once(const WarpProgram *program, WarpResidents residents) {
    Core core;
    start(&core, program, residents, false);
    run(&core, INT64_MAX);
    return report(&core, core.ends_at);
}

static int64_t issues_a_pass(const WarpProgram *program) {
    int64_t issues = 0;
    for (int i = 0; i < program->count; i++) {
        const WarpInstruction *instruction = &program->instructions[i];
        issues += instruction->op == WARP_REPEAT ? (int64_t)(instruction->count - 1) * instruction->body : 1;
    }
    return issues;
}

/* Blocks slide past each other, so the time of one window of issues depends on where it is cut. This is the
 * mean over every cut: how much later each issue of a window comes than its like in the window before. */
WarpRun warp_run_steadily(const WarpProgram *program, WarpResidents residents) {
    Core core;
    start(&core, program, residents, true);
    const int64_t round = max64(1, issues_a_pass(program) * core.warp_count);
    const int64_t rounds = (residents.blocks > 1 ? 2 : 1) + LEAST_MEASURED_ISSUES / round;
    run(&core, rounds > 2 ? 2 * round : round);
    const int64_t window = rounds * round;
    const double earlier = run(&core, window);
    const double window_cycles = (run(&core, window) - earlier) / (double)window;
    return report(&core, later(warp_least_cycles(program, residents), window_cycles / (double)rounds));
}
