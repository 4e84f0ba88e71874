/* What the same bits rest on, in forms whose answers are known. */
#pragma once

#include "kernels/dialect/interface.h"

/* For each test, three operands go in and one number comes out. */
enum { TEST_UNFUSED, TEST_FUSED, TEST_QUOTIENT, TEST_ROOT, TEST_DENORMAL, ARITHMETIC_TESTS };

typedef struct {
    int32_t count;
} SelfTestSettings;

#define SELF_TEST_ARRAYS(ARRAY)  \
    ARRAY(const float, operands) \
    ARRAY(float, results)        \
    ARRAY(int32_t, sums)         \
    ARRAY(int32_t, multiples)

DEFINE_WORK(SelfTestWork, SELF_TEST_ARRAYS, SelfTestSettings);

/* Also leaves the running sums of 0, 1, 2 ... count - 1, and the multiples of 3 among those. */
DECLARE_KERNEL(test_device);
