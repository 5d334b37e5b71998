/* Exported traces, compiled against the stand-in in tests/hthreads/ and checked against what they promise. */
#include "isa/text/parse.h"
#include "isa/text/print.h"
#include "models/evaluate.h"
#include "studies/verify/verify.h"
#include "tests/hthreads/harness.h"

/* Mixed types, names that C has too, a tensor that changes in place, and a buffer that lacks an axis. */
static const char awkward[] =
    "tilesim-trace 2\nfamily dsp\naxis int 5\naxis 2d 70\naxis k 37\n"
    "tensor for[int,2d,k] fp32\ntensor device[k] fp64\ntensor T[int,k,2d] fp32\ntensor core[int,k] fp64\n"
    "expect T = tanh(for) / (2 + abs(device)) - 0.25\nexpect core = core + min(-for over 2d)\n"
    "actors teams=2 members=2\n"
    "buffer all[2d,k] fp32 memory=am\nbuffer load[k] fp64 memory=sm\nbuffer at[k,2d] fp32 memory=am\n"
    "buffer tile[k] fp64 memory=am\nbuffer out[k] fp64 memory=am\n"
    "role core\n loop next over int size=1 ways=2 stride=2\n  loop more over k size=13 ways=2\n"
    "   copy for -> all\n   copy device -> load\n   copy core -> tile\n   wait all\n   wait load\n   wait "
    "tile\n"
    "   map at = tanh(all) / (2 + abs(load)) - 0.25\n   reduce out = min(-all over 2d)\n   add tile += out\n"
    "   copy at -> T\n   copy tile -> core\n   drain at\n   drain tile\n  end\n end\nend\n";

static const Machine *machine_of(void **state) {
    return &((const Fixture *)*state)->machine;
}

static Trace *parse(const char *words) {
    Trace *trace = malloc(sizeof *trace);
    Error error;
    assert_non_null(trace);
    assert_ok(trace_parse(words, "test.trace", trace, &error), error);
    return trace;
}

static Text lower(const Job *job, const Schedule *schedule) {
    Trace trace;
    Text words = {0};
    Error error;
    assert_ok(evaluate_lower(job, schedule, &trace, &error), error);
    trace.schedule[0] = '\0';
    trace_print(&trace, &words);
    return words;
}

/* A schedule's trace, without the label by which the export would know it. */
static Text lower_words(void **state, const char *problem_words, const char *schedule_words) {
    Problem problem = problem_default();
    Schedule schedule = schedule_empty();
    Error error;
    assert_ok(problem_parse(problem_words, &problem, &error), error);
    assert_ok(schedule_parse(machine_of(state)->family, schedule_words, &schedule, &error), error);
    return lower(&(Job){machine_of(state), &problem}, &schedule);
}

static void edit(Text *words, const char *old, const char *new) {
    const char *at = strstr(text_string(words), old);
    Text edited = {0};
    assert_non_null(at);
    text_printf(&edited, "%.*s%s%s", (int)(at - words->data), words->data, new, at + strlen(old));
    text_free(words);
    *words = edited;
}

static Text prove_and_export(void **state, const Trace *trace, const char *words) {
    Verdict verdict;
    Text source = {0};
    Error error;
    if (!verify_trace(machine_of(state), trace, NULL, NULL, &verdict, &error) ||
        !hthreads_exporter.write_trace(machine_of(state), trace, &source, &error))
        fail_msg("%s: %s", error.message, words);
    return source;
}

/* ---- Traces with expectations ---- */

typedef struct {
    const Trace *trace;
    double *values[TRACE_MOST_TENSORS]; /* NULL for a workspace */
    int64_t place[TRACE_MOST_AXES];
    /* The last value of each reduction, and where it was taken. Without these, attention takes very long. */
    struct {
        uint64_t where;
        double value;
        int start;
    } known[TRACE_MOST_TERMS];
} Reference;

