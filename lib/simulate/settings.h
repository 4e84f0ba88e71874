/* What the options of simulate(1) ask for. */
#pragma once

#include "lib/core/options.h"
#include "lib/simulate/collisions.h"

typedef struct {
    const char *folder;
    long events, seed;
    double pile_up, field, dead_fraction;
    LuminousRegion beam;
    bool digis;
} SimulationSettings;

/* Overrides the defaults that `settings` holds. */
MUST_USE Status read_simulation_settings(const Arguments *arguments, SimulationSettings *settings);
