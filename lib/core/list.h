/* Arrays that grow. A zeroed list is empty; free its `items` when done. */
#pragma once

#include "lib/core/status.h"

#include <stddef.h>

#define LIST_OF(Type)           \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/* Yields a Status. The items may move. */
#define APPEND(list, item)                                                                      \
    ((list).items = list_with_room((list).items, (list).count, &(list).capacity, sizeof(item)), \
     (list).count < (list).capacity ? ((list).items[(list).count++] = (item), STATUS_OK)        \
                                    : fail(STATUS_SYSTEM, "out of memory"))

/* Room for one more item; without memory, the same items and capacity. */
void *list_with_room(void *items, size_t count, size_t *capacity, size_t item_bytes);