static int64_t offset_in(const Reference *reference, const Tensor *tensor) {
    int64_t offset = 0;
    for (int i = 0; i < tensor->axes.count; i++)
        offset =
            offset * reference->trace->axes[tensor->axes.at[i]].extent + reference->place[tensor->axes.at[i]];
    return offset;
}

/* The value of the operand that ends before the term `*end`, which moves to its start. */
static double evaluate(Reference *reference, int *end) { // NOLINT(misc-no-recursion)
    const int last = --*end;
    const Term term = reference->trace->terms[last];
    int64_t *place = reference->place;
    if (term.kind == TERM_INPUT)
        return reference->values[term.index][offset_in(reference, &reference->trace->tensors[term.index])];
    if (term.kind == TERM_NUMBER)
        return term.number;
    if (term.kind == TERM_MASK)
        return (double)(place[term.index] - place[term.axis]) <= term.number ? 0 : -INFINITY;
    if (term.kind == TERM_FUNCTION) {
        const double b = evaluate(reference, end);
        return function_apply((Function)term.index,
                              function_arguments((Function)term.index) == 2 ? evaluate(reference, end) : b,
                              b);
    }
    uint64_t where = 1;
    for (int axis = 0; axis < TRACE_MOST_AXES; axis++)
        where = hash_mix(where, axis == term.axis ? 0 : (uint64_t)place[axis]);
    const int64_t kept = place[term.axis];
    for (int64_t i = 0; reference->known[last].where != where && i < reference->trace->axes[term.axis].extent;
         i++) {
        place[term.axis] = i;
        reference->known[last].start = last;
        const double value = evaluate(reference, &reference->known[last].start);
        reference->known[last].value =
            i ? function_apply((Function)term.index, reference->known[last].value, value) : value;
    }
    place[term.axis] = kept;
    reference->known[last].where = where;
    *end = reference->known[last].start;
    return reference->known[last].value;
}

static void assert_as_expected(Reference *reference, const Tensor *tensor, const char *bytes,
                               const char *words) {
    const Trace *trace = reference->trace;
    for (int64_t i = 0; i < (int64_t)tensor_elements(trace, tensor); i++) {
        int64_t rest = i;
        for (int j = tensor->axes.count - 1; j >= 0; rest /= trace->axes[tensor->axes.at[j--]].extent)
            reference->place[tensor->axes.at[j]] = rest % trace->axes[tensor->axes.at[j]].extent;
        int end = tensor->expected.first + tensor->expected.count;
        const double expected = tensor->expected.count ? evaluate(reference, &end)
                                                       : reference->values[tensor - trace->tensors][i];
        union {
            double wide;
            float narrow;
        } found;
        memcpy(&found, bytes + i * dtype_bytes(tensor->dtype), (size_t)dtype_bytes(tensor->dtype));
        const double value = tensor->dtype == DTYPE_FP64 ? found.wide : found.narrow;
        if (!(fabs(value - expected) <= 1e-4 * (0.01 + fabs(expected))))
            fail_msg("element %ld of %s is %g, not %g: %s", (long)i, tensor->name, value, expected, words);
    }
}

static bool is_workspace(const Trace *trace, int tensor) {
    bool is_stored = false;
    for (const Statement *each = trace->statements; each < trace->statements + trace->statement_count; each++)
        is_stored |= each->op == OP_COPY && each->to == TRACE_MEMORY && each->tensor == tensor;
    return is_stored && trace->tensors[tensor].expected.count == 0;
}

static double *draw_tensor(const Trace *trace, const Tensor *tensor, uint64_t *seed, Text *input) {
    const int64_t count = (int64_t)tensor_elements(trace, tensor);
    double *values = calloc((size_t)count, sizeof *values);
    assert_non_null(values);
    for (int64_t i = 0; i < count; i++) {
        const float narrow = (float)(values[i] = (double)random_below(seed, 33) / 16 - 1);
        text_append(input, tensor->dtype == DTYPE_FP64 ? (const char *)&values[i] : (const char *)&narrow,
                    (size_t)dtype_bytes(tensor->dtype));
    }
    return values;
}

