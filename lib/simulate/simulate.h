/* The simulate command. It shares no algorithm with the reconstruction, which it is there to test.
 */
#pragma once

#include "lib/core/options.h"
#include "lib/simulate/sample_folder.h"
#include "lib/simulate/settings.h"

/* What a detector supplies to be simulated. */
typedef struct Simulator {
    SimulationSettings defaults;
    const char *const *shared_options; /* which of settings.c it heeds, besides events and seed;
                                          ends with NULL */
    const Option *options;             /* its own */
    int option_count;
    Status (*write)(SampleFolder *folder, const SimulationSettings *settings,
                    const Arguments *arguments);
} Simulator;

extern const Simulator pixel_simulator;

/* The whole main of simulate. */
MUST_USE int run_simulate(int argc, char **argv);
