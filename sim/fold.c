/* Folding in time, second half: when all actors are steady, the island jumps ahead.
 *
 * For a jump at some depth, every actor must be running, in a loop of that depth with a known period, or
 * parked, having done nothing during the others' windows. Running actors skip iterations and take the
 * copies started inside their loops along. All else stays where it is in time: such flows advance at the
 * rate that they had, and the jump stops short of the first flow or timer to end. */
#include "base/arith.h"
#include "sim/window.h"

#include <math.h>
#include <stdlib.h>

#define PERIOD_TOLERANCE 0.002
#define OWN_PERIOD_TOLERANCE 0.05
/* Actors with different periods cannot all skip whole iterations in one span of time. */
#define ROUNDING_TOLERANCE 0.004
#define OVERLOAD_TOLERANCE 0.01

enum { SPANS_TRIED = 12 };

typedef struct {
    int depth;
    const Window *anchor; /* the window that has just closed */
    const Probes *probes;
    bool in_step; /* the whole state repeats */
} Jump;

bool fold_prepare(Run *run) {
    const ptrdiff_t each = run->depth + 1;
    run->windows = malloc((size_t)(run->actor_count * each + 1) * sizeof(Window));
    run->probes = malloc((size_t)each * sizeof(Probes));
    if (!run->windows || !run->probes)
        return error_out_of_memory(run->error);
    for (ptrdiff_t i = 0; i < run->actor_count * each; i++)
        run->windows[i].epoch = run->windows[i].run_end = -1;
    for (int i = 0; i < run->actor_count; i++)
        run->actors[i].windows = &run->windows[i * each];
    return true;
}

static Window *window_of(const Run *run, const Jump *jump, int actor) {
    return &run->actors[actor].windows[jump->depth];
}

static bool is_running(const Actor *actor, const Jump *jump) {
    return actor->windows[jump->depth].running;
}

static bool ends_site(const Run *run, int actor) {
    return actor + 1 == run->actor_count || run->actors[actor + 1].site != run->actors[actor].site;
}

static bool is_near(double a, double b, double tolerance) {
    return fabs(a - b) <= tolerance * a;
}

static bool sort_actors(const Run *run, Jump *jump) {
    int64_t parked_until = -1;
    int64_t watched_since = run->now;
    jump->in_step = true;
    for (int i = run->actor_count - 1; i >= 0; i--) { /* the last is most often the one that is not ready */
        const Actor *actor = &run->actors[i];
        Window *window = window_of(run, jump, i);
        window->running = window->epoch == run->epochs[jump->depth] && window->closed > 0;
        if (window->running) {
            watched_since = min64(watched_since, window->last_began_at);
            jump->in_step &= window->repeats &&
                             is_near(window->periods[0], jump->anchor->periods[0], PERIOD_TOLERANCE / 2);
        } else if (actor->state != ACTOR_FINISHED) {
            parked_until = max64(parked_until, actor->active_at);
            if (parked_until >= jump->anchor->last_began_at || actor->state == ACTOR_READY)
                return false;
        }
    }
    return parked_until < watched_since;
}

static bool has_copy_from_before(const Run *run, const Actor *actor, const Jump *jump) {
    for (int s = 0; actor->pending > 0 && s < 2 * run->trace->buffer_count; s++) {
        const Transfer *oldest = actor->streams[s].head;
        if (oldest && oldest->statement->depth >= jump->depth &&
            oldest->issued_at < actor->windows[jump->depth].last_began_at)
            return true;
    }
    return false;
}

/* Actors that slide past one another get in each other's way only now and then, so one that waits for copies
 * must be watched for long enough. An iteration that holds loops is long in itself, unless its copies outlast
 * it.
 *
 * A core's only actor may also keep a steady period while it falls behind its copies or gains on them. That
 * ends when a buffer runs full or dry, and the period changes then. Blocks that share a core drift for ever.
 */
