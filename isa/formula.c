#include "isa/formula.h"

#include <math.h>

#define ROW(constant, name, arguments) {name, arguments},
static const struct {
    const char *name;
    int arguments;
} functions[] = {FORMULA_FUNCTIONS(ROW)};

const char *function_name(Function function) {
    return functions[function].name;
}

int function_arguments(Function function) {
    return functions[function].arguments;
}

double function_apply(Function function, double a, double b) {
    switch (function) {
    case FUNCTION_ADD: return a + b;
    case FUNCTION_SUBTRACT: return a - b;
    case FUNCTION_MULTIPLY: return a * b;
    case FUNCTION_DIVIDE: return a / b;
    case FUNCTION_NEGATE: return -a;
    case FUNCTION_MAX: return a > b || isnan(a) ? a : b;
    case FUNCTION_MIN: return a < b || isnan(a) ? a : b;
    case FUNCTION_ABS: return fabs(a);
    case FUNCTION_SQRT: return sqrt(a);
    case FUNCTION_RSQRT: return 1 / sqrt(a);
    case FUNCTION_EXP: return exp(a);
    case FUNCTION_LOG: return log(a);
    default: return tanh(a);
    }
}
