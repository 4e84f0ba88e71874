/* The simulators' lists, and what to say when they cannot grow. */
#pragma once

#include "lib/core/list.h"

#define fail_simulation_memory() fail(STATUS_SYSTEM, "out of memory; try a smaller --pile-up")
