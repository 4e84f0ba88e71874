#include "lib/simulate/simulate.h"

#include <stddef.h>

static const Option options[] = {
    {"output", 'o', "DIR", "the folder to write"},
    {"detector", 0, "NAME", "cms-pixel (default)"},
    {"events", 0, "N", "how many events (default 10)"},
    {"pile-up", 0, "MEAN", "soft collisions beside each hard one (default 50)"},
    {"seed", 0, "N", "of the random numbers (default 1)"},
    {"beam", 0, "X,Y,Z", "the beam spot's centre in cm (default 0,0,0)"},
    {"beam-slope", 0, "DXDZ,DYDZ", "the beam's tilt (default 0,0)"},
    {"dead-modules", 0, "FRACTION", "mark this share of the modules bad (default 0)"},
    {"field", 0, "TESLA", "along +z (default 3.8)"},
    {"format", 0, "NAME", "raw-bin (default), frd or frd-headerless"},
    {"digis", 0, NULL, "also list the pixels read out, in digis.csv"},
};

static const Syntax syntax = {
    .name = "simulate",
    .operands = "-o DIR",
    .summary = "Write raw data, conditions and truth for a nominal detector.",
    .options = options,
    .option_count = COUNT_OF(options),
};

int main(int argc, char **argv) {
    return run_command(&syntax, simulate_sample, argc, argv);
}
