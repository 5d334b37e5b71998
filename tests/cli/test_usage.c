/* Help, bad usage, and standard output that fails. */
#include "tests/cli/shell.h"

#define RUN "tilesim run --machine mi100 "

TEST(every_command_has_help_with_an_example) {
    shell(0, "commands=$(tilesim --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]*\\) .*/\\1/p') && test -n "
             "\"$commands\" &&"
             "for c in $commands; do tilesim $c --help | sed -n '/^Examples:/,$p' | grep -q \"tilesim $c\" &&"
             "grep -q \"^#.*$c\" \"$SOURCE\"/docs/commands.md || { echo $c >&2; exit 1; }; done");
    assert_contains(shell(0, "tilesim help run"), "Usage: tilesim run");
    assert_contains(shell(0, "tilesim --version"), "model version");
}

TEST(a_mistyped_name_suggests_the_right_one) {
    shell_fails(2, "tilesim rnu", "did you mean 'run'?");
    shell_fails(2, "tilesim run --machnie mi100", "did you mean '--machine'?");
    shell_fails(2, "tilesim run --machine mi1000", "did you mean 'mi100'?");
    shell_fails(2, RUN "--gemm 8x8x8 --dtype fp46", "did you mean");
    shell_fails(2, RUN "--gemm 8x8x8 --engine simgird", "did you mean 'simgrid'?");
    shell_fails(2, RUN "--gemm 8x8x8 --set core=4", "did you mean 'cores'?");
    shell_fails(2, RUN "--gemm 8x8x8 --schedule stage=2", "did you mean 'stages'?");
}

TEST(bad_usage_gets_one_message) {
    shell_fails(2, "tilesim", "no command");
    shell_fails(2, "tilesim run --gemm 8x8x8", "run needs --machine M");
    shell_fails(2, RUN, "no problem given");
    shell_fails(2, RUN "--gemm", "--gemm needs a value");
    shell_fails(2, RUN "--gemm --exact", "--gemm needs a value");
    shell_fails(2, RUN "--gemm 8x8x8 --gemm 9x9x9", "--gemm is given twice");
    shell_fails(2, RUN "--gemm 8x8x8 --exact=1", "--exact takes no value");
    shell_fails(2, RUN "--gemm 8x8x8 --top 3", "--top does not apply to run");
    shell_fails(2, RUN "--gemm 8x8x8 --jobs 0", "--jobs must be from 1");
    shell_fails(2, RUN "--gemm 8x8x8 --format yaml", "not yaml");
    shell_fails(2, RUN "--gemm 8x8x8 extra", "unexpected 'extra'");
    shell_fails(2, RUN "--gemm 8x8x8 --cases t.csv", "--gemm cannot be used with --cases");
    shell_fails(2, RUN "--gemm 0x8x8", "from 1 to 2147483647");
    shell_fails(2, RUN "--gemm 2000000000x2000000000x2000000000", "the limit is 1e+18");
    shell_fails(2, RUN "--cases absent.csv", "absent.csv");
    shell_fails(2, "tilesim replay --machine mi100", "replay needs FILE");
}

TEST(a_full_disk_is_an_error) {
    if (access("/dev/full", W_OK) != 0)
        skip();
    shell_fails(2, RUN "--gemm 8x8x8 > /dev/full", "No space left on device");
    shell_fails(2, RUN "--cases resnet50 --format csv > /dev/full", "No space left on device");
    shell_fails(2, "tilesim trace --machine mi100 --gemm 8x8x8 --output /dev/full",
                "No space left on device");
}

TEST(a_closed_pipe_ends_it_quietly) {
    shell(0, "(echo m,n,k; yes 8,8,8 | head -n 3000) > many.csv 2> /dev/null");
    assert_string_equal(
        shell(0, "(" RUN "--cases many.csv --format csv; echo $? > status) | head -c 4; cat status"),
        "name141\n");
    assert_string_equal(shell_errors(), "");
}

/* The pipe's reader has gone before the command starts. */
#define UNREAD(command)                                                                                      \
    "(until test -e gone; do sleep 0.01; done; " command                                                     \
    "; echo $? > status) | (exec <&-; : > gone); rm gone; cat status"

TEST(a_closed_pipe_loses_no_file) {
    assert_string_equal(
        shell(
            0,
            UNREAD(
                "tilesim tune --machine h100 --gemm 256x256x64 --dtype bf16 --export triton --output p.py")),
        "141\n");
    assert_contains(shell(0, "cat p.py"), "triton.Config");
    shell(0, RUN "--cases resnet50 --format csv > base.csv");
    assert_string_equal(shell(0, UNREAD("tilesim check base.csv --format json --junit check.xml")), "141\n");
    assert_contains(shell(0, "cat check.xml"), "</testsuites>");
}

TEST(a_file_name_need_not_be_utf8) {
    assert_contains(
        shell(0, "name=$(printf 'caf\\351.csv'); printf 'm,n,k\\n8,8,8\\n' > $name; " RUN "--cases $name"),
        "8x8x8 fp32");
}

TEST(ctrl_c_stops_an_exact_run_and_leaves_no_file) {
    shell_fails(130,
                "mkdir stopped && cd stopped && timeout --preserve-status -k 20 -s INT 1 " RUN
                "--gemm 65536x65536x65536 --exact --timeline t.json --report r.html",
                "interrupted");
    assert_string_equal(shell(0, "ls -A stopped"), "");
}

TEST(output_to_dev_stdout_goes_through_a_redirection) {
    assert_string_equal(shell(0, "echo first > log && tilesim trace --machine mi100 --gemm 8x8x8 "
                                 "--output /dev/stdout >> log && head -n 2 log"),
                        "first\ntilesim-trace 2\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_help_with_an_example),
        cmocka_unit_test(a_mistyped_name_suggests_the_right_one),
        cmocka_unit_test(bad_usage_gets_one_message),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(a_closed_pipe_ends_it_quietly),
        cmocka_unit_test(a_closed_pipe_loses_no_file),
        cmocka_unit_test(a_file_name_need_not_be_utf8),
        cmocka_unit_test(ctrl_c_stops_an_exact_run_and_leaves_no_file),
        cmocka_unit_test(output_to_dev_stdout_goes_through_a_redirection),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
