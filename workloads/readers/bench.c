/* Lists of rocblas-bench and hipblaslt-bench commands, as scripts or as the libraries log them. The text is
 * only read: nothing is expanded or run. Sizes there are column-major. */
#include "base/arith.h"
#include "workloads/readers/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WORD_BYTES = 64, MOST_IGNORED_BYTES = 600, SEPARATORS_IN_A_ROW = 3 };

typedef enum {
    OPTION_M,
    OPTION_N,
    OPTION_K,
    OPTION_BATCH,
    OPTION_BETA,
    OPTION_TRANS_A,
    OPTION_TRANS_B,
    OPTION_FUNCTION,
    OPTION_PRECISION,
    OPTION_A_TYPE,
    OPTION_B_TYPE,
    OPTION_C_TYPE,
    OPTION_D_TYPE,
    OPTION_COMPUTE_TYPE,
    OPTION_MATH_MODE,
    OPTION_COUNT
} Option;

static const char *const spellings[OPTION_COUNT][2] = {
    [OPTION_M] = {"-m", "--sizem"},
    [OPTION_N] = {"-n", "--sizen"},
    [OPTION_K] = {"-k", "--sizek"},
    [OPTION_BATCH] = {"--batch_count", "--batch"},
    [OPTION_BETA] = {"--beta"},
    [OPTION_TRANS_A] = {"--transposeA", "--transA"},
    [OPTION_TRANS_B] = {"--transposeB", "--transB"},
    [OPTION_FUNCTION] = {"-f", "--function"},
    [OPTION_PRECISION] = {"-r", "--precision"},
    [OPTION_A_TYPE] = {"--a_type"},
    [OPTION_B_TYPE] = {"--b_type"},
    [OPTION_C_TYPE] = {"--c_type"},
    [OPTION_D_TYPE] = {"--d_type"},
    [OPTION_COMPUTE_TYPE] = {"--compute_type"},
    [OPTION_MATH_MODE] = {"--math_mode"},
};

typedef struct {
    char value[OPTION_COUNT][WORD_BYTES]; /* "" if not given */
} Command;

typedef struct {
    const char *rest;
    int64_t line;
    Text ignored; /* options, each with a space on both sides */
} Script;

/* Reads the next word of this command, without its quotes or, if it is a path, its folders. False where
 * the command ends: at the end of the line, a comment, or one of ; & | < >. */
static bool next_word(Script *script, char word[WORD_BYTES]) {
    const char *at = script->rest;
    for (at += strspn(at, " \t"); at[0] == '\\' && at[1] == '\n'; at += strspn(at, " \t")) {
        at += 2;
        script->line++;
    }
    if (*at == '#')
        at += strcspn(at, "\n");
    const char *const start = at;
    size_t length = 0;
    for (; !strchr(" \t\n;&|<>", *at) && !(at[0] == '\\' && at[1] == '\n'); at++) {
        if (*at == '/' && !isdigit((unsigned char)*start))
            length = 0;
        else if (*at != '"' && *at != '\'' && length + 1 < WORD_BYTES)
            word[length++] = (char)((unsigned char)*at < 0x80 ? *at : '?');
    }
    word[length] = '\0';
    script->rest = at;
    return at != start;
}

/* Reads up to the program's name. A number that opens the command, as `uniq -c` writes, is its count. */
static bool find_program(Script *script, int64_t *count, bool *has_words) {
    char word[WORD_BYTES];
    for (int i = 0; next_word(script, word); i++) {
        if (strcmp(word, "rocblas-bench") == 0 || strcmp(word, "hipblaslt-bench") == 0)
            return true;
        if (i > 0 || !extent_parse("count", word, 1, count, NULL))
            *count = 1;
        *has_words = true;
    }
    return false;
}

static void end_command(Script *script) {
    script->line += *script->rest == '\n';
    script->rest += *script->rest != '\0';
}

