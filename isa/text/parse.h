/* Reads a trace's text form, of any version. */
#ifndef ISA_TEXT_PARSE_H
#define ISA_TEXT_PARSE_H

#include "isa/trace.h"

/* `path` is for messages. The result is finished. */
bool trace_parse(const char *source, const char *path, Trace *trace, Error *error);

#endif
