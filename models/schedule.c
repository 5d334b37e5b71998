#include "models/schedule.h"

#include <string.h>

Schedule schedule_empty(void) {
    Schedule schedule;
    for (int i = 0; i < SCHEDULE_MOST_KEYS; i++)
        schedule.value[i] = SCHEDULE_UNSET;
    return schedule;
}

bool schedule_set_key(const Family *family, Schedule *schedule, int index, const char *value, Error *error) {
    const Key *key = &family->schedule_keys.keys[index];
    double number = 0;
    if (!key_parse(key, value, &number, error))
        return false;
    schedule->value[index] = number == 0 && key->flags & KEY_ZERO_IS_UNSET ? SCHEDULE_UNSET : (int64_t)number;
    return true;
}

bool schedule_set(const Family *family, Schedule *schedule, const char *key, const char *value,
                  Error *error) {
    const int index = keys_find(family->schedule_keys, "schedule key", key, error);
    return index >= 0 && schedule_set_key(family, schedule, index, value, error);
}

typedef struct {
    const Family *family;
    Schedule *schedule;
} Target;

static bool set_pair(void *context, const char *key, const char *value, Error *error) {
    const Target *target = context;
    return schedule_set(target->family, target->schedule, key, value, error);
}

bool schedule_parse(const Family *family, const char *text, Schedule *schedule, Error *error) {
    Target target = {family, schedule};
    return keys_each_pair(text, set_pair, &target, error);
}

void schedule_format(const Family *family, const Schedule *schedule, Text *text) {
    bool first = true;
    for (int i = 0; i < family->schedule_keys.count; i++) {
        const Key *key = &family->schedule_keys.keys[i];
        if (schedule->value[i] == SCHEDULE_UNSET || key->flags & KEY_UNPRINTED)
            continue;
        char value[KEY_TEXT_BYTES];
        key_format(key, (double)schedule->value[i], value);
        text_append(text, ",", first ? 0 : 1);
        text_append(text, key->name, strlen(key->name));
        text_append(text, "=", 1);
        text_append(text, value, strlen(value));
        first = false;
    }
}

/* A refusal puzzles less if it shows the choices behind it that the user did not make. */
static bool mention_defaults(const Family *family, KeySet reads, const Schedule *given,
                             const Schedule *complete, Error *error) {
    Schedule chosen = schedule_empty();
    for (int i = 0; i < family->schedule_keys.count; i++)
        if ((reads & KEY_BIT(i)) && family->schedule_keys.keys[i].words && given->value[i] == SCHEDULE_UNSET)
            chosen.value[i] = complete->value[i];
    Text text = {0};
    schedule_format(family, &chosen, &text);
    if (error && text.length > 0) {
        const Error cause = *error;
        error_set(error, cause.kind, "%s (by default, %s)", cause.message, text_string(&text));
    }
    text_free(&text);
    return false;
}

bool schedule_resolve(const Job *job, Schedule *schedule, Error *error) {
    const Family *family = job->machine->family;
    if (!family->accepts(job, error))
        return false;
    const Schedule given = *schedule;
    family->complete(job, schedule);
    for (int i = 0; i < family->constraint_count; i++)
        if (!family->constraints[i].holds(job, schedule, error))
            return mention_defaults(family, family->constraints[i].reads, &given, schedule, error);
    return true;
}
