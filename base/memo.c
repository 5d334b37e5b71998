/* Chained buckets that only ever grow at the head, so that readers need no lock. */
#include "base/memo.h"

#include "base/arith.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 14, MOST_BYTES = 24 << 20 };

typedef struct Entry {
    struct Entry *next;
    size_t key_bytes, value_bytes;
    unsigned char bytes[]; /* the key, then the value */
} Entry;

struct Memo {
    _Atomic(Entry *) buckets[BUCKETS];
    atomic_size_t used_bytes;
};

static size_t bucket_of(const unsigned char *key, size_t key_bytes) {
    uint64_t hash = 0;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= key_bytes; at += sizeof word) {
        memcpy(&word, key + at, sizeof word);
        hash = (hash ^ word ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
    }
    for (; at < key_bytes; at++)
        hash = hash * 257 + key[at];
    return hash_mix(hash, key_bytes) % BUCKETS;
}

Memo *memo_create(void) {
    return calloc(1, sizeof(Memo));
}

void memo_destroy(Memo *memo) {
    for (int i = 0; memo && i < BUCKETS; i++) {
        for (Entry *entry = memo->buckets[i], *next = NULL; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
    free(memo);
}

bool memo_get(const Memo *memo, const void *key, size_t key_bytes, void *value, size_t value_bytes) {
    if (!memo)
        return false;
    for (const Entry *entry = memo->buckets[bucket_of(key, key_bytes)]; entry; entry = entry->next) {
        if (entry->key_bytes == key_bytes && entry->value_bytes == value_bytes &&
            memcmp(entry->bytes, key, key_bytes) == 0) {
            memcpy(value, entry->bytes + key_bytes, value_bytes);
            return true;
        }
    }
    return false;
}

void memo_put(Memo *memo, const void *key, size_t key_bytes, const void *value, size_t value_bytes) {
    const size_t bytes = sizeof(Entry) + key_bytes + value_bytes;
    Entry *entry = memo && memo->used_bytes < MOST_BYTES ? malloc(bytes) : NULL;
    if (!entry)
        return;
    memo->used_bytes += bytes;
    entry->key_bytes = key_bytes;
    entry->value_bytes = value_bytes;
    memcpy(entry->bytes, key, key_bytes);
    memcpy(entry->bytes + key_bytes, value, value_bytes);
    _Atomic(Entry *) *head = &memo->buckets[bucket_of(key, key_bytes)];
    entry->next = *head;
    while (!atomic_compare_exchange_weak(head, &entry->next, entry))
        continue;
}
