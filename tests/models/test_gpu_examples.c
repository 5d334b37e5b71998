/* The manual's hand-written traces against a real H100. The limits are a little above today's errors, and
 * only ever come down. */
#include "base/table.h"
#include "tests/models/trace_text.h"

typedef struct {
    const char *example, *file;
    double most_percent, most_held_out_percent;
} Example;

static bool is_heading(const char *name) {
    return strcmp(name, "example") == 0 || strcmp(name, "measured_cycles") == 0;
}

static const char *cell(const Table *table, int64_t row, const char *column) {
    return table_cell(table, row, table_column(table, column));
}

/* Replaces the word that follows `mark`, and says whether the trace has that mark. */
static bool set_size(Source *source, const char *mark, const char *size) {
    const char *at = strstr(source->text, mark);
    if (!at)
        return false;
    char old[96];
    char replacement[96];
    snprintf(old, sizeof old, "%.*s", (int)(strlen(mark) + strcspn(at + strlen(mark), " \n")), at);
    snprintf(replacement, sizeof replacement, "%s%s", mark, size);
    *source = source_replace(*source, old, replacement);
    return true;
}

static Source resize(Source source, const char *m, const char *n, const char *k) {
    char gemm[64];
    snprintf(gemm, sizeof gemm, "%sx%sx%s", m, n, k);
    assert_true(set_size(&source, "gemm=", gemm) || set_size(&source, "axis i ", n) ||
                (set_size(&source, "axis row ", m) && set_size(&source, "axis col ", n)));
    return source;
}

static void expect_mean_error(const char *path, const Example *example, int rows, double most_percent) {
    Table table;
    Error error;
    assert_ok(table_parse(path, source_read(path).text, is_heading, &table, &error), error);
    int count = 0;
    double mean_percent = 0;
    for (int64_t row = 0; row < table.row_count; row++) {
        if (strcmp(cell(&table, row, "example"), example->example) != 0)
            continue;
        double measured;
        assert_ok(table_number(&table, row, table_column(&table, "measured_cycles"), &measured, &error),
                  error);
        const Source source = resize(source_example(example->file), cell(&table, row, "m"),
                                     cell(&table, row, "n"), cell(&table, row, "k"));
        mean_percent += 100 * fabs((double)source_replay("h100", source).sim.cycles / measured - 1) / rows;
        count++;
    }
    table_free(&table);
    assert_int_equal(count, rows);
    print_message("%s: %.1f%% off on average\n", example->file, mean_percent);
    if (!(mean_percent <= most_percent))
        fail_msg("%s is over its limit of %g%% in %s", example->file, most_percent, path);
}

static void expect_accuracy(Example example) {
    expect_mean_error(SOURCE_DIR "/tests/data/h100-examples.csv", &example, 10, example.most_percent);
    expect_mean_error(SOURCE_DIR "/tests/data/h100-examples-held-out.csv", &example, 6,
                      example.most_held_out_percent);
}

TEST(the_sum_of_two_vectors_is_near_its_counts) {
    expect_accuracy((Example){"add", "add", 7.1, 7});
}

TEST(the_transposition_is_near_its_counts) {
    expect_accuracy((Example){"transpose", "transpose", 9.2, 11.7});
}

TEST(the_softmax_is_near_its_counts) {
    expect_accuracy((Example){"softmax", "softmax", 11.7, 9.1});
}

TEST(the_naive_product_is_near_its_counts) {
    expect_accuracy((Example){"naive_gemm", "naive-gemm", 17.7, 13.2});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sum_of_two_vectors_is_near_its_counts),
        cmocka_unit_test(the_transposition_is_near_its_counts),
        cmocka_unit_test(the_softmax_is_near_its_counts),
        cmocka_unit_test(the_naive_product_is_near_its_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
