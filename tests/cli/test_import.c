#include "tests/cli/shell.h"

#define DUMP "\"$SOURCE/docs/examples/rocminfo.txt\""

TEST(an_imported_machine_runs_at_once) {
    const char *summary = shell(0, "tilesim import " DUMP " --output card.yaml");
    assert_contains(summary, "cores=104");
    assert_contains(summary, "assumed      as on mi250x: dram.gb_per_s");
    assert_contains(shell(0, "tilesim run --machine card.yaml --gemm 512x512x512"), "Not validated");
    shell(0, "tilesim import - --output - < " DUMP " | cmp - card.yaml");
}

TEST(a_cards_name_stays_text) {
    shell(0, "sed 's/AMD Instinct MI210/x\": {a} #\\\\/' " DUMP " | tilesim import - --output odd.yaml");
    json_t *machine = shell_json(0, "tilesim machines odd.yaml --format json");
    assert_string_equal(json_string_value(json_object_get(machine, "description")), "x\": {a} #\\ (gfx90a)");
    assert_string_equal(json_string_value(json_object_get(machine, "name")), "x-a");
    json_decref(machine);
}

TEST(a_refusal_writes_and_replaces_nothing) {
    shell_fails(2, "head -n 25 " DUMP " | tilesim import - --output cut.yaml", "is cut off");
    shell(0, "test ! -e cut.yaml && cp " DUMP " dump.txt");
    shell_fails(2, "tilesim import dump.txt --output ./dump.txt", "would replace the input dump.txt");
    shell(0, "cmp dump.txt " DUMP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_imported_machine_runs_at_once),
        cmocka_unit_test(a_cards_name_stays_text),
        cmocka_unit_test(a_refusal_writes_and_replaces_nothing),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
