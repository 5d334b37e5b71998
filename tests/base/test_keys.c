#include "base/keys.h"
#include "base/text.h"
#include "tests/check.h"

static const char *const modes[] = {"plain", "broadcast", NULL};
static const Key keys[] = {
    {"am.bytes", "bytes", 1024, 1 << 30, KEY_WHOLE},
    {"rate", "GB/s", 0.1, 1000},
    {"mode", "", .words = modes},
    {"thread_m", "", 1, 64, KEY_WHOLE | KEY_ZERO_IS_UNSET},
};
enum { BYTES, RATE, MODE, THREAD_M, KEY_COUNT };

static double parsed(int key, const char *text) {
    double value = NAN;
    Error error;
    assert_ok(key_parse(&keys[key], text, &value, &error), error);
    return value;
}

static void assert_refused(int key, const char *text, const char *why) {
    double value = 0;
    Error error;
    assert_false(key_parse(&keys[key], text, &value, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_contains(error.message, why);
}

TEST(reads_numbers_sizes_and_words) {
    assert_true(parsed(BYTES, "768KiB") == 786432);
    assert_true(parsed(BYTES, "1.5 mib") == 1572864);
    assert_true(parsed(BYTES, "1e6") == 1000000);
    assert_true(parsed(RATE, "42.6") == 42.6);
    assert_true(parsed(RATE, "42.6 GB/s") == 42.6);
    assert_true(parsed(MODE, "Broadcast") == 1);
    assert_true(parsed(THREAD_M, "0") == 0);
}

TEST(says_what_it_wanted) {
    assert_refused(BYTES, "768KB", "a number of bytes, KiB, MiB or GiB, not '768KB'");
    assert_refused(BYTES, "512", "from 1024 to 1073741824 bytes, not 512");
    assert_refused(BYTES, "2048.5", "a whole number, not 2048.5");
    assert_refused(RATE, "4KiB", "a number such as 1.5");
    assert_refused(RATE, "42,6", "a number such as 1.5");
    assert_refused(RATE, "nan", "a number such as 1.5");
    assert_refused(RATE, "0x10", "a number such as 1.5");
    assert_refused(RATE, "", "a number such as 1.5");
    assert_refused(RATE, "1e999", "from 0.1 to 1000 GB/s");
    assert_refused(MODE, "brodcast", "did you mean 'broadcast'?");
}

TEST(prints_what_reads_back) {
    char text[KEY_TEXT_BYTES];
    assert_string_equal(key_format(&keys[BYTES], 1 << 30, text), "1073741824");
    assert_string_equal(key_format(&keys[RATE], 42.6, text), "42.6");
    assert_string_equal(key_format(&keys[MODE], 1, text), "broadcast");
    assert_true(parsed(RATE, key_format(&keys[RATE], 0.1 + 0.2, text)) == 0.1 + 0.2);
}

TEST(suggests_a_key) {
    Error error;
    assert_int_equal(keys_find((KeyTable){keys, KEY_COUNT}, "key", "RATE", &error), RATE);
    assert_int_equal(keys_find((KeyTable){keys, KEY_COUNT}, "key", "am.byte", &error), -1);
    assert_contains(error.message, "unknown key 'am.byte'; did you mean 'am.bytes'?");
}

static bool note_pair(void *context, const char *key, const char *value, Error *error) {
    (void)error;
    text_printf(context, "[%s|%s]", key, value);
    return true;
}

TEST(visits_trimmed_pairs) {
    Text seen = {0};
    Error error;
    assert_ok(keys_each_pair(" a = 1 ,, b=x=y,", note_pair, &seen, &error), error);
    assert_string_equal(text_string(&seen), "[a|1][b|x=y]");
    assert_false(keys_each_pair("a=1,b", note_pair, &seen, &error));
    assert_string_equal(error.message, "expected KEY=VALUE, not 'b'");
    text_free(&seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_numbers_sizes_and_words), cmocka_unit_test(says_what_it_wanted),
        cmocka_unit_test(prints_what_reads_back),        cmocka_unit_test(suggests_a_key),
        cmocka_unit_test(visits_trimmed_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
