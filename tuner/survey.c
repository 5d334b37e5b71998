#include "tuner/survey.h"

#include "base/arith.h"

#include <math.h>

/* Keeps the legal ones of a link's choices, each standing for `weight` partial schedules. */
static int narrow(const Chain *chain, int link, double weight, Schedule *schedule, int64_t *values,
                  Survey *survey) {
    const int offered = chain_choices(chain, link, schedule, values);
    int kept = 0;
    for (int i = 0; i < offered; i++) {
        schedule->value[chain->links[link].key] = values[i];
        const int failed = chain_check(chain, link, schedule, NULL);
        if (failed == CHAIN_HOLDS)
            values[kept++] = values[i];
        else
            survey->rejected[failed] += weight;
    }
    survey->offered[link] += weight * offered;
    survey->passed[link] += weight * kept;
    if (kept == 0 && link >= survey->dead_end_depth) {
        schedule->value[chain->links[link].key] = offered > 0 ? values[0] : SCHEDULE_UNSET;
        survey->dead_end_depth = link + 1;
        survey->dead_end = *schedule;
    }
    return kept;
}

bool survey_list(const Chain *chain, int64_t most_steps, ScheduleVisitor visit, void *context,
                 Survey *survey) {
    int64_t values[SCHEDULE_MOST_KEYS][KNOB_MOST_CHOICES];
    int counts[SCHEDULE_MOST_KEYS];
    int taken[SCHEDULE_MOST_KEYS] = {0};
    Schedule schedule = chain->fixed;
    survey->walks = 1;
    counts[0] = narrow(chain, 0, 1, &schedule, values[0], survey);
    for (int link = 0; link >= 0;) {
        if (taken[link] == counts[link]) {
            schedule.value[chain->links[link].key] = chain->fixed.value[chain->links[link].key];
            link--;
            continue;
        }
        schedule.value[chain->links[link].key] = values[link][taken[link]++];
        if (--most_steps < 0 || (link + 1 == chain->length && !visit(context, &schedule)))
            return false;
        if (link + 1 < chain->length) {
            link++;
            taken[link] = 0;
            counts[link] = narrow(chain, link, 1, &schedule, values[link], survey);
        }
    }
    return true;
}

double survey_sample(const Chain *chain, uint64_t *random, Schedule *schedule, Survey *survey) {
    double weight = 1;
    *schedule = chain->fixed;
    survey->walks++;
    for (int link = 0; link < chain->length && weight > 0; link++) {
        int64_t values[KNOB_MOST_CHOICES];
        const int count = narrow(chain, link, weight, schedule, values, survey);
        weight *= count;
        if (count > 0)
            schedule->value[chain->links[link].key] = values[random_below(random, count)];
    }
    return weight;
}

void survey_fill_funnel(const Chain *chain, const Survey *survey, Funnel *funnel) {
    double completions = 1 / survey->walks; /* of a partial schedule at the present link, in one walk */
    funnel->legal = funnel->raw = round(survey->passed[chain->length - 1] * completions);
    funnel->stage_count = chain->constraint_count;
    for (int link = chain->length - 1; link >= 0; link--) {
        for (int i = 0; i < chain->links[link].check_count; i++) {
            const int constraint = chain->links[link].checks[i];
            funnel->stages[constraint].name = chain->constraints[constraint]->name;
            funnel->stages[constraint].removed = round(survey->rejected[constraint] * completions);
            funnel->raw += funnel->stages[constraint].removed;
        }
        if (link > 0 && survey->offered[link] > 0)
            completions *= survey->offered[link] / survey->passed[link - 1];
    }
}

bool survey_report_empty(const Chain *chain, const Survey *survey, Error *error) {
    const int link = (int)max64(survey->dead_end_depth - 1, 0);
    const int key = chain->links[link].key;
    Error why = {0};
    int64_t values[KNOB_MOST_CHOICES];
    const int failed =
        survey->dead_end_depth == 0 || chain_choices(chain, link, &survey->dead_end, values) == 0
            ? CHAIN_HOLDS
            : chain_check(chain, link, &survey->dead_end, &why);
    if (failed == CHAIN_HOLDS)
        return error_set(error, ERROR_REFUSED, "no schedule is legal: no value of %s suits the other keys",
                         chain->job->machine->family->schedule_keys.keys[key].name);
    return error_set(error, ERROR_REFUSED, "no schedule is legal: the constraint '%s' empties the space (%s)",
                     chain->constraints[failed]->name, why.message);
}
