#include "base/text.h"

#include "base/arith.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64, LONGEST_LIST_BYTES = 600, SHORT_BYTES = 256 };

static bool reserve(Text *text, size_t extra) {
    if (text->failed)
        return false;
    if (text->length + extra < text->capacity)
        return true;
    const size_t capacity = 2 * (text->length + extra) + 64;
    char *data = realloc(text->data, capacity);
    text->failed = !data;
    if (data) {
        text->data = data;
        text->capacity = capacity;
    }
    return data != NULL;
}

void text_append(Text *text, const char *bytes, size_t length) {
    if (!reserve(text, length))
        return;
    if (length > 0)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char first_try[SHORT_BYTES];
    const int length = vsnprintf(first_try, sizeof first_try, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < SHORT_BYTES) {
        text_append(text, first_try, (size_t)length);
        return;
    }
    if (length < 0 || !reserve(text, (size_t)length))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

size_t text_forbidden_in_markup(const char *at) {
    if (strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0)
        return 3;
    return (unsigned char)*at < ' ' && *at != '\n' && *at != '\t' && *at != '\r';
}

void text_append_markup(Text *text, const char *bytes, size_t length) {
    for (const char *at = bytes; at < bytes + length;) {
        const size_t forbidden = text_forbidden_in_markup(at);
        const char *entity = *at == '<'   ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '&' ? "&amp;"
                             : *at == '"' ? "&quot;"
                             : forbidden  ? "?"
                                          : NULL;
        text_append(text, entity ? entity : at, entity ? strlen(entity) : 1);
        at += forbidden ? forbidden : 1;
    }
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

void text_copy(char *to, size_t size, const char *from) {
    size_t length = strnlen(from, size - 1);
    while (length > 0 && ((unsigned char)from[length] & 0xC0U) == 0x80U)
        length--;
    memmove(to, from, length);
    to[length] = '\0';
}

static int64_t edit_distance(const char *a, const char *b) {
    const size_t b_length = strnlen(b, LONGEST_NAME);
    int64_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = (int64_t)j;
    for (size_t i = 0; i < LONGEST_NAME && a[i]; i++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            const bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
            const int64_t best = min64(diagonal + differ, min64(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[b_length];
}

static const char *nearest_name(const char *name, const char *const *names, int count) {
    for (int i = 0; i < count && strlen(name) >= 2; i++)
        if (strncmp(names[i], name, strlen(name)) == 0)
            return names[i];
    const char *nearest = NULL;
    int64_t least = 2 + (int64_t)strnlen(name, LONGEST_NAME) / 3;
    for (int i = 0; i < count; i++) {
        const int64_t distance = edit_distance(name, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

bool text_unknown_name(Error *error, const char *what, const char *name, const char *const *names,
                       int count) {
    Text hint = {0};
    Text list = {0};
    const char *nearest = nearest_name(name, names, count);
    if (nearest)
        text_printf(&hint, "; did you mean '%s'?", nearest);
    for (int i = 0; i < count; i++)
        text_printf(&list, "%s%s", i ? ", " : "", names[i]);
    if (count > 0 && list.length <= LONGEST_LIST_BYTES)
        text_printf(&hint, " (known: %s)", text_string(&list));
    char shown[LONGEST_NAME + 1];
    text_copy(shown, sizeof shown, name);
    error_set(error, ERROR_INPUT, "unknown %s '%s'%s", what, shown, text_string(&hint));
    text_free(&hint);
    text_free(&list);
    return false;
}

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

char *text_split(char *text, char mark) {
    char *rest = text ? strchr(text, mark) : NULL;
    if (rest)
        *rest++ = '\0';
    return rest;
}

char *text_trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

int text_find_name(const char *what, const char *name, const char *const *names, int count, Error *error) {
    for (int i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    text_unknown_name(error, what, name, names, count);
    return -1;
}
