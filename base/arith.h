/* Whole-number arithmetic on 64-bit counts. */
#ifndef BASE_ARITH_H
#define BASE_ARITH_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t clamp64(int64_t value, int64_t low, int64_t high) {
    return max64(low, min64(value, high));
}

/* These three take a >= 0 and b > 0. */
static inline int64_t ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static inline int64_t round_up(int64_t a, int64_t b) {
    return ceil_div(a, b) * b;
}

static inline int64_t round_down(int64_t a, int64_t b) {
    return a / b * b;
}

/* The product of two counts, stuck at a value past every limit, to which a few more can still be added. */
static inline int64_t saturating_mul(int64_t a, int64_t b) {
    const int64_t ceiling = INT64_MAX / 16;
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) || product > ceiling ? ceiling : product;
}

/* Folds a value into a hash (the finaliser of SplitMix64). */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    uint64_t z = hash + value + 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* A seeded number in [0, bound), the same on every platform. */
static inline int64_t random_below(uint64_t *state, int64_t bound) {
    *state += 0x9e3779b97f4a7c15U;
    return (int64_t)(hash_mix(*state, 0) % (uint64_t)bound);
}

#endif
