/* Lanes: Floats, Ints, Uints and Mask take C's operators, with scalars spread over all lanes.
 * Combine masks with & and |, and invert one with lanes_not. lanes_scalar.h shows what each
 * operation means; the other files give the same bits, several lanes at a time. */
#pragma once

#if defined(LANES_AVX512)
#include "kernels/dialect/lanes_avx512.h"
#elif defined(LANES_AVX2)
#include "kernels/dialect/lanes_avx2.h"
#else
#include "kernels/dialect/lanes_scalar.h"
#endif

#define DEFINE_RECORD_LANES(Name, FIELDS) \
    typedef struct {                      \
        FIELDS(Floats, Ints)              \
    } Name

#define ALL_LANES (ints(0) == 0)
#define lanes_not(mask) ((mask) == 0)
#define lane_index(first) ((first) + lane_numbers())
#define lanes_below(first, end) (lane_index(first) < (end))

/* Visits in scalar code the elements from `first` whose lanes are in the mask. */
#define FOR_CHOSEN_LANES(i, first, mask)          \
    for (int i, remaining = (int)mask_bits(mask); \
         remaining && (i = (first) + lowest_lane(remaining), 1); remaining &= remaining - 1)

#define choose(mask, yes, no) blend(mask, floats(yes), floats(no))
#define choose_int(mask, yes, no) blend_ints(mask, ints(yes), ints(no))
#define one_if(mask) ((mask)&1)
#define lesser(a, b) lesser_floats(floats(a), floats(b))
#define greater(a, b) greater_floats(floats(a), floats(b))
#define clamp_to(value, least, most) lesser(greater(value, least), most)
#define multiply_add(a, b, c) fused_multiply_add(floats(a), floats(b), floats(c))
#define subtract_product(from, a, b) fused_subtract_product(floats(from), floats(a), floats(b))
#define lesser_int(a, b) lesser_ints(ints(a), ints(b))
#define greater_int(a, b) greater_ints(ints(a), ints(b))

FUNCTION Ints absolute_int(Ints value) {
    return greater_ints(value, -value);
}

FUNCTION Floats absolute(Floats value) {
    return from_bits(to_bits(value) & INT32_MAX);
}

FUNCTION Floats square(Floats value) {
    return value * value;
}
