#include "lib/report/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    FLOAT_DIGITS = 9,       /* always enough to tell one float32 from the next */
    MOST_LEADING_ZEROS = 3, /* after the point; smaller numbers get an exponent */
};

/* Far above the error of a few double operations, far below the gap between floats. */
#define SAFETY_MARGIN 1e-14

char *format_unsigned(char *text, uint64_t value) {
    char *end = text + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > text; value /= 10)
        *--digit = (char)('0' + value % 10);
    return end;
}

static char *format_signed(char *text, int64_t value) {
    if (value < 0)
        *text++ = '-';
    return format_unsigned(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* digits x 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

/* Scales the interval that rounds to `value` to whole numbers, then drops digits while one of
 * those numbers is left. */
static Decimal shortest_decimal(float value) {
    int exponent = (int)floor(ilogbf(value) * (M_LN2 / M_LN10)) - (FLOAT_DIGITS - 1);
    double scale = pow(10, -exponent), exact = value;
    double below = nextafterf(value, 0), above = nextafterf(value, INFINITY);
    if (isinf(above))
        above = exact + (exact - below);
    uint64_t low = (uint64_t)((exact + below) / 2 * scale * (1 + SAFETY_MARGIN)) + 1;
    uint64_t high = (uint64_t)((exact + above) / 2 * scale * (1 - SAFETY_MARGIN));
    double unit = 1;
    for (; (low + 9) / 10 <= high / 10; exponent++) {
        low = (low + 9) / 10;
        high /= 10;
        unit *= 10;
    }
    uint64_t nearest = (uint64_t)llrint(exact * scale / unit);
    return (Decimal){nearest < low ? low : nearest > high ? high : nearest, exponent};
}

static char *repeat_zero(char *text, int count) {
    return (char *)memset(text, '0', (size_t)count) + count;
}

/* Puts a point after `whole` of the digits, unless that is all of them. */
static char *digits_with_point(char *text, const char *digits, int count, int whole) {
    text = mempcpy(text, digits, (size_t)whole);
    if (whole < count)
        *text++ = '.';
    return mempcpy(text, digits + whole, (size_t)(count - whole));
}

static char *format_decimal(char *text, Decimal decimal) {
    char digits[NUMBER_SIZE];
    int count = (int)(format_unsigned(digits, decimal.digits) - digits);
    int whole = count + decimal.exponent; /* digits before the point */
    if (whole > FLOAT_DIGITS || whole < -MOST_LEADING_ZEROS) {
        text = digits_with_point(text, digits, count, 1);
        *text++ = 'e';
        return format_signed(text, whole - 1);
    }
    if (whole <= 0)
        return mempcpy(repeat_zero(stpcpy(text, "0."), -whole), digits, (size_t)count);
    if (whole > count)
        return repeat_zero(mempcpy(text, digits, (size_t)count), whole - count);
    return digits_with_point(text, digits, count, whole);
}

char *format_float(char *text, float value) {
    if (isnan(value))
        return stpcpy(text, "nan");
    if (signbit(value))
        *text++ = '-';
    if (isinf(value) || value == 0)
        return stpcpy(text, value == 0 ? "0" : "inf");
    return format_decimal(text, shortest_decimal(fabsf(value)));
}

char *format_value(char *text, ValueType type, const void *value) {
    switch (type) {
    case TYPE_INT8:
        return format_signed(text, *(const int8_t *)value);
    case TYPE_UINT8:
        return format_unsigned(text, *(const uint8_t *)value);
    case TYPE_INT16:
        return format_signed(text, *(const int16_t *)value);
    case TYPE_UINT16:
        return format_unsigned(text, *(const uint16_t *)value);
    case TYPE_INT32:
        return format_signed(text, *(const int32_t *)value);
    case TYPE_UINT32:
        return format_unsigned(text, *(const uint32_t *)value);
    case TYPE_INT64:
        return format_signed(text, *(const int64_t *)value);
    case TYPE_UINT64:
        return format_unsigned(text, *(const uint64_t *)value);
    case TYPE_FLOAT32:
        return format_float(text, *(const float *)value);
    }
    return text;
}

ShortText value_text(ValueType type, const void *value) {
    ShortText result;
    *format_value(result.text, type, value) = 0;
    return result;
}

ShortText column_type_text(const ColumnSchema *column) {
    static const char *const names[] = {
        [TYPE_INT8] = "int8",     [TYPE_UINT8] = "uint8",   [TYPE_INT16] = "int16",
        [TYPE_UINT16] = "uint16", [TYPE_INT32] = "int32",   [TYPE_UINT32] = "uint32",
        [TYPE_INT64] = "int64",   [TYPE_UINT64] = "uint64", [TYPE_FLOAT32] = "float32",
    };
    ShortText result;
    snprintf(result.text, sizeof result.text,
             column->length == 1            ? "%s"
             : column->length == ANY_LENGTH ? "%s[]"
                                            : "%s[%d]",
             names[column->type], column->length);
    return result;
}

const char *status_name(EventStatus status) {
    static const char *const names[] = {
        [EVENT_RECONSTRUCTED] = "reconstructed",
        [EVENT_DAMAGED] = "damaged",
        [EVENT_MASKED] = "masked",
        [EVENT_SKIPPED] = "skipped",
    };
    return names[status];
}

const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
