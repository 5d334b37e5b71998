/* tilesim: simulates and tunes matrix multiplication on many-core chips.
 *
 * Problems, schedules, options and result fields are named by the same texts as on the command line, so new
 * ones arrive without a change to this header. Texts are UTF-8, with numbers in C's form in any locale.
 *
 * The library prints nothing, never exits and has no global state. Any number of threads may use an object at
 * once through `const` pointers; a function that takes one without `const` needs it to itself.
 *
 * A function that can fail returns NULL or false, and fills in `error` unless that is NULL. */
#ifndef TILESIM_H
#define TILESIM_H

#include <stdbool.h>

#if defined(__GNUC__)
#define TILESIM_API __attribute__((visibility("default")))
#else
#define TILESIM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "1.0.0". Programs built against one major version run with all its later releases. */
TILESIM_API const char *tilesim_version(void);
/* Goes up whenever a release moves a result. */
TILESIM_API int tilesim_model_version(void);

typedef enum {
    TILESIM_REFUSED = 1,   /* the answer is no: an illegal schedule, or no legal one */
    TILESIM_BAD_INPUT = 2, /* an unknown name, a malformed text or file, or a limit passed */
    TILESIM_SYSTEM = 3,    /* no memory, or the SimGrid helper is missing */
    TILESIM_CANCELLED = 4
} TilesimErrorKind;

typedef struct {
    TilesimErrorKind kind;
    char message[1024];
} TilesimError;

/* ---- Machines. One remembers the micro-kernels that it has timed, so keep it open between runs. ---- */

typedef struct TilesimMachine TilesimMachine;

/* The name of each built-in machine, from 0 until it returns NULL. */
TILESIM_API const char *tilesim_builtin_machine(int index);
/* A built-in name, or the path of a YAML file. */
TILESIM_API TilesimMachine *tilesim_machine_open(const char *name_or_path, TilesimError *error);
/* Applies "key=value,key=value": all of it, or on failure none. */
TILESIM_API bool tilesim_machine_set(TilesimMachine *machine, const char *assignments, TilesimError *error);
/* NAN if it has no such key. */
TILESIM_API double tilesim_machine_number(const TilesimMachine *machine, const char *key);
/* Takes NULL too, as do the other functions that free. */
TILESIM_API void tilesim_machine_close(TilesimMachine *machine);

/* ---- Options. NULL stands for the defaults. ---- */

typedef struct TilesimOptions TilesimOptions;

/* From "key=value,key=value", which may be empty:
 *   engine=native|simgrid, exact=0|1, and for a search
 *   jobs=N, top=N, time_limit=SECONDS, exhaustive=0|1, confirm=0|1 (run the winner on SimGrid; default 0). */
TILESIM_API TilesimOptions *tilesim_options_create(const char *settings, TilesimError *error);
/* Stops all work that uses these options, now and later: a search returns its best so far, and a run fails.
 * The one exception to the rule on `const`: any thread or signal handler may call it at any time. */
TILESIM_API void tilesim_options_cancel(TilesimOptions *options);
TILESIM_API void tilesim_options_free(TilesimOptions *options);

/* ---- Simulating and tuning ----
 *
 * `problem` is words such as "gemm=4096x4096x4096 dtype=fp64". The fields are gemm or conv, batch, dtype,
 * out_dtype, layout and beta. `schedule` is "key=value,key=value", or NULL. */

typedef struct TilesimResult TilesimResult;

/* Keys left out of the schedule get sensible values. */
TILESIM_API TilesimResult *tilesim_run(const TilesimMachine *machine, const char *problem,
                                       const char *schedule, const TilesimOptions *options,
                                       TilesimError *error);
/* Searches the keys that `schedule` leaves out. */
TILESIM_API TilesimResult *tilesim_tune(const TilesimMachine *machine, const char *problem,
                                        const char *schedule, const TilesimOptions *options,
                                        TilesimError *error);

/* ---- Results. One holds what `tilesim run` or `tilesim tune` prints as JSON, and may outlive its machine.
 *
 * `field` is a path into that: "cycles", "breakdown.compute", "best.time_us", "top.1.schedule". ---- */

/* NAN unless the field is a number or a truth value. */
TILESIM_API double tilesim_result_number(const TilesimResult *result, const char *field);
/* NULL unless the field is a text, which lasts as long as the result. */
TILESIM_API const char *tilesim_result_text(const TilesimResult *result, const char *field);
/* The whole result, for the caller to free(); NULL when out of memory. */
TILESIM_API char *tilesim_result_json(const TilesimResult *result);
TILESIM_API void tilesim_result_free(TilesimResult *result);

#ifdef __cplusplus
}
#endif

#endif
