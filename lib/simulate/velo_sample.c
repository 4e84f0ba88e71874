#include "lib/simulate/velo_sample.h"

#include "lib/simulate/transport.h"
#include "lib/simulate/truth.h"
#include "lib/simulate/velo_raw.h"
#include "lib/simulate/velo_truth.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double MAX_ETA = 5.2;   /* the last modules see no more */
static const double MEAN_B_PT = 5.5; /* GeV */
static const double LEAST_B_ETA = 2, MOST_B_ETA = 4.5;
static const double FURTHEST_BEAM = 0.3; /* cm; the foil is at 0.35 */
enum { RUN = 1, MOST_NOISE = 1000000, FILE_NAME_SIZE = 64 };

typedef enum { FORMAT_MDF, FORMAT_MDF_ZLIB, FORMAT_JSON } Format;
typedef enum { BANK_FILE, TRACK_FILE, VERTEX_FILE, JSON_FILE, EVENT_FILES } EventFile;

typedef struct {
    SimulationSettings settings;
    Format format;
    double beauty_fraction, noise_pixels;
    VeloDetector detector;
    SimulatedEvent event;
    VeloReadout readout;
    VeloWords words;
    VeloTruth truth;
    FILE *mdf, *collisions, *particles;
} Simulation;

static Status read_options(Simulation *simulation, const Arguments *arguments) {
    static const char *const formats[] = {"mdf", "mdf-zlib", "json"};
    const char *format = option_text(arguments, "format");
    while (format && strcmp(format, formats[simulation->format]) != 0)
        if (++simulation->format == COUNT_OF(formats))
            return fail(STATUS_USAGE,
                        "--format takes mdf, mdf-zlib or json for lhcb-velo, not '%s'", format);
    if (transverse(simulation->settings.beam.centre) > FURTHEST_BEAM)
        return fail(STATUS_USAGE,
                    "--beam must be within %g cm of the axis to pass through the VELO",
                    FURTHEST_BEAM);
    TRY(option_number(arguments, "beauty", 0, 1, &simulation->beauty_fraction));
    return option_number(arguments, "noise", 0, MOST_NOISE, &simulation->noise_pixels);
}

/* The truth needs the geometry beside it. */
static Status open_files(Simulation *simulation, SampleFolder *folder) {
    Vector beam = simulation->settings.beam.centre;
    FILE *file;
    TRY(sample_folder_add(folder, "conditions/" VELO_GEOMETRY_FILE, OUTPUT_BINARY, &file));
    write_velo_geometry(file, &simulation->detector);
    TRY(sample_folder_add(folder, "conditions/" VELO_BEAM_FILE, OUTPUT_TEXT, &file));
    fprintf(file, "x_cm,y_cm\n%g,%g\n", beam.x, beam.y);
    TRY(sample_folder_add(folder, "collisions.csv", OUTPUT_TEXT, &simulation->collisions));
    TRY(sample_folder_add(folder, "particles.csv", OUTPUT_TEXT, &simulation->particles));
    if (simulation->format == FORMAT_JSON)
        return STATUS_OK;
    TRY(sample_folder_add(folder, VELO_GEOMETRY_FILE, OUTPUT_BINARY, &file));
    write_velo_geometry(file, &simulation->detector);
    return sample_folder_add(folder, "events.mdf", OUTPUT_BINARY, &simulation->mdf);
}

static Status add_beauty(SimulatedEvent *event, const Particle *source, Random *random) {
    double pt = random_gamma(random, 2) * MEAN_B_PT / 2;
    double eta = random_between(random, LEAST_B_ETA, MOST_B_ETA);
    double phi = random_between(random, -M_PI, M_PI);
    int kind = random_chance(random, 0.5) ? B_MESON : -B_MESON;
    TRY(add_particle(event, source, kind, from_pt_eta_phi(pt, eta, phi)));
    return add_minimum_bias(event, source, MAX_ETA, random); /* such a collision is busier */
}

static Status collide(Simulation *simulation, Random *random) {
    SimulatedEvent *event = &simulation->event;
    event->collisions.count = event->particles.count = event->crossings.count = 0;
    bool has_beauty = random_chance(random, simulation->beauty_fraction);
    for (int i = 0, count = 1 + random_poisson(random, simulation->settings.pile_up); i < count;
         i++) {
        Particle source = {.collision = i,
                           .position = draw_collision_point(&simulation->settings.beam, random)};
        TRY(APPEND(event->collisions, source.position));
        TRY(add_minimum_bias(event, &source, MAX_ETA, random));
        if (i == 0 && has_beauty)
            TRY(add_beauty(event, &source, random));
    }
    return STATUS_OK;
}

