/* A fuzz target for each parser. Whatever a parser accepts is also used, since that is where most faults lie.
 */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

/* Feeds a file's bytes to the target, which is named as its folder in cases/. Says whether they were
 * accepted, and aborts on a broken promise or an unknown name. */
bool fuzz_target(const char *name, const char *bytes, size_t length);

#endif
