#pragma once

#include "lib/core/options.h"

/* All that monitor(1) does. */
MUST_USE Status run_monitor(const Arguments *arguments);