static Status simulate_event(Simulation *simulation, long number) {
    uint64_t seed = (uint64_t)simulation->settings.seed;
    Random random = random_sequence(seed, FOR_COLLISIONS, number);
    TRY(collide(simulation, &random));
    random = random_sequence(seed, FOR_TRANSPORT, number);
    TRY(transport_particles(&simulation->event, &simulation->detector.apparatus, &random));
    random = random_sequence(seed, FOR_READOUT, number);
    TRY(read_out_velo(&simulation->readout, &simulation->detector, &simulation->event,
                      simulation->noise_pixels, &random));
    TRY(collect_true_hits(&simulation->truth));
    return pack_super_pixels(&simulation->words, &simulation->readout);
}

static void name_file(char name[FILE_NAME_SIZE], EventFile kind, long number) {
    static const char *const folders[] = {"VP", "mc_tracks", "mc_pvs"};
    if (kind == JSON_FILE)
        snprintf(name, FILE_NAME_SIZE, "velo_event_%06ld.json", number);
    else
        snprintf(name, FILE_NAME_SIZE, "%s/%d_%06ld.bin", folders[kind], RUN, number + 1);
}

static bool is_written(const Simulation *simulation, EventFile kind) {
    return (kind == JSON_FILE) == (simulation->format == FORMAT_JSON);
}

static Status write_event_files(const Simulation *simulation, SampleFolder *folder, long number) {
    for (EventFile kind = 0; kind < EVENT_FILES; kind++) {
        char name[FILE_NAME_SIZE];
        FILE *file;
        if (!is_written(simulation, kind))
            continue;
        name_file(name, kind, number);
        TRY(sample_folder_add(folder, name, OUTPUT_BINARY, &file));
        if (kind == BANK_FILE)
            write_bank_file(file, &simulation->words);
        else if (kind == JSON_FILE)
            print_json_event(file, &simulation->truth);
        else
            (kind == TRACK_FILE ? write_true_tracks : write_true_vertices)(file,
                                                                           &simulation->truth);
    }
    return STATUS_OK;
}

static Status write_event(Simulation *simulation, long number) {
    SampleFolder folder = {.path = simulation->settings.folder};
    print_true_collisions(simulation->collisions, number, &simulation->event);
    print_true_particles(simulation->particles, number, &simulation->event,
                         simulation->detector.sensors);
    if (simulation->mdf)
        TRY(write_mdf_record(simulation->mdf, &simulation->words, RUN, (uint64_t)number + 1,
                             simulation->format == FORMAT_MDF_ZLIB));
    return sample_folder_close(&folder, write_event_files(simulation, &folder, number));
}

/* An earlier sample's files would pass for events of this one. */
static void remove_stale_files(const Simulation *simulation) {
    for (EventFile kind = 0; kind < EVENT_FILES; kind++) {
        char name[FILE_NAME_SIZE], path[PATH_MAX + FILE_NAME_SIZE];
        long number = is_written(simulation, kind) ? simulation->settings.events : 0;
        do {
            name_file(name, kind, number++);
            snprintf(path, sizeof path, "%s/%s", simulation->settings.folder, name);
        } while (unlink(path) == 0);
    }
}

static Status run_simulation(Simulation *simulation, SampleFolder *folder,
                             const Arguments *arguments) {
    const SimulationSettings *settings = &simulation->settings;
    TRY(read_options(simulation, arguments));
    TRY(build_velo(&simulation->detector, settings->dead_fraction, (uint64_t)settings->seed));
    TRY(open_files(simulation, folder));
    for (long number = 0; number < settings->events; number++) {
        TRY(simulate_event(simulation, number));
        TRY(write_event(simulation, number));
        TRY(sample_folder_flush(folder));
    }
    remove_stale_files(simulation);
    return STATUS_OK;
}

static Status write_sample(SampleFolder *folder, const SimulationSettings *settings,
                           const Arguments *arguments) {
    Simulation simulation = {.settings = *settings, .beauty_fraction = 0.2, .noise_pixels = 50};
    simulation.words.detector = &simulation.detector;
    simulation.truth = (VeloTruth){.detector = &simulation.detector,
                                   .event = &simulation.event,
                                   .readout = &simulation.readout};
    Status status = run_simulation(&simulation, folder, arguments);
    void *lists[] = {simulation.event.collisions.items, simulation.event.particles.items,
                     simulation.event.crossings.items,  simulation.readout.pixels.items,
                     simulation.readout.clusters.items, simulation.words.words.items,
                     simulation.truth.hits.items};
    for (int i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    apparatus_close(&simulation.detector.apparatus);
    return status;
}

static const char *const shared_options[] = {"pile-up", "beam", "dead-modules", "format", NULL};

static const Option options[] = {
    {"beauty", 0, "FRACTION", "lhcb-velo: the share of events with a B meson (default 0.2)"},
    {"noise", 0, "PIXELS", "noisy pixels in an event, on average"},
};

const Simulator velo_simulator = {
    .defaults = {.events = 10, .seed = 1, .pile_up = 4.5, .beam = {.width = 0.003, .sigma_z = 4.5}},
    .shared_options = shared_options,
    .options = options,
    .option_count = COUNT_OF(options),
    .write = write_sample,
};
