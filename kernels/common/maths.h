/* Elementary functions from IEEE operations alone, since each platform's library rounds its own
 * way. */
#pragma once

#include "kernels/dialect/dialect.h"

#define PI 3.14159265f
#define ROOT_OF_TWO_PI 2.5066283f

/* An Angle counts 2^32 to the turn, so that differences wrap by themselves. */
typedef Ints Angle;
#define RADIANS_PER_COUNT (PI / 2147483648.0f)
#define COUNTS_PER_RADIAN (2147483648.0f / PI)
#define QUARTER_TURN 0x40000000u
#define HALF_TURN 0x80000000u

FUNCTION Floats radians_of(Angle angle) {
    return to_floats(angle) * RADIANS_PER_COUNT;
}

FUNCTION Angle angle_of(Floats radians_within_half_turn) {
    return to_ints(clamp_to(radians_within_half_turn, -3.141592f, 3.141592f) * COUNTS_PER_RADIAN);
}

FUNCTION Angle angle_sum(Angle a, Angle b) {
    return (Ints)((Uints)a + (Uints)b);
}

FUNCTION Angle angle_difference(Angle a, Angle b) {
    return (Ints)((Uints)a - (Uints)b);
}

/* atan2(y, x), within 5e-7. The polynomial is a minimax fit on the first octant. */
FUNCTION Angle azimuth(Floats x, Floats y) {
    Floats larger = greater(greater(absolute(x), absolute(y)), 1e-30f);
    Floats tangent = lesser(absolute(x), absolute(y)) / larger, squared = square(tangent);
    Floats series = multiply_add(squared, 0.00681179f, -0.03360422f);
    series = multiply_add(squared, series, 0.07962367f);
    series = multiply_add(squared, series, -0.13233342f);
    series = multiply_add(squared, series, 0.19807815f);
    series = multiply_add(squared, series, -0.33317368f);
    series = multiply_add(squared, series, 0.99999611f);
    Angle angle = to_ints(tangent * series * COUNTS_PER_RADIAN);
    angle = choose_int(absolute(y) > absolute(x), (Ints)(QUARTER_TURN - (Uints)angle), angle);
    angle = choose_int(x < 0.0f, (Ints)(HALF_TURN - (Uints)angle), angle);
    return choose_int(y < 0.0f, (Ints)(0u - (Uints)angle), angle);
}

/* sin(x) / x from x^2, within 4e-6 up to a quarter turn. */
FUNCTION Floats sine_ratio(Floats squared) {
    Floats series = multiply_add(squared, 1.0f / 362880, -1.0f / 5040);
    series = multiply_add(squared, series, 1.0f / 120);
    series = multiply_add(squared, series, -1.0f / 6);
    return multiply_add(squared, series, 1.0f);
}

FUNCTION Floats sine(Angle angle) {
    Mask behind = (Ints)((Uints)angle + QUARTER_TURN) < 0;
    Floats folded = radians_of(choose_int(behind, (Ints)(HALF_TURN - (Uints)angle), angle));
    return folded * sine_ratio(square(folded));
}

FUNCTION Floats cosine(Angle angle) {
    return sine((Ints)((Uints)angle + QUARTER_TURN));
}

/* asin(x) / x from x^2, within 1e-4 up to x = 0.5. */
FUNCTION Floats arcsine_ratio(Floats squared) {
    Floats series = multiply_add(squared, 0.052f, 3.0f / 40);
    series = multiply_add(squared, series, 1.0f / 6);
    return multiply_add(squared, series, 1.0f);
}

#define LOG_OF_2 0.69314718f
enum { MANTISSA_BITS = 23, BITS_OF_ONE = 0x3F800000, BITS_OF_ROOT_HALF = 0x3F3504F3 };

/* The natural logarithm of a positive number, to float precision. */
FUNCTION Floats logarithm(Floats x) {
    Ints exponent = (to_bits(x) - BITS_OF_ROOT_HALF) >> MANTISSA_BITS;
    Floats mantissa = from_bits(to_bits(x) - exponent * (1 << MANTISSA_BITS));
    Floats ratio = (mantissa - 1.0f) / (mantissa + 1.0f), squared = square(ratio);
    Floats series = multiply_add(squared, 2.0f / 7, 2.0f / 5);
    series = multiply_add(squared, series, 2.0f / 3);
    series = multiply_add(squared, series, 2.0f);
    return multiply_add(to_floats(exponent), LOG_OF_2, ratio * series);
}

/* e^x to float precision; beyond 80 either way, that of 80. */
FUNCTION Floats exponential(Floats x) {
    const float rounding = 12582912.0f; /* adding it leaves a whole number in the lowest bits */
    x = clamp_to(x, -80.0f, 80.0f);
    Floats shifted = multiply_add(x, 1.0f / LOG_OF_2, rounding);
    Floats rest = multiply_add(shifted - rounding, -LOG_OF_2, x);
    Floats series = multiply_add(rest, 0.0082903147f, 0.041897930f);
    series = multiply_add(rest, series, 0.16667636f);
    series = multiply_add(rest, series, 0.49999150f);
    series = multiply_add(rest, series, 0.99999970f);
    series = multiply_add(rest, series, 1.0f);
    return from_bits((Ints)((Uints)to_bits(series) + ((Uints)to_bits(shifted) << MANTISSA_BITS)));
}

/* The logarithm within 0.04, from the float's bits alone: enough for a score. */
FUNCTION Floats rough_logarithm(Floats x) {
    const int centring = 0x58000;
    return to_floats((to_bits(x) & INT32_MAX) - (BITS_OF_ONE - centring)) *
           (LOG_OF_2 / (1 << MANTISSA_BITS));
}

/* Close to exp(-chi2 / 2), and zero from chi2 = 32. */
FUNCTION Floats bell_curve(Floats chi2) {
    return square(square(square(square(greater(1.0f - chi2 * (1.0f / 32), 0.0f)))));
}

FUNCTION Floats inverse_sinh(Floats x) {
    Floats size = logarithm(absolute(x) + square_root(multiply_add(x, x, 1.0f)));
    return choose(x < 0.0f, -size, size);
}
