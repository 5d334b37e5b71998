/* What the public functions share: the way in and out of a call, and the options. */
#ifndef TOOL_CALL_H
#define TOOL_CALL_H

#include "tool/requests/frame/reply.h"

typedef enum {
    SETTING_ENGINE,
    SETTING_EXACT,
    SETTING_JOBS,
    SETTING_TOP,
    SETTING_TIME_LIMIT,
    SETTING_EXHAUSTIVE,
    SETTING_CONFIRM,
    SETTING_COUNT
} Setting;

struct TilesimOptions {
    double value[SETTING_COUNT];
    atomic_bool stop;
    Handlers handlers;
};

/* A call runs in the C locale, since the host program's may write 1,5 for 1.5. */
typedef struct {
    locale_t ours, theirs;
    Error error;
} Call;

Call call_begin(void);
/* Returns `ok`, and hands on the call's error if that is false. */
bool call_end(Call *call, bool ok, TilesimError *error);

/* For a call that gives a result. `options` may be NULL. */
void call_open_reply(const Call *call, const TilesimOptions *options, Reply *reply);
/* Closes the reply and ends the call. */
TilesimResult *call_end_reply(Call *call, Reply *reply, bool ok, TilesimError *error);

/* Always returns false. `to` may be NULL. */
bool hand_on_error(const Error *from, TilesimError *to);

static inline const char *or_empty(const char *text) {
    return text ? text : "";
}

#endif
