/* Folding across loops: a stretch that begins as an earlier one did is not run, and ends as that one did.
 *
 * Jumps leave a few iterations of each loop to be run, and in a deep nest those multiply. Most are repeats of
 * one another. The blocks of a grid have shallow nests and drift apart for ever, so only teams recall. */
#include "base/arith.h"
#include "sim/actors.h"
#include "sim/stretch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far a time at the outset may be from the remembered one, as a share of the stretch. */
#define OUTSET_TOLERANCE 0.00002

enum {
    MOST_MEMORIES = 48,
    LEAST_EVENTS_AN_ACTOR = 16, /* a shorter stretch is run as quickly as it is saved */
};

typedef struct {
    Outset outset; /* its times and the outcome are one allocation */
    void *outcome;
    int64_t cycles;
    Actor *closer;       /* which was about to start an iteration as it ended */
    int disturbed_depth; /* the least at which anything happened in it */
    int64_t used;        /* the run's events when it was last of use */
} Memory;

/* The stretch that is under way at one depth. */
typedef struct {
    bool is_open;
    bool was_short; /* the last one, so this one is only measured */
    Stretch stretch;
    Outset outset;
    int room; /* for the outset's times */
    int64_t events, epochs[TRACE_MOST_DEPTH + 1];
} Watch;

struct Recall {
    Watch watches[TRACE_MOST_DEPTH + 1];
    int memory_count;
    Memory memories[MOST_MEMORIES];
    Sums sums[]; /* of the watches */
};

/* Signals and bounds make what a tile does depend on where it lies. */
bool recall_prepare(Run *run) {
    const Trace *trace = run->trace;
    if (trace->has_grid || trace->signal_count > 0 || trace->bounded_axes || !run_can_move_flows(run))
        return true;
    run->recall = calloc(1, sizeof(Recall) + (size_t)run->depth * (size_t)run->actor_count * sizeof(Sums));
    for (ptrdiff_t depth = 1; run->recall && depth < run->depth; depth++)
        run->recall->watches[depth].stretch =
            (Stretch){.depth = (int)depth, .sums = &run->recall->sums[depth * run->actor_count]};
    return run->recall || error_out_of_memory(run->error);
}

void recall_free(Recall *recall) {
    for (int depth = 0; recall && depth <= TRACE_MOST_DEPTH; depth++)
        free(recall->watches[depth].outset.times);
    for (int i = 0; recall && i < recall->memory_count; i++)
        free(recall->memories[i].outset.times);
    free(recall);
}

static Memory *make_room(Recall *recall) {
    if (recall->memory_count < MOST_MEMORIES)
        return &recall->memories[recall->memory_count++];
    Memory *stalest = recall->memories;
    for (Memory *memory = recall->memories; memory < recall->memories + MOST_MEMORIES; memory++)
        stalest = memory->used < stalest->used ? memory : stalest;
    free(stalest->outset.times);
    return stalest;
}

static int least_disturbed(Run *run, const Watch *watch) {
    int depth = 0;
    run_begin_epochs(run);
    while (depth < watch->stretch.depth && run->epochs[depth + 1] == watch->epochs[depth + 1])
        depth++;
    return depth;
}

static void remember(Run *run, const Watch *watch, Actor *closer) {
    const size_t time_bytes = (size_t)watch->outset.count * sizeof(float);
    float *times = malloc(time_bytes + outcome_save(run, &watch->stretch, NULL));
    if (!times) {
        run->failed = !error_out_of_memory(run->error);
        return;
    }
    memcpy(times, watch->outset.times, time_bytes);
    for (int i = 0; i < run->actor_count; i++)
        if (run->actors[i].clock <= watch->stretch.began_at)
            times[i] = NAN; /* it stayed blocked, so it does not matter since when */
    Memory *memory = make_room(run->recall);
    *memory = (Memory){.outset = {watch->outset.key, watch->outset.count, times},
                       .outcome = times + watch->outset.count,
                       .cycles = run->now - watch->stretch.began_at,
                       .closer = closer,
                       .disturbed_depth = least_disturbed(run, watch),
                       .used = run->events};
    outcome_save(run, &watch->stretch, memory->outcome);
}

