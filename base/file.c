#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 14, SNIFFED_BYTES = 4096, MOST_LINKS = 40, MOST_ATTEMPTS = 100 };

static bool fail(Error *error, ErrorKind kind, const char *verb, const char *path, int number) {
    char reason[128] = "unknown error";
    (void)strerror_r(number, reason, sizeof reason);
    return error_set(error, kind, "cannot %s %s: %s", verb, path, reason);
}

/* ---- Reading ---- */

/* False if the bytes are not valid in that encoding. */
static bool convert(const char *encoding, const char *bytes, size_t length, Text *utf8) {
    text_free(utf8);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)bytes;
    bool valid = true;
    while (valid && length > 0) {
        char chunk[CHUNK_BYTES];
        char *out = chunk;
        size_t room = sizeof chunk;
        valid = iconv(converter, &in, &length, &out, &room) != (size_t)-1 || errno == E2BIG;
        text_append(utf8, chunk, sizeof chunk - room);
    }
    iconv_close(converter);
    return valid;
}

/* Without a byte-order mark, UTF-16 shows by the zero halves of its ASCII characters. */
static const char *utf16_encoding(const char *bytes, size_t length) {
    if (length >= 2 && memcmp(bytes, "\xFF\xFE", 2) == 0)
        return "UTF-16LE";
    if (length >= 2 && memcmp(bytes, "\xFE\xFF", 2) == 0)
        return "UTF-16BE";
    size_t zeroes[2] = {0, 0};
    for (size_t i = 0; i < length && i < SNIFFED_BYTES; i++)
        zeroes[i % 2] += bytes[i] == '\0';
    const size_t enough = (length < SNIFFED_BYTES ? length : SNIFFED_BYTES) / 8;
    if (zeroes[0] <= enough && zeroes[1] <= enough)
        return NULL;
    return zeroes[1] > zeroes[0] ? "UTF-16LE" : "UTF-16BE";
}

static void append_with_plain_line_ends(Text *text, const char *from) {
    text_append(text, "", 0);
    while (*from) {
        const size_t run = strcspn(from, "\r");
        text_append(text, from, run);
        from += run;
        const size_t returns = strspn(from, "\r");
        from += returns;
        for (size_t i = 0; i < returns && *from != '\n'; i++)
            text_append(text, "\n", 1);
    }
}

