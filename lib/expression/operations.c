#include "lib/expression/operations.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* The formulas are selects between values that are computed anyway, so that they vectorise. */
#define DEFINE_OPERATION(name, formula)                                                    \
    static void name(double *restrict results, const double *const operands[MAX_OPERANDS], \
                     int count) {                                                          \
        const double *firsts = operands[0], *seconds = operands[1], *thirds = operands[2]; \
        for (int i = 0; i < count; i++) {                                                  \
            __attribute__((unused)) double a = firsts[i], b = seconds[i], c = thirds[i];   \
            results[i] = (formula);                                                        \
        }                                                                                  \
    }

static inline double truth(bool holds) {
    return holds ? 1.0 : 0.0;
}

/* `value`, unless an operand is unknown. */
static inline double if_known(double a, double b, double value) {
    return value + (isunordered(a, b) ? NAN : 0.0);
}

static inline double both(double a, double b) {
    double unless_first_fails = b == 0 ? 0.0 : isunordered(a, b) ? NAN : 1.0;
    return a == 0 ? 0.0 : unless_first_fails;
}

static inline double either(double a, double b) {
    return truth(fabs(a) > 0) + truth(fabs(b) > 0) > 0 ? 1.0 : isunordered(a, b) ? NAN : 0.0;
}

static inline double bit_field(double word, double first, double count) {
    const double exact_bits = 53;
    if (!(word >= 0 && word <= 0x1p53 && first >= 0 && count >= 0 && first + count <= exact_bits))
        return NAN;
    return (double)((int64_t)word >> (int)first & ((INT64_C(1) << (int)count) - 1));
}

DEFINE_OPERATION(add, a + b)
DEFINE_OPERATION(subtract, a - b)
DEFINE_OPERATION(multiply, (a * b))
DEFINE_OPERATION(divide, a / b)
DEFINE_OPERATION(modulo, fmod(a, b))
DEFINE_OPERATION(power, if_known(a, b, b == 2 ? a * a : pow(a, b)))
DEFINE_OPERATION(negate, -a)
DEFINE_OPERATION(less, if_known(a, b, truth(a < b)))
DEFINE_OPERATION(at_most, if_known(a, b, truth(a <= b)))
DEFINE_OPERATION(greater, if_known(a, b, truth(a > b)))
DEFINE_OPERATION(at_least, if_known(a, b, truth(a >= b)))
DEFINE_OPERATION(equal, if_known(a, b, truth(a == b)))
DEFINE_OPERATION(unequal, if_known(a, b, truth(a != b)))
DEFINE_OPERATION(logical_and, both(a, b))
DEFINE_OPERATION(logical_or, either(a, b))
DEFINE_OPERATION(logical_not, if_known(a, a, truth(a == 0)))
DEFINE_OPERATION(is_known, truth(!isnan(a)))
DEFINE_OPERATION(choose, if_known(a, a, a != 0 ? b : c))
DEFINE_OPERATION(only_if, ((a != 0) & !isnan(a)) ? b : NAN)
DEFINE_OPERATION(smaller, if_known(a, b, a < b ? a : b))
DEFINE_OPERATION(larger, if_known(a, b, a > b ? a : b))
DEFINE_OPERATION(absolute, fabs(a))
DEFINE_OPERATION(round_down, floor(a))
DEFINE_OPERATION(round_nearest, round(a))
DEFINE_OPERATION(square_root, sqrt(a))
DEFINE_OPERATION(hypotenuse, sqrt(a *a + b * b))
DEFINE_OPERATION(exponential, exp(a))
DEFINE_OPERATION(natural_log, log(a))
DEFINE_OPERATION(decimal_log, log10(a))
DEFINE_OPERATION(sine, sin(a))
DEFINE_OPERATION(cosine, cos(a))
DEFINE_OPERATION(tangent, tan(a))
DEFINE_OPERATION(angle, atan2(a, b))
DEFINE_OPERATION(hyperbolic_sine, sinh(a))
DEFINE_OPERATION(hyperbolic_cosine, cosh(a))
DEFINE_OPERATION(inverse_hyperbolic_sine, asinh(a))
DEFINE_OPERATION(angle_between, remainder(a - b, 2 * M_PI))
DEFINE_OPERATION(bits, bit_field(a, b, c))

enum { KEEPS_KIND = KEEPS_WHOLE | KEEPS_UNIT };

static const Operation operations[] = {
    {"+", 2, KEEPS_KIND, add},
    {"-", 2, KEEPS_KIND, subtract},
    {"*", 2, KEEPS_WHOLE, multiply},
    {"/", 2, 0, divide},
    {"%", 2, KEEPS_KIND, modulo},
    {"^", 2, 0, power},
    {"pow", 2, 0, power},
    {"-", 1, KEEPS_KIND, negate},
    {"<", 2, GIVES_WHOLE, less},
    {"<=", 2, GIVES_WHOLE, at_most},
    {">", 2, GIVES_WHOLE, greater},
    {">=", 2, GIVES_WHOLE, at_least},
    {"==", 2, GIVES_WHOLE, equal},
    {"!=", 2, GIVES_WHOLE, unequal},
    {"&&", 2, GIVES_WHOLE, logical_and},
    {"||", 2, GIVES_WHOLE, logical_or},
    {"!", 1, GIVES_WHOLE, logical_not},
    {"known", 1, GIVES_WHOLE, is_known},
    {"if", 3, KEEPS_KIND | FIRST_IS_CONDITION, choose},
    {"if", 2, KEEPS_KIND | FIRST_IS_CONDITION, only_if},
    {"min", 2, KEEPS_KIND, smaller},
    {"max", 2, KEEPS_KIND, larger},
    {"abs", 1, KEEPS_KIND, absolute},
    {"floor", 1, GIVES_WHOLE | KEEPS_UNIT, round_down},
    {"round", 1, GIVES_WHOLE | KEEPS_UNIT, round_nearest},
    {"sqrt", 1, 0, square_root},
    {"hypot", 2, KEEPS_UNIT, hypotenuse},
    {"exp", 1, 0, exponential},
    {"log", 1, 0, natural_log},
    {"log10", 1, 0, decimal_log},
    {"sin", 1, 0, sine},
    {"cos", 1, 0, cosine},
    {"tan", 1, 0, tangent},
    {"atan2", 2, 0, angle},
    {"sinh", 1, 0, hyperbolic_sine},
    {"cosh", 1, 0, hyperbolic_cosine},
    {"asinh", 1, 0, inverse_hyperbolic_sine},
    {"delta_phi", 2, KEEPS_UNIT, angle_between},
    {"bits", 3, GIVES_WHOLE, bits},
};

const Operation *find_operation(Token name, int operand_count) {
    for (const Operation *next = operations; next < operations + COUNT_OF(operations); next++)
        if (token_is(name, next->name) &&
            (operand_count < 0 || operand_count == next->operand_count))
            return next;
    return NULL;
}

const Operation *operation_named(const char *name, int operand_count) {
    return find_operation((Token){.start = name, .length = (int)strlen(name)}, operand_count);
}
