/* Traces of format 2 with a problem, whose sums take other ways to C, and the signals that put those in
 * order. */
#include "tests/studies/test_verify.h"

/* A row of C a block, in buffers that have neither its axis nor the batch's. */
static const char naive[] = "tilesim-trace 2\n"
                            "family any\n"
                            "problem m=7 n=19 k=23 batch=2 dtype=fp32\n"
                            "grid warps=4\n"
                            "work rows m=1 batch=1\n"
                            "buffer a[k] fp32 memory=x\n"
                            "buffer b[n,k] fp32 memory=x\n"
                            "buffer c[n] fp32 memory=x\n"
                            "role block\n"
                            "tiles\n"
                            "clear c\n"
                            "loop k1 over k size=4\n"
                            "copy A -> a\n"
                            "copy B -> b\n"
                            "wait a\n"
                            "wait b\n"
                            "compute c += a * b\n"
                            "end\n"
                            "copy c -> C\n"
                            "drain c\n"
                            "end\n"
                            "end\n";

/* Two helpers leave their part of each tile in a workspace, and its owner adds them to its own. */
static const char stream_k[] = "tilesim-trace 2\n"
                               "family any\n"
                               "problem m=20 n=12 k=50 dtype=fp32\n"
                               "axis part 2\n"
                               "tensor W[part,m,n] fp32\n"
                               "grid warps=4\n"
                               "work owner m=8 k=0..19\n"
                               "work helper m=8 k=20..36 part=0..0\n"
                               "work helper m=8 k=37..49 part=1..1\n"
                               "buffer a[m,k] fp32 memory=x\n"
                               "buffer b[k,n] fp32 memory=x\n"
                               "buffer c[m,n] fp32 memory=x\n"
                               "buffer w[m,n] fp32 memory=x\n"
                               "buffer parts[part,m,n] fp32 memory=x\n"
                               "signal ready[m]\n"
                               "role block\n"
                               "tiles\n"
                               "clear c\n"
                               "loop k1 over k size=8\n"
                               "copy A -> a\n"
                               "copy B -> b\n"
                               "wait a\n"
                               "wait b\n"
                               "compute c += a * b\n"
                               "end\n"
                               "when helper\n"
                               "copy c -> W\n"
                               "drain c\n"
                               "post ready\n"
                               "end\n"
                               "when owner\n"
                               "await ready posts=2\n"
                               "loop p over part size=1\n"
                               "copy W -> w\n"
                               "wait w\n"
                               "map c = c + w\n"
                               "end\n"
                               "copy c -> C\n"
                               "drain c\n"
                               "end\n"
                               "end\n"
                               "end\n";

/* Word goes from the first block to the last through the middle one, and from role to role within each. */
static const char relay[] = "tilesim-trace 2\n"
                            "family any\n"
                            "axis i 8\n"
                            "axis stage 3\n"
                            "tensor X[i] fp32\n"
                            "tensor W[i] fp32\n"
                            "tensor Y[i] fp32\n"
                            "expect Y = X\n"
                            "grid warps=4\n"
                            "work first stage=0..0\n"
                            "work middle stage=1..1\n"
                            "work last stage=2..2\n"
                            "buffer x[i] fp32 memory=x\n"
                            "buffer token fp32 memory=x sharing=queue\n"
                            "signal one\n"
                            "signal two\n"
                            "role listener\n"
                            "tiles\n"
                            "when first\n"
                            "copy X -> x\n"
                            "wait x\n"
                            "copy x -> W\n"
                            "drain x\n"
                            "end\n"
                            "when middle\n"
                            "await one\n"
                            "end\n"
                            "when last\n"
                            "await two\n"
                            "end\n"
                            "barrier # heard\n"
                            "end\n"
                            "end\n"
                            "role passer\n"
                            "tiles\n"
                            "barrier # told\n"
                            "acquire token\n"
                            "clear token\n"
                            "end\n"
                            "end\n"
                            "role speaker\n"
                            "tiles\n"
                            "barrier\n"
                            "wait token\n"
                            "when first\n"
                            "post one\n"
                            "end\n"
                            "when middle\n"
                            "post two\n"
                            "end\n"
                            "when last\n"
                            "copy W -> x\n"
                            "wait x\n"
                            "copy x -> Y\n"
                            "drain x\n"
                            "end\n"
                            "end\n"
                            "end\n";

