/* Reads a trace's text form, of any version. */
#ifndef ISA_TEXT_PARSE_H
#define ISA_TEXT_PARSE_H

#include "isa/trace.h"

/* `path` is for messages. The result is finished. */
bool trace_parse(const char *source, const char *path, Trace *trace, Error *error);

/* Puts the file in front of a later refusal of a parsed trace, as "FILE:LINE: " if the message starts with
 * "line N: " or "buffer NAME: ". Does nothing if `path` is NULL. Always returns false. */
bool trace_locate(const Trace *trace, const char *path, Error *error);

#endif
