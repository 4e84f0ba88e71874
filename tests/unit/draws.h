/* Numbers that look random and are the same in every run. */
#pragma once

#include <stdlib.h>

static inline int draw_below(int limit) {
    static unsigned short state[3] = {1, 2, 3};
    return (int)(nrand48(state) % limit);
}
