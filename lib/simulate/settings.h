/* What the options of simulate(1) ask for. */
#pragma once

#include "lib/core/options.h"
#include "lib/simulate/collisions.h"
#include "lib/simulate/fed_writer.h"

typedef struct {
    const char *folder;
    long events, seed;
    double pile_up, field, dead_fraction;
    LuminousRegion beam;
    FedContainer container;
    bool digis;
} SimulationSettings;

MUST_USE Status read_simulation_settings(const Arguments *arguments, SimulationSettings *settings);
