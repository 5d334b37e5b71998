/* Runs the built program as a user does: from a shell, in a scratch folder, with `tilesim` on the PATH.
 * $SOURCE is the checkout. Give shell_setup and shell_teardown to cmocka_run_group_tests. */
#ifndef TESTS_CLI_SHELL_H
#define TESTS_CLI_SHELL_H

#include "base/file.h"
#include "base/process.h"
#include "tests/check.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What the last command did. */
static ProcessResult shell_last;
static char shell_folder[] = "/tmp/tilesim-test-XXXXXX";

#define shell_output() text_string(&shell_last.output)
#define shell_errors() text_string(&shell_last.errors)

/* Fails the test unless the command ends with this status. Returns its output, which lasts until the next. */
static inline const char *shell(int status, const char *command) {
    process_result_free(&shell_last);
    Error error;
    const Process process = {(const char *const[]){"sh", "-c", command, NULL}, .time_limit_s = 300};
    assert_ok(process_run(&process, &shell_last, &error), error);
    if (shell_last.status != status)
        fail_msg("%s\nended with %d, not %d:\n%s", command, shell_last.status, status, shell_errors());
    return shell_output();
}

/* The command must print no result, and one message that holds `part`. */
static inline void shell_fails(int status, const char *command, const char *part) {
    assert_string_equal(shell(status, command), "");
    assert_contains(shell_errors(), part);
    assert_null(strstr(shell_errors(), "\ntilesim: "));
}

/* The command's output as JSON, for the caller to release. */
static inline json_t *shell_json(int status, const char *command) {
    json_error_t fault;
    json_t *json = json_loads(shell(status, command), JSON_REJECT_DUPLICATES, &fault);
    if (!json)
        fail_msg("%s\nprinted no JSON: %s", command, fault.text);
    return json;
}

static inline double json_number_at(const json_t *record, const char *field) {
    if (!json_is_number(json_object_get(record, field)))
        fail_msg("the field %s is not a number", field);
    return json_number_value(json_object_get(record, field));
}

/* "" for null. */
static inline const char *json_text_at(const json_t *record, const char *field) {
    const json_t *value = json_object_get(record, field);
    if (!json_is_string(value) && !json_is_null(value))
        fail_msg("the field %s is not a text", field);
    return json_is_string(value) ? json_string_value(value) : "";
}

static inline void shell_write(const char *path, const char *text) {
    Error error;
    assert_ok(file_replace(path, text, strlen(text), &error), error);
}

static inline int shell_setup(void **state __attribute__((unused))) {
    Text path = {0};
    const char *inherited = getenv("PATH");
    text_printf(&path, "%s:%s", BINARY_DIR, inherited ? inherited : "/usr/bin:/bin");
    const bool ok = setenv("PATH", text_string(&path), 1) == 0 && setenv("SOURCE", SOURCE_DIR, 1) == 0 &&
                    mkdtemp(shell_folder) && chdir(shell_folder) == 0;
    text_free(&path);
    return ok ? 0 : -1;
}

static inline int shell_teardown(void **state __attribute__((unused))) {
    process_result_free(&shell_last);
    const Process process = {(const char *const[]){"rm", "-rf", shell_folder, NULL}};
    const bool ok = chdir("/") == 0 && process_run(&process, &shell_last, NULL);
    process_result_free(&shell_last);
    return ok ? 0 : -1;
}

#endif
