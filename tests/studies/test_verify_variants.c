/* The variants of a product compute what they say, and a fault that is planted in each is found. */
#include "studies/verify/verify.h"
#include "tests/models/trace_text.h"
#include "tests/random_case.h"

#include <stdlib.h>

static const char *one_of(uint64_t *seed, const char *const *words, int count) {
    return words[random_below(seed, count)];
}

#define ONE_OF(seed, ...)                                                                                    \
    one_of(seed, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static void random_groups(uint64_t *seed, Text *text) {
    const int unit = random_below(seed, 2) ? 32 : 1;
    text_printf(text, "n=%d k=%d layout=%s groups=", unit * random_size(seed, 200 / unit),
                unit * random_size(seed, 300 / unit), ONE_OF(seed, "nn", "nt"));
    for (int left = random_size(seed, 40); left > 0; left--)
        text_printf(text, "%d%s", random_below(seed, 4) ? random_size(seed, 150) : 0, left > 1 ? ":" : "");
}

static void random_variant(uint64_t *seed, Text *text) {
    const int64_t shape = random_below(seed, 6);
    const int side = random_below(seed, 2) ? random_size(seed, 400) : 16 * random_size(seed, 25);
    if (shape == 0)
        random_groups(seed, text);
    else if (shape == 1)
        text_printf(text, "m=%d n=%d k=%d batch=%d layout=%s triangle=%s", side, side,
                    16 * random_size(seed, 12), random_size(seed, 2), ONE_OF(seed, "nn", "nt", "tn"),
                    ONE_OF(seed, "lower", "upper"));
    else
        random_shape(seed, 300, shape < 4, text);
    if (shape == 2 || (shape == 3 && random_below(seed, 2))) {
        text_printf(text, " backward=%s", ONE_OF(seed, "data", "data", "weights"));
    } else {
        text_printf(text, " epilogue=%s",
                    ONE_OF(seed, "none", "none", "bias", "relu", "bias+gelu", "bias+relu+silu"));
        text_printf(text, "%s", ONE_OF(seed, "", "", " b_dtype=int8", " b_dtype=int4", " b_dtype=fp8"));
    }
    text_printf(text, " dtype=%s",
                ONE_OF(seed, "fp64", "fp32", "tf32", "fp16", "bf16", "int8", "fp8", "fp4"));
    text_printf(text, " beta=%d", (int)random_below(seed, 2));
    text_printf(text, " alpha=%s", ONE_OF(seed, "1", "1", "-0.3"));
}

static const char *fault_of_run(const Job *job, const Schedule *schedule, Error *error) {
    static Trace trace;
    Result result, replayed;
    Verdict verdict;
    Text text = {0};
    if (!evaluate_schedule(job, schedule, &(SimOptions){0}, &result, error) ||
        !evaluate_lower(job, schedule, &trace, error))
        return error->message;
    trace_print(&trace, &text);
    const bool ok = trace_parse(text_string(&text), "printed", &trace, error) &&
                    evaluate_trace(job->machine, &trace, &(SimOptions){0}, &replayed, error) &&
                    verify_trace(job->machine, &trace, NULL, NULL, &verdict, error);
    text_free(&text);
    if (!ok)
        return error->message;
    if (!verdict.with_numbers || !verdict.with_coverage)
        return "numbers or coverage were not checked";
    if (replayed.sim.cycles != result.sim.cycles || (replayed.caveats & CAVEAT_UNVERIFIED))
        return "its printed trace is another";
    if (!(result.peak_fraction > 0 && result.peak_fraction <= 1))
        return "it beats the peak";
    return highest_bound_us(job, schedule) > result.time_us ? "it beats the tuner's bound" : NULL;
}

static void check_random_variant(const Machine *machine, uint64_t *seed) {
    Text text = {0};
    Problem problem;
    const Job job = {machine, &problem};
    do {
        text_free(&text);
        random_variant(seed, &text);
    } while (!problem_parse(text_string(&text), &problem, NULL) || !job_is_accepted(&job, NULL));
    Schedule schedule;
    if (!random_schedule(&job, seed, &schedule))
        fail_case(&job, &schedule, "no legal schedule was drawn");
    for (int round = 0; round < 2; round++) {
        Error error;
        const char *fault = fault_of_run(&job, &schedule, &error);
        if (fault)
            fail_case(&job, &schedule, fault);
        mutate_schedule(&job, seed, &schedule);
    }
    text_free(&text);
}

/* VERIFY_CASES asks for a longer run. */
TEST(random_variants_on_ragged_shapes) {
    const char *asked = getenv("VERIFY_CASES");
    const long cases = asked ? strtol(asked, NULL, 10) : 25;
    for (int i = 0; machine_builtin_name(i); i++) {
        Machine machine;
        Error error;
        assert_ok(machine_open(machine_builtin_name(i), &machine, &error), error);
        uint64_t seed = (uint64_t)i;
        for (long done = 0; done < cases; done++)
            check_random_variant(&machine, &seed);
        machine_close(&machine);
    }
}

/* A schedule's trace, an edit of it, and what verify must then say. */
typedef struct {
    const char *machine, *problem, *schedule;
    const char *old, *replacement, *message;
} Plant;

static bool verifies(const Machine *machine, const Source *source, Error *error) {
    static Trace trace;
    Verdict verdict;
    assert_ok(trace_parse(source->text, "planted", &trace, error), *error);
    return verify_trace(machine, &trace, NULL, NULL, &verdict, error);
}

static void expect_found(const Plant *plant) {
    static Trace trace;
    Machine machine;
    Problem problem;
    Schedule schedule = schedule_empty();
    Error error;
    Text text = {0};
    assert_ok(machine_open(plant->machine, &machine, &error) &&
                  problem_parse(plant->problem, &problem, &error) &&
                  schedule_parse(machine.family, plant->schedule, &schedule, &error) &&
                  evaluate_lower(&(Job){&machine, &problem}, &schedule, &trace, &error),
              error);
    trace_print(&trace, &text);
    const Source sound = source_from(&text);
    const Source faulty = source_replace(sound, plant->old, plant->replacement);
    assert_ok(verifies(&machine, &sound, &error), error);
    if (verifies(&machine, &faulty, &error))
        fail_msg("%s: '%s' in place of '%s' passes", plant->problem, plant->replacement, plant->old);
    assert_contains(error.message, plant->message);
    machine_close(&machine);
}

#define TILES "tile_m=64,tile_n=64,tile_k=32"
#define GROUPS "n=70 k=90 dtype=bf16 groups=120:0:37"
#define LOWER "gemm=200x200x50 dtype=bf16 triangle=lower"
#define FUSED "gemm=70x90x50 dtype=bf16 epilogue=bias+gelu alpha=0.5 beta=1"
#define NARROW "gemm=70x90x300 dtype=fp16 layout=nt b_dtype="
#define STRIDED "conv=n=2,c=5,h=13,w=11,k=7,r=3,s=3,stride=2,pad=1 dtype=fp16 backward="

TEST(faults_planted_on_a_gpu_are_found) {
    static const Plant plants[] = {
        {"h100", GROUPS, TILES, "m=0..36/64", "m=0..37/64", "past the rows of its group"},
        {"h100", GROUPS, TILES, "m=0..36/64", "m=0..35/64", "a tile is missing"},
        {"mi100", GROUPS, TILES, "batch=2..2", "batch=1..1", "past the rows of its group"},
        {"h100", LOWER, TILES, "n=64..191/64", "n=64..190/64", "a tile is missing"},
        {"h100", LOWER, TILES, "triangle=lower", "triangle=upper", "a tile is missing"},
        {"h100", FUSED, TILES, "1.702", "1.7", "should be"},
        {"h100", FUSED, TILES, " + bias", " - bias", "should be"},
        {"h100", FUSED, TILES, "    wait bias\n", "", "uses bias before"},
        {"mi100", FUSED, TILES, "* 0.5", "* 1", "should be"},
        {"h100", "gemm=70x90x50 dtype=int8 epilogue=relu", TILES, ", 0)", ", -1)", "should be"},
        {"h100", "gemm=70x90x50 dtype=bf16 epilogue=silu", TILES, "exp(-c", "exp(c", "should be"},
        {"h100", NARROW "int4", TILES, "Scales[step,tile]", "Scales[k,tile]", "should be"},
        {"mi100", NARROW "int4", TILES ",prefetch=0", "Scales[step,tile]", "Scales[k,tile]", "should be"},
        {"h100", NARROW "int8", TILES, "      wait b_narrow\n", "", "uses b_narrow before"},
        {"h100", "gemm=70x90x50 dtype=fp8", "", "k=50", "k=0..48", "49 of the 50 values of K"},
        {"h100", STRIDED "data", TILES, "k=0..13", "k=0..6", "7 of the 14 values of K"},
        {"h100", STRIDED "weights", TILES, "k=84", "k=0..82", "83 of the 84 values of K"},
    };
    for (int i = 0; i < COUNT_OF(plants); i++)
        expect_found(&plants[i]);
}

#define CORES "clusters=2,clusters_batch=2,resident=c"

TEST(faults_planted_on_a_dsp_are_found) {
    static const Plant plants[] = {
        {"mt3000", "n=70 k=90 groups=120:0:37", CORES, "m=0..36", "m=0..37", "past the rows of its group"},
        {"mt3000", "n=70 k=90 groups=120:0:37", CORES, "tiles ways=2 stride=24", "tiles ways=2 stride=48",
         "overwrites"},
        {"mt3000", "gemm=200x200x50 triangle=lower", CORES, "n=0..24", "n=0..23", "a tile is missing"},
        {"mt3000", "gemm=70x90x50 epilogue=bias+gelu", CORES, " + bias", " - bias", "should be"},
        {"mt3000", "gemm=70x90x50 alpha=0.5 beta=1", CORES, "* 0.5", "* 1", "should be"},
        {"mt3000", STRIDED "data", CORES, "k=0..13", "k=0..6", "7 of the 14 values of K"},
        {"mt3000", STRIDED "weights", "", "beta=0", "beta=1", "its old contents"},
    };
    for (int i = 0; i < COUNT_OF(plants); i++)
        expect_found(&plants[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_variants_on_ragged_shapes),
        cmocka_unit_test(faults_planted_on_a_gpu_are_found),
        cmocka_unit_test(faults_planted_on_a_dsp_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
