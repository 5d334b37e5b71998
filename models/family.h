/* A family of chips: everything that the rest of the program knows about one. */
#ifndef MODELS_FAMILY_H
#define MODELS_FAMILY_H

#include "isa/product.h"
#include "models/caveats.h"
#include "models/chips/schedule_keys.h"
#include "models/cost/inventory.h"
#include "models/machine.h"
#include "models/residence.h"
#include "sim/sim.h"
#include "workloads/problem.h"

enum { SCHEDULE_MOST_KEYS = 40, SCHEDULE_UNSET = -1, KNOB_MOST_CHOICES = 64, FAMILY_MOST_SEEDS = 152 };
enum { FAMILY_MOST_ROW_SIZES = 2 };

/* A value for each of the family's schedule keys, and for each of those that share a problem between chips.
 */
typedef struct {
    int64_t value[SCHEDULE_MOST_KEYS];
    int32_t way[WAY_KEY_COUNT];
    int64_t asks_for_library; /* 1 after `kernel=library`; as wide as a value, to leave no padding */
} Schedule;

_Static_assert(WAY_KEY_COUNT % 2 == 0, "schedules are compared byte by byte");

typedef uint64_t KeySet;
#define KEY_BIT(key) ((KeySet)1 << (key))

typedef struct {
    const Machine *machine;
    const Problem *problem; /* has no sizes for a trace that names no problem, which is only ever priced */
    bool copies_anything;   /* lower as traces of format 1 were, whose copies suited any pitch and layout */
} Job;

/* A rule that every legal schedule keeps. The test reads only the keys in `reads`; optional keys, such as
 * the compiler's report, may be unset. It says why not in `why`, with the limit and both numbers, as
 * ERROR_REFUSED. A search passes NULL there. */
typedef struct {
    const char *name;
    KeySet reads;
    bool (*holds)(const Job *job, const Schedule *schedule, Error *why);
} Constraint;

/* A key that the tuner chooses. `choices` lists the values worth trying, once the keys in `needs` are fixed,
 * and returns how many. A lone SCHEDULE_UNSET leaves the key out. Constraints then narrow the list. */
typedef struct {
    int key;
    KeySet needs;
    int (*choices)(const Job *job, const Schedule *schedule, int key, int64_t values[KNOB_MOST_CHOICES]);
    bool is_design; /* a change of it calls for other values of many keys */
    bool is_size;   /* its choices rise, and any below a legal one is legal too */
} Knob;

/* A trace made ready to run. `platform.model` is one block from malloc, which the caller frees. */
typedef struct {
    Platform platform;
    double clock_mhz;   /* during this run, unless the family's `clock_mhz` says otherwise */
    double peak_gflops; /* of the cores that the launch claims, at their highest clock */
    int cores_in_use, chip_cores;
    int blocks_per_core; /* 0 without a grid */
    Caveats caveats;
} PricedTrace;

/* A kernel that runs before or after a trace's own, such as the one that adds up the slices of a split K. */
typedef struct {
    const char *name;
    bool is_before;
    Text trace; /* which names no problem, and says with `expect` what it computes */
} OtherKernel;

enum { MOST_OTHER_KERNELS = 2 };

/* One micro-kernel, timed instruction by instruction. */
typedef struct {
    int64_t cycles;       /* a call included */
    double peak_fraction; /* of one core */
    Text listing;         /* for people: the instructions, and where the cycles go */
} KernelReport;

/* How a family runs one kind of problem: a space of schedules, and their traces. */
typedef struct {
    KeySet keys; /* the family's schedule keys that mean something here; 0 stands for all */
    const Constraint *constraints;
    int constraint_count;
    const Knob *knobs;
    int knob_count;
    int least_simulations; /* optional: that a search may run, where runs are quick and the estimate is rough
                            */

    /* Gives unset keys sensible values, legal ones where it can. Estimates stay unset. Changes nothing
     * when called again. */
    void (*complete)(const Job *job, Schedule *schedule);
    /* Turns a complete, legal schedule into a finished trace, whose `schedule` stays empty. */
    bool (*lower)(const Job *job, const Schedule *schedule, Trace *trace, Error *error);
    /* Adds what sets a complete schedule apart from others, for comparison with the runs that were measured.
     */
    void (*traits)(const Job *job, const Schedule *schedule, Traits *traits);

    /* For the tuner, on complete, legal schedules. Both must be far cheaper than a run. The bound is never
     * above the simulated time; the estimate only decides what is tried first. */
    double (*bound_us)(const Job *job, const Schedule *schedule);
    double (*estimate_us)(const Job *job, const Schedule *schedule);
    /* Optional. A closer estimate, which may cost a few hundredths of a run. It may keep what it likes in
     * `memo`, which lasts for one search, or is NULL. Adds to `steps` the work that it took. */
    double (*sketch_us)(const Job *job, const Schedule *schedule, Memo *memo, int64_t *steps);
    /* Optional. True where the estimate is nearly the simulated time, so that a shorter search will do. */
    bool estimates_well;
    /* Optional. Both at once, where that is hardly more work than one. */
    void (*appraise)(const Job *job, const Schedule *schedule, double *bound_us, double *estimate_us);
    /* Optional. A looser bound for a small part of that work, which sifts a list. */
    double (*rough_bound_us)(const Job *job, const Schedule *schedule);
    /* Optional. Well-known partial schedules that a search must not lose to. Returns how many. */
    int (*seeds)(const Job *job, Schedule seeds[FAMILY_MOST_SEEDS]);
    /* Optional. Describes how the schedule covers sizes that its tiles do not divide, and makes the
     * schedule that pads instead. False if there is nothing to split. */
    bool (*edges)(const Job *job, const Schedule *schedule, Text *description, Schedule *padded);
} Method;

