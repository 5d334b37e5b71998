/* Parses the lines that declare what a trace's statements name. Each takes a line whose first word has been
 * taken. */
#ifndef ISA_TEXT_DECLARATION_H
#define ISA_TEXT_DECLARATION_H

#include "isa/text/line.h"

enum { GRID_MOST_CLUSTER = 64 };

bool declare_axis(Trace *trace, Line *line);
bool declare_tensor(Trace *trace, Line *line);
bool declare_expectation(Trace *trace, Line *line);
bool declare_actors(Trace *trace, Line *line);
bool declare_grid(Trace *trace, Line *line);
bool declare_work(Trace *trace, Line *line);
bool declare_buffer(Trace *trace, Line *line);
bool declare_kernel(Trace *trace, Line *line);
bool declare_signal(Trace *trace, Line *line);

/* Adds a buffer whose name, axes and type have been read, with the options that all formats share. */
bool declare_buffer_options(Trace *trace, Line *line, const char *name, Buffer buffer);

#endif