#define LARGE "m=4000 n=12000 k=50"

TEST(a_naive_product) {
    assert_summary(
        assert_right(naive, "", ""),
        "Every product is added once, and nothing races (actors: 14, copies: 182, products: 84); on "
        "random integers, C is exactly right (elements: 266).");
    assert_true(assert_right(naive, "a * b", "b * a").with_coverage);
    assert_fault(naive, "batch=1", "batch=1 k=1..22", "with 22 of the 23 values of K");
    assert_fault(naive, "a * b\n", "a * b\ncompute c += a * b\n",
                 "adds a product twice: c[0..18] would hold");
    assert_fault(naive, "copy c -> C", "map c = c + c\ncopy c -> C", "a tile is added twice");
}

TEST(sums_are_followed_through_places_that_lack_an_axis) {
    const Edited whole = edit(naive, "size=4", "size=23");
    const Edited one_block = edit(whole.text, "warps=4", "warps=4 blocks=1");
    assert_right(one_block.text, "", "");
    assert_fault(one_block.text, "copy A -> a", "copy A -> a first",
                 "or with sums that belong elsewhere in C");
    /* The second batch entry's A with the first one's B is no product of the problem's. */
    assert_fault(one_block.text, "copy B -> b", "copy B -> b first", "] of batch entry 1 is ");
}

TEST(what_coverage_cannot_follow_is_left_to_numbers) {
    const Edited scaled = edit(stream_k, "c + w", "(2 * c + 2 * w) / 2");
    assert_summary(assert_right(scaled.text, "", ""), "Nothing races");
    assert_fault(scaled.text, "2 * w", "w", "C[0,0] of batch entry 0 is ");
    assert_fails(ERROR_INPUT, scaled.text, "m=20 n=12 k=50", LARGE, "Only numbers can check that");
    assert_fault(naive, "wait a\n", "wait a\nmap a = abs(a)\n", "C[0,0] of batch entry 0 is ");
}

TEST(a_problem_with_a_second_result) {
    const Edited declared =
        edit(naive, "grid", "tensor D[batch,m,n] fp32\nexpect D = max(sum(A * B over k), 0)\ngrid");
    const Edited both =
        edit(declared.text, "drain c\n", "drain c\nmap c = max(c, 0)\ncopy c -> D\ndrain c\n");
    const Verdict verdict = assert_right(both.text, "", "");
    assert_true(verdict.with_coverage);
    assert_summary(verdict, "C and D are exactly right (elements: 532)");
    assert_fault(both.text, "max(c, 0)", "abs(c)", "leaves D[0,0,");
}

TEST(stream_k_adds_every_product_once) {
    const Verdict verdict = assert_right(stream_k, "", "");
    assert_true(verdict.with_coverage);
    assert_int_equal(verdict.compared, 20 * 12);
    const char *one_by_one = "loop p over part size=1\ncopy W -> w\nwait w\nmap c = c + w\nend\n";
    const char *at_once = "copy W -> parts\nwait parts\nreduce w = sum(parts over part)\nadd c += w\n";
    assert_true(assert_right(stream_k, one_by_one, at_once).with_coverage);
    assert_fault(stream_k, "k=37..49", "k=38..49", "with 49 of the 50 values of K");
    assert_fault(stream_k, "c + w", "w", "with 13 of the 50 values of K");
    assert_fault(stream_k, "part=1..1", "part=0..0", "overwrites W[0..0,0..7,0..11] while");
}

TEST(a_large_stream_k_is_checked_by_coverage) {
    const Edited large = edit(stream_k, "m=20 n=12 k=50", LARGE);
    assert_summary(assert_right(large.text, "", ""), "only coverage and order");
    assert_fault(large.text, "k=20..36", "k=19..35", "added twice and another missing");
    assert_fails(ERROR_INPUT, stream_k, "m=20", "m=50000", "with signals, verify runs at most 16384 blocks");
}

