/* Hand-written traces of format 1, each right as it stands and then broken in one way. */
#include "tests/studies/test_verify.h"

/* Two teams of three cores. A goes through a team buffer, B comes in segments, and C goes back between the
 * parts of K. */
static const char streaming[] =
    "tilesim-trace 1\n"
    "family any\n"
    "problem m=37 n=50 k=23 batch=2 dtype=fp64 beta=1\n"
    "actors teams=2 members=3\n"
    "buffer g operand=A memory=x slots=1 bytes=4096 element_bytes=8 sharing=team\n"
    "buffer a operand=A memory=x slots=2 bytes=384 element_bytes=8\n"
    "buffer b operand=B memory=x slots=1 bytes=448 element_bytes=8\n"
    "buffer c operand=C memory=x slots=1 bytes=4096 element_bytes=8\n"
    "kernel main any\n"
    "role core\n"
    "loop e over batch size=1 ways=2 stride=3\n"
    "loop k1 over k size=8\n"
    "copy A[m,k1] -> g\n"
    "wait g\n"
    "loop n1 over n size=7 edge=3 ways=3\n"
    "copy B[k1,n1] -> b mode=segment\n"
    "wait b\n"
    "barrier # filled\n"
    "copy C[m,n1] -> c\n"
    "wait c\n"
    "loop m1 over m size=6\n"
    "copy g[m1,k1] -> a first within=n1\n"
    "copy g[m1,k1] -> a ahead=1 within=n1\n"
    "wait a\n"
    "compute c[m1,n1] += a[m1,k1] * b[k1,n1] kernel=main\n"
    "end\n"
    "copy c[m,n1] -> C\n"
    "drain c\n"
    "barrier # used\n"
    "end\nend\nend\nend\n";

/* Four cores split K, and then each adds up a quarter of the rows. */
static const char reducing[] = "tilesim-trace 1\n"
                               "family any\n"
                               "problem m=13 n=9 k=41 dtype=fp32\n"
                               "actors teams=1 members=4\n"
                               "buffer a operand=A memory=x bytes=4096 element_bytes=4\n"
                               "buffer b operand=B memory=x bytes=4096 element_bytes=4\n"
                               "buffer c operand=C memory=x bytes=4096 element_bytes=4\n"
                               "buffer parts operand=C memory=x bytes=576 element_bytes=4\n"
                               "buffer sum operand=C memory=x bytes=144 element_bytes=4\n"
                               "kernel main any\n"
                               "role core\n"
                               "clear c[m,n]\n"
                               "loop k1 over k size=5 ways=4\n"
                               "copy A[m,k1] -> a\n"
                               "copy B[k1,n] -> b\n"
                               "wait a\nwait b\n"
                               "compute c[m,n] += a[m,k1] * b[k1,n] kernel=main\n"
                               "end\n"
                               "barrier\n"
                               "loop m1 over m size=4 ways=4\n"
                               "copy c[m1,n] -> parts mode=gather ways=4\n"
                               "copy C[m1,n] -> sum fresh\n"
                               "wait parts\nwait sum\n"
                               "add sum[m1,n] += parts ways=4\n"
                               "copy sum[m1,n] -> C\n"
                               "drain sum\n"
                               "end\nend\n";