void recall_end_stretches(Run *run, Actor *closer, int depth) {
    for (Watch *watch = &run->recall->watches[depth]; watch < &run->recall->watches[run->depth]; watch++) {
        if (!watch->is_open)
            continue;
        const bool is_short = run->events - watch->events < (int64_t)LEAST_EVENTS_AN_ACTOR * run->actor_count;
        if (!is_short && !watch->was_short)
            remember(run, watch, closer);
        watch->was_short = is_short;
        watch->is_open = false;
    }
}

static bool is_behind(const Run *run, const Actor *other, const Actor *starter, int depth) {
    for (int at = 1; at <= depth; at++) {
        const Level *level = &starter->cursor.levels[at];
        if (!loop_holds(run->trace, level->loop, other->next))
            return other->next <= level->loop;
        if (other->cursor.levels[at].index != level->index)
            return other->cursor.levels[at].index < level->index;
    }
    return false;
}

/* A stretch is soon cut short if another actor has still to start the iteration. A loop of one iteration is
 * part of its parent's stretch. */
static bool may_be_long(const Run *run, const Actor *starter, int depth) {
    if (depth == run->depth || starter->cursor.levels[depth].trips == 1)
        return false;
    for (const Actor *other = run->actors + run->actor_count - 1; other >= run->actors; other--)
        if (other != starter && is_behind(run, other, starter, depth))
            return false;
    return true;
}

static bool note_outset(Run *run, const Actor *starter, Watch *watch) {
    const int needed = outset_most_times(run);
    if (needed > watch->room) {
        free(watch->outset.times);
        watch->room = 2 * needed;
        watch->outset.times = malloc((size_t)watch->room * sizeof(float));
    }
    if (!watch->outset.times) {
        run->failed = !error_out_of_memory(run->error);
        return false;
    }
    outset_describe(run, starter, watch->stretch.depth, &watch->outset);
    watch->stretch.began_at = run->now;
    for (int i = 0; i < run->actor_count; i++) {
        memcpy(watch->stretch.sums[i].tally, run->actors[i].tally, sizeof run->actors[i].tally);
        watch->stretch.sums[i].path = *run->actors[i].path;
    }
    run_begin_epochs(run);
    memcpy(watch->epochs, run->epochs, sizeof watch->epochs);
    return true;
}

static bool begins_alike(const Memory *memory, const Outset *outset) {
    if (memory->outset.key != outset->key || memory->outset.count != outset->count)
        return false;
    const float tolerance = (float)(OUTSET_TOLERANCE * (double)memory->cycles);
    for (int i = 0; i < outset->count; i++)
        if (fabsf(memory->outset.times[i] - outset->times[i]) > tolerance)
            return false;
    return true;
}

/* The closer was running as the stretch ended, and goes on first. */
static void repeat(Run *run, Watch *watch, Memory *memory) {
    if (run->timeline)
        run_record(run, NULL, SPAN_SKIPPED, "folded", run->now, run->now + memory->cycles);
    outcome_load(run, &watch->stretch, memory->outcome);
    run_disturb(run, memory->disturbed_depth);
    actor_put_first(run, memory->closer);
    memory->used = run->events;
    watch->is_open = false;
}

bool recall_stretch(Run *run, const Actor *starter, int depth) {
    Recall *recall = run->recall;
    Watch *watch = &recall->watches[depth];
    if (!may_be_long(run, starter, depth))
        return false;
    watch->events = run->events;
    watch->is_open = watch->was_short || note_outset(run, starter, watch);
    if (watch->was_short || !watch->is_open)
        return false;
    for (Memory *memory = recall->memories; memory < recall->memories + recall->memory_count; memory++) {
        if (begins_alike(memory, &watch->outset) && memory->cycles < (int64_t)SIM_MOST_CYCLES - run->now) {
            repeat(run, watch, memory);
            return true;
        }
    }
    return false;
}