struct Family {
    const char *name;
    KeyTable machine_keys, schedule_keys;
    /* If `machine_keys` has retired ones. `convert` passes on to today's keys what it can of one just set. */
    struct {
        const char *advice;
        void (*convert)(Machine *machine, int key);
    } retirement;
    const char *level_names[MEMORY_LEVEL_COUNT];
    const char *memory_owner; /* what has `dram.bytes` of main memory, for messages: "the card" */
    const Method *methods[PROBLEM_KIND_COUNT]; /* NULL for a kind that it cannot run */
    int error_key; /* the machine key that gives the typical error, in percent, outside the measured classes
                    */
    /* Optional. Rising powers of two, to whose multiples it may pay to pad the operands' rows. Advice is
     * looked for only where a row is not a multiple of the first. */
    int row_bytes[FAMILY_MOST_ROW_SIZES];
    const char
        *one_launch; /* optional: the schedule keys with which the layers of a workload share a launch */
    /* Machine keys, where a chip has clusters with main memories of their own; otherwise 0. */
    struct {
        int count_key, gb_per_s_key, latency_ns_key;
    } clusters;
    const void *core; /* for code that several families share: what tells this one apart */

    /* Refuses a problem that no schedule can run, such as one of a type that the chip lacks. */
    bool (*accepts)(const Job *job, Error *error);
    /* The whole chip's peak for the problem's type. */
    double (*peak_gflops)(const Job *job);
    /* Optional. The same at the clock that is left when all cores work at that peak. */
    double (*loaded_gflops)(const Job *job);
    /* The whole chip's main memory rate. */
    double (*peak_gb_per_s)(const Machine *machine);
    Inventory (*inventory)(const Machine *machine);
    /* Optional. Slows what, beside `clock_mhz`, falls with the cores' voltage. */
    void (*slow_down)(Machine *machine, double setting);
    /* Takes any well-formed trace, edited ones too, and refuses what the machine cannot hold or do. The
     * job and the trace must outlive the result. */
    bool (*price)(const Job *job, const Trace *trace, PricedTrace *priced, Error *error);
    /* For putting a priced trace into words. */
    void (*reside)(const PricedTrace *priced, Residence *residence);
    /* Optional. The clock of a run that took so many cycles, where it depends on the load. */
    double (*clock_mhz)(const PricedTrace *priced, int64_t cycles);
    /* Optional. Writes the kernels that a priced trace needs beside its own, and returns how many. */
    int (*other_kernels)(const Job *job, const Trace *trace, OtherKernel kernels[MOST_OTHER_KERNELS]);
    /* Optional. Main memory that such kernels and the trace use beside its tensors. */
    double (*workspace_bytes)(const Job *job, const Trace *trace);
    /* The problem's m, n and k are the tile; the schedule holds only what the user gave. */
    bool (*kernel)(const Job *job, const Schedule *schedule, KernelReport *report, Error *error);

    /* Optional. Changes a schedule, which may be partial, and its machine, so that all copies are of the kind
     * that has been timed on a chip: point to point, within a cluster. */
    void (*keep_to_p2p)(Machine *machine, Schedule *schedule);
};

static inline const Method *job_method(const Job *job) {
    return job->machine->family->methods[job->problem->kind];
}

/* Whether the problem is more than one chip's own simulation can time. */
bool job_is_distributed(const Job *job);
/* 1 where the family has none. */
int machine_clusters(const Machine *machine);
/* False for a machine key that is of no account to the problem: the links' on one chip, and the cores' in a
 * collective. */
bool job_reads_key(const Job *job, int key);
/* Those that could share it: its chips or, in a product, their clusters. */
int job_ranks(const Job *job);

/* Refuses a problem whose operator or types the machine lacks. */
bool job_is_accepted(const Job *job, Error *error);

/* Each family, then NULL. */
const Family *family_at(int index);
/* NULL, with the known names, if there is none. */
const Family *family_find(const char *name, Error *error);

#endif
