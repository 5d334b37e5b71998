/* Traces that are checked against their `expect` lines, each right as it stands and then broken in one way.
 */
#include "tests/studies/test_verify.h"

static const char vector_add[] = "tilesim-trace 2\n"
                                 "family any\n"
                                 "axis i 1000\n"
                                 "tensor X[i] fp32\n"
                                 "tensor Y[i] fp32\n"
                                 "tensor Z[i] fp32\n"
                                 "expect Z = X + Y\n"
                                 "grid warps=4\n"
                                 "work all i=64\n"
                                 "buffer x[i] fp32 memory=x\n"
                                 "buffer y[i] fp32 memory=x\n"
                                 "role block\n"
                                 "tiles\n"
                                 "copy X -> x\n"
                                 "copy Y -> y\n"
                                 "wait x\n"
                                 "wait y\n"
                                 "map x = x + y\n"
                                 "copy x -> Z\n"
                                 "drain x\n"
                                 "end\n"
                                 "end\n";

/* Three cores turn a matrix of half bytes. */
static const char transpose[] = "tilesim-trace 2\n"
                                "family any\n"
                                "axis row 37\n"
                                "axis col 21\n"
                                "tensor X[row,col] int4\n"
                                "tensor Y[col,row] int4\n"
                                "expect Y = X\n"
                                "actors teams=1 members=3\n"
                                "buffer x[row,col] int4 memory=x bytes=18\n"
                                "buffer y[col,row] int4 memory=x\n"
                                "role core\n"
                                "loop r over row size=5 ways=3\n"
                                "loop c over col size=7\n"
                                "copy X[r,c] -> x\n"
                                "wait x\n"
                                "move x[r,c] -> y\n"
                                "copy y[c,r] -> Y\n"
                                "drain y\n"
                                "end\n"
                                "end\n"
                                "end\n";

static const char softmax[] = "tilesim-trace 2\n"
                              "family any\n"
                              "axis row 37\n"
                              "axis col 100\n"
                              "tensor X[row,col] fp32\n"
                              "tensor Y[row,col] fp32\n"
                              "expect Y = exp(X - max(X over col)) / sum(exp(X - max(X over col)) over col)\n"
                              "grid warps=8\n"
                              "work rows row=8\n"
                              "buffer x[row,col] fp32 memory=x\n"
                              "buffer top[row] fp32 memory=x\n"
                              "buffer total[row] fp32 memory=x\n"
                              "role block\n"
                              "tiles\n"
                              "copy X -> x\n"
                              "wait x\n"
                              "reduce top = max(x over col)\n"
                              "map x = exp(x - top)\n"
                              "reduce total = sum(x over col)\n"
                              "map x = x / total\n"
                              "copy x -> Y\n"
                              "drain x\n"
                              "end\n"
                              "end\n";

/* A row a block, in buffers that lack the rows' axis. */
static const char online_softmax[] =
    "tilesim-trace 2\n"
    "family any\n"
    "axis row 5\n"
    "axis col 100\n"
    "tensor X[row,col] fp32\n"
    "tensor Y[row,col] fp32\n"
    "expect Y = exp(X - max(X over col)) / sum(exp(X - max(X over col)) over col)\n"
    "grid warps=8\n"
    "work rows row=1\n"
    "buffer x[col] fp32 memory=x\n"
    "buffer top fp32 memory=x\n"
    "buffer next fp32 memory=x\n"
    "buffer part fp32 memory=x\n"
    "buffer total fp32 memory=x\n"
    "role block\n"
    "tiles\n"
    "map top = -inf\n"
    "clear total\n"
    "loop chunk over col size=16\n"
    "copy X -> x\n"
    "wait x\n"
    "reduce next = max(max(x, top) over col)\n"
    "reduce part = sum(exp(x - next) over col)\n"
    "map total = total * exp(top - next) + part\n"
    "map top = next\n"
    "end\n"
    "loop again over col size=32\n"
    "copy X -> x\n"
    "wait x\n"
    "map x = exp(x - top) / total\n"
    "copy x -> Y\n"
    "drain x\n"
    "end\n"
    "end\n"
    "end\n";

/* The greatest of one row, in three classes of tiles that one block takes in turn. */
static const char maximum[] = "tilesim-trace 2\n"
                              "family any\n"
                              "axis col 1000\n"
                              "tensor X[col] fp32\n"
                              "tensor M fp32\n"
                              "expect M = max(X over col)\n"
                              "grid warps=1 blocks=1\n"
                              "work part col=0..499/50\n"
                              "work part col=500..509\n"
                              "work part col=510..999/50\n"
                              "buffer x[col] fp32 memory=x\n"
                              "buffer top fp32 memory=x\n"
                              "role block\n"
                              "map top = -inf\n"
                              "tiles\n"
                              "copy X -> x\n"
                              "wait x\n"
                              "reduce top = max(max(x, top) over col)\n"
                              "end\n"
                              "copy top -> M\n"
                              "drain top\n"
                              "end\n";

