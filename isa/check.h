/* Refusing a well-formed trace. */
#ifndef ISA_CHECK_H
#define ISA_CHECK_H

#include "isa/trace.h"

/* Refuses a finished trace that asks for what no chip does, such as a copy that converts. */
bool trace_check(const Trace *trace, Error *error);

/* Fails as ERROR_REFUSED, with the statement and its line before the reason. */
bool statement_refuse(const Trace *trace, const Statement *statement, Error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);

#endif
