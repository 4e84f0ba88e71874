/* Printed numbers read back exactly, and are short. */
#include "lib/report/text.h"
#include "tests/unit/check.h"

#include <float.h>
#include <math.h>

enum { PATTERN_STEP = 4099 }; /* a prime, so that a million floats of all kinds are tried */

static bool prints_as(ValueType type, const void *value, const char *expected) {
    ShortText printed = value_text(type, value);
    return strcmp(printed.text, expected) == 0;
}

/* Most readers parse a double and then round it, which could round differently. */
static void check_reads_back(float value) {
    ShortText printed = value_text(TYPE_FLOAT32, &value);
    if (!CHECK(strtof(printed.text, NULL) == value && (float)strtod(printed.text, NULL) == value))
        fprintf(stderr, "  %a printed as %s\n", value, printed.text);
}

static void test_floats_read_back(void) {
    for (uint64_t pattern = 0; pattern <= UINT32_MAX; pattern += PATTERN_STEP) {
        union {
            uint32_t bits;
            float value;
        } number = {(uint32_t)pattern};
        if (!isnan(number.value))
            check_reads_back(number.value);
    }
    /* The gap between floats changes at each power of two. */
    for (int exponent = FLT_MIN_EXP - FLT_MANT_DIG; exponent <= FLT_MAX_EXP; exponent++) {
        float power = ldexpf(1, exponent);
        check_reads_back(power);
        check_reads_back(nextafterf(power, 0));
    }
}

static void test_spellings(void) {
    static const char *const floats[] = {
        "0",      "-0",  "1",   "0.1",        "-2.5",         "1200",  "0.0001", "1e-5", "123.456",
        "1.5e-7", "1e9", "inf", "0.33333334", "3.4028235e38", "1e-45", "-inf",   "nan",
    };
    for (int i = 0; i < COUNT_OF(floats); i++)
        if (!CHECK(prints_as(TYPE_FLOAT32, &(float){strtof(floats[i], NULL)}, floats[i])))
            fprintf(stderr, "  expected: %s\n", floats[i]);
    CHECK(prints_as(TYPE_INT8, &(int8_t){INT8_MIN}, "-128"));
    CHECK(prints_as(TYPE_UINT8, &(uint8_t){UINT8_MAX}, "255"));
    CHECK(prints_as(TYPE_INT16, &(int16_t){-10}, "-10"));
    CHECK(prints_as(TYPE_UINT16, &(uint16_t){UINT16_MAX}, "65535"));
    CHECK(prints_as(TYPE_INT32, &(int32_t){0}, "0"));
    CHECK(prints_as(TYPE_UINT32, &(uint32_t){UINT32_MAX}, "4294967295"));
    CHECK(prints_as(TYPE_INT64, &(int64_t){INT64_MIN}, "-9223372036854775808"));
    CHECK(prints_as(TYPE_UINT64, &(uint64_t){UINT64_MAX}, "18446744073709551615"));
}

int main(void) {
    test_floats_read_back();
    test_spellings();
    return checks_result();
}
