/* Numbers as spreadsheets write them: 1,234.5 or 1.234,5 or 1 234,5. */
#ifndef BASE_TABLE_NUMBER_H
#define BASE_TABLE_NUMBER_H

#include "base/table.h"

/* Which mark is the decimal one. They are bits, so that what several cells show can be joined. */
enum { MARK_POINT = 1U << 0, MARK_COMMA = 1U << 1, MARK_EITHER = MARK_POINT | MARK_COMMA };

/* Whether the text is digits alone, which read the same with either mark. */
bool number_is_plain(const char *text);

/* The decimal marks with which the text reads as a number: 0 if it is none. */
unsigned number_marks(const char *text);

/* Writes the number in C's form, taking `mark` as the decimal one. False if it does not read that way. */
bool number_rewrite(const char *text, unsigned mark, char number[TABLE_NUMBER_BYTES]);

#endif
