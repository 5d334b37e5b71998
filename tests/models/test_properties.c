/* What must hold for any result, on every built-in machine and on odd variants of each, at awkward sizes. */
#include "isa/text/parse.h"
#include "isa/text/print.h"
#include "models/evaluate.h"
#include "tests/random_case.h"

static const char *const shapes[] = {
    "gemm=1x1x1",
    "gemm=1x4099x1",
    "gemm=4099x1x2",
    "gemm=1021x2039x509",
    "gemm=8x16x500000",
    "gemm=70001x65537x3",
    "gemm=3x5x7 batch=1009",
    "conv=n=1,c=3,h=37,w=41,k=13,r=7,s=7,stride=2,pad=3",
};

/* Each machine takes those whose keys its family has. */
static const char *const variants[] = {
    "",
    "cores=7",
    "cores=1,dram.gb_per_s=0.5",
    "am.bytes=32KiB,sm.bytes=4KiB,gsm.bytes=64KiB",
    "shared.bytes=12KiB,l2.bytes=16KiB",
};

static const char *broken_property(const Job *job, const Result *result) {
    const SimResult *sim = &result->sim;
    const Family *family = job->machine->family;
    int64_t sum = 0;
    for (int i = 0; i < sim->cause_count; i++) {
        if (sim->breakdown_cycles[i] < 0)
            return "a cause has negative cycles";
        sum += sim->breakdown_cycles[i];
    }
    if (sim->cycles <= 0 || sum != sim->cycles)
        return "the breakdown does not add up to a positive count";
    if (!(result->peak_fraction > 0 && result->peak_fraction <= 1 &&
          result->gflops <= family->peak_gflops(job)))
        return "it beats the peak rate of arithmetic";
    if (!(sim->dram_read_bytes >= 0 && sim->dram_write_bytes >= 0))
        return "negative traffic";
    const double dram_us =
        (sim->dram_read_bytes + sim->dram_write_bytes) / family->peak_gb_per_s(job->machine) / 1e3;
    return result->time_us < 0.99 * dram_us ? "it beats the rate of main memory" : NULL;
}

static int64_t cycles_of_printed_schedule(const Job *job, const Schedule *schedule) {
    Text printed = {0};
    Schedule read_back = schedule_empty();
    Result result = {0};
    Error error;
    schedule_format(job->machine->family, schedule, &printed);
    if (!schedule_parse(job->machine->family, text_string(&printed), &read_back, &error) ||
        !evaluate_schedule(job, &read_back, &(SimOptions){0}, &result, &error))
        fail_case(job, schedule, error.message);
    text_free(&printed);
    return result.sim.cycles;
}

static int64_t cycles_of_printed_trace(const Job *job, const Schedule *schedule) {
    Text printed = {0};
    Trace trace;
    Result result = {0};
    Error error;
    assert_ok(evaluate_lower(job, schedule, &trace, &error), error);
    trace_print(&trace, &printed);
    if (!trace_parse(text_string(&printed), "printed", &trace, &error) ||
        !evaluate_trace(job->machine, &trace, &(SimOptions){0}, &result, &error))
        fail_case(job, schedule, error.message);
    text_free(&printed);
    return result.sim.cycles;
}

/* False if the schedule is refused. */
static bool check_case(const Job *job, const Schedule *schedule) {
    Result result;
    Error error;
    if (!evaluate_schedule(job, schedule, &(SimOptions){0}, &result, &error)) {
        if (error.kind != ERROR_REFUSED)
            fail_case(job, schedule, error.message);
        return false;
    }
    const char *broken = broken_property(job, &result);
    if (broken)
        fail_case(job, &result.schedule, broken);
    if (cycles_of_printed_schedule(job, &result.schedule) != result.sim.cycles ||
        cycles_of_printed_trace(job, &result.schedule) != result.sim.cycles)
        fail_case(job, &result.schedule, "its printed schedule or trace gives other cycles");
    return true;
}

static void check_machine(const Machine *machine, bool is_built_in, uint64_t *seed) {
    int checked = 0;
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        Problem problem;
        Error error;
        assert_ok(problem_parse(shapes[i], &problem, &error), error);
        const Job job = {machine, &problem};
        Schedule schedule = schedule_empty();
        if (!check_case(&job, &schedule) && is_built_in)
            fail_case(&job, &schedule, "the default schedule is refused");
        if (random_schedule(&job, seed, &schedule))
            checked += check_case(&job, &schedule);
    }
    assert_true(checked >= COUNT_OF(shapes) / 2);
}

TEST(results_are_sane_everywhere) {
    uint64_t seed = 1;
    for (int i = 0; machine_builtin_name(i); i++) {
        Machine machine;
        Error error;
        assert_ok(machine_open(machine_builtin_name(i), &machine, &error), error);
        for (int j = 0; j < COUNT_OF(variants); j++) {
            char name[128];
            snprintf(name, sizeof name, "%s %s", machine.name, variants[j]);
            Machine variant = machine;
            variant.name = name;
            if (machine_override(&variant, variants[j], NULL))
                check_machine(&variant, j == 0, &seed);
        }
        machine_close(&machine);
    }
}

/* A refusal is fine; a crash, a hang or a senseless result is not. */
TEST(each_key_can_go_to_either_end_of_its_range) {
    Problem problem;
    Error error;
    assert_ok(problem_parse("gemm=131x67x97 beta=1", &problem, &error), error);
    const Schedule schedule = schedule_empty();
    for (int i = 0; machine_builtin_name(i); i++) {
        Machine machine;
        assert_ok(machine_open(machine_builtin_name(i), &machine, &error), error);
        const KeyTable keys = machine.family->machine_keys;
        int checked = 0;
        for (int j = 0; j < 2 * keys.count; j++) {
            const Key *key = &keys.keys[j / 2];
            const double value = j % 2 ? key->most : key->least;
            char name[128];
            snprintf(name, sizeof name, "%s %s=%g", machine.name, key->name, value);
            Machine variant = machine;
            variant.name = name;
            assert_ok(machine_set(&variant, j / 2, value, ORIGIN_ASSUMED, "", &error), error);
            checked += check_case(&(Job){&variant, &problem}, &schedule);
        }
        assert_true(checked > keys.count);
        machine_close(&machine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_are_sane_everywhere),
                                       cmocka_unit_test(each_key_can_go_to_either_end_of_its_range)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
