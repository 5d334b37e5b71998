#include "base/arith.h"
#include "base/table.h"
#include "tests/check.h"

static bool is_heading(const char *name) {
    return strcmp(name, "name") == 0 || (strlen(name) == 1 && strchr("mnk", *name));
}

static Table parse(const char *text) {
    Table table;
    Error error;
    assert_ok(table_parse("t.csv", text, is_heading, &table, &error), error);
    return table;
}

static void expect_failure(const char *text, const char *message) {
    Table table;
    Error error;
    assert_false(table_parse("t.csv", text, is_heading, &table, &error));
    assert_contains(error.message, message);
    table_free(&table);
}

static double number(const Table *table, int64_t row, const char *column) {
    double value = 0;
    Error error;
    assert_ok(table_number(table, row, table_column(table, column), &value, &error), error);
    return value;
}

TEST(every_way_of_saving_gives_the_same_table) {
    static const char *const texts[] = {
        "name,m,n,k,measured_ns\nfc,1024,2,3,1234.5\n卷积,4,5,6,7.25\n",
        "name;m;n;k;measured_ns\nfc;1024;2;3;1234,5\n卷积;4;5;6;7,25",
        "name;m;n;k;measured_ns\nfc;1.024;2;3;1.234,5\n卷积;4;5;6;7,25",
        "name;m;n;k;measured_ns\nfc;1\u00a0024;2;3;1 234,5\n卷积;4,0;5;6;7,25",
        "name\tm\tn\tk\tmeasured_ns\t\nfc\t1024\t2\t3\t1234.5\t\n卷积\t4\t5\t6\t7.25\t\n",
        "NAME , M ,\u00a0N, K, Measured (ns),\n\n,,,,\n fc , "
        "1.024e3,2,3,1234.5,\n卷积,４,5,6,7.25,#dw\n,,,\n",
        "\"name\",\"m\",\"n\",\"k\",\"measured_ns\"\n\"fc\",\"1,024\",2,3,\"1,234.5\"\n卷积,4,5,6,7.25\n",
        "sep=;\nMy \"m n k\" list, 2nd try\nName;Ann\n\nname;m;n;k;measured "
        "ns\nfc;1024;2;3;1234.5\n卷积;4;5;6;7.25\n",
        "# name, m, n, k, measured_ns\nk,n,m,name,measured_ns,\n3,2,1024,fc,1234.5\n6,5,4,卷积,7.25\n",
        "# name,m,n,k,measured_ns\nfc,1024,2,3,1234.5\n# a remark\n卷积,4,5,6,7.25\n",
        "name,m,n,k,measured_ns\nfc,1024,2,3,1234.5\nname,m,n,k,measured_ns\n卷积,4,5,6,7.25\n",
        "```\n| name | m | n | k | measured_ns "
        "|\n|--|--:|--|--|--|\n|fc|1024|2|3|1234.5|\n|卷积|4|5|6|7.25|\n```\n",
        "  name     m  n  k  measured_ns\n  fc    1024  2  3  1234.5\n  卷积     4  5  6  7.25  \n",
        "\"An open quote\nname,m,n,k,measured_ns\nfc,1024,2,3,1234.5\n卷积,4,5,6,7.25\n",
    };
    for (int i = 0; i < COUNT_OF(texts); i++) {
        Table table = parse(texts[i]);
        assert_int_equal(table.row_count, 2);
        assert_int_equal(table.skipped_count, 0);
        assert_true(table_check_row(&table, 0, NULL) && table_check_row(&table, 1, NULL));
        assert_string_equal(table_cell(&table, 1, table_column(&table, "name")), "卷积");
        assert_true(number(&table, 0, "m") == 1024);
        assert_true(number(&table, 1, "m") == 4);
        assert_true(number(&table, 0, "measured_ns") == 1234.5);
        assert_true(number(&table, 1, "measured_ns") == 7.25);
        table_free(&table);
    }
}

TEST(an_ambiguous_number_is_named_with_its_place) {
    Table table = parse("title\nm;n;k\n1;2.000;3\n");
    double value = 0;
    Error error;
    assert_false(table_number(&table, 0, 1, &value, &error));
    assert_contains(error.message, "t.csv:3: column 2 (n): '2.000' could be 2 or 2000");
    table_free(&table);
}

TEST(other_cells_settle_the_decimal_mark) {
    Table commas = parse("m;n;k\n1,024;2,5;1.024\n");
    Table points = parse("m;n;k\n1,024;2.5;1.024\n");
    assert_true(number(&commas, 0, "m") == 1.024 && number(&commas, 0, "k") == 1024);
    assert_true(number(&points, 0, "m") == 1024 && number(&points, 0, "k") == 1.024);
    table_free(&commas);
    table_free(&points);
}

