/* A request's values, each checked and turned into the text that its flag takes on the command line. */
#ifndef TOOL_REQUESTS_FRAME_ARGUMENTS_H
#define TOOL_REQUESTS_FRAME_ARGUMENTS_H

#include "tool/requests/frame/options.h"

#include <jansson.h>

/* Starts as {0}. */
typedef struct {
    OptionSet given;
    const char *operand; /* points into the request; or NULL */
    json_t *texts[OPTION_COUNT];
    double numbers[OPTION_COUNT];
} Arguments;

/* `request` is as tilesim.h describes it; NULL is an empty one. Free the arguments either way. */
bool arguments_read(const TilesimCommand *command, OptionSet allowed, const json_t *request,
                    Arguments *arguments, Error *error);
void arguments_free(Arguments *arguments);

bool option_given(const Arguments *arguments, Option option);
/* NULL if it was not given. */
const char *option_text(const Arguments *arguments, Option option);
/* Each value of an option that repeats, from 0 until it returns NULL. */
const char *option_text_at(const Arguments *arguments, Option option, int index);
/* The value of an option with a range, or the index of its word. */
double option_number(const Arguments *arguments, Option option, double otherwise);

/* Fails if `option` was given together with one of `others`. */
bool option_excludes(const Arguments *arguments, Option option, OptionSet others, Error *error);
/* Fails if `option` was given without `other`. */
bool option_needs(const Arguments *arguments, Option option, Option other, Error *error);

#endif
