/* Trace format 1, which knows one product: its own declarations, and what it left unsaid. */
#ifndef ISA_TEXT_FORMAT1_H
#define ISA_TEXT_FORMAT1_H

#include "isa/text/line.h"
#include "workloads/problem.h"

bool format1_declare_grid(Trace *trace, Line *line);
bool format1_declare_buffer(Trace *trace, Line *line);

/* After each statement. In a block, a range of copies of A and then one of B meant a copy of each for every
 * step in turn, which this spells out. */
void format1_interleave_copies(Trace *trace);
/* Makes a trace that has been read, but not finished, say what format 2 would. */
void format1_upgrade(Trace *trace, const Problem *problem);

#endif
