/* The words of a trace's text form, shared by its printer and its parser. */
#ifndef ISA_TEXT_WORDS_H
#define ISA_TEXT_WORDS_H

#include "isa/trace.h"

enum { SHARING_COUNT = SHARING_QUEUE + 1 };

extern const char *const trace_sharing_words[SHARING_COUNT];
extern const char *const trace_op_words[OP_COUNT];
extern const char *const trace_mode_words[COPY_MODE_COUNT];

#endif
