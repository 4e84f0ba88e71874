/* Simulates Pb-Pb collisions in the ALICE ITS. */
#pragma once

#include "lib/simulate/simulate.h"

extern const Simulator its_simulator;
