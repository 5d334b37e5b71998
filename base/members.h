/* Members of JSON objects and arrays: "" and 0 where there is none. */
#ifndef BASE_MEMBERS_H
#define BASE_MEMBERS_H

#include <jansson.h>

const char *text_of(const json_t *object, const char *key);
double number_of(const json_t *object, const char *key);
const char *text_at(const json_t *array, size_t index);
double number_at(const json_t *array, size_t index);

#endif
