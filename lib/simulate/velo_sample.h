/* Simulates LHCb's VELO. */
#pragma once

#include "lib/simulate/simulate.h"

extern const Simulator velo_simulator;
