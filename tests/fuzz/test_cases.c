/* Runs each kept input through its fuzz target. Those named seed-* must be accepted, so that fuzzing starts
 * from inputs that get past the parser. The others once broke something. */
#include "tests/check.h"
#include "tests/fuzz/targets.h"

#include <glob.h>
#include <stdio.h>

static void run_file(const char *path) {
    char target[32];
    char name[64];
    assert_int_equal(sscanf(path + strlen(SOURCE_DIR), "/tests/fuzz/cases/%31[^/]/%63s", target, name), 2);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char bytes[1 << 14];
    const size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    print_message("%s/%s\n", target, name);
    if (!fuzz_target(target, bytes, length) && strncmp(name, "seed-", 5) == 0)
        fail_msg("%s is not accepted", path);
}

TEST(kept_cases_break_nothing) {
    glob_t found;
    assert_int_equal(glob(SOURCE_DIR "/tests/fuzz/cases/*/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        run_file(found.gl_pathv[i]);
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kept_cases_break_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
