#include "lib/core/list.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

void *list_with_room(void *items, size_t count, size_t *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    size_t larger = count ? 2 * count : FIRST_CAPACITY;
    void *moved = reallocarray(items, larger, item_bytes);
    if (!moved)
        return items;
    *capacity = larger;
    return moved;
}