/* Its tensors are fp64 or fp32. It runs on one cluster, and on three. */
static void assert_meets_expectations(void **state, const char *words) {
    Trace *trace = parse(words);
    Text source = prove_and_export(state, trace, words), input = {0}, sizes = {0};
    Reference reference = {trace};
    uint64_t seed = 1;
    build(&source, "\"$0/programs/run.c\"", words);
    for (int i = 0; i < trace->tensor_count; i++) {
        const size_t before = input.length;
        if (!is_workspace(trace, i)) {
            reference.values[i] = draw_tensor(trace, &trace->tensors[i], &seed, &input);
            text_printf(&sizes, " %zu", input.length - before);
        }
    }
    for (int clusters = 1; clusters <= 3; clusters += 2) {
        char command[128];
        snprintf(command, sizeof command, "./program %d%s", clusters, text_string(&sizes));
        Text output = shell(command, &input, words);
        assert_int_equal(output.length, input.length);
        const char *at = text_string(&output);
        for (const Tensor *each = trace->tensors; each < trace->tensors + trace->tensor_count; each++) {
            if (reference.values[each - trace->tensors]) {
                assert_as_expected(&reference, each, at, words);
                at += (int64_t)tensor_elements(trace, each) * dtype_bytes(each->dtype);
            }
        }
        text_free(&output);
    }
    for (int i = 0; i < trace->tensor_count; i++)
        free(reference.values[i]);
    text_free(&input);
    text_free(&sizes);
    free(trace);
}

static void the_manuals_softmax(void **state) {
    Text words = {0};
    Error error;
    assert_ok(file_read_text(SOURCE_DIR "/docs/examples/traces/softmax-dsp.trace", 1 << 20, &(Decoding){0},
                             &words, &error),
              error);
    edit(&words, "row 2048", "row 1001");
    edit(&words, "col 2048", "col 45");
    assert_meets_expectations(state, text_string(&words));
    text_free(&words);
}

static void a_trace_of_awkward_parts(void **state) {
    assert_meets_expectations(state, awkward);
}

static void an_edit_to_a_product_is_what_runs(void **state) {
    Text words = lower_words(state, "m=20 n=70 k=30",
                             "vector=n,resident=c,cores=2,cores_k=1,ka=8,b_dma=segment,cores_m=1,b_path=gsm");
    edit(&words, "problem ", "# ");
    edit(&words, "actors", "expect C = max(sum(A * B over k), 1)\nactors");
    edit(&words, "copy c[", "map c = max(c, 1)\ncopy c[");
    assert_meets_expectations(state, text_string(&words));
    text_free(&words);
}

static void a_finite_number_stays_finite_in_fp16(void **state) {
    Text words = lower_words(state, "m=4 n=4 k=4 dtype=fp16 epilogue=relu", "");
    edit(&words, ", 0)", ", -1e30)");
    Trace *trace = parse(text_string(&words));
    Text source = {0};
    Error error;
    assert_ok(hthreads_exporter.write_trace(machine_of(state), trace, &source, &error), error);
    assert_contains(text_string(&source), "splat_fp16(-65504)");
    text_free(&source);
    text_free(&words);
    free(trace);
}

static void random_attention_and_passes(void **state) {
    uint64_t seed = 2;
    for (long left = case_count(2); left > 0; left--) {
        Problem problem =
            random_other_problem(machine_of(state), &seed, 40, left % 2 ? PROBLEM_ATTENTION : PROBLEM_PASS);
        const Job job = {machine_of(state), &problem};
        Schedule schedule;
        problem.dtype = problem.out_dtype = problem.dtype == DTYPE_FP64 ? DTYPE_FP64 : DTYPE_FP32;
        assert_true(random_schedule(&job, &seed, &schedule));
        Text words = lower(&job, &schedule);
        assert_meets_expectations(state, text_string(&words));
        text_free(&words);
    }
}

/* ---- Plain products, which take any size ---- */