/* Two products with a map between, which fills a queue for a second role. */
static const char chained[] = "tilesim-trace 2\n"
                              "family any\n"
                              "axis i 19\n"
                              "axis j 23\n"
                              "axis p 11\n"
                              "axis q 13\n"
                              "tensor X[i,p] fp16\n"
                              "tensor U[p,j] fp16\n"
                              "tensor V[q,j] fp16\n"
                              "tensor Y[i,q] fp16\n"
                              "expect Y = sum(max(sum(X * U over p), 0) * V over j)\n"
                              "grid warps=4\n"
                              "work rows i=8\n"
                              "buffer x[i,p] fp16 memory=x\n"
                              "buffer u[p,j] fp16 memory=x\n"
                              "buffer s[i,j] fp32 memory=x\n"
                              "buffer h[i,j] fp16 memory=x slots=2 sharing=queue\n"
                              "buffer v[q,j] fp16 memory=x\n"
                              "buffer y[i,q] fp32 memory=x\n"
                              "buffer out[i,q] fp16 memory=x\n"
                              "role first\n"
                              "tiles\n"
                              "copy X -> x\n"
                              "wait x\n"
                              "loop j1 over j size=5\n"
                              "copy U -> u\n"
                              "wait u\n"
                              "clear s\n"
                              "compute s += x * u\n"
                              "acquire h\n"
                              "map h = max(s, 0)\n"
                              "end\n"
                              "end\n"
                              "end\n"
                              "role second\n"
                              "tiles\n"
                              "clear y\n"
                              "loop j1 over j size=5\n"
                              "copy V -> v\n"
                              "wait v\n"
                              "wait h\n"
                              "compute y += h * v\n"
                              "release h\n"
                              "end\n"
                              "move y -> out\n"
                              "copy out -> Y\n"
                              "drain out\n"
                              "end\n"
                              "end\n";

/* Row sums, added up in main memory from a triangle, its diagonal and the rest. */
static const char triangle[] = "tilesim-trace 2\n"
                               "family any\n"
                               "axis row 30\n"
                               "axis col 30\n"
                               "tensor X[row,col] fp32\n"
                               "tensor S[row] fp32\n"
                               "expect S = sum(X * X over col)\n"
                               "grid warps=4 blocks=4 cluster=2\n"
                               "work diagonal row=0..9 col=0..9\n"
                               "work diagonal row=10..19 col=10..19\n"
                               "work diagonal row=20..29 col=20..29\n"
                               "work lower row=10..19 col=0..9\n"
                               "work lower row=20..29 col=0..19/10\n"
                               "work upper row=0..9 col=10..29/7\n"
                               "work upper row=10..19/3 col=20..29\n"
                               "buffer x[row,col] fp32 memory=x\n"
                               "buffer s[row] fp32 memory=x\n"
                               "role block\n"
                               "tiles\n"
                               "copy X -> x\n"
                               "wait x\n"
                               "when diagonal\n"
                               "map x = x * x\n"
                               "reduce s = sum(x over col)\n"
                               "end\n"
                               "when lower upper\n"
                               "clear s\n"
                               "compute s += x * x\n"
                               "end\n"
                               "copy s -> S mode=accumulate\n"
                               "drain s\n"
                               "end\n"
                               "end\n";

TEST(a_vector_add) {
    assert_summary(
        assert_right(vector_add, "", ""),
        "Nothing races (actors: 16, copies: 48, maps and reductions: 16); on random integers, Z is "
        "exactly right (elements: 1000).");
    assert_fault(vector_add, "x + y", "x - y", "t:19: 'copy x[tile] -> Z' leaves Z[0] as ");
    assert_fault(vector_add, "x + y", "max(x, y)", "and it should be");
    assert_fault(vector_add, "x + y", "x + y * 1.0000001", "and it should be");
    assert_fault(vector_add, "i=64", "i=0..998/64", "t: a tile is missing: Z[999..999] is never stored");
    assert_fault(vector_add, "i=64", "i=64\nwork extra i=64..127",
                 "on block 16, 'copy x[tile] -> Z' overwrites Z[64..127]");
    assert_fault(vector_add, "wait y\n", "", "uses y before any wait");
    assert_fault(vector_add, "drain x\n", "", "is never drained");
    assert_fault(vector_add, "drain x\n", "flush x\n", "is never drained");
}

