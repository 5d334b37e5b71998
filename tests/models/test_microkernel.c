#include "base/arith.h"
#include "models/dsp/keys.h"
#include "models/dsp/vliw/generator.h"
#include "tests/models/dsp_cores.h"
#include "tests/models/vliw_executor.h"

static const Dtype dtypes[] = {DTYPE_FP64, DTYPE_FP32, DTYPE_FP16};

static int64_t lanes_of(const Machine *machine, Dtype dtype) {
    return machine_whole(machine, DSP_VECTOR_BYTES) / dtype_bytes(dtype);
}

static MicroKernel random_kernel(const Machine *machine, uint64_t *seed) {
    MicroKernel kernel = {.kind = (MicroKind)random_below(seed, 2), .dtype = dtypes[random_below(seed, 3)]};
    const int64_t unit = kernel.kind == MICRO_DOT ? 1 : lanes_of(machine, kernel.dtype);
    do {
        kernel.mr = 1 + random_below(seed, 40);
        kernel.nr = 1 + random_below(seed, 32 * unit);
    } while (!microkernel_fits(machine, &kernel, NULL));
    return kernel;
}

static Memory random_memory(int64_t count, uint64_t *seed) {
    const Memory memory = {malloc((size_t)count * sizeof(double)), count};
    assert_non_null(memory.elements);
    for (int64_t i = 0; i < count; i++)
        memory.elements[i] = (double)(random_below(seed, 15) - 7);
    return memory;
}

/* Both memories have room for A, B, C and the scratch space, in that order. */
static int64_t assert_computes_product(Executor *executor, const MicroKernel *kernel, int64_t depth,
                                       uint64_t *seed) {
    const bool is_dot = kernel->kind == MICRO_DOT;
    const int64_t lanes = executor->program->lanes;
    const int64_t outputs = kernel->mr * kernel->nr;
    const int64_t starts[] = {0, kernel->mr * depth, (kernel->mr + kernel->nr) * depth,
                              (kernel->mr + kernel->nr) * depth + outputs};
    const int64_t count = starts[3] + (is_dot ? (2 * outputs + lanes + 8) * lanes : 0);
    executor->am = random_memory(count, seed);
    executor->sm = random_memory(count, seed);
    const double *a = (is_dot ? executor->am : executor->sm).elements;
    const double *b = executor->am.elements + starts[1];
    const double *c = (is_dot ? executor->sm : executor->am).elements + starts[2];
    double *expected = malloc((size_t)outputs * sizeof *expected);
    assert_non_null(expected);
    for (int64_t i = 0; i < outputs; i++) {
        const int64_t column = i % kernel->nr;
        expected[i] = c[i];
        for (int64_t k = 0; k < depth; k++)
            expected[i] +=
                a[i / kernel->nr * depth + k] * b[is_dot ? column * depth + k : k * kernel->nr + column];
    }
    for (int i = 0; i < VLIW_ARGUMENTS; i++)
        executor->registers[VLIW_R0 + i][0] = (double)(starts[i] * executor->program->element_bytes);
    const int64_t cycles = execute(executor);
    for (int64_t i = 0; i < outputs; i++)
        assert_true(c[i] == expected[i]);
    free(expected);
    free(executor->am.elements);
    free(executor->sm.elements);
    return cycles;
}

/* The executor, the pipeline and the look-up must all agree on the cycles. */
static void assert_kernel_works(Executor *executor, const Machine *machine, const MicroKernel *kernel,
                                int64_t depth, uint64_t *seed) {
    const VliwCore core = generator_core(machine);
    const Allocation allocation = allocate_registers(&core, kernel);
    VliwProgram program;
    Outline outline;
    VliwTiming timing;
    Error error;
    assert_ok(generate_kernel(&core, &allocation, depth, &program, &outline, &error), error);
    assert_ok(vliw_time(&core, &program, &timing, &error), error);
    executor->core = &core;
    executor->program = &program;
    assert_int_equal(assert_computes_product(executor, kernel, depth, seed), timing.cycles);
    assert_int_equal(microkernel_cycles(machine, kernel, depth), timing.cycles);
    assert_true(timing.cycles * core.slots[VLIW_VMAC] * allocation.lanes > kernel->mr * kernel->nr * depth);
    vliw_program_free(&program);
}

static void try_random_kernels(bool vary_core, uint64_t seed) {
    Executor *executor = calloc(1, sizeof *executor);
    assert_non_null(executor);
    for (int i = 0; i < 400; i++) {
        const Machine machine = vary_core ? random_core(&seed) : published_core();
        const MicroKernel kernel = random_kernel(&machine, &seed);
        const int64_t step = kernel.kind == MICRO_DOT ? lanes_of(&machine, kernel.dtype) : 1;
        assert_kernel_works(executor, &machine, &kernel, 1 + random_below(&seed, (i % 4 ? 20 : 3) * step),
                            &seed);
    }
    free(executor);
}

TEST(generated_code_computes_the_product) {
    try_random_kernels(false, 1);
}

TEST(and_does_so_on_other_cores) {
    try_random_kernels(true, 2);
}