static void assert_takes_any_size(void **state, Text *words) {
    Trace *trace = parse(text_string(words));
    Text source = prove_and_export(state, trace, text_string(words)), command = {0};
    Problem problem;
    Error error;
    assert_ok(evaluate_trace_problem(machine_of(state), trace, &problem, &error), error);
    assert_contains(text_string(&source), ".is_rigid = true");
    build(&source, "products.o", text_string(words));
    text_printf(&command, "./program");
    append_argument(&problem, &command);
    shell_quietly(text_string(&command), text_string(words));
    text_free(&command);
    text_free(words);
    free(trace);
}

static void edited_products(void **state) {
    Text words =
        lower_words(state, "m=50 n=70 k=45 dtype=fp64 beta=1", "vector=n,cores=2,cores_k=1,ka=16,ma=12,ms=6");
    edit(&words, "size=16", "size=11");
    assert_takes_any_size(state, &words);
    words = lower_words(state, "m=9 n=20 k=100 layout=nt beta=1", "clusters_k=2,cores=2,resident=c,ka=16");
    assert_takes_any_size(state, &words);
}

static void random_products(void **state) {
    uint64_t seed = 3;
    for (long left = case_count(1); left > 0; left--) {
        const Problem problem = random_problem(machine_of(state), &seed, 100);
        const Job job = {machine_of(state), &problem};
        Schedule schedule;
        assert_true(random_schedule(&job, &seed, &schedule));
        if (left % 2 == 0)
            mutate_schedule(&job, &seed, &schedule);
        if (!compiler_has(problem.dtype))
            continue;
        Text words = lower(&job, &schedule);
        assert_takes_any_size(state, &words);
    }
}

static void what_it_cannot_express_is_refused_with_its_line(void **state) {
    static const char *const cases[][3] = {
        {"copy device -> load", "copy device -> load mode=broadcast", "line 22: 'copy device"},
        {"role core\n", "work some k=13\nrole core\ntiles\nend\n", "line 20: 'tiles"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Text words = {0}, source = {0};
        Error error;
        text_printf(&words, "%s", awkward);
        edit(&words, cases[i][0], cases[i][1]);
        Trace *trace = parse(text_string(&words));
        assert_false(hthreads_exporter.write_trace(machine_of(state), trace, &source, &error));
        assert_contains(error.message, cases[i][2]);
        assert_contains(error.message, "the hthreads export cannot express this");
        text_free(&words);
        free(trace);
    }
}

/* Each round of the new loop stores all of a tile, with zeroes outside its own part, and verify adds those
 * up. */
static void partial_sums_that_meet_in_a_cluster_are_refused(void **state) {
    Text words = lower_words(state, "m=4 n=8 k=16",
                             "clusters=2,clusters_k=2,cores=1,resident=c,vector=n,a_path=direct");
    Text source = {0};
    Verdict verdict;
    Error error;
    edit(&words, "    clear c", "loop half over n size=4\nclear c");
    edit(&words, "compute c[m,n] += a[m,kc] * b[kc,n]", "compute c += a * b");
    edit(&words, "  end", "end\nend");
    Trace *trace = parse(text_string(&words));
    assert_ok(verify_trace(machine_of(state), trace, NULL, NULL, &verdict, &error), error);
    assert_false(hthreads_exporter.write_trace(machine_of(state), trace, &source, &error));
    assert_contains(error.message, "one store to each place");
    text_free(&words);
    free(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manuals_softmax),
        cmocka_unit_test(a_trace_of_awkward_parts),
        cmocka_unit_test(an_edit_to_a_product_is_what_runs),
        cmocka_unit_test(a_finite_number_stays_finite_in_fp16),
        cmocka_unit_test(random_attention_and_passes),
        cmocka_unit_test(edited_products),
        cmocka_unit_test(random_products),
        cmocka_unit_test(partial_sums_that_meet_in_a_cluster_are_refused),
        cmocka_unit_test(what_it_cannot_express_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
