#include "lib/simulate/ecal_sample.h"

#include "lib/simulate/ecal_conditions.h"
#include "lib/simulate/ecal_packer.h"

#include <stdlib.h>

enum { USUAL_SHOWERS = 20, MOST_SHOWERS = 100000 };
#define USUAL_SPIKES 1.0
#define MOST_SPIKES 1000.0
#define MOST_LASER_DRIFT 0.8

typedef struct {
    EcalActivity activity;
    bool full_readout;
    EcalDetector detector;
    Deposit deposits[ECAL_CRYSTALS];
    EcalReadout readout;
    FedWriter raw;
    FILE *showers, *crystals, *digis;
} EcalSimulation;

static const Option options[] = {
    {"showers", 0, "N", "ECAL: photons of 2 to 1000 GeV in Et in each event (default 20)"},
    {"spikes", 0, "MEAN", "ECAL: spikes in each event (default 1)"},
    {"laser-drift", 0, "FRACTION", "ECAL: the most transparency lost over the events (default 0)"},
    {"crystal-shapes", 0, NULL, "ECAL: give each crystal a pulse shape of its own"},
    {"full-readout", 0, NULL, "ECAL: read every crystal out"},
};

static Status set_up(EcalSimulation *simulation, const SimulationSettings *settings,
                     const Arguments *arguments) {
    EcalFaults faults = {settings->dead_fraction, 0,
                         option_text(arguments, "crystal-shapes") != NULL};
    simulation->activity = (EcalActivity){settings->pile_up, USUAL_SPIKES, USUAL_SHOWERS};
    simulation->full_readout = option_text(arguments, "full-readout") != NULL;
    simulation->raw.container = WRITE_FRD;
    TRY(option_integer(arguments, "showers", 0, MOST_SHOWERS, &simulation->activity.showers));
    TRY(option_number(arguments, "spikes", 0, MOST_SPIKES, &simulation->activity.spikes));
    TRY(option_number(arguments, "laser-drift", 0, MOST_LASER_DRIFT, &faults.laser_drift));
    TRY(read_fed_container(arguments, &simulation->raw.container));
    build_ecal_detector(&simulation->detector, faults, (uint64_t)settings->seed);
    return STATUS_OK;
}

static Status open_event_files(EcalSimulation *simulation, SampleFolder *folder, bool digis) {
    const char *raw_name = simulation->raw.container == WRITE_RAW_BIN ? "raw.bin" : "events.raw";
    TRY(sample_folder_add(folder, raw_name, OUTPUT_BINARY, &simulation->raw.file));
    TRY(sample_folder_add(folder, "showers.csv", OUTPUT_TEXT, &simulation->showers));
    TRY(sample_folder_add(folder, "crystals.csv", OUTPUT_TEXT, &simulation->crystals));
    fputs("event,detid,energy,time,out_of_time_energy\n", simulation->crystals);
    if (!digis)
        return STATUS_OK;
    TRY(sample_folder_add(folder, "digis.csv", OUTPUT_TEXT, &simulation->digis));
    fputs("event,detid,s0,s1,s2,s3,s4,s5,s6,s7,s8,s9\n", simulation->digis);
    return STATUS_OK;
}

static void print_true_crystal(FILE *file, long event, int detid, const Deposit *deposit,
                               double delay_ns) {
    double out_of_time = 0;
    for (int pulse = 0; pulse < PULSES; pulse++)
        out_of_time += pulse == IN_TIME_PULSE ? 0 : deposit->gev[pulse];
    fprintf(file, "%ld,%d,%.4f,%.3f,%.4f\n", event, detid,
            deposit->gev[IN_TIME_PULSE] + deposit->spike_gev, delay_ns, out_of_time);
}

static void print_truth(const EcalSimulation *simulation, long event) {
    for (int i = 0; i < ECAL_CRYSTALS; i++) {
        const SimulatedCrystal *crystal = &simulation->detector.crystals[i];
        const SimulatedFrame *frame = &simulation->readout.frames[i];
        if (frame->read_out || crystal->status >= CRYSTAL_IS_DEAD)
            print_true_crystal(simulation->crystals, event, crystal->detid,
                               &simulation->deposits[i], frame->delay_ns);
        if (!frame->read_out || !simulation->digis)
            continue;
        fprintf(simulation->digis, "%ld,%d", event, crystal->detid);
        for (int sample = 0; sample < FRAME_SAMPLES; sample++)
            fprintf(simulation->digis, ",%d", frame->samples[sample]);
        fputc('\n', simulation->digis);
    }
}

static Status run_simulation(EcalSimulation *simulation, SampleFolder *folder,
                             const SimulationSettings *settings, const Arguments *arguments) {
    TRY(set_up(simulation, settings, arguments));
    TRY(write_ecal_conditions(folder, &simulation->detector));
    TRY(open_event_files(simulation, folder, settings->digis));
    begin_fed_file(&simulation->raw);
    for (long event = 0; event < settings->events; event++) {
        Random random = random_sequence(settings->seed, FOR_COLLISIONS, event);
        deposit_energy(simulation->deposits, &simulation->detector, &simulation->activity, &random,
                       event, simulation->showers);
        random = random_sequence(settings->seed, FOR_READOUT, event);
        read_out_ecal(&simulation->readout, &simulation->detector, simulation->deposits,
                      simulation->full_readout, event, &random);
        TRY(pack_ecal_event(&simulation->raw, &simulation->detector, &simulation->readout));
        print_truth(simulation, event);
        TRY(sample_folder_flush(folder));
    }
    return in_context(end_fed_file(&simulation->raw), "%s/events.raw", settings->folder);
}

static Status write_sample(SampleFolder *folder, const SimulationSettings *settings,
                           const Arguments *arguments) {
    EcalSimulation *simulation = calloc(1, sizeof *simulation);
    if (!simulation)
        return fail_simulation_memory();
    Status status = run_simulation(simulation, folder, settings, arguments);
    free(simulation->raw.words.items);
    free(simulation);
    return status;
}

static const char *const shared_options[] = {"pile-up", "dead-modules", "format", "digis", NULL};

const Simulator ecal_simulator = {
    .defaults = {.events = 10, .seed = 1, .pile_up = 50},
    .shared_options = shared_options,
    .options = options,
    .option_count = COUNT_OF(options),
    .write = write_sample,
};
