/* The kernels' elementary functions are as accurate as their comments claim. */
#include "kernels/common/maths.h"
#include "tests/unit/check.h"

#include <float.h>

enum { STEPS = 200000 };

/* The largest error at evenly spaced points from `least` to `most`. NaN is the worst. */
static double worst(double (*error)(double), double least, double most) {
    double largest = 0;
    for (int step = 0; step <= STEPS; step++) {
        double size = fabs(error(least + (most - least) * step / STEPS));
        largest = fmax(largest, isnan(size) ? INFINITY : size);
    }
    return largest;
}

static void check_within(const char *name, double error, double limit) {
    if (!CHECK(error <= limit))
        fprintf(stderr, "  %s reaches %.3g, above %.3g\n", name, error, limit);
}

#define CHECK_WITHIN(error, least, most, limit) \
    check_within(#error, worst(error, least, most), limit)

static double exact_radians(Angle angle) {
    return angle * (M_PI / 2147483648.0);
}

static double azimuth_error(double direction) {
    float x = (float)(7 * cos(direction)), y = (float)(7 * sin(direction));
    return remainder(exact_radians(azimuth(x, y)) - atan2((double)y, x), 2 * M_PI);
}

static double angle_error(double radians) {
    return exact_radians(angle_of((float)radians)) - radians;
}

static double sine_ratio_error(double x) {
    return sine_ratio((float)(x * x)) - sin(x) / x;
}

static double sine_error(double count) {
    return sine((Angle)count) - sin(exact_radians((Angle)count));
}

static double cosine_error(double count) {
    return cosine((Angle)count) - cos(exact_radians((Angle)count));
}

static double arcsine_ratio_error(double x) {
    return arcsine_ratio((float)(x * x)) - asin(x) / x;
}

static double relative_logarithm_error(double exponent) {
    double x = (float)exp(exponent);
    return (logarithm((float)x) - log(x)) / fmax(fabs(log(x)), FLT_MIN);
}

static double rough_logarithm_error(double exponent) {
    return rough_logarithm((float)exp(exponent)) - exponent;
}

static double bell_curve_error(double chi2) {
    return bell_curve((float)chi2) - exp(-chi2 / 2);
}

static double inverse_sinh_error(double x) {
    return inverse_sinh((float)x) - asinh(x);
}

static void test_angles(void) {
    CHECK_WITHIN(azimuth_error, -M_PI, M_PI, 5e-7);
    CHECK_WITHIN(angle_error, -M_PI, M_PI, 1e-6);
    CHECK(azimuth(0, 0) == 0);
    CHECK(angle_sum(INT32_MAX, 1) == INT32_MIN && angle_difference(INT32_MIN, 1) == INT32_MAX);
}

static void test_sines(void) {
    const double ratio_limit = 4e-6;
    CHECK_WITHIN(sine_ratio_error, 1e-6, M_PI / 2, ratio_limit);
    CHECK_WITHIN(sine_error, INT32_MIN, INT32_MAX, ratio_limit * M_PI / 2);
    CHECK_WITHIN(cosine_error, INT32_MIN, INT32_MAX, ratio_limit * M_PI / 2);
    CHECK_WITHIN(arcsine_ratio_error, 1e-6, 0.5, 1e-4);
}

static void test_logarithms(void) {
    CHECK_WITHIN(relative_logarithm_error, -80, 80, 3 * FLT_EPSILON);
    CHECK_WITHIN(relative_logarithm_error, -1, 1, 3 * FLT_EPSILON);
    CHECK_WITHIN(rough_logarithm_error, -80, 80, 0.04);
    CHECK_WITHIN(inverse_sinh_error, -30, 30, 1e-6);
    CHECK_WITHIN(bell_curve_error, 0, 100, 0.02);
    CHECK(bell_curve(32) == 0 && bell_curve(1e30f) == 0);
}

int main(void) {
    test_angles();
    test_sines();
    test_logarithms();
    return checks_result();
}