TEST(what_is_no_finite_number_is_refused) {
    Table table = parse("m,n,k,a,b,c,d\nnan,inf,0x10,1e999,12 ms,1 2,\n");
    for (int column = 0; column < table.column_count; column++) {
        double value = 0;
        assert_false(table_number(&table, 0, column, &value, NULL));
    }
    table_free(&table);
}

TEST(a_bad_row_stays_a_row_and_spares_the_rest) {
    Table table = parse("name,m,n,k\n\"open,1,2,3\n\"b\",4,5,6\nc,1,024,2,3\n5\" disk,7,8\n");
    Error error;
    assert_int_equal(table.row_count, 4);
    assert_false(table_check_row(&table, 0, &error));
    assert_contains(error.message, "t.csv:2: column 1: a quote is never closed");
    assert_true(table_check_row(&table, 1, NULL));
    assert_false(table_check_row(&table, 2, &error));
    assert_contains(error.message, "t.csv:4: column 5: the header has only 4 columns");
    assert_string_equal(table_cell(&table, 3, 0), "5\" disk");
    assert_string_equal(table_cell(&table, 3, 3), "");
    table_free(&table);
}

TEST(names_stay_text) {
    Table table =
        parse("name,m,n,k\n\"two\nlines, \"\"q\"\"\",1,2,3\n'=1+1,1,2,3\n'tis,1,2,3\n\"#1\",1,2,3\n");
    assert_string_equal(table_cell(&table, 0, 0), "two\nlines, \"q\"");
    assert_string_equal(table_cell(&table, 1, 0), "=1+1");
    assert_string_equal(table_cell(&table, 2, 0), "'tis");
    assert_string_equal(table_cell(&table, 3, 0), "#1");
    assert_int_equal(table.rows[1].line, 4);
    table_free(&table);
}

TEST(rows_that_are_passed_over_are_counted) {
    Table table = parse("m,n,k\n1,2,3\n#4,5,6\n");
    assert_int_equal(table.row_count, 1);
    assert_int_equal(table.skipped_count, 1);
    assert_int_equal(table.first_skipped_line, 3);
    table_free(&table);
}

TEST(a_file_that_is_no_table_is_refused) {
    expect_failure(" \n\n", "t.csv: the file is empty");
    expect_failure("1,2,3\n4,5,6\n", "found no header");
    expect_failure("m,n,k,M\n", "t.csv:1: columns 1 and 4 are both called 'm'");
    expect_failure("m,n,k\n1,2,3\nk,n,m,name\n1,2,3,a\n",
                   "t.csv:3: this header differs from the one on line 1");
    Text wide = {0};
    text_printf(&wide, "m,n,k");
    for (int i = 0; i < TABLE_MOST_COLUMNS; i++)
        text_printf(&wide, ",c%d", i);
    expect_failure(text_string(&wide), "more than 256 columns");
    text_free(&wide);
}

TEST(random_text_is_read_or_refused_and_every_row_keeps_its_line) {
    static const char *const pieces[] = {",", ";", "\"", "\n", "1", "024", ".",
                                         " ", "m", "#",  "'",  "=", "卷",  "\t"};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        Text text = {0};
        text_printf(&text, "%s", round % 2 ? "m,n,k\n" : "");
        for (int i = 0; i < 60; i++)
            text_printf(&text, "%s", pieces[random_below(&seed, COUNT_OF(pieces))]);
        Table table;
        const bool ok = table_parse("t.csv", text_string(&text), is_heading, &table, NULL);
        for (int64_t row = 0; ok && row < table.row_count; row++) {
            double value = 0;
            assert_true(!table_number(&table, row, 0, &value, NULL) || isfinite(value));
            assert_true(table.rows[row].line > (row ? table.rows[row - 1].line : table.header_line));
        }
        table_free(&table);
        text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_table),
        cmocka_unit_test(an_ambiguous_number_is_named_with_its_place),
        cmocka_unit_test(other_cells_settle_the_decimal_mark),
        cmocka_unit_test(what_is_no_finite_number_is_refused),
        cmocka_unit_test(a_bad_row_stays_a_row_and_spares_the_rest),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(rows_that_are_passed_over_are_counted),
        cmocka_unit_test(a_file_that_is_no_table_is_refused),
        cmocka_unit_test(random_text_is_read_or_refused_and_every_row_keeps_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