static bool is_watched_enough(const Run *run, const Jump *jump, const Actor *actor) {
    const Window *window = &actor->windows[jump->depth];
    const bool is_carefree = window->repeats && window->per_iteration[TALLY_STARVED] == 0;
    return window->closed >= PERIODS_KEPT && (run->trace->has_grid || !window->drifts) &&
           is_near(window->periods[0], window->periods[1], OWN_PERIOD_TOLERANCE) &&
           (is_carefree || window->last_length >= LEAST_IRREGULAR_WINDOW ||
            (jump->depth < run->depth && !has_copy_from_before(run, actor, jump)));
}

/* Actors that share a site trade time among themselves, so it is their joint rate that must have settled. */
static bool rates_have_settled(const Run *run, const Jump *jump) {
    double rates[PERIODS_KEPT] = {0};
    for (int i = 0; i < run->actor_count; i++) {
        const Window *window = window_of(run, jump, i);
        if (window->running && !is_watched_enough(run, jump, &run->actors[i]))
            return false;
        for (int age = 0; window->running && age < PERIODS_KEPT; age++)
            rates[age] += 1 / window->periods[age];
        if (!ends_site(run, i))
            continue;
        for (int age = PERIODS_KEPT - 1; age >= 0; age--) {
            if (!is_near(rates[0], rates[age], PERIOD_TOLERANCE))
                return false;
            rates[age] = 0;
        }
    }
    return true;
}

/* Actors can start copies faster than a resource passes them, but only until their channels are full. */
static bool resources_keep_up(const Run *run, const Jump *jump) {
    for (int resource = 0; resource < run->platform->resource_count; resource++) {
        const bool is_link = run->platform->resources[resource].bytes_per_cycle > 0;
        const double units = fmax(run->platform->resources[resource].engines, 1);
        double asked = 0;
        for (int i = 0; i < run->actor_count; i++) {
            const Window *window = window_of(run, jump, i);
            const int link = run->actors[i].site->links[resource];
            if (window->running)
                asked += window->per_iteration[TALLY_LOADS + resource] / window->periods[0];
            if (!ends_site(run, i) ||
                (is_link && i + 1 < run->actor_count && run->actors[i + 1].site->links[resource] == link))
                continue;
            if (asked > (is_link ? run->layout.bytes_per_cycle[link] : units) * (1 + OVERLOAD_TOLERANCE))
                return false;
            asked = 0;
        }
    }
    return true;
}

/* Copies in flight must be of the tiles that they would be after the jump, and the last iteration is run. */
static int64_t skippable(const Actor *actor, int depth) {
    const Level *level = &actor->cursor.levels[depth];
    const int reach = level->loop->loop.reach - (actor->next == level->loop);
    return actor->windows[depth].run_end - 1 - max64(reach, 0) - level->index;
}

static bool moves_along(const Actor *actor, const Statement *statement, const Jump *jump) {
    return is_running(actor, jump) && statement->depth >= jump->depth;
}

static bool timer_moves_along(const Run *run, const Jump *jump, int id) {
    if (id >= run->stream_count)
        return is_running(&run->actors[id - run->stream_count], jump);
    return moves_along(run->streams[id].head->actor, run->streams[id].head->statement, jump);
}

/* Only flows from shallower loops are probed. A copy from a loop beside the one that jumps, or a parked
 * actor's, can neither be taken along nor left behind. */
static bool has_stray_copy(const Run *run, const Jump *jump) {
    for (const Stream *stream = run->streams; stream < run->streams + run->stream_count; stream++) {
        for (const Transfer *each = stream->head; each; each = each->next) {
            const Statement *loop = each->actor->cursor.levels[jump->depth].loop;
            if (each->statement->depth >= jump->depth &&
                (is_running(each->actor, jump) ? !loop_holds(run->trace, loop, each->statement)
                                               : each == stream->head && stream->moving_legs))
                return true;
        }
    }
    return false;
}

