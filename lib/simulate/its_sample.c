#include "lib/simulate/its_sample.h"

#include "lib/alice/its_conditions.h"
#include "lib/simulate/its_raw.h"
#include "lib/simulate/its_truth.h"
#include "lib/simulate/transport.h"
#include "lib/simulate/truth.h"

#include <stdlib.h>

#define TRUTH "frames/"

/* A Pb-Pb collision is drawn as many soft nucleon collisions at one point. Their number falls
 * steeply with the centrality, the share of collisions that are more nearly head on. */
static const double HEAD_ON_SOURCES = 295, CENTRALITY_POWER = 3.4, CENTRAL_SHARE = 0.05;
static const double MAX_ETA = 3.2; /* the innermost layer sees no more */
static const double MOST_MEAN_COLLISIONS = 100;
enum { MOST_CENTRAL = 30, MOST_NOISE = 2000000 };

typedef struct {
    SimulationSettings settings;
    long central;
    double noise_pixels;
    ItsDetector detector;
    SimulatedEvent event;
    ItsPixels frames[ITS_FRAMES_IN_ORBIT];
    ItsWriter raw;
    FILE *collisions, *particles, *clusters, *digis;
} Simulation;

static Status read_options(Simulation *simulation, const Arguments *arguments) {
    const char *format = option_text(arguments, "format");
    if (format && strcmp(format, "packed") != 0 && strcmp(format, "padded") != 0)
        return fail(STATUS_USAGE, "--format takes packed or padded for alice-its, not '%s'",
                    format);
    simulation->raw.data_format =
        format && strcmp(format, "padded") == 0 ? FORMAT_PADDED : FORMAT_PACKED;
    TRY(option_integer(arguments, "central", 0, MOST_CENTRAL, &simulation->central));
    if (simulation->central > 0)
        simulation->settings.pile_up = 0;
    TRY(option_number(arguments, "pile-up", 0, MOST_MEAN_COLLISIONS,
                      &simulation->settings.pile_up));
    return option_number(arguments, "noise", 0, MOST_NOISE, &simulation->noise_pixels);
}

static Status open_files(Simulation *simulation, SampleFolder *folder) {
    const SimulationSettings *settings = &simulation->settings;
    FILE *file;
    TRY(sample_folder_add(folder, "conditions/" ITS_SETTINGS_FILE, OUTPUT_TEXT, &file));
    fprintf(file, "{\"field_tesla\": %g, \"beam_x\": %g, \"beam_y\": %g}\n", settings->field,
            settings->beam.centre.x, settings->beam.centre.y);
    TRY(sample_folder_add(folder, "conditions/" ITS_CHIPS_FILE, OUTPUT_TEXT, &file));
    print_its_chips(file, &simulation->detector);
    TRY(sample_folder_add(folder, TRUTH "planes.csv", OUTPUT_TEXT, &file));
    print_its_planes(file, &simulation->detector);
    TRY(sample_folder_add(folder, TRUTH "collisions.csv", OUTPUT_TEXT, &simulation->collisions));
    TRY(sample_folder_add(folder, TRUTH "particles.csv", OUTPUT_TEXT, &simulation->particles));
    TRY(sample_folder_add(folder, TRUTH "clusters.csv", OUTPUT_TEXT, &simulation->clusters));
    if (settings->digis)
        TRY(sample_folder_add(folder, TRUTH "digis.csv", OUTPUT_TEXT, &simulation->digis));
    return sample_folder_add(folder, "frames.raw", OUTPUT_BINARY, &simulation->raw.file);
}