/* Persistent blocks with a producer and a consumer, which add slices of K to C. */
static const char queued[] = "tilesim-trace 1\n"
                             "family any\n"
                             "problem m=37 n=29 k=61 dtype=fp32\n"
                             "grid tile_m=16 tile_n=8 slice_k=32 slices=2 band=2 cluster_m=2 blocks=4\n"
                             "buffer a operand=A memory=x slots=2 bytes=512 element_bytes=4 sharing=queue\n"
                             "buffer b operand=B memory=x slots=2 bytes=256 element_bytes=4 sharing=queue\n"
                             "buffer c operand=C memory=x bytes=512 element_bytes=4\n"
                             "kernel main any\n"
                             "role producer\n"
                             "tiles\n"
                             "loop k1 over k size=8\n"
                             "acquire a\nacquire b\n"
                             "copy A[tile,k1] -> a\n"
                             "copy B[k1,tile] -> b\n"
                             "end\nend\nend\n"
                             "role consumer\n"
                             "tiles\n"
                             "clear c[tile,tile]\n"
                             "loop k1 over k size=8\n"
                             "wait a\nwait b\n"
                             "compute c[tile,tile] += a[tile,k1] * b[k1,tile] kernel=main\n"
                             "release a\nrelease b\n"
                             "end\n"
                             "copy c[tile,tile] -> C mode=accumulate\n"
                             "drain c\n"
                             "end\nend\n";

TEST(right_traces_pass_with_numbers) {
    const Verdict verdict = assert_right(streaming, "", "");
    assert_int_equal(verdict.compared, 2 * 37 * 50);
    assert_int_equal(verdict.actors, 6);
    assert_int_equal(verdict.computes, 2 * 3 * 9 * 7);
    assert_int_equal(assert_right(reducing, "", "").compared, 13 * 9);
    assert_int_equal(assert_right(queued, "", "").compared, 37 * 29);
    assert_right(queued, "dtype=fp32", "dtype=fp32 beta=1 layout=tt batch=3");
    assert_right(streaming, "n=50", "n=43"); /* two cores go round idle */
}

TEST(a_convolution_equals_a_direct_one) {
    const Verdict verdict = assert_right(
        queued, "m=37 n=29 k=61", "conv=n=2,c=6,h=9,w=7,k=10,r=3,s=2,stride_h=2,pad=1,dilation_w=2,groups=2");
    assert_int_equal(verdict.compared, 2 * 5 * 7 * 10);
}

TEST(missing_and_doubled_tiles) {
    assert_fault(streaming, "ways=2 stride=3", "ways=2 stride=1",
                 "but the current slot of g holds A[0..36,0..7] of batch entry 0");
    assert_fault(streaming, "teams=2", "teams=1",
                 "t: a tile is missing: C[0..5,0..6] of batch entry 1 is never stored");
    assert_fault(reducing, "size=5 ways=4", "size=5 ways=5",
                 "t:27: 'copy sum[m1,n] -> C' leaves C[0..3,0..8] with 36 of the 41");
    assert_fault(reducing, "parts ways=4", "parts ways=3", "a tile is missing");
    assert_fault(reducing, "size=5 ways=4", "size=5 ways=2", "a tile is added twice");
    assert_fault(queued, " mode=accumulate", "", "with 29 of the 61 values of K");
    assert_fault(queued, "slices=2", "slices=1", "with 32 of the 61 values of K");
    assert_fault(streaming, "wait a\n", "wait a\ncompute c[m1,n1] += a[m1,k1] * b[k1,n1] kernel=main\n",
                 "adds a product twice");
    assert_fault(reducing, "k=41 dtype=fp32\n", "k=40 dtype=fp32 beta=1\n",
                 "0 times its old contents, but beta is 1");
    assert_fault(reducing, " fresh", "", "1 times its old contents, but beta is 0");
}

TEST(a_doubled_tile_does_not_make_up_for_a_missing_one) {
    char source[sizeof reducing];
    memcpy(source, reducing, sizeof source);
    strstr(source, "k=41")[3] = '0';
    assert_fault(source, "size=5 ways=4", "size=5 ways=4 stride=2", "added twice and another missing");
}

TEST(overflowing_buffers) {
    assert_fault(
        streaming, "bytes=384", "bytes=383",
        "t:22: on core 0, 'copy g[m1,k1] -> a first within=n1' overflows a: a slot holds 383 bytes, and "
        "A[0..5,0..7] of batch entry 0 needs 384");
    assert_fault(reducing, "bytes=576", "bytes=575", "overflows parts");
    assert_fault(reducing, "bytes=4096", "bytes=4096000", "t: x is too small");
    assert_fault(reducing, "element_bytes=4", "element_bytes=2", "a has elements of 2 bytes");
}

