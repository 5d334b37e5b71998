/* Passes for tests, and the laws that their prices obey on any GPU core. */
#ifndef TESTS_MODELS_PASSES_H
#define TESTS_MODELS_PASSES_H

#include "base/arith.h"
#include "models/family.h"
#include "models/pass.h"
#include "tests/check.h"

typedef bool (*PassTimer)(const Machine *machine, const Pass *pass, int resident, PassTiming *timing);

static inline PassOperand tile_in(int place, int lane_bytes) {
    return (PassOperand){place, DTYPE_FP32, 1, 1, 0, lane_bytes};
}

/* A move of fp32, four elements a lane. */
static inline Pass pass_of(PassKind kind, int64_t rows, int64_t columns, int warps, int from, int to) {
    return (Pass){rows,
                  columns,
                  .kind = kind,
                  .arithmetic = DTYPE_FP32,
                  .source_count = 1,
                  .term_count = kind < PASS_PRODUCT,
                  .warps = warps,
                  .result = tile_in(to, 16),
                  .sources = {tile_in(from, 16)}};
}

/* Applies a function to the formula so far, with the first source as any second argument. */
static inline Pass then(Pass pass, Function function) {
    pass.term_count += function_arguments(function) - 1;
    pass.terms[pass.term_count++] = (Term){TERM_FUNCTION, (int16_t)function};
    return pass;
}

static inline Pass map_of(int64_t columns, int warps, Function function) {
    return then(pass_of(PASS_MAP, 1, columns, warps, PASS_REGISTERS, PASS_REGISTERS), function);
}

static inline Pass row_sums(int64_t rows, int64_t columns, int warps) {
    Pass pass = pass_of(PASS_REDUCE, rows, columns, warps, PASS_REGISTERS, PASS_REGISTERS);
    pass.result.has_columns = 0;
    return pass;
}

/* Of row-major matrices in L1. */
static inline Pass naive_product(int64_t rows, int64_t columns, int64_t depth, int warps) {
    Pass pass = pass_of(PASS_PRODUCT, rows, columns, warps, LEVEL_NEAR, PASS_REGISTERS);
    pass.depth = depth;
    pass.source_count = 2;
    pass.sources[0] = (PassOperand){LEVEL_NEAR, DTYPE_FP32, 1, 0, 1, 4};
    pass.sources[1] = (PassOperand){LEVEL_NEAR, DTYPE_FP32, 0, 1, 0, 4};
    return pass;
}

static inline double instructions(PassTiming timing, InstructionClass class) {
    return timing.counters.of[COUNTER_INSTRUCTIONS + class];
}

static inline double all_instructions(PassTiming timing) {
    double sum = 0;
    for (InstructionClass class = 0; class < INSTRUCTION_CLASS_COUNT; class ++)
        sum += instructions(timing, class);
    return sum;
}

#define assert_near(value, expected) assert_within_percent(value, expected, 1e-6)

static inline PassOperand random_operand(uint64_t *seed, int place) {
    const Dtype dtype = (Dtype)random_below(seed, DTYPE_COUNT);
    const int lane_bytes = (int)max64(dtype_bytes(dtype), 1 << random_below(seed, 5));
    return (PassOperand){place, dtype, 1, 1, random_below(seed, 4) == 0, lane_bytes};
}

static inline void add_random_formula(uint64_t *seed, Pass *pass) {
    static const int places[] = {PASS_REGISTERS, LEVEL_LOCAL, LEVEL_NEAR};
    pass->source_count = pass->kind == PASS_PRODUCT ? 2 : 1 + (int)random_below(seed, PASS_MOST_SOURCES);
    for (int i = 0; i < pass->source_count; i++) {
        PassOperand *source = &pass->sources[i];
        *source = random_operand(seed, places[random_below(seed, COUNT_OF(places))]);
        source->has_rows = pass->kind == PASS_PRODUCT ? i == 0 : random_below(seed, 4) > 0;
        source->has_columns = pass->kind == PASS_PRODUCT ? i == 1 : random_below(seed, 4) > 0;
        if (pass->kind == PASS_PRODUCT)
            continue;
        pass->terms[pass->term_count++] = (Term){TERM_INPUT, (int16_t)i};
        if (i > 0)
            pass->terms[pass->term_count++] =
                (Term){TERM_FUNCTION, (int16_t)random_below(seed, FUNCTION_NEGATE)};
        if (random_below(seed, 2))
            *pass = then(*pass, (Function)random_below(seed, FUNCTION_COUNT));
    }
}

