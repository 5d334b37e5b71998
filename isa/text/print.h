/* Writes a trace's text form, in the newest version. */
#ifndef ISA_TEXT_PRINT_H
#define ISA_TEXT_PRINT_H

#include "isa/trace.h"

void trace_print(const Trace *trace, Text *text);
/* One statement, without indentation or line end. */
void trace_print_statement(const Trace *trace, const Statement *statement, Text *text);

#endif
