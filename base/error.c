#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    error->kind = kind;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(Error *error, const char *format, ...) {
    if (!error)
        return false;
    const Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message / 2, format, arguments);
    va_end(arguments);
    const size_t used = strlen(error->message);
    const int room = (int)(sizeof error->message - used - 1);
    snprintf(error->message + used, (size_t)room + 1, "%.*s", room, cause.message);
    return false;
}

bool error_out_of_memory(Error *error) {
    return error_set(error, ERROR_SYSTEM, "out of memory");
}

void warnings_emit(const Warnings *warnings, const char *format, ...) {
    if (!warnings || !warnings->emit)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    warnings->emit(warnings->context, message);
}
