/* Verifies a trace's text after an edit, on a machine that refuses only a huge first buffer. */
#ifndef TESTS_STUDIES_TEST_VERIFY_H
#define TESTS_STUDIES_TEST_VERIFY_H

#include "isa/text/parse.h"
#include "studies/verify/verify.h"
#include "tests/check.h"

#include <stdio.h>

typedef struct {
    char text[4096];
} Edited;

/* Replaces the first `before`. */
static inline Edited edit(const char *source, const char *before, const char *after) {
    const char *at = strstr(source, before);
    Edited edited = {0};
    if (at)
        snprintf(edited.text, sizeof edited.text, "%.*s%s%s", (int)(at - source), source, after,
                 at + strlen(before));
    else
        fail_msg("\"%s\" is not in the trace", before);
    return edited;
}

static inline bool accepts_all(const Job *job __attribute__((unused)), Error *error __attribute__((unused))) {
    return true;
}

static inline bool price_small_buffers(const Job *job __attribute__((unused)), const Trace *trace,
                                       PricedTrace *priced __attribute__((unused)), Error *error) {
    return trace->buffers[0].slot_bytes < 1000000 || error_set(error, ERROR_REFUSED, "x is too small");
}

static inline bool verify_edited(const char *source, const char *before, const char *after, Verdict *verdict,
                                 Error *error) {
    const Family family = {.name = "any", .accepts = accepts_all, .price = price_small_buffers};
    Trace trace;
    assert_ok(trace_parse(edit(source, before, after).text, "t", &trace, error), *error);
    return verify_trace(&(Machine){.family = &family}, &trace, "t", NULL, verdict, error);
}

static inline Verdict assert_right(const char *source, const char *before, const char *after) {
    Verdict verdict;
    Error error;
    assert_ok(verify_edited(source, before, after, &verdict, &error), error);
    return verdict;
}

static inline void assert_fails(ErrorKind kind, const char *source, const char *before, const char *after,
                                const char *message) {
    Verdict verdict;
    Error error;
    if (verify_edited(source, before, after, &verdict, &error))
        fail_msg("\"%s\" in place of \"%s\" verifies", after, before);
    assert_contains(error.message, message);
    assert_int_equal(error.kind, kind);
}

static inline void assert_fault(const char *source, const char *before, const char *after,
                                const char *message) {
    assert_fails(ERROR_REFUSED, source, before, after, message);
}

static inline void assert_summary(Verdict verdict, const char *part) {
    Text summary = {0};
    verdict_describe(&verdict, &summary);
    assert_contains(text_string(&summary), part);
    text_free(&summary);
}

#endif