TEST(what_tensors_start_with) {
    assert_fault(vector_add, "copy Y", "copy Z", "reads Z[0..63] before anything is sure to have stored it");
    assert_fault(vector_add, "x -> Z", "x -> Y", "changes the input Y, and no 'expect' says");
    assert_right(vector_add, "x -> Z", "x -> Z mode=accumulate");
    const Edited updated = edit(vector_add, "Z = X + Y", "Z = Z + X + Y");
    assert_right(updated.text, "x -> Z", "x -> Z mode=accumulate");
    assert_fault(updated.text, "", "", "and it should be");
    const Edited both = edit(vector_add, "Z = X + Y", "Z = X + Y\nexpect Y = X + Y");
    assert_summary(assert_right(both.text, "drain", "copy x -> Y\ndrain"),
                   "Y and Z are exactly right (elements: 2000)");
    assert_fault(both.text, "", "", "Y[0..63] is never stored");
}

static void assert_map_is_told_apart(const char *expected, const char *right, const char *wrong) {
    const Edited trace = edit(vector_add, "X + Y", expected);
    assert_false(assert_right(trace.text, "x + y", right).is_exact);
    assert_fault(trace.text, "x + y", wrong, "and it should be");
}

TEST(inputs_keep_references_finite) {
    assert_map_is_told_apart("log(X) * abs(Y)", "abs(y) * log(x)", "y * log(x)");
    assert_map_is_told_apart("Y / sqrt(X)", "y * rsqrt(x)", "y * sqrt(x)");
    assert_map_is_told_apart("log(1 - X) + Y", "y + log(1 - x)", "y - x");
    assert_map_is_told_apart("sqrt(X - 1) + Y", "y + sqrt(x - 1)", "y + sqrt(1 - x)");
    assert_map_is_told_apart("Y + tanh(X)", "y + 1 - 2 / (exp(2 * x) + 1)", "y + x / (1 + abs(x))");
    const Edited hopeless = edit(vector_add, "X + Y", "log(-abs(X * Y))");
    assert_fails(ERROR_INPUT, hopeless.text, "x + y", "log(-abs(x * y))", "Z[0] would be not a number");
}

TEST(a_transpose) {
    assert_int_equal(assert_right(transpose, "", "").compared, 37 * 21);
    assert_fault(transpose, "bytes=18", "bytes=17", "a slot holds 17 bytes, and x[0..4,0..6] needs 18");
    assert_fault(transpose, "copy y[c,r]", "copy y[col,r]",
                 "needs y[0..20,0..4], but the current slot of y holds y[0..6,0..4]");
    assert_fault(transpose, "ways=3", "ways=4", "Y[0..6,15..19] is never stored");
    assert_fault(transpose, "move x[r,c] -> y", "clear y", "leaves Y[0,0] as 0,");
}

TEST(a_softmax_of_ragged_rows) {
    assert_summary(assert_right(softmax, "", ""),
                   "on random numbers, Y is right to 9 digits (elements: 3700, runs: 2).");
    assert_fault(softmax, "x / total", "x * total", "leaves Y[0,0] as ");
    assert_fault(softmax, "total = sum", "total = max", "leaves Y[0,0] as ");
    assert_fault(softmax, "exp(x - top)", "exp(x)", "exp overflows unless the maximum is taken off");
    assert_fault(softmax, "top = max", "top = min", "exp overflows");
    assert_fault(softmax, "row=8", "row=8 col=50", "and it should be");
    assert_fault(softmax, "reduce total = sum(x over col)\n", "", "uses total before any");
    const Edited by_column = edit(softmax, "total[row]", "total[col]");
    assert_fault(by_column.text, "sum(x over col)", "sum(x over row)", "and it should be");
}

TEST(an_online_softmax) {
    assert_int_equal(assert_right(online_softmax, "", "").draws, 2 * 7);
    assert_fault(online_softmax, "total * exp(top - next)", "total", "and it should be");
    assert_fault(online_softmax, "max(x, top) over", "x over", "exp overflows");
    assert_fault(online_softmax, "map top = next\n", "", "and it should be");
    assert_fault(online_softmax, "total * exp(top - next) + part", "part", "and it should be");
}

TEST(no_part_of_a_maximum_can_be_left_out) {
    assert_int_equal(assert_right(maximum, "", "").draws, 21);
    assert_right(maximum, "500..509", "490..519");
    assert_fault(maximum, "500..509", "500..508", "leaves M as ");
    assert_fault(maximum, "510..999", "510..998", "leaves M as ");
    assert_fault(maximum, "0..499", "1..499", "leaves M as ");
    const Edited least =
        edit(edit(edit(maximum, "max(X", "min(X").text, "max(max", "min(min").text, "-inf", "inf");
    assert_right(least.text, "", "");
    assert_fault(least.text, "500..509", "501..509", "leaves M as ");
}

