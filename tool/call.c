#include "tool/call.h"

_Static_assert((int)ERROR_REFUSED == TILESIM_REFUSED && (int)ERROR_INPUT == TILESIM_BAD_INPUT &&
                   (int)ERROR_SYSTEM == TILESIM_SYSTEM && (int)ERROR_INTERRUPTED == TILESIM_CANCELLED,
               "the kinds of error are handed on as they are");

bool hand_on_error(const Error *from, TilesimError *to) {
    if (to) {
        to->kind = (TilesimErrorKind)from->kind;
        text_copy(to->message, sizeof to->message, from->message);
    }
    return false;
}

Call call_begin(void) {
    Call call = {.ours = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (call.ours)
        call.theirs = uselocale(call.ours);
    error_out_of_memory(&call.error); /* the cause of any failure that names no other */
    return call;
}

bool call_end(Call *call, bool ok, TilesimError *error) {
    if (call->ours) {
        uselocale(call->theirs);
        freelocale(call->ours);
    }
    return ok || hand_on_error(&call->error, error);
}

void call_open_reply(const Call *call, const TilesimOptions *options, Reply *reply) {
    reply_open(reply, options ? &options->handlers : &(Handlers){0}, options ? &options->stop : NULL,
               call->theirs);
}

TilesimResult *call_end_reply(Call *call, Reply *reply, bool ok, TilesimError *error) {
    TilesimResult *result = reply_close(reply, ok, &call->error);
    call_end(call, result != NULL, error);
    return result;
}
