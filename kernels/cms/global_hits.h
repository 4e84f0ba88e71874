/* The columns that hits gain when they are kept. */
#pragma once

#include "kernels/cms/modules.h"

typedef struct {
    int32_t hits;
} GlobalHitSettings;

#define GLOBAL_HIT_ARRAYS(ARRAY) \
    HIT_COLUMNS(ARRAY)           \
    ARRAY(float, x)              \
    ARRAY(float, y)              \
    ARRAY(float, z)              \
    ARRAY(float, variance_x)     \
    ARRAY(float, variance_y)

DEFINE_WORK(GlobalHitWork, GLOBAL_HIT_ARRAYS, GlobalHitSettings);

DECLARE_KERNEL(write_global_hits);