static double longest_span(const Run *run, const Jump *jump) {
    double span = SIM_MOST_CYCLES - (double)run->now;
    for (int i = 0; i < run->timers.count; i++)
        if (!timer_moves_along(run, jump, run->timers.heap[i].id))
            span = fmin(span, (double)(run->timers.heap[i].at_cycles - run->now - 1));
    for (const Probe *probe = jump->probes->of; probe < jump->probes->of + jump->probes->count; probe++)
        if (probe->bytes_per_cycle > 0)
            span = fmin(span, probe->remaining_bytes / probe->bytes_per_cycle - 1);
    for (int i = 0; i < run->actor_count; i++) {
        const Actor *actor = &run->actors[i];
        if (is_running(actor, jump))
            span = fmin(span, ((double)skippable(actor, jump->depth) + 0.4) *
                                  (jump->in_step ? jump->anchor : window_of(run, jump, i))->periods[0]);
    }
    return span;
}

/* A team whose loops meet must skip alike. Returns -1 if it cannot. */
static int64_t iterations_in(const Actor *actor, const Jump *jump, double span) {
    const Window *window = jump->in_step ? jump->anchor : &actor->windows[jump->depth];
    if (actor->cursor.levels[jump->depth].loop->loop.synchronises) {
        const Team *team = actor->team;
        for (int i = 0; i < team->size; i++)
            if (!is_running(&team->actors[i], jump) ||
                !is_near(team->actors[i].windows[jump->depth].periods[0], window->periods[0], 0.1))
                return -1;
        window = jump->in_step ? window : &team->actors[team->size - 1].windows[jump->depth];
    }
    const int64_t count = llround(span / window->periods[0]);
    return count <= skippable(actor, jump->depth) ? count : -1;
}

/* Plans each actor's skip, and says whether every site then does as much as it would in the span. */
static bool plan_skips(const Run *run, const Jump *jump, double span) {
    double skipped = 0;
    double due = 0;
    for (int i = 0; i < run->actor_count; i++) {
        Window *window = window_of(run, jump, i);
        if (window->running) {
            window->skip = iterations_in(&run->actors[i], jump, span);
            if (window->skip < 0)
                return false;
            skipped += (double)window->skip;
            due += span / window->periods[0];
        }
        if (!ends_site(run, i))
            continue;
        if (!jump->in_step && !is_near(due, skipped, ROUNDING_TOLERANCE))
            return false;
        skipped = due = 0;
    }
    return true;
}

/* The mean period on the site that has the longest way to go: the jump is exact for that one. */
static double leading_period(const Run *run, const Jump *jump) {
    const Site *site = NULL;
    double longest = -1;
    for (int i = 0; i < run->actor_count; i++) {
        const Window *window = window_of(run, jump, i);
        const Level *level = &run->actors[i].cursor.levels[jump->depth];
        if (window->running && (double)(level->trips - level->index) * window->periods[0] > longest) {
            longest = (double)(level->trips - level->index) * window->periods[0];
            site = run->actors[i].site;
        }
    }
    double rate = 0;
    int count = 0;
    for (int i = 0; i < run->actor_count; i++) {
        if (run->actors[i].site == site && window_of(run, jump, i)->running) {
            rate += 1 / window_of(run, jump, i)->periods[0];
            count++;
        }
    }
    return count / rate;
}

/* The cycles to jump, or 0. */
static int64_t plan_jump(const Run *run, const Jump *jump) {
    const double step = jump->in_step ? jump->anchor->periods[0] * (double)jump->anchor->last_length
                                      : leading_period(run, jump);
    const int64_t most = (int64_t)(fmax(longest_span(run, jump), 0) / step);
    for (int64_t steps = most; steps > 0 && steps > most - SPANS_TRIED; steps--)
        if (plan_skips(run, jump, (double)steps * step))
            return llround((double)steps * step);
    return 0;
}

static void move_path(Path *path, const Window *window, int64_t span) {
    for (int i = 0; path && i < PATH_COUNT; i++)
        path->cycles[i] += window->path_per_iteration.cycles[i] * (double)span / window->periods[0];
}

