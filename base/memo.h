/* Remembers the results of a pure function. Any number of threads may share one. */
#ifndef BASE_MEMO_H
#define BASE_MEMO_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Memo Memo;

/* NULL when out of memory; the other functions take NULL as a memo that remembers nothing. */
Memo *memo_create(void);
void memo_destroy(Memo *memo);

/* Keys are compared byte by byte, so use arrays or structs without padding. */
bool memo_get(const Memo *memo, const void *key, size_t key_bytes, void *value, size_t value_bytes);
/* Does nothing once the memo has reached its fixed size limit. */
void memo_put(Memo *memo, const void *key, size_t key_bytes, const void *value, size_t value_bytes);

#endif
