#include "base/members.h"

const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

const char *text_at(const json_t *array, size_t index) {
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

double number_at(const json_t *array, size_t index) {
    return json_number_value(json_array_get(array, index));
}
