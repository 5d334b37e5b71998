/* A result in words, and `compare`, as a user sees them. Expected values are worked out in the comments. */
#include "base/members.h"
#include "tests/cli/shell.h"

#define H100 " --machine h100 --dtype bf16 "
#define WGMMA "kernel=multistage,instruction=wgmma,tile_m=128,tile_n=128,tile_k=64,warps=4,stages=4"
#define FT " --machine ft-m7032 --dtype fp64 "

/* Its sentences, joined. They last until the next call. */
static const char *words(const char *command) {
    static Text text;
    char line[1024];
    snprintf(line, sizeof line, "%s --format json --explain", command);
    json_t *record = shell_json(0, line);
    const json_t *list = json_object_get(json_object_get(record, "explanation"), "words");
    text_free(&text);
    for (size_t i = 0; i < json_array_size(list); i++)
        text_printf(&text, "%s\n", text_of(json_array_get(list, i), "text"));
    json_decref(record);
    return text_string(&text);
}

TEST(an_sm_schedule) {
    const char *text = words("tilesim run" H100 "--gemm 4000x4096x4096 --schedule " WGMMA);
    assert_contains(text, "1,024 tiles, each 128 along m and 128 along n."); /* 32 x 32 */
    assert_contains(text, "k in 64 steps of 64");
    /* 4 stages of 2 x 128 x 64 x 2 bytes, which 228 KiB hold once. */
    assert_contains(text,
                    "56.1% full (128 KiB of 228 KiB), with four tiles of A (128x64) and four tiles of B");
    assert_contains(text, "room for 1 block in its shared memory");
    assert_contains(text, "8 waves, and the last is 75.8% full"); /* 1024 = 7 x 132 + 100 */
    assert_contains(text,
                    "2.3% of the multiply-adds are spent on padding: m is rounded up from 4,000 to 4,096.");
}

TEST(a_wavefront_schedule) {
    const char *text = words("tilesim run --machine mi250x --dtype fp16 --gemm 100x1000x4096 --schedule "
                             "tile_m=64,tile_n=64,tile_k=32,warps=4,stages=2,split_k=2");
    assert_contains(text, "64 tiles, each 64 along m, 64 along n and 2,048 along k."); /* 2 x 16 x 2 */
    assert_contains(text, "A block of 4 wavefronts takes a tile and goes through k in 64 steps of 32");
    assert_contains(text, "46 of the 110 CUs stay idle");
    assert_contains(text, "23.7% of the multiply-adds"); /* 1 - 100 x 1000 / (128 x 1024) */
}

TEST(a_dsp_schedule) {
    const char *text =
        words("tilesim run" FT "--gemm 512x1000x512 --schedule "
              "scheme=regular,clusters=2,clusters_n=1,mg=256,kg=512,ma=128,na=48,ka=512,ms=6,edge_n=0");
    assert_contains(text, "2 clusters split m (256 each). In each, 8 cores split n (48 at a time).");
    /* 1000 = 2 x 8 x 48 + 232, which is 5 tiles. */
    assert_contains(text, "Along n the cores take 3 rounds; the last leaves 3 of the 8 cores idle.");
    /* (2 x 512 + 3 x 128) x 48 x 8 bytes; 2 x 6 x 512 x 8; 256 x 512 x 8. */
    assert_contains(text,
                    "AM, is 68.8% full (528 KiB of 768 KiB), with two tiles of B (512x48, kept all along m)");
    assert_contains(text, "SM, is 75.0% full (48 KiB of 64 KiB), with two tiles of A (6x512, from GSM).");
    assert_contains(text, "GSM, is 16.7% full (1 MiB of 6 MiB), with one tile of A (256x512).");
    assert_contains(text, "0.8% of the multiply-adds"); /* 1000 columns are 63 vectors of 16 */
}

