/* What a built-in machine has been checked against: the classes of runs that were measured on it, with the
 * model's error on each. scripts/record-evidence writes the tables in records/, which are compiled in.
 *
 * A table has a line for each class, with its `runs`, its `mean_error_percent`, and a column for each trait:
 * a word, or a range as LEAST..MOST. A trait without a column is absent from every class. Only
 * that script writes them, so they are read without the guesswork of base/table.h, which would slow every
 * start. */
#ifndef MODELS_EVIDENCE_EVIDENCE_H
#define MODELS_EVIDENCE_EVIDENCE_H

#include "models/machine.h"

#include <math.h>

#define EVIDENCE_RUNS_COLUMN "runs"
#define EVIDENCE_ERROR_COLUMN "mean_error_percent"
#define EVIDENCE_RANGE_MARK ".."

typedef struct {
    const char *text;
    uint64_t word;      /* evidence_word of its text */
    double least, most; /* of a range, or both of a number; else NAN */
} EvidenceCell;

struct Evidence {
    char machine[KEY_TEXT_BYTES];    /* that was measured */
    double value[MACHINE_MOST_KEYS]; /* of that one's keys */
    char *text;                      /* which the cells point into */
    uint64_t hash;                   /* of that */
    int64_t row_count;
    int column_count;
    EvidenceCell cells[]; /* the headings, then row by row */
};

/* Gives a built-in machine its own record in place of its base's, if it has one. */
bool evidence_adopt(Machine *machine, Error *error);
/* The same for the text of a table. */
bool evidence_parse(const char *text, Machine *machine, Error *error);
void evidence_free(Evidence *evidence);

/* A hash, which is 0 for "". */
uint64_t evidence_word(const char *word);
/* -1 if there is none. */
int evidence_column(const Evidence *evidence, const char *name);
/* Column -1 is empty. */
static inline EvidenceCell evidence_cell(const Evidence *evidence, int64_t row, int column) {
    return column < 0 ? (EvidenceCell){"", 0, NAN, NAN}
                      : evidence->cells[(row + 1) * evidence->column_count + column];
}

#endif
