/* The stand-in's vector intrinsics, on the host compiler's vector types. */
#ifndef STAND_IN_M3000_H
#define STAND_IN_M3000_H

enum { STAND_IN_VECTOR_BYTES = 128 };

/* Returns `at`, or stops the program unless that is a whole, aligned vector in the core's own AM. */
void *stand_in_vector(void *at);

#define lvector __attribute__((vector_size(STAND_IN_VECTOR_BYTES), may_alias))
#define vec_ld(offset, at) (*(__typeof__(at))stand_in_vector((at) + (offset)))
#define vec_st(vector, offset, at) (vec_ld(offset, at) = (vector))
#define vec_mula(a, b, c) ((a) * (b) + (c))

/* The test says what ELEMENT is. */
#ifdef ELEMENT
static inline lvector ELEMENT vec_svbcast(ELEMENT value) {
    lvector ELEMENT vector;
    for (unsigned lane = 0; lane < sizeof vector / sizeof value; lane++)
        vector[lane] = value;
    return vector;
}
#endif

#endif
