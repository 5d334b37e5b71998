/* The arithmetic of a pass's formula, as counts of instructions for each value that a thread computes. */
#ifndef MODELS_GPU_PASS_MIX_H
#define MODELS_GPU_PASS_MIX_H

#include "models/pass.h"

typedef enum {
    MIX_SINGLE,  /* adds and multiplies of 32 bits */
    MIX_DOUBLE,  /* likewise, of 64 */
    MIX_LOGIC,   /* comparisons, selections, shifts and moves */
    MIX_SPECIAL, /* the hardware's rough exponential, reciprocal and the like */
    MIX_BRANCH,  /* round a slow path that is not taken */
    MIX_KIND_COUNT
} MixKind;

typedef struct {
    double of[MIX_KIND_COUNT];
} Mix;

/* What a compiler makes of each Function. One that is left out takes a single add or multiply. */
typedef struct {
    Mix fp32[FUNCTION_COUNT], fp64[FUNCTION_COUNT];
    Mix integer_divide;
} MixLibrary;

/* The sides of the tile along which a value varies. A thread computes it once for each that it meets. */
enum { SCOPE_ROWS = 1, SCOPE_COLUMNS = 2, SCOPE_TILE = SCOPE_ROWS | SCOPE_COLUMNS, SCOPE_COUNT };

int mix_scope(const Pass *pass, const PassOperand *operand);
Mix mix_of_function(const MixLibrary *library, Dtype arithmetic, Function function);
Mix mix_of_conversion(Dtype from, Dtype to);
void mix_add(Mix *sum, Mix part);
/* Of a map, from its sources' types to its result's; of a reduction, as far as each thread's own sums. */
void mix_formula(const MixLibrary *library, const Pass *pass, Mix mixes[SCOPE_COUNT]);

#endif