static inline Pass random_pass(uint64_t *seed) {
    static const Dtype sums[] = {DTYPE_FP32, DTYPE_FP32, DTYPE_FP64, DTYPE_INT32};
    Pass pass = {.kind = (int32_t)random_below(seed, PASS_ACCUMULATE + 1), .source_count = 1};
    pass.rows = 1 + random_below(seed, (int64_t)1 << random_below(seed, 12));
    pass.columns = 1 + random_below(seed, (int64_t)1 << random_below(seed, 14));
    pass.depth = pass.kind == PASS_PRODUCT ? 1 + random_below(seed, 100) : 0;
    pass.warps = 1 + (int)random_below(seed, 32);
    pass.arithmetic = sums[random_below(seed, COUNT_OF(sums))];
    pass.result = pass.sources[0] =
        random_operand(seed, random_below(seed, 2) ? LEVEL_LOCAL : PASS_REGISTERS);
    if (pass.kind >= PASS_LOAD)
        (pass.kind == PASS_LOAD ? &pass.sources[0] : &pass.result)->place = LEVEL_MAIN;
    else
        add_random_formula(seed, &pass);
    if (pass.kind == PASS_REDUCE) {
        pass.reducer = random_below(seed, 2) ? FUNCTION_ADD : FUNCTION_MAX;
        pass.result.has_rows = (int32_t)random_below(seed, 2);
        pass.result.has_columns = !pass.result.has_rows && random_below(seed, 2);
    }
    return pass;
}

static inline PassTiming sound_timing(PassTimer timer, const Machine *machine, const Pass *pass,
                                      int resident) {
    PassTiming timing;
    assert_true(timer(machine, pass, resident, &timing));
    assert_true(isfinite(timing.cycles) && timing.unit_cycles > 0 && timing.unit_cycles <= timing.cycles);
    assert_true(all_instructions(timing) > 0 && timing.registers > 0);
    return timing;
}

/* A pipeline has small anomalies, so a step in size may gain up to a tenth. */
static inline void assert_prices_grow(PassTimer timer, const char *name) {
    Machine machine;
    Error error;
    assert_ok(machine_open(name, &machine, &error), error);
    uint64_t seed = 1;
    for (int i = 0; i < 400; i++) {
        Pass pass = random_pass(&seed);
        const int resident = 1 + (int)random_below(&seed, 16);
        const PassTiming small = sound_timing(timer, &machine, &pass, resident);
        pass.rows *= 2;
        const PassTiming large = sound_timing(timer, &machine, &pass, resident);
        if (large.cycles < 0.9 * small.cycles || large.unit_cycles < 0.9 * small.unit_cycles)
            fail_msg("%s, case %d: %g and %g cycles fall to %g and %g", name, i, small.cycles,
                     small.unit_cycles, large.cycles, large.unit_cycles);
        assert_true(all_instructions(large) >= all_instructions(small));
        pass.rows <<= 28;
        pass.columns <<= 28;
        assert_true(sound_timing(timer, &machine, &pass, resident).cycles > 1000 * large.cycles);
    }
    machine_close(&machine);
}

/* Timings are remembered under the hash of the KEY_CORE keys. */
static inline void assert_only_core_keys_count(PassTimer timer, const char *name) {
    Machine machine;
    Error error;
    assert_ok(machine_open(name, &machine, &error), error);
    Machine blanked = machine;
    for (int key = 0; key < machine.family->machine_keys.count; key++)
        if (!(machine.family->machine_keys.keys[key].flags & KEY_CORE))
            blanked.value[key] = 0;
    uint64_t seed = 2;
    for (int i = 0; i < 100; i++) {
        const Pass pass = random_pass(&seed);
        const PassTiming timings[] = {sound_timing(timer, &machine, &pass, 2),
                                      sound_timing(timer, &blanked, &pass, 2)};
        assert_memory_equal(&timings[0], &timings[1], sizeof timings[0]);
    }
    machine_close(&machine);
}

#endif
