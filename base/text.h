/* A growing string, and help with names that were mistyped. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

#include <stddef.h>

/* Starts as {0}. Running out of memory sets `failed` and drops later appends: check once, at the end. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* The bytes of the character at this place in a string, if XML forbids it: a control character, U+FFFE or
 * U+FFFF. Otherwise 0. */
size_t text_forbidden_in_markup(const char *at);
/* Part of a string, as text or a quoted attribute of HTML or XML. A forbidden character becomes '?'. */
void text_append_markup(Text *text, const char *bytes, size_t length);
/* The contents, never NULL. */
const char *text_string(const Text *text);
void text_free(Text *text);

/* Copies as much as fits, without cutting a UTF-8 character in two. */
void text_copy(char *to, size_t size, const char *from);

bool starts_with(const char *text, const char *start);

/* Both cut `text` in place. The first ends it at `mark` and returns what followed; NULL if either is missing.
 */
char *text_split(char *text, char mark);
char *text_trim(char *text);

/* Fails with "unknown WHAT 'NAME'", the nearest of `names` if one is close, and the list if it is short. */
bool text_unknown_name(Error *error, const char *what, const char *name, const char *const *names, int count);
/* The index of `name` in `names`, or -1 with that message. */
int text_find_name(const char *what, const char *name, const char *const *names, int count, Error *error);

#endif