TEST(a_store_is_drained_before_its_post) {
    assert_fault(stream_k, "drain c\npost ready\n", "post ready\ndrain c\n",
                 "on block 3 may still be writing it: a drain, then a post and an await must come between");
}

TEST(a_missing_await) {
    const Edited hasty = edit(stream_k, "await ready posts=2\n", "");
    assert_fault(hasty.text, "", "", "reads W[0..0,0..7,0..11] before anything is sure to have stored it");
    const Edited helpers_first = edit(hasty.text, "work owner m=8 k=0..19\n", "");
    assert_fault(helpers_first.text, "buffer a", "work owner m=8 k=0..19\nbuffer a",
                 "a post and an await must come between");
}

TEST(an_await_that_depends_on_timing) {
    assert_fault(stream_k, "posts=2", "posts=1",
                 "depends on timing: ready[0] gets more posts than it waits for");
    assert_fault(relay, "await two\n", "post one\nawait two\n",
                 "makes an await depend on timing: one gets more posts than 'await one'");
    assert_right(relay, "when middle\npost two", "when middle\npost one\npost two");
}

TEST(deadlocks_between_blocks) {
    assert_fault(
        stream_k, "posts=2", "posts=3",
        "t:32: deadlock: block 0 is stuck at 'await ready[tile] posts=3' (line 32) with 2 of 3 posts to "
        "ready[0]; block 1 is stuck");
    assert_fault(stream_k, "ready[m]", "ready[m,k]", "with 0 of 2 posts to ready[16,0]");
    assert_fault(relay, "drain x\nend\nwhen middle", "drain x\nawait two\nend\nwhen middle",
                 "with 0 of 1 posts to two; passer 0 is stuck at 'barrier'");
}

TEST(order_passes_through_signals_barriers_and_queues) {
    assert_right(relay, "", "");
    assert_fault(relay, "await one\n", "", "reads W[0..7] while 'copy x[tile] -> W'");
    /* The queue alone carries the word, if the passer is the one who listens. */
    const Edited deaf = edit(relay, "when last\nawait two\nend\n", "");
    assert_right(deaf.text, "acquire token\n", "when last\nawait two\nend\nacquire token\n");
    assert_fault(deaf.text, "clear token\n", "clear token\nwhen last\nawait two\nend\n", "reads W[0..7] ");
}

/* Knowing of one block's read must not stand for knowing of another's. */
TEST(every_reader_is_heard_of_before_a_store) {
    const char *readers =
        "tilesim-trace 2\nfamily any\naxis i 8\naxis stage 3\ntensor X[i] fp32\nexpect X = -X\n"
        "grid warps=4\nwork early stage=0..0\nwork late stage=1..1\nwork writer stage=2..2\n"
        "buffer x[i] fp32 memory=x\nsignal done\nrole block\ntiles\ncopy X -> x\nwait x\n"
        "when early late\npost done\nend\n"
        "when writer\nawait done posts=2\nmap x = -x\ncopy x -> X\ndrain x\nend\nend\nend\n";
    assert_right(readers, "", "");
    assert_fault(edit(readers, "early late", "early").text, " posts=2", "",
                 "on block 1 may still be reading it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_naive_product),
        cmocka_unit_test(sums_are_followed_through_places_that_lack_an_axis),
        cmocka_unit_test(what_coverage_cannot_follow_is_left_to_numbers),
        cmocka_unit_test(a_problem_with_a_second_result),
        cmocka_unit_test(stream_k_adds_every_product_once),
        cmocka_unit_test(a_large_stream_k_is_checked_by_coverage),
        cmocka_unit_test(a_store_is_drained_before_its_post),
        cmocka_unit_test(a_missing_await),
        cmocka_unit_test(an_await_that_depends_on_timing),
        cmocka_unit_test(deadlocks_between_blocks),
        cmocka_unit_test(order_passes_through_signals_barriers_and_queues),
        cmocka_unit_test(every_reader_is_heard_of_before_a_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
