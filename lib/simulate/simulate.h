/* The simulate command. It shares no algorithm with the reconstruction, which it is there to test.
 */
#pragma once

#include "lib/core/options.h"

MUST_USE Status simulate_sample(const Arguments *arguments);