TEST(other_operators) {
    /* Two tiles of queries see 128 and 256 keys, of which 256 x 257 / 2 pairs count. */
    assert_contains(words("tilesim run" H100 "--attention heads=1,q=256,d=64,causal=1 --schedule "
                          "tile_m=128,tile_n=64,split_k=1"),
                    "33.1% of the multiply-adds are spent on padding or masked scores");
    assert_contains(words("tilesim run" H100 "--pass add:64x1024"), "Shared memory is not used.");
    /* Each of 8 chips sends 2 x 7/8 of the buffer. */
    assert_contains(
        words("tilesim run --machine h100 --collective all_reduce --bytes 8MiB --chips 8 --schedule "
              "algorithm=ring"),
        "8 chips send 112 MiB in all, by the ring algorithm");
    assert_contains(words("tilesim run" H100 "--gemm 2048x2048x2048 --chips 4 --schedule grid_m=4"),
                    "4 chips split m 4 ways.");
    assert_contains(words("tilesim replay --machine h100 $SOURCE/docs/examples/traces/add.trace"),
                    "twice main memory's bandwidth would help most");
}

TEST(words_lead_the_text_and_the_report_and_leave_tables_alone) {
    const char *text = shell(0, "tilesim tune" H100 "--gemm 1024x1024x1024 --engine native");
    assert_true(strstr(text, "  holds ") && strstr(text, "  holds ") < strstr(text, "  schedule "));
    assert_contains(text, "The search found no faster schedule.");
    shell(0, "tilesim run" H100 "--gemm 512x512x512 --report r.html --format csv | grep -vq explanation");
    shell(0, "sed -n '/<section class=answer>/,/<.section>/p' r.html | grep -q 'The work is cut into'");
    shell_write("t.csv", "m,n,k\n512,512,512\n");
    assert_null(strstr(shell(0, "tilesim run" H100 "--cases t.csv --format json"), "explanation"));
    assert_null(strstr(shell(0, "tilesim run" H100 "--gemm 512x512x512 --format json"), "explanation"));
    shell_fails(2, "tilesim run" H100 "--cases t.csv --explain", "--cases cannot be used with --explain");
    shell_fails(2, "tilesim run" H100 "--gemm 8x8x8 --format csv --explain", "--explain is for json");
}

TEST(advice_respects_what_was_asked) {
    assert_contains(words("tilesim run" H100 "--gemm 4096x4096x4096 --schedule tile_m=16,registers=96"),
                    "holds a compiler's report");
    assert_contains(words("tilesim tune" H100 "--gemm 2048x2048x2048 --engine native --fix tile_m=16"),
                    "tile_m=");
    assert_contains(words("tilesim tune" H100 "--gemm 512x512x512 --engine native --objective energy"),
                    "not chosen for its time alone");
}

#define COMPARE "tilesim compare" H100 "--gemm 128x4096x4096 --schedule " WGMMA

static const json_t *find(const json_t *record, const char *list, const char *field, const char *name) {
    for (size_t i = 0; i < json_array_size(json_object_get(record, list)); i++)
        if (strcmp(text_of(json_array_get(json_object_get(record, list), i), field), name) == 0)
            return json_array_get(json_object_get(record, list), i);
    fail_msg("%s has no %s", list, name);
    return NULL;
}

TEST(a_comparison_names_keys_kernels_and_facts) {
    json_t *record = shell_json(0, COMPARE " --schedule " WGMMA ",split_k=4 --format json");
    assert_string_equal(text_of(record, "faster"), "second");
    assert_int_equal(json_array_size(json_object_get(record, "keys")), 1);
    assert_int_equal(number_of(find(record, "keys", "key", "split_k"), "second"), 4);
    assert_contains(text_of(find(record, "causes", "cause", "compute"), "facts"), "cores in use 32 -> 128");
    assert_within_percent(
        number_of(find(record, "causes", "cause", "clear_kernel"), "difference_us"),
        number_of(json_object_get(json_object_get(record, "second"), "other_kernels"), "clear"), 1e-6);
    json_decref(record);
    assert_contains(shell(0, COMPARE " --schedule " WGMMA ",split_k=4 --plot p.svg --report c.html"),
                    "leave out the host's launches");
    shell(0, "grep -q 'the clear kernel' p.svg && grep -q 'times as fast' c.html");
    assert_contains(shell(0, COMPARE " --schedule kernel=library --format csv"), "\ncause,compute,");
}

