/* Text for titles and labels. Whatever it is made from, it is valid UTF-8 on one line. */
#pragma once

#include "lib/core/pool.h"
#include "lib/core/status.h"

/* From `pool`; without memory, a fixed text. */
const char *phrase(Pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);

/* "label (unit)", or the label alone if the unit is "". */
const char *with_unit(Pool *pool, const char *label, const char *unit);