TEST(buffers_used_before_their_wait) {
    assert_fault(streaming, "wait c\n", "", "uses c before any wait");
    assert_fault(streaming, "wait a\n", "wait a\nwait a\n", "but the current slot of a holds A[6..11,0..7]");
    assert_fault(streaming, "barrier # filled\n", "", "a wait and then a barrier must come between");
    assert_fault(streaming, "wait b\nbarrier # filled\n", "barrier\nwait b\n",
                 "reads b while 'copy B[k1,n1] -> b mode=segment' (line 16) on core 0");
    assert_fault(reducing, "barrier\n", "", "nothing is sure to have put it there");
}

TEST(buffers_overwritten_while_in_use) {
    assert_fault(streaming, "slots=2", "slots=1",
                 "overwrites a while 'copy g[m1,k1] -> a first within=n1' (line 22)");
    assert_fault(streaming, "barrier # used\n", "", "overwritten");
    assert_fault(streaming, "drain c\n", "drain c keep=1\n",
                 "may still be reading it: a drain must come between");
    assert_fault(queued, "acquire a\nacquire b\n", "", "a release and an acquire");
    assert_fault(queued, "wait a\nwait b\n", "wait a\nwait b\nrelease a\nrelease b\n",
                 "overwrites a while 'compute");
}

TEST(races_on_c) {
    assert_fault(streaming, " ways=2 stride=3", "", "nothing orders different teams or blocks");
    assert_fault(reducing, "drain sum\n", "copy C[m1,n] -> parts\ndrain sum\n",
                 "reads C[0..3,0..8] while 'copy sum[m1,n] -> C'");
    assert_fault(reducing, "drain sum\n", "", "t:27: on core 0, 'copy sum[m1,n] -> C' is never drained");
}

TEST(deadlocks) {
    assert_fault(queued, "release b\n", "",
                 "deadlock: producer 0 is stuck at 'acquire b' (line 13); consumer 0 is stuck at 'wait a'");
    assert_fault(queued, "drain c\n", "drain c\nbarrier\n", "deadlock");
    assert_fault(reducing, "gather ways=4", "gather ways=4 stride=2", "outside its team");
}

TEST(large_problems_are_checked_without_numbers_or_refused) {
    const char *grid = "m=37 n=29 k=61 dtype=fp32\ngrid tile_m=16 tile_n=8 slice_k=32";
    const char *sparse =
        "conv=n=1,c=1,h=5000,w=5000,k=8,r=1,s=1,stride=500 dtype=fp32\ngrid tile_m=16 tile_n=8 slice_k=32";
    assert_false(assert_right(queued, grid, sparse).with_numbers);
    Verdict refused;
    Error error;
    assert_false(verify_edited(queued, "m=37 n=29", "m=1000000 n=1000000", &refused, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_contains(error.message, "at most 400000000 statements");
    assert_false(verify_edited(queued, "m=37 n=29 k=61", "m=32000 n=17000 k=1", &refused, &error));
    assert_contains(error.message, "at most 4000000 pieces of C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_traces_pass_with_numbers),
        cmocka_unit_test(a_convolution_equals_a_direct_one),
        cmocka_unit_test(missing_and_doubled_tiles),
        cmocka_unit_test(a_doubled_tile_does_not_make_up_for_a_missing_one),
        cmocka_unit_test(overflowing_buffers),
        cmocka_unit_test(buffers_used_before_their_wait),
        cmocka_unit_test(buffers_overwritten_while_in_use),
        cmocka_unit_test(races_on_c),
        cmocka_unit_test(deadlocks),
        cmocka_unit_test(large_problems_are_checked_without_numbers_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
