/* Simulates the CMS pixel detector. */
#include "lib/simulate/pixel_conditions.h"
#include "lib/simulate/pixel_readout.h"
#include "lib/simulate/simulate.h"
#include "lib/simulate/transport.h"
#include "lib/simulate/truth.h"

#include <stdlib.h>

#define CONDITIONS "conditions/"

typedef struct {
    SimulationSettings settings;
    PixelDetector detector;
    SimulatedEvent event;
    PixelReadout readout;
    SampleFolder *folder;
    FedWriter raw;
    FILE *collisions, *particles, *crossings, *digis;
} Simulation;

static Status write_conditions(SampleFolder *folder, const PixelDetector *detector,
                               const LuminousRegion *beam) {
    FILE *file;
    TRY(sample_folder_add(folder, CONDITIONS FED_LIST_FILE, OUTPUT_BINARY, &file));
    write_fed_list(file);
    TRY(sample_folder_add(folder, CONDITIONS CABLING_FILE, OUTPUT_BINARY, &file));
    TRY(write_cabling(file, detector));
    TRY(sample_folder_add(folder, CONDITIONS GAIN_FILE, OUTPUT_BINARY, &file));
    write_gains(file, detector);
    TRY(sample_folder_add(folder, CONDITIONS GEOMETRY_FILE, OUTPUT_BINARY, &file));
    write_geometry(file, detector);
    TRY(sample_folder_add(folder, CONDITIONS BEAM_SPOT_FILE, OUTPUT_BINARY, &file));
    write_beam_spot(file, beam);
    return sample_folder_flush(folder);
}

static Status open_event_files(Simulation *simulation) {
    SampleFolder *folder = simulation->folder;
    const char *raw_name = simulation->raw.container == WRITE_RAW_BIN ? "raw.bin" : "events.raw";
    TRY(sample_folder_add(folder, raw_name, OUTPUT_BINARY, &simulation->raw.file));
    TRY(sample_folder_add(folder, "collisions.csv", OUTPUT_TEXT, &simulation->collisions));
    TRY(sample_folder_add(folder, "particles.csv", OUTPUT_TEXT, &simulation->particles));
    TRY(sample_folder_add(folder, "crossings.csv", OUTPUT_TEXT, &simulation->crossings));
    if (simulation->settings.digis)
        TRY(sample_folder_add(folder, "digis.csv", OUTPUT_TEXT, &simulation->digis));
    return STATUS_OK;
}

static Status simulate_event(Simulation *simulation, long number) {
    const SimulationSettings *settings = &simulation->settings;
    SimulatedEvent *event = &simulation->event;
    Random random = random_sequence(settings->seed, FOR_COLLISIONS, number);
    TRY(generate_collisions(event, &settings->beam, settings->pile_up, &random));
    random = random_sequence(settings->seed, FOR_TRANSPORT, number);
    TRY(transport_particles(event, &simulation->detector.apparatus, &random));
    random = random_sequence(settings->seed, FOR_READOUT, number);
    return read_out_pixels(&simulation->readout, &simulation->detector, event, &simulation->raw,
                           &random);
}

static Status write_event(Simulation *simulation, long number) {
    const Sensor *sensors = simulation->detector.sensors;
    end_fed_event(&simulation->raw);
    print_true_collisions(simulation->collisions, number, &simulation->event);
    print_true_particles(simulation->particles, number, &simulation->event, sensors);
    print_true_crossings(simulation->crossings, number, &simulation->event, sensors);
    if (simulation->digis)
        print_true_digis(simulation->digis, number, &simulation->readout, sensors);
    return sample_folder_flush(simulation->folder);
}

static Status run_simulation(Simulation *simulation, const Arguments *arguments) {
    const SimulationSettings *settings = &simulation->settings;
    simulation->raw.container = WRITE_RAW_BIN;
    TRY(read_fed_container(arguments, &simulation->raw.container));
    TRY(build_pixel_detector(&simulation->detector, settings->field, settings->dead_fraction,
                             settings->seed));
    TRY(write_conditions(simulation->folder, &simulation->detector, &settings->beam));
    TRY(open_event_files(simulation));
    begin_fed_file(&simulation->raw);
    for (long number = 0; number < settings->events; number++) {
        TRY(simulate_event(simulation, number));
        TRY(write_event(simulation, number));
    }
    return in_context(end_fed_file(&simulation->raw), "%s/events.raw", settings->folder);
}

static Status write_sample(SampleFolder *folder, const SimulationSettings *settings,
                           const Arguments *arguments) {
    Simulation *simulation = calloc(1, sizeof *simulation);
    if (!simulation)
        return fail_simulation_memory();
    simulation->settings = *settings;
    simulation->folder = folder;
    Status status = run_simulation(simulation, arguments);
    apparatus_close(&simulation->detector.apparatus);
    pixel_readout_close(&simulation->readout);
    free(simulation->event.collisions.items);
    free(simulation->event.particles.items);
    free(simulation->event.crossings.items);
    free(simulation->raw.words.items);
    free(simulation);
    return status;
}

static const char *const shared_options[] = {"pile-up", "beam",   "beam-slope", "dead-modules",
                                             "field",   "format", "digis",      NULL};

const Simulator pixel_simulator = {
    .defaults = {.events = 10,
                 .seed = 1,
                 .pile_up = 50,
                 .field = 3.8,
                 .beam = {.width = 0.0015, .sigma_z = 4}},
    .shared_options = shared_options,
    .write = write_sample,
};
