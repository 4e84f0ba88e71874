/* simulate for the CMS ECAL. */
#pragma once

#include "lib/simulate/simulate.h"

extern const Simulator ecal_simulator;