/* Yu et al., one FT-M7032 core at 1.8 GHz with its operands on chip. */
TEST(cycles_match_the_measured_table) {
    static const struct {
        MicroKind kind;
        int64_t nr, depth;
        double gflops;
    } rows[] = {{MICRO_OUTER, 48, 64, 159.0},  {MICRO_OUTER, 48, 128, 165.6},  {MICRO_OUTER, 48, 256, 169.1},
                {MICRO_OUTER, 48, 512, 170.9}, {MICRO_OUTER, 48, 1024, 171.9}, {MICRO_DOT, 8, 64, 52.4},
                {MICRO_DOT, 8, 128, 80.4},     {MICRO_DOT, 8, 256, 109.7},     {MICRO_DOT, 8, 512, 134.3},
                {MICRO_DOT, 8, 1024, 151.1},   {MICRO_DOT, 8, 2048, 161.0}};
    const Machine machine = published_core();
    for (int i = 0; i < COUNT_OF(rows); i++) {
        const MicroKernel kernel = {rows[i].kind, DTYPE_FP64, 6, rows[i].nr};
        const double cycles = (double)microkernel_cycles(&machine, &kernel, rows[i].depth);
        const double gflops = 1.8 * 2 * (double)(6 * rows[i].nr * rows[i].depth) / cycles;
        assert_within_percent(gflops, rows[i].gflops, rows[i].depth >= 256 ? 1 : 3);
    }
}

static int64_t cycles_a_k(const Machine *machine, Dtype dtype, int64_t mr, int64_t nr) {
    const MicroKernel kernel = {MICRO_OUTER, dtype, mr, nr};
    return microkernel_cycles(machine, &kernel, 101) - microkernel_cycles(machine, &kernel, 100);
}

TEST(each_limit_of_the_core_shows) {
    Machine machine = published_core();
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP64, 6, 48), 6);
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP64, 6, 64), 8);
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP32, 6, 96), 6);
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP32, 6, 128), 8);
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP16, 6, 256), 8);
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP64, 2, 16), 6);   /* the FMA's latency */
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP32, 18, 32), 18); /* one broadcast a cycle */
    machine.value[DSP_VECTOR_FMA_SLOTS] = 2;
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP64, 6, 48), 9);
    machine.value[DSP_FMA_CYCLES] = 11;
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP64, 6, 48), 11);
}

TEST(every_outer_product_runs_at_its_bound) {
    const Machine machine = published_core();
    for (int64_t mr = 1; mr <= 31; mr++) {
        for (int64_t vectors = 1; mr * vectors + mr + vectors <= 64; vectors++)
            assert_int_equal(cycles_a_k(&machine, DTYPE_FP64, mr, 16 * vectors),
                             max64(max64(6, mr), ceil_div(mr * vectors, 3)));
    }
}

TEST(a_kernel_too_large_is_refused_with_both_numbers) {
    const Machine machine = published_core();
    Error why;
    assert_true(microkernel_fits(&machine, &(MicroKernel){MICRO_DOT, DTYPE_FP64, 7, 7}, NULL));
    assert_false(microkernel_fits(&machine, &(MicroKernel){MICRO_OUTER, DTYPE_FP64, 8, 113}, &why));
    assert_int_equal(why.kind, ERROR_REFUSED);
    assert_contains(why.message, "has 64 vector registers; the 8x113 outer-product micro-kernel needs 80");
    assert_false(
        microkernel_fits(&machine, &(MicroKernel){MICRO_DOT, DTYPE_FP16, INT32_MAX, INT32_MAX}, NULL));
}

TEST(the_memo_tells_cores_and_kernels_apart) {
    Machine machine = published_core();
    machine.memo = memo_create();
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP64, 6, 96), 12);
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP32, 6, 96), 6);
    machine.value[DSP_VECTOR_FMA_SLOTS] = 1;
    machine.core_hash++;
    assert_int_equal(cycles_a_k(&machine, DTYPE_FP32, 6, 96), 18);
    memo_destroy(machine.memo);
}

TEST(the_report_of_a_deep_kernel_is_short) {
    const Machine machine = published_core();
    KernelReport report = {0};
    Error error;
    assert_ok(microkernel_report(&machine, &(MicroKernel){MICRO_OUTER, DTYPE_FP64, 6, 48}, INT32_MAX, &report,
                                 &error),
              error);
    assert_within_percent(report.peak_fraction, 1, 0.001);
    assert_contains(text_string(&report.listing), "VFMULA VR21,VR18,VR0 | ");
    assert_true(report.listing.length < 16000);
    text_free(&report.listing);
}

/* 32 by 64 in fp64 is 64 pairs of vectors, on two slots. */
TEST(passes_are_bound_by_the_memory_slots) {
    const Machine machine = published_core();
    assert_int_equal(microkernel_pass_cycles(&machine, PLAIN_CLEAR, DTYPE_FP64, 32, 64), 7 + 32 + 4);
    assert_int_equal(microkernel_pass_cycles(&machine, PLAIN_ADD, DTYPE_FP64, 32, 64), 7 + 9 + 6 + 96 + 4);
    assert_int_equal(microkernel_pass_cycles(&machine, PLAIN_TRANSPOSE, DTYPE_FP64, 17, 49), 7 + 9 + 64 + 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_code_computes_the_product),
        cmocka_unit_test(and_does_so_on_other_cores),
        cmocka_unit_test(cycles_match_the_measured_table),
        cmocka_unit_test(each_limit_of_the_core_shows),
        cmocka_unit_test(every_outer_product_runs_at_its_bound),
        cmocka_unit_test(a_kernel_too_large_is_refused_with_both_numbers),
        cmocka_unit_test(the_memo_tells_cores_and_kernels_apart),
        cmocka_unit_test(the_report_of_a_deep_kernel_is_short),
        cmocka_unit_test(passes_are_bound_by_the_memory_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
