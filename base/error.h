/* Errors travel upwards as values: a function that can fail takes an Error last and returns false. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef enum {
    ERROR_NONE,
    ERROR_REFUSED,     /* the question was well put and the answer is no: exit status 1 */
    ERROR_INPUT,       /* bad usage, a bad file, or a limit passed: exit status 2 */
    ERROR_SYSTEM,      /* a full disk, a missing program: exit status 2 */
    ERROR_INTERRUPTED, /* the caller asked to stop */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024];
} Error;

/* Always returns false, so that `return error_set(...)` reads as a failure. `error` may be NULL. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts context such as "file:line: " in front of the message. Always returns false. */
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

bool error_out_of_memory(Error *error);

/* Where a library function sends remarks that do not stop it. A NULL `emit` drops them. */
typedef struct {
    void (*emit)(void *context, const char *message);
    void *context;
} Warnings;

void warnings_emit(const Warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