TEST(a_comparison_owns_up_to_ties_and_doubts) {
    assert_contains(shell(0, COMPARE " --schedule " WGMMA ",split_k=1"), "The two are the same schedule");
    /* With one row of tiles, their order cannot change. */
    assert_contains(shell(0, COMPARE " --schedule " WGMMA ",group_m=4"), "tie exactly");
    assert_contains(shell(0, "tilesim compare" FT "--gemm 1024x1024x1024 --schedule edges=split --schedule "
                             "a_dma=broadcast | tr -s ' \n' ' '"),
                    "so take them as tied. No run like either was checked");
}

TEST(a_comparison_says_which_schedule_is_wrong) {
    shell_fails(1, COMPARE " --schedule " WGMMA ",stages=30", "the second schedule: ");
    shell_fails(2, "tilesim compare" FT "--gemm 8x8x8 --schedule nonsense=1 --schedule ''",
                "the first schedule: unknown schedule key");
    shell_fails(2, COMPARE, "exactly twice");
    shell_fails(2, COMPARE " --schedule '' --schedule ''", "exactly twice");
    shell_fails(2, "tilesim run" H100 "--gemm 8x8x8 --schedule stages=2 --schedule stages=3", "given twice");
}

TEST(a_limit_and_a_change_explain_what_looks_odd) {
    const char *text = words("tilesim run --machine mt3000 --dtype fp64 --gemm 3000x700x1500");
    assert_contains(text, "The limit is GSM's bandwidth");
    assert_contains(text, "together with main memory's bandwidth");
    assert_contains(text, "That is one core's view");
    assert_contains(text, "The extra keys below keep your other settings as they are.");
}

TEST(buffers_of_one_tensor_are_told_apart) {
    const char *text = words("tilesim run" FT "--gemm 1024x512x64 --beta 1 --schedule "
                             "clusters=1,cores_m=8,vector=m,mg=256,ma=32,na=128,c_buffers=3");
    assert_contains(text, "one working tile of C (128x32)");
    assert_contains(text, "one outgoing tile of C (32x128)");
    assert_contains(text, "one incoming tile of C (32x128)");
    assert_contains(text,
                    "Along m the work comes in stretches of up to 256, and in each the cores take 1 round.");
    assert_null(strstr(text, "one core's view"));
}

TEST(a_comparison_judges_the_schedule_that_was_found) {
    json_t *record = shell_json(0, COMPARE " --schedule kernel=library --format json");
    const json_t *found = json_object_get(record, "second");
    setenv("S", text_of(found, "schedule"), 1);
    json_t *run = shell_json(0, "tilesim run" H100 "--gemm 128x4096x4096 --schedule $S --format json");
    assert_true(json_equal(json_object_get(found, "checked"), json_object_get(run, "checked")));
    assert_string_equal(text_of(found, "class"), text_of(run, "class"));
    assert_string_equal(text_of(found, "unchecked"), text_of(run, "unchecked"));
    json_decref(run);
    json_decref(record);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_sm_schedule),
        cmocka_unit_test(a_wavefront_schedule),
        cmocka_unit_test(a_dsp_schedule),
        cmocka_unit_test(other_operators),
        cmocka_unit_test(words_lead_the_text_and_the_report_and_leave_tables_alone),
        cmocka_unit_test(advice_respects_what_was_asked),
        cmocka_unit_test(a_comparison_names_keys_kernels_and_facts),
        cmocka_unit_test(a_comparison_owns_up_to_ties_and_doubts),
        cmocka_unit_test(a_comparison_says_which_schedule_is_wrong),
        cmocka_unit_test(a_limit_and_a_change_explain_what_looks_odd),
        cmocka_unit_test(buffers_of_one_tensor_are_told_apart),
        cmocka_unit_test(a_comparison_judges_the_schedule_that_was_found),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