static void move_actor(Actor *actor, int depth, int64_t span) {
    const Window *window = &actor->windows[depth];
    cursor_seek(&actor->cursor, depth, actor->cursor.levels[depth].index + window->skip);
    actor->clock += span;
    actor->active_at += span;
    move_path(actor->path, window, span);
    for (int i = 0; i < TALLY_COUNT; i++)
        actor->tally[i] += window->per_iteration[i] *
                           (i < TALLY_LOADS ? (double)span / window->periods[0] : (double)window->skip);
}

static void move_stream(Stream *stream, const Actor *owner, const Jump *jump, int64_t span) {
    if (stream->last && moves_along(owner, stream->last, jump))
        stream->last_at += span;
    if (stream->arriving && moves_along(owner, stream->arriving, jump)) {
        stream->arrives_at += span;
        move_path(stream->path, &owner->windows[jump->depth], span);
    }
    for (Transfer *transfer = stream->head; transfer; transfer = transfer->next) {
        if (moves_along(transfer->actor, transfer->statement, jump)) {
            transfer->issued_at += span;
            transfer->ready_at += span;
            move_path(transfer->path, &transfer->actor->windows[jump->depth], span);
        }
    }
}

static void make_jump(Run *run, const Jump *jump, int64_t span) {
    if (run->timeline)
        run_record(run, NULL, SPAN_SKIPPED, "folded", run->now, run->now + span);
    for (const Probe *probe = jump->probes->of; probe < jump->probes->of + jump->probes->count; probe++)
        run->engine->skip_bytes(run->engine, probe->flow, probe->bytes_per_cycle * (double)span);
    for (int i = 0; i < run->timers.count; i++)
        if (timer_moves_along(run, jump, run->timers.heap[i].id))
            run->timers.heap[i].at_cycles += span;
    timers_reorder(&run->timers);
    for (Unit *unit = run->units; unit < run->units + (ptrdiff_t)run->layout.site_count * run->site_units;
         unit++)
        if (unit->holder && moves_along(unit->holder, unit->statement, jump))
            unit->free_at += span;
    for (Actor *actor = run->actors; actor < run->actors + run->actor_count; actor++) {
        for (int s = 0; s < 2 * run->trace->buffer_count; s++)
            move_stream(&actor->streams[s], actor, jump, span);
        if (is_running(actor, jump))
            move_actor(actor, jump->depth, span);
    }
    run->now += span;
    run->engine_lag += span;
    run_disturb(run, jump->depth - 1);
}

/* Iterations that take no time, as those of a core without work do, concern nobody else. */
static void skip_idling(Run *run, Actor *actor, int depth) {
    const Level *level = &actor->cursor.levels[depth];
    if (!actor->windows[depth].repeats || level->loop->loop.synchronises)
        return;
    const int64_t skip = max64(skippable(actor, depth), 0);
    cursor_seek(&actor->cursor, depth, level->index + skip);
    for (int i = TALLY_LOADS; i < TALLY_COUNT; i++)
        actor->tally[i] += actor->windows[depth].per_iteration[i] * (double)skip;
    run_disturb(run, depth - 1);
}

static bool probes_suit(const Probes *probes, const Actor *anchor) {
    return probes->count == 0 || (probes->count > 0 && probes->prober == anchor);
}

void fold_iteration(Run *run, Actor *actor, int depth) {
    if (!window_observe(run, actor, depth))
        return;
    Jump jump = {.depth = depth, .anchor = &actor->windows[depth], .probes = &run->probes[depth]};
    if (jump.anchor->periods[0] == 0) {
        skip_idling(run, actor, depth);
        return;
    }
    if (!probes_suit(jump.probes, actor) || !sort_actors(run, &jump) ||
        !(jump.in_step || rates_have_settled(run, &jump)))
        return;
    const int64_t span = plan_jump(run, &jump);
    if (span > 0 && !has_stray_copy(run, &jump) && resources_keep_up(run, &jump))
        make_jump(run, &jump, span);
}
