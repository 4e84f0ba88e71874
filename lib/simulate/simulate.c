/* Hands simulate's command line to the detector that it names. */
#include "lib/simulate/simulate.h"

#include "lib/driver/detector.h"

#include <string.h>

enum { MOST_OPTIONS = 48, FOR_EVERY_DETECTOR = 4 };

static const Option shared_options[] = {
    {"output", 'o', "DIR", "the folder to write"},
    {"detector", 0, "NAME", "as for unpack (default cms-pixel)"},
    {"events", 0, "N", "how many events"},
    {"seed", 0, "N", "of the random numbers (default 1)"},
    [FOR_EVERY_DETECTOR] = {"pile-up", 0, "MEAN", "soft collisions beside each hard one"},
    {"beam", 0, "X,Y,Z", "the beam spot's centre in cm (default 0,0,0)"},
    {"beam-slope", 0, "DXDZ,DYDZ", "the beam's tilt (default 0,0)"},
    {"dead-modules", 0, "FRACTION", "mark this share of the modules bad (default 0)"},
    {"field", 0, "TESLA", "along +z"},
    {"format", 0, "NAME", "of the raw file"},
    {"digis", 0, NULL, "also list what was read out, in digis.csv"},
};

static bool heeds(const Simulator *simulator, const char *name) {
    for (const char *const *shared = simulator->shared_options; *shared; shared++)
        if (strcmp(*shared, name) == 0)
            return true;
    return find_option(shared_options, FOR_EVERY_DETECTOR, name) ||
           find_option(simulator->options, simulator->option_count, name);
}

static Status simulate_sample(const Arguments *arguments) {
    const char *name = option_text(arguments, "detector");
    int index = 0;
    if (name)
        TRY(find_detector(name, &index));
    const Simulator *simulator = detectors[index]->simulator;
    if (!simulator)
        return fail(STATUS_USAGE, "%s has no simulation", detectors[index]->name);
    for (int i = 0; i < arguments->given_count; i++)
        if (!heeds(simulator, arguments->given[i].name))
            return fail(STATUS_USAGE, "--%s does not apply to %s", arguments->given[i].name,
                        detectors[index]->name);
    SimulationSettings settings = simulator->defaults;
    TRY(read_simulation_settings(arguments, &settings));
    SampleFolder folder = {.path = settings.folder};
    return sample_folder_close(&folder, simulator->write(&folder, &settings, arguments));
}

int run_simulate(int argc, char **argv) {
    Option options[MOST_OPTIONS];
    memcpy(options, shared_options, sizeof shared_options);
    int count = COUNT_OF(shared_options);
    for (int i = 0; i < detector_count; i++) {
        const Simulator *simulator = detectors[i]->simulator;
        for (int j = 0; simulator && j < simulator->option_count; j++)
            if (!find_option(options, count, simulator->options[j].name))
                options[count++] = simulator->options[j];
    }
    Syntax syntax = {"simulate", "-o DIR",
                     "Write raw data, conditions and truth for a nominal detector.",
                     .options = options, .option_count = count};
    return run_command(&syntax, simulate_sample, argc, argv);
}
