/* Times single cases inside this process, as a thread's CPU time. */
#include "studies/cases/cases.h"
#include "tests/benchmark/measure.h"
#include "tests/random_case.h"
#include "tuner/best.h"

#include <stdlib.h>
#include <unistd.h>

enum { RANDOM_CASES = 300, SCALED_SCHEDULES = 20 };

static void require(bool ok, const Error *error) {
    if (!ok) {
        fprintf(stderr, "benchmark: %s\n", error->message);
        _exit(1);
    }
}

static Machine open_machine(const char *name) {
    Machine machine;
    Error error;
    require(machine_open(name, &machine, &error), &error);
    return machine;
}

static void load_table(const Machine *machine, const char *path, Cases *cases) {
    const CaseOptions options = {machine->family, problem_default(), schedule_empty()};
    Error error;
    require(cases_load(path, &options, cases, &error), &error);
}

static Problem cube(int64_t size, Dtype dtype) {
    return (Problem){.m = size, .n = size, .k = size, .batch = 1, .dtype = dtype, .out_dtype = dtype};
}

static double case_ms(const Job *job, const Schedule *schedule) {
    Result result;
    Error error;
    const double start_ms = thread_cpu_ms();
    require(evaluate_schedule(job, schedule, &(SimOptions){0}, &result, &error), &error);
    return thread_cpu_ms() - start_ms;
}

/* The machine is opened anew, so that no micro-kernel has been timed yet. */
static void time_table(const char *name, const char *path, Samples *mean_ms, Samples *slowest_ms) {
    Machine machine = open_machine(name);
    Cases cases;
    Error error;
    load_table(&machine, path, &cases);
    double sum = 0;
    double slowest = 0;
    for (int64_t i = 0; i < cases.count; i++) {
        Schedule schedule;
        require(cases_schedule(&cases, i, &schedule, &error), &error);
        const double ms = case_ms(&(Job){&machine, &cases.workload.layers[i].problem}, &schedule);
        sum += ms;
        slowest = fmax(slowest, ms);
    }
    samples_add(mean_ms, sum / (double)cases.count);
    samples_add(slowest_ms, slowest);
    cases_free(&cases);
    machine_close(&machine);
}

void measure_slowest_row(int repeats) {
    Samples mean_ms = {0};
    Samples slowest_ms = {0};
    for (int i = 0; i < repeats; i++)
        time_table("h100", H100_TABLE, &mean_ms, &slowest_ms);
    report(&slowest_ms, "ms", MEDIAN_AT_MOST, 20, "The H100 table: its slowest row");
}

static double mean_random_case_ms(const char *name, Dtype dtype) {
    Machine machine = open_machine(name);
    const Problem problem = cube(4096, dtype);
    const Job job = {&machine, &problem};
    uint64_t seed = 1;
    double sum = 0;
    for (int count = 0; count < RANDOM_CASES;) {
        Schedule schedule;
        if (random_schedule(&job, &seed, &schedule)) {
            sum += case_ms(&job, &schedule);
            count++;
        }
    }
    machine_close(&machine);
    return sum / RANDOM_CASES;
}

void measure_cases(int repeats) {
    static const char *const tables[][2] = {{"mi60", OUTSIDE "/measured/mi60.csv"},
                                            {"mi100", OUTSIDE "/measured/mi100.csv"},
                                            {"mi250x", OUTSIDE "/measured/mi250x.csv"}};
    for (int i = 0; i < COUNT_OF(tables) && has_input(tables[i][1], "A row of the Tensile timings"); i++) {
        Samples mean_ms = {0};
        Samples slowest_ms = {0};
        for (int j = 0; j < repeats; j++)
            time_table(tables[i][0], tables[i][1], &mean_ms, &slowest_ms);
        report(&mean_ms, "ms", MEDIAN_AT_MOST, 0.5, "A row of the Tensile timings on %s, on average",
               tables[i][0]);
    }
    Samples wavefront_ms = {0};
    Samples dsp_ms = {0};
    for (int i = 0; i < repeats; i++) {
        samples_add(&wavefront_ms, mean_random_case_ms("mi100", DTYPE_FP32));
        samples_add(&dsp_ms, mean_random_case_ms("mt3000", DTYPE_FP64));
    }
    report(&wavefront_ms, "ms", MEDIAN_AT_MOST, 0.5, "A random legal case at 4096³ on mi100, on average");
    report(&dsp_ms, "ms", MEDIAN_AT_MOST, 2, "A random legal case at 4096³ on mt3000, on average");
}

/* The least of several, after which micro-kernel timings no longer count. */
static double warm_case_ms(const Job *job, const Schedule *schedule, int repeats) {
    double least = case_ms(job, schedule);
    for (int i = 0; i < repeats; i++)
        least = fmin(least, case_ms(job, schedule));
    return least;
}

static void compare_sizes(const char *name, int64_t small, int64_t large, int repeats) {
    Machine machine = open_machine(name);
    const Problem problems[] = {cube(small, DTYPE_FP32), cube(large, DTYPE_FP32)};
    const Job small_job = {&machine, &problems[0]};
    const Job large_job = {&machine, &problems[1]};
    Samples ratios = {0};
    for (uint64_t seed = 1; ratios.count < SCALED_SCHEDULES;) {
        Schedule schedule;
        if (random_schedule(&small_job, &seed, &schedule) && schedule_resolve(&large_job, &schedule, NULL))
            samples_add(&ratios, warm_case_ms(&large_job, &schedule, repeats) /
                                     warm_case_ms(&small_job, &schedule, repeats));
    }
    report(&ratios, "times", MEDIAN_AT_MOST, 4, "Time of %d³ against %d³ on %s, same random schedules",
           (int)large, (int)small, name);
    machine_close(&machine);
}

void measure_scaling(const char *machine, int repeats) {
    compare_sizes(machine, 4096, 32768, repeats);
    compare_sizes(machine, 4093, 32749, repeats);
}

/* Each row of the table has the best schedule that long searches have found. It is simulated anew. */
static void add_picks(const char *name, const char *path, Samples *behind_percent) {
    Machine machine = open_machine(name);
    Cases cases;
    Error error;
    load_table(&machine, path, &cases);
    for (int64_t i = 0; i < cases.count; i++) {
        const Job job = {&machine, &cases.workload.layers[i].problem};
        Schedule schedule;
        Result known, pick;
        require(cases_schedule(&cases, i, &schedule, &error) &&
                    evaluate_schedule(&job, &schedule, &(SimOptions){0}, &known, &error) &&
                    best_result(&job, &(TuneOptions){.fixed = schedule_empty(), .jobs = 1}, 1, &pick, &error),
                &error);
        samples_add(behind_percent, 100 * fmax(0, pick.time_us / known.time_us - 1));
    }
    cases_free(&cases);
    machine_close(&machine);
}

void measure_picks(__attribute__((unused)) int repeats) {
    Samples behind_percent = {0}, count = {0};
    add_picks("mt3000", SOURCE_DIR "/tests/benchmark/best-mt3000.csv", &behind_percent);
    add_picks("ft-m7032", SOURCE_DIR "/tests/benchmark/best-ft-m7032.csv", &behind_percent);
    int behind = 0;
    for (int i = 0; i < behind_percent.count; i++)
        behind += behind_percent.values[i] > 1;
    samples_add(&count, behind);
    report(&count, "picks", ALL_AT_MOST, 1, "DSP picks more than 1%% behind the best known, of %d",
           behind_percent.count);
    report(&behind_percent, "%", ALL_AT_MOST, 3, "How far each is behind");
}