/* A table may quote a command in a note, but then the cells with its sizes come first. */
bool bench_recognise(const char *text) {
    Script script = {strstr(text, "-bench") ? text : ""};
    for (const char *line = text; *script.rest; end_command(&script)) {
        int64_t count = 1;
        bool has_words = false;
        if (find_program(&script, &count, &has_words)) {
            int separators = 0;
            for (; line < script.rest && separators < SEPARATORS_IN_A_ROW; line++)
                separators += strchr(",;\t|", *line) != NULL;
            return separators < SEPARATORS_IN_A_ROW && script.rest[strspn(script.rest, " \t\\\n")] == '-';
        }
        if (*script.rest == '\n')
            line = script.rest;
    }
    return false;
}

static char *value_of(Command *command, const char *option) {
    for (int i = 0; i < OPTION_COUNT; i++)
        for (int j = 0; j < COUNT_OF(spellings[i]) && spellings[i][j]; j++)
            if (strcmp(option, spellings[i][j]) == 0)
                return command->value[i];
    return NULL;
}

static void note_ignored(Script *script, const char *option) {
    char spaced[WORD_BYTES + 2];
    snprintf(spaced, sizeof spaced, " %s ", option);
    const size_t shared_space = script->ignored.length > 0;
    if (script->ignored.length < MOST_IGNORED_BYTES && !strstr(text_string(&script->ignored), spaced))
        text_printf(&script->ignored, "%s", spaced + shared_space);
}

static void read_options(Script *script, Command *command) {
    char word[WORD_BYTES];
    char *awaited = NULL;
    while (next_word(script, word)) {
        const char *value = word;
        if (word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]))) {
            char *equals = strchr(word, '=');
            if (equals)
                *equals = '\0';
            value = equals ? equals + 1 : NULL;
            awaited = value_of(command, word);
            if (!awaited)
                note_ignored(script, word);
        }
        if (awaited)
            text_copy(awaited, WORD_BYTES,
                      value ? value : " "); /* a value left out must not pass unnoticed */
        if (value)
            awaited = NULL;
    }
}

static const char *first_given(const Command *command, Option first, Option second) {
    return *command->value[first] ? command->value[first] : command->value[second];
}

static bool parse_type(const char *text, Dtype *dtype, Error *error) {
    static const char *const letters[][2] = {{"h", "f16"}, {"s", "f32"}, {"d", "f64"}};
    char name[WORD_BYTES];
    text_copy(name, sizeof name, text);
    char *real = strstr(name, "_r");
    if (real)
        *real = '\0';
    for (int i = 0; i < COUNT_OF(letters); i++)
        if (strcasecmp(name, letters[i][0]) == 0)
            text_copy(name, sizeof name, letters[i][1]);
    return !*text || dtype_parse(name, dtype, NULL) ||
           error_set(error, ERROR_INPUT,
                     "the type '%s' is not modelled (known: f64_r, f32_r, f16_r, bf16_r, i8_r)", text);
}

static bool read_types(const Command *command, Problem *problem, Error *error) {
    if (!parse_type(first_given(command, OPTION_A_TYPE, OPTION_PRECISION), &problem->dtype, error))
        return false;
    Dtype b_type = problem->dtype;
    if (!parse_type(command->value[OPTION_B_TYPE], &b_type, error) ||
        !parse_type(first_given(command, OPTION_D_TYPE, OPTION_C_TYPE), &problem->out_dtype, error))
        return false;
    if (b_type != problem->dtype)
        return error_set(error, ERROR_INPUT, "A is %s and B is %s; they must have one type",
                         dtype_name(problem->dtype), dtype_name(b_type));
    const char *compute = command->value[OPTION_COMPUTE_TYPE];
    if (problem->dtype == DTYPE_FP32 &&
        (strstr(compute, "xf32") || *command->value[OPTION_MATH_MODE] == '1')) {
        problem->dtype = DTYPE_TF32;
        problem->out_dtype = problem->out_dtype == DTYPE_COUNT ? DTYPE_FP32 : problem->out_dtype;
    }
    return true;
}