TEST(two_products_with_a_map_between) {
    const Verdict verdict = assert_right(chained, "", "");
    assert_true(verdict.is_exact);
    assert_false(verdict.with_coverage);
    assert_int_equal(verdict.computes, 2 * 3 * 5);
    assert_fault(chained, "max(s, 0)", "abs(s)", "leaves Y[0,0] as ");
    assert_fault(chained, "compute y += h * v\n", "compute y += h * v\ncompute y += h * v\n",
                 "leaves Y[0,0] as ");
    assert_fault(chained, "acquire h\n", "", "has been overwritten by 'map h");
    assert_fault(chained, "release h\n", "", "deadlock: first 0 is stuck at 'acquire h'");
}

TEST(a_work_list_of_several_classes) {
    assert_int_equal(assert_right(triangle, "", "").copies, 2 * 13);
    assert_fault(triangle, "col=0..19/10", "col=0..9", "leaves S[20] as ");
    assert_fault(triangle, "col=0..19/10", "col=0..20/10", "leaves S[20] as ");
    assert_fault(triangle, "when lower upper", "when lower", "the current slot of s holds");
    assert_fault(triangle, "when lower upper", "when lower upper diagonal", "leaves S[0] as ");
    assert_fault(triangle, " mode=accumulate", "", "nothing orders different teams or blocks");
}

TEST(types_that_lose_something) {
    assert_fault(chained, "s[i,j] fp32", "s[i,j] fp8", "t: s is fp8, which loses part of the fp16 of X");
    assert_fault(chained, "s[i,j] fp32", "s[i,j] int32", "s is int32");
    const Edited moved = edit(vector_add, "map x = x + y", "move y -> z\nmap x = x + z");
    const Edited bytes = edit(edit(moved.text, "Y[i] fp32", "Y[i] int8").text, "y[i] fp32", "y[i] int8");
    assert_right(bytes.text, "role", "buffer z[i] bf16 memory=x\nrole");
    assert_fault(bytes.text, "role", "buffer z[i] fp8 memory=x\nrole",
                 "z is fp8, which loses part of the int8 of Y");
    const Edited mixed = edit(bytes.text, "map x = x + z", "map w = x + z\nmove w -> x");
    assert_right(mixed.text, "role", "buffer z[i] bf16 memory=x\nbuffer w[i] fp32 memory=x\nrole");
    assert_fault(mixed.text, "role", "buffer z[i] bf16 memory=x\nbuffer w[i] int32 memory=x\nrole",
                 "w is int32");
    assert_fault(mixed.text, "role", "buffer z[i] bf16 memory=x\nbuffer w[i] fp16 memory=x\nrole",
                 "w is fp16");
    assert_fault(moved.text, "role", "buffer z[i] bf16 memory=x\nrole", "z is bf16");
    assert_fault(vector_add, "y[i] fp32", "y[i] fp64", "a copy does not convert");
}

TEST(what_cannot_be_checked_is_refused) {
    assert_fails(ERROR_INPUT, vector_add, "expect Z = X + Y\n", "",
                 "t: the trace has nothing to be verified against");
    assert_fails(ERROR_INPUT, vector_add, "i 1000", "i 6000000", "at most 16000000 elements in all tensors");
    assert_fails(ERROR_INPUT, chained, "i 19\naxis j 23\naxis p 11", "i 2000\naxis j 2000\naxis p 2000",
                 "at most 5000000000 operations");
    assert_fails(ERROR_INPUT, chained, "i 19\naxis j 23", "i 5000\naxis j 5000", "results of reductions");
}

TEST(a_fault_is_told_before_the_machines_refusal) {
    const Edited refused = edit(vector_add, "memory=x", "memory=x bytes=2000000");
    assert_fault(refused.text, "", "", "t: x is too small");
    assert_fault(refused.text, "i 1000", "i 6000000", "t: x is too small");
    assert_fault(refused.text, "wait y\n", "", "uses y before any wait");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vector_add),
        cmocka_unit_test(what_tensors_start_with),
        cmocka_unit_test(inputs_keep_references_finite),
        cmocka_unit_test(a_transpose),
        cmocka_unit_test(a_softmax_of_ragged_rows),
        cmocka_unit_test(an_online_softmax),
        cmocka_unit_test(no_part_of_a_maximum_can_be_left_out),
        cmocka_unit_test(two_products_with_a_map_between),
        cmocka_unit_test(a_work_list_of_several_classes),
        cmocka_unit_test(types_that_lose_something),
        cmocka_unit_test(what_cannot_be_checked_is_refused),
        cmocka_unit_test(a_fault_is_told_before_the_machines_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
