/* cmocka, with the headers that it needs first and a few assertions that it lacks. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* For a call that fills in `error` when it returns false. */
#define assert_ok(call, error)                                                                               \
    do {                                                                                                     \
        if (!(call))                                                                                         \
            fail_msg("%s: %s", #call, (error).message);                                                      \
    } while (0)

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part))                                                                             \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                                 \
    } while (0)

#define assert_within_percent(value, expected, percent)                                                      \
    do {                                                                                                     \
        if (!(fabs((double)(value) - (double)(expected)) <= fabs((double)(expected)) * (percent) / 100))     \
            fail_msg("%s is %g, not within %g%% of %g", #value, (double)(value), (double)(percent),          \
                     (double)(expected));                                                                    \
    } while (0)

#endif
