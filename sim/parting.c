/* Folding in space, for a while. The sites of a grid often differ only in their last tiles, and until the
 * first of those they do the same at the same times. So one site is run for all, and the others then take its
 * state. */
#include "base/arith.h"
#include "sim/run.h"

#include <stdlib.h>

static bool looks_across_tiles(const Trace *trace) {
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++)
        for (int at = each->start; each->ahead_most > 0 && at >= 0; at = trace->statements[at].start)
            if (trace->statements[at].op == OP_TILES && trace->statements[at].depth >= each->within)
                return true;
    return false;
}

/* Counts, by class, the tiles with which the slot begins on every site. Returns whether any site has more. */
static bool count_common_tiles(const Run *run, int slot, int64_t *common) {
    bool parts = false;
    for (int i = 0; i < run->trace->class_count && !parts; i++) {
        common[i] = platform_class_trips(run->platform, run->trace, 0, slot)[i];
        for (const Site *site = run->layout.sites; site < run->layout.sites + run->layout.site_count;
             site++) {
            const int64_t trips = platform_class_trips(run->platform, run->trace, site->number, slot)[i];
            parts |= trips != common[i];
            common[i] = min64(common[i], trips);
        }
    }
    return parts;
}

static bool has_tiles(const Trace *trace, const int64_t *trips) {
    for (int i = 0; i < trace->class_count; i++)
        if (trips[i] > 0)
            return true;
    return false;
}

/* False if some slot differs from its first tile on. */
static bool plan_slots(const Run *run, int64_t *common, bool *parts) {
    for (int slot = 0; slot < run->platform->slots; slot++, common += run->trace->class_count) {
        parts[slot] = count_common_tiles(run, slot, common);
        if (parts[slot] && !has_tiles(run->trace, common))
            return false;
    }
    return true;
}

static bool run_jointly(Run *run, const int64_t *common, const bool *parts) {
    Timeline timeline = {.most_spans = run->timeline ? run->timeline->most_spans : 0};
    Run joint = {.trace = run->trace,
                 .platform = run->platform,
                 .options = run->options,
                 .error = run->error,
                 .timeline = run->timeline ? &timeline : NULL};
    bool ok = layout_join(run->platform, &joint.layout, run->error) && run_prepare(&joint);
    for (Actor *actor = joint.actors; ok && actor < joint.actors + joint.actor_count; actor++) {
        actor->cursor.class_trips = &common[(ptrdiff_t)actor->slot * run->trace->class_count];
        actor->parts = parts[actor->slot];
    }
    if (ok)
        run_begin(&joint);
    ok = ok && run_on(&joint) && run_inherit(run, &joint);
    timeline_free(&timeline);
    run_free(&joint);
    return ok;
}

static bool may_join(const Run *run) {
    return run->trace->has_grid && run->platform->class_trips && run->layout.site_count > 1 &&
           !run->options->exact && run_can_move_flows(run) && layout_can_join(run->platform) &&
           !looks_across_tiles(run->trace);
}

bool run_until_sites_part(Run *run) {
    if (!may_join(run)) {
        run_begin(run);
        return true;
    }
    const size_t slots = (size_t)run->platform->slots;
    int64_t *common = calloc(slots * (size_t)run->trace->class_count, sizeof *common);
    bool *parts = calloc(slots, sizeof *parts);
    bool ok = true;
    if (!common || !parts)
        ok = error_out_of_memory(run->error);
    else if (plan_slots(run, common, parts))
        ok = run_jointly(run, common, parts);
    else
        run_begin(run);
    free(common);
    free(parts);
    return ok;
}