bool file_decode_text(const char *bytes, size_t length, Text *text, Error *error) {
    Text utf8 = {0};
    const char *utf16 = utf16_encoding(bytes, length);
    bool ok = utf16 ? convert(utf16, bytes, length, &utf8)
                    : convert("UTF-8", bytes, length, &utf8) || convert("GB18030", bytes, length, &utf8) ||
                          convert("WINDOWS-1252", bytes, length, &utf8);
    const char *decoded = text_string(&utf8);
    const char *why = ok ? "it holds NUL characters" : "it is not in UTF-8, UTF-16 or another known encoding";
    ok = ok && strlen(decoded) == utf8.length;
    if (ok)
        append_with_plain_line_ends(text, decoded + (strncmp(decoded, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));
    const bool failed = utf8.failed || text->failed;
    text_free(&utf8);
    if (failed)
        return error_out_of_memory(error);
    if (!ok && length >= 4 && memcmp(bytes, "PK\3\4", 4) == 0)
        return error_set(error, ERROR_INPUT, "this is a spreadsheet or an archive, not text; save it as CSV");
    return ok || error_set(error, ERROR_INPUT, "this is not a text file: %s", why);
}

static bool read_all(int file, const char *path, size_t most_bytes, Text *bytes, Error *error) {
    for (;;) {
        char chunk[CHUNK_BYTES];
        const ssize_t count = read(file, chunk, sizeof chunk);
        if (count == 0)
            return !bytes->failed || error_out_of_memory(error);
        if (count < 0)
            return fail(error, errno == EINTR ? ERROR_INTERRUPTED : ERROR_INPUT, "read", path, errno);
        if (bytes->length + (size_t)count > most_bytes)
            return error_set(error, ERROR_INPUT, "%s is longer than the limit of %zu bytes", path,
                             most_bytes);
        text_append(bytes, chunk, (size_t)count);
    }
}

bool file_read_text(const char *path, size_t most_bytes, Text *text, Error *error) {
    const bool is_stdin = strcmp(path, "-") == 0;
    const int file = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail(error, ERROR_INPUT, "read", path, errno);
    Text bytes = {0};
    bool ok = read_all(file, path, most_bytes, &bytes, error);
    if (!is_stdin)
        close(file);
    if (ok && !file_decode_text(text_string(&bytes), bytes.length, text, error))
        ok = error_prefix(error, "%s: ", path);
    text_free(&bytes);
    return ok;
}

/* ---- Writing. These return 0 or an errno value. ---- */

static int write_all(int file, const char *bytes, size_t length) {
    while (length > 0) {
        const ssize_t count = write(file, bytes, length);
        if (count < 0)
            return errno;
        bytes += count;
        length -= (size_t)count;
    }
    return 0;
}

static int write_directly(const char *path, const char *bytes, size_t length) {
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return errno;
    const int failure = write_all(file, bytes, length);
    return close(file) != 0 && !failure ? errno : failure;
}

/* Unlike realpath, this also finds a target that does not exist yet. */
static int follow_links(const char *path, char target[PATH_MAX]) {
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int i = 0; i < MOST_LINKS; i++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0)
            return 0;
        const char *slash = strrchr(target, '/');
        const size_t kept = link[0] == '/' || !slash ? 0 : (size_t)(slash + 1 - target);
        if (kept + (size_t)length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + kept, link, (size_t)length);
        target[kept + (size_t)length] = '\0';
    }
    return ELOOP;
}

/* Not mkstemp: a new file should get the mode that the umask gives, which threads cannot safely ask for. */
static int create_beside(const char *target, char *name, size_t size) {
    const char *slash = strrchr(target, '/');
    const int folder_bytes = slash ? (int)(slash + 1 - target) : 0;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        snprintf(name, size, "%.*s.tilesim-%ld-%d", folder_bytes, target, (long)getpid(), attempt);
        const int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

static int write_and_rename(const char *target, const struct stat *old, const char *bytes, size_t length) {
    char temporary[PATH_MAX + 64];
    const int file = create_beside(target, temporary, sizeof temporary);
    if (file < 0)
        return errno;
    int failure = old && fchmod(file, old->st_mode & 0777U) != 0 ? errno : write_all(file, bytes, length);
    if (!failure && fsync(file) != 0 && errno != EINVAL)
        failure = errno;
    if (close(file) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary, target) != 0)
        failure = errno;
    if (failure)
        unlink(temporary);
    return failure;
}

/* Signals wait until the temporary file is gone. */
static int replace_regular(const char *path, const struct stat *old, const char *bytes, size_t length) {
    if (old && access(path, W_OK) != 0)
        return errno;
    char target[PATH_MAX];
    int failure = follow_links(path, target);
    if (failure)
        return failure;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    failure = write_and_rename(target, old, bytes, length);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

/* Such a name may lead to a regular file that a shell holds open, which must not be swapped for another. */
static bool names_a_descriptor(const char *path) {
    return strcmp(path, "/dev/stderr") == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
           strncmp(path, "/proc/self/fd/", 14) == 0;
}

bool file_replace(const char *path, const char *bytes, size_t length, Error *error) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        const int failure = fflush(stdout) != 0 ? errno : write_all(STDOUT_FILENO, bytes, length);
        return !failure || fail(error, ERROR_SYSTEM, "write to", "standard output", failure);
    }
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const int failure = exists && (!S_ISREG(old.st_mode) || names_a_descriptor(path))
                            ? write_directly(path, bytes, length)
                            : replace_regular(path, exists ? &old : NULL, bytes, length);
    return !failure || fail(error, ERROR_SYSTEM, "write", path, failure);
}