static bool parse_transpose(const char *text, bool *transposed, Error *error) {
    *transposed = strcasecmp(text, "T") == 0 || strcasecmp(text, "C") == 0;
    return *transposed || !*text || strcasecmp(text, "N") == 0 ||
           error_set(error, ERROR_INPUT, "a transpose is N, T or C, not '%s'", text);
}

/* Any beta but 0 reads C, and so costs what 1 does. */
static bool parse_beta(const char *text, bool *beta, Error *error) {
    char *end = NULL;
    const double value = strtod(text, &end);
    *beta = value != 0;
    return (!*end && isfinite(value)) ||
           error_set(error, ERROR_INPUT, "--beta must be a number, not '%s'", text);
}

static bool read_batch(const Command *command, Problem *problem, Error *error) {
    static const char *const functions[] = {"",
                                            "matmul",
                                            "gemm",
                                            "gemm_ex",
                                            "gemm_batched",
                                            "gemm_batched_ex",
                                            "gemm_strided_batched",
                                            "gemm_strided_batched_ex"};
    const char *function = command->value[OPTION_FUNCTION];
    int index = 0;
    while (index < COUNT_OF(functions) && strcmp(function, functions[index]) != 0)
        index++;
    if (index == COUNT_OF(functions))
        return error_set(error, ERROR_INPUT, "the function '%s' is not a GEMM", function);
    const bool single = strstr(function, "gemm") && !strstr(function, "batched");
    return single || !*command->value[OPTION_BATCH] ||
           extent_parse("the batch count", command->value[OPTION_BATCH], 1, &problem->batch, error);
}

static bool read_problem(const Command *command, Problem *problem, Error *error) {
    const bool ok = read_batch(command, problem, error) &&
                    extent_parse("-m", command->value[OPTION_M], 1, &problem->m, error) &&
                    extent_parse("-n", command->value[OPTION_N], 1, &problem->n, error) &&
                    extent_parse("-k", command->value[OPTION_K], 1, &problem->k, error) &&
                    parse_transpose(command->value[OPTION_TRANS_A], &problem->a_transposed, error) &&
                    parse_transpose(command->value[OPTION_TRANS_B], &problem->b_transposed, error) &&
                    parse_beta(command->value[OPTION_BETA], &problem->beta, error) &&
                    read_types(command, problem, error);
    problem_from_column_major(problem);
    return ok && problem_finish(problem, error);
}

static bool add_command(const char *path, Script *script, int64_t count, const Problem *defaults,
                        Workload *workload, Error *error) {
    const int64_t line = script->line;
    char name[WORD_BYTES];
    snprintf(name, sizeof name, "gemm %" PRId64, workload->layer_count + 1);
    Command command = {0};
    read_options(script, &command);
    Problem problem = *defaults;
    Error fault;
    const bool ok =
        read_problem(&command, &problem, &fault) || error_prefix(&fault, "%s:%" PRId64 ": ", path, line);
    return workload_add(workload, name, count, &problem, ok ? NULL : &fault, error);
}

bool bench_read(const char *path, const char *text, const WorkloadOptions *options, Workload *workload,
                Error *error) {
    workload->format =
        "List of rocblas-bench or hipblaslt-bench commands, turned from column-major to row-major";
    Script script = {text, 1};
    int64_t last_command_line = 0;
    int64_t first_other_line = 0;
    bool ok = true;
    for (; ok && *script.rest; end_command(&script)) {
        int64_t count = 1;
        bool has_words = false;
        if (find_program(&script, &count, &has_words)) {
            ok = add_command(path, &script, count, &options->defaults, workload, error);
            last_command_line = script.line;
        } else if (has_words && script.line != last_command_line && first_other_line == 0) {
            first_other_line = script.line;
        }
    }
    if (first_other_line > 0)
        warnings_emit(options->warnings,
                      "%s:%" PRId64 ": ignoring this line, and any other without a bench command", path,
                      first_other_line);
    if (script.ignored.length > 0)
        warnings_emit(options->warnings, "%s: ignoring%s(matrices are taken as packed)", path,
                      text_string(&script.ignored));
    text_free(&script.ignored);
    return ok;
}
