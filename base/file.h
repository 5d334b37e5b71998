/* Whole files, in and out. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/text.h"

/* Reads a text file or a pipe ("-" is standard input) as UTF-8 with "\n" line ends and no byte-order mark,
 * whatever it was saved as. Refuses a binary file, and one longer than `most_bytes`. */
bool file_read_text(const char *path, size_t most_bytes, Text *text, Error *error);
/* The same decoding for bytes in memory. Both append to `text`, which the caller frees, on failure too. */
bool file_decode_text(const char *bytes, size_t length, Text *text, Error *error);

/* Replaces the file atomically: a failure or a kill leaves the old contents. Keeps its mode, and follows
 * links. Devices and pipes are written to directly; "-" is standard output. */
bool file_replace(const char *path, const char *bytes, size_t length, Error *error);

#endif
