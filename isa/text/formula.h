/* Parses "RESULT = FORMULA", in the usual notation. */
#ifndef ISA_TEXT_FORMULA_H
#define ISA_TEXT_FORMULA_H

#include "isa/text/line.h"

/* Reads a name, with any brackets after it, as a buffer or a tensor that has these axes. */
typedef struct {
    bool (*read)(void *context, Line *words, int *index, AxisSet *axes);
    void *context;
} FormulaInputs;

/* Takes all of the line after its first word, and appends the terms to the trace's. The result must have
 * every axis that the formula has. */
bool formula_parse(Trace *trace, Line *line, const FormulaInputs *inputs, int *result, Formula *formula);

#endif
