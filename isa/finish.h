/* What follows from a trace once all of it has been written down. */
#ifndef ISA_FINISH_H
#define ISA_FINISH_H

#include "isa/trace.h"

/* Works out the derived fields. A slot of 0 bytes grows to the largest tile that is put in it. */
void trace_finish(Trace *trace);

/* The bytes that the largest tile of a statement that `fills` takes of its slot. */
int64_t statement_slot_bytes(const Trace *trace, const Statement *statement);

#endif
