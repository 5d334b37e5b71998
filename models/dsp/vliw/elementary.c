/* Each sequence is as long as the type's significand needs. Signs are free, since a multiply-add takes
 * either. Constants only have to be told apart, so masks and seeds stand under labels and not their bit
 * patterns.
 *
 * Ignores: infinities, NaNs and subnormal arguments, and the last rounding of a quotient or a root. */
#include "models/dsp/vliw/elementary.h"

#include <math.h>

/* An integer subtraction from a fixed pattern gives about this many bits of 1/x or of its root. */
enum { SEED_BITS = 4 };

typedef enum {
    SIGN_MASK,
    FRACTION_MASK,
    EXPONENT_SHIFT,
    RECIPROCAL_SEED,
    ROOT_SEED,
    ROUNDER,
    LEAST_POWER,
    GREATEST_POWER,
    LN2_REST
} Pattern;

static const double ln2 = 0.6931471805599453;

static Vectors number(Dataflow *flow, double value) {
    return flow_constant(flow, value, 1);
}

static Vectors pattern(Dataflow *flow, Pattern label) {
    return number(flow, ldexp(1 + (double)label, -1070));
}

static Vectors bits(Dataflow *flow, Vectors x, Pattern label) {
    return flow_binary(flow, VLIW_BITS, x, pattern(flow, label));
}

static Vectors multiply_add(Dataflow *flow, Vectors a, Vectors b, Vectors c) {
    return flow_ternary(flow, VLIW_MULTIPLY_ADD, a, b, c);
}

/* Each of Newton's steps doubles the bits. */
Vectors elementary_reciprocal(Dataflow *flow, Vectors x) {
    Vectors y = bits(flow, x, RECIPROCAL_SEED);
    for (int good = SEED_BITS; good < flow->significand_bits; good *= 2)
        y = multiply_add(flow, y, multiply_add(flow, x, y, number(flow, 1)), y);
    return y;
}

static Vectors reciprocal_root(Dataflow *flow, Vectors x) {
    const Vectors half = flow_binary(flow, VLIW_MULTIPLY, x, number(flow, 0.5));
    Vectors y = bits(flow, bits(flow, x, EXPONENT_SHIFT), ROOT_SEED);
    for (int good = SEED_BITS; good < flow->significand_bits; good *= 2) {
        const Vectors square = flow_binary(flow, VLIW_MULTIPLY, y, y);
        y = multiply_add(flow, y, multiply_add(flow, half, square, number(flow, 0.5)), y);
    }
    return y;
}

static double exp_coefficient(int power) {
    double coefficient = 1;
    for (int factor = 2; factor <= power; factor++)
        coefficient /= factor;
    return coefficient;
}

static double log_coefficient(int power) {
    return 2.0 / (2 * power + 1);
}

/* By Horner's rule, up to the last term that shows in the significand when |x| is `greatest`. */
static Vectors series(Dataflow *flow, Vectors x, double greatest, double (*coefficient)(int power)) {
    int degree = 1;
    while (coefficient(degree + 1) * pow(greatest, degree + 1) >
           ldexp(coefficient(0), -flow->significand_bits))
        degree++;
    Vectors sum = number(flow, coefficient(degree));
    while (degree-- > 0)
        sum = multiply_add(flow, sum, x, number(flow, coefficient(degree)));
    return sum;
}

/* 2^n exp(r), where r = x - n ln 2 is taken in two parts to keep its low bits. */
static Vectors exponential(Dataflow *flow, Vectors x) {
    x = flow_binary(flow, VLIW_EXTREME, x, pattern(flow, LEAST_POWER));
    x = flow_binary(flow, VLIW_EXTREME, x, pattern(flow, GREATEST_POWER));
    const Vectors log2e = number(flow, 1 / ln2);
    const Vectors rounded = multiply_add(flow, x, log2e, pattern(flow, ROUNDER));
    const Vectors n = flow_binary(flow, VLIW_ADD, rounded, pattern(flow, ROUNDER));
    Vectors r = multiply_add(flow, n, number(flow, ln2), x);
    r = multiply_add(flow, n, pattern(flow, LN2_REST), r);
    const Vectors fraction = series(flow, r, ln2 / 2, exp_coefficient);
    return flow_binary(flow, VLIW_MULTIPLY, fraction, bits(flow, rounded, EXPONENT_SHIFT));
}

/* n ln 2 + 2 atanh((m - 1) / (m + 1)), where x = 2^n m and m is within a factor of root 2 of 1. */
static Vectors logarithm(Dataflow *flow, Vectors x) {
    const Vectors shifted = flow_binary(flow, VLIW_BITS, x, number(flow, sqrt(0.5)));
    const Vectors masked = bits(flow, shifted, FRACTION_MASK);
    const Vectors m = flow_binary(flow, VLIW_BITS, masked, number(flow, sqrt(0.5)));
    const Vectors inverse = elementary_reciprocal(flow, flow_binary(flow, VLIW_ADD, m, number(flow, 1)));
    const Vectors s = multiply_add(flow, m, inverse, inverse);
    const double greatest = (sqrt(2) - 1) / (sqrt(2) + 1);
    const Vectors sum =
        series(flow, flow_binary(flow, VLIW_MULTIPLY, s, s), greatest * greatest, log_coefficient);
    const Vectors n = flow_binary(flow, VLIW_CONVERT, bits(flow, shifted, EXPONENT_SHIFT), NO_VECTORS);
    return multiply_add(flow, s, sum, flow_binary(flow, VLIW_MULTIPLY, n, number(flow, ln2)));
}

/* 1 - 2 / (exp(2x) + 1) */
static Vectors hyperbolic_tangent(Dataflow *flow, Vectors x) {
    const Vectors power = exponential(flow, flow_binary(flow, VLIW_ADD, x, x));
    const Vectors inverse = elementary_reciprocal(flow, flow_binary(flow, VLIW_ADD, power, number(flow, 1)));
    const Vectors two = number(flow, 2);
    return multiply_add(flow, inverse, two, number(flow, 1));
}

Vectors elementary_apply(Dataflow *flow, Function function, Vectors a, Vectors b) {
    switch (function) {
    case FUNCTION_MULTIPLY:
    case FUNCTION_DIVIDE: return flow_binary(flow, VLIW_MULTIPLY, a, b);
    case FUNCTION_MAX:
    case FUNCTION_MIN: return flow_binary(flow, VLIW_EXTREME, a, b);
    case FUNCTION_NEGATE:
    case FUNCTION_ABS: return bits(flow, a, SIGN_MASK);
    case FUNCTION_SQRT: return flow_binary(flow, VLIW_MULTIPLY, a, reciprocal_root(flow, a));
    case FUNCTION_RSQRT: return reciprocal_root(flow, a);
    case FUNCTION_EXP: return exponential(flow, a);
    case FUNCTION_LOG: return logarithm(flow, a);
    case FUNCTION_TANH: return hyperbolic_tangent(flow, a);
    default: return flow_binary(flow, VLIW_ADD, a, b);
    }
}