static Status collide(Simulation *simulation, Random *random) {
    SimulatedEvent *event = &simulation->event;
    event->collisions.count = event->particles.count = event->crossings.count = 0;
    long count = simulation->central + random_poisson(random, simulation->settings.pile_up);
    for (int i = 0; i < count; i++) {
        Particle source = {.collision = i,
                           .position = draw_collision_point(&simulation->settings.beam, random)};
        TRY(APPEND(event->collisions, source.position));
        double centrality = random_uniform(random) * (i < simulation->central ? CENTRAL_SHARE : 1);
        for (int left = 1 + (int)(HEAD_ON_SOURCES * pow(1 - centrality, CENTRALITY_POWER));
             left > 0; left--)
            TRY(add_minimum_bias(event, &source, MAX_ETA, random));
    }
    return STATUS_OK;
}

static Status simulate_frame(Simulation *simulation, long number, ItsPixels *pixels) {
    uint64_t seed = (uint64_t)simulation->settings.seed;
    Random random = random_sequence(seed, FOR_COLLISIONS, number);
    TRY(collide(simulation, &random));
    random = random_sequence(seed, FOR_TRANSPORT, number);
    TRY(transport_particles(&simulation->event, &simulation->detector.apparatus, &random));
    random = random_sequence(seed, FOR_READOUT, number);
    TRY(read_out_its(pixels, &simulation->detector, &simulation->event, simulation->noise_pixels,
                     &random));
    print_true_collisions(simulation->collisions, number, &simulation->event);
    if (simulation->digis)
        print_its_digis(simulation->digis, number, pixels);
    return print_its_truth(simulation->particles, simulation->clusters, number, &simulation->event,
                           &simulation->detector, pixels);
}

static Status run_simulation(Simulation *simulation, SampleFolder *folder,
                             const Arguments *arguments) {
    const SimulationSettings *settings = &simulation->settings;
    TRY(read_options(simulation, arguments));
    TRY(build_its(&simulation->detector, settings->field, settings->dead_fraction,
                  (uint64_t)settings->seed));
    TRY(open_files(simulation, folder));
    for (long number = 0; number < settings->events; number++) {
        int in_orbit = (int)(number % ITS_FRAMES_IN_ORBIT);
        TRY(simulate_frame(simulation, number, &simulation->frames[in_orbit]));
        if (in_orbit == ITS_FRAMES_IN_ORBIT - 1 || number == settings->events - 1)
            TRY(write_its_orbit(&simulation->raw,
                                (uint32_t)(FIRST_ITS_ORBIT + number / ITS_FRAMES_IN_ORBIT),
                                simulation->frames, in_orbit + 1));
        TRY(sample_folder_flush(folder));
    }
    return STATUS_OK;
}

static Status write_sample(SampleFolder *folder, const SimulationSettings *settings,
                           const Arguments *arguments) {
    Simulation *simulation = calloc(1, sizeof *simulation);
    if (!simulation)
        return fail_simulation_memory();
    simulation->settings = *settings;
    simulation->noise_pixels = 126; /* one in 10^8 */
    simulation->raw.detector = &simulation->detector;
    Status status = run_simulation(simulation, folder, arguments);
    apparatus_close(&simulation->detector.apparatus);
    for (int i = 0; i < ITS_FRAMES_IN_ORBIT; i++)
        free(simulation->frames[i].items);
    free(simulation->event.collisions.items);
    free(simulation->event.particles.items);
    free(simulation->event.crossings.items);
    free(simulation->raw.lane.items);
    free(simulation);
    return status;
}

static const char *const shared_options[] = {"pile-up", "beam",   "beam-slope", "dead-modules",
                                             "field",   "format", "digis",      NULL};

static const Option options[] = {
    {"central", 0, "N", "alice-its: central collisions in each frame (default 0)"},
    {"noise", 0, "PIXELS", "noisy pixels in an event, on average"},
};

const Simulator its_simulator = {
    .defaults = {.events = 8,
                 .seed = 1,
                 .pile_up = 1.1,
                 .field = -0.5,
                 .beam = {.width = 0.005, .sigma_z = 6}},
    .shared_options = shared_options,
    .options = options,
    .option_count = COUNT_OF(options),
    .write = write_sample,
};
