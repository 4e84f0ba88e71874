#include "lib/simulate/ecal_readout.h"

#include <string.h>

#define ORBITS_PER_SECOND 11245.5
#define SECONDS_BETWEEN_EVENTS 1700.0 /* so that a few events span the fill */
#define SPIKE_EARLINESS_NS 8.0        /* a spike does not wait for scintillation light */
#define SUPPRESSION_SIGMAS 2.0
#define FULL_READOUT_ET_GEV 2.0 /* in one crystal, for the towers around it */
#define NOISY_FACTOR 10.0

enum { SWITCH_COUNTS = 4079, FULL_READOUT_REACH = 2, PEDESTAL_SAMPLES = 3 };

static void add_pulse(const SimulatedCrystal *crystal, double counts, double delay_ns,
                      double *signal) {
    double peak = PEAK_SAMPLE + (delay_ns - crystal->earliness_ns) / CLOCK_NS;
    for (int i = 0; counts > 0 && i < FRAME_SAMPLES; i++)
        signal[i] += counts * pulse_shape(crystal->part, crystal->width, i - peak);
}

/* Of unit width: a part that all samples share, and one that each passes on to the next. */
static void draw_noise(const PartModel *model, double *noise, Random *random) {
    double common = random_gaussian(random, sqrt(model->common_noise)),
           own_width = sqrt(1 - model->common_noise), own = random_gaussian(random, own_width),
           renewal = own_width * sqrt(1 - model->noise_memory * model->noise_memory);
    for (int i = 0; i < FRAME_SAMPLES; i++) {
        noise[i] = common + own;
        own = model->noise_memory * own + random_gaussian(random, renewal);
    }
}

/* The gain steps down as the signal grows, and stays down to the frame's end. */
static void digitise(const SimulatedCrystal *crystal, double *signal, uint16_t *samples,
                     Random *random) {
    double noise[FRAME_SAMPLES], factor = 1,
                                 excess = crystal->status == CRYSTAL_IS_NOISY ? NOISY_FACTOR : 1;
    draw_noise(&part_models[crystal->part], noise, random);
    for (int i = 0, gain = 0; i < FRAME_SAMPLES; i++) {
        for (; gain < GAINS && crystal->pedestal[gain] + signal[i] / factor > SWITCH_COUNTS; gain++)
            factor *= gain < GAINS - 1 ? crystal->gain_ratio[gain] : 1;
        if (gain == GAINS) {
            samples[i] = GAIN_SATURATED << ADC_BITS | MOST_ADC;
            continue;
        }
        double counts =
            crystal->pedestal[gain] + signal[i] / factor + excess * crystal->noise[gain] * noise[i];
        samples[i] =
            (uint16_t)((GAIN_X12 + gain) << ADC_BITS | (int)fmin(fmax(round(counts), 0), MOST_ADC));
    }
}

static void make_frame(const SimulatedCrystal *crystal, const Deposit *deposit, double seconds,
                       SimulatedFrame *frame, Random *random) {
    double signal[FRAME_SAMPLES] = {0},
           counts_per_gev = transparency(crystal, seconds) /
                            (part_models[crystal->part].gev_per_count * crystal->intercalibration);
    for (int pulse = 0; pulse < PULSES; pulse++) {
        double delay_ns = deposit->gev[pulse] > 0 ? random_gaussian(random, PULSE_JITTER_NS) : 0;
        add_pulse(crystal, deposit->gev[pulse] * counts_per_gev,
                  delay_ns + (pulse - IN_TIME_PULSE) * CLOCK_NS, signal);
        frame->delay_ns = pulse == IN_TIME_PULSE ? delay_ns : frame->delay_ns;
    }
    add_pulse(crystal, deposit->spike_gev * counts_per_gev, -SPIKE_EARLINESS_NS, signal);
    frame->delay_ns = deposit->spike_gev > 0 ? -SPIKE_EARLINESS_NS : frame->delay_ns;
    digitise(crystal, signal, frame->samples, random);
}

static bool passes_suppression(const SimulatedCrystal *crystal, const uint16_t *samples) {
    double pedestal = 0;
    for (int i = 0; i < PEDESTAL_SAMPLES; i++)
        pedestal += (double)samples[i] / PEDESTAL_SAMPLES;
    return samples[PEAK_SAMPLE] >> ADC_BITS != GAIN_X12 ||
           samples[PEAK_SAMPLE] - pedestal > SUPPRESSION_SIGMAS * crystal->noise[0];
}

static void read_in_full_around(EcalReadout *readout, const EcalDetector *detector, Spot centre) {
    for (int i = 0; i < 9; i++) {
        int along = (i / 3 - 1) * FULL_READOUT_REACH, across = (i % 3 - 1) * FULL_READOUT_REACH,
            index = crystal_at(
                detector, (Spot){centre.surface, centre.along + along, centre.across + across});
        if (index >= 0)
            readout->read_in_full[detector->crystals[index].dcc][detector->crystals[index].tower] =
                true;
    }
}

/* A dead tower's crystals still reach the trigger; single bad crystals are masked there. */
static void run_trigger(EcalReadout *readout, const EcalDetector *detector,
                        const Deposit *deposits) {
    for (int i = 0; i < ECAL_CRYSTALS; i++) {
        const SimulatedCrystal *crystal = &detector->crystals[i];
        double gev = deposits[i].gev[IN_TIME_PULSE] + deposits[i].spike_gev;
        if (gev == 0)
            continue;
        double transverse_gev = gev / cosh(crystal->eta);
        if (transverse_gev > FULL_READOUT_ET_GEV)
            read_in_full_around(readout, detector, crystal->centre);
        if (crystal->status == 0 || crystal->status == TOWER_IS_DEAD)
            readout->trigger_gev[crystal->tcc][crystal->trigger_tower] +=
                transverse_gev / (is_split_tower(crystal) ? 2 : 1);
        readout->has_spike[crystal->tcc][crystal->trigger_tower] |= deposits[i].spike_gev > 0;
    }
}

void read_out_ecal(EcalReadout *readout, const EcalDetector *detector, const Deposit *deposits,
                   bool everything, long event, Random *random) {
    memset(readout, 0, sizeof *readout);
    double seconds = fmod(((double)event + 0.5) * SECONDS_BETWEEN_EVENTS, FILL_SECONDS);
    readout->orbit = (uint32_t)(seconds * ORBITS_PER_SECOND);
    run_trigger(readout, detector, deposits);
    for (int i = 0; i < ECAL_CRYSTALS; i++) {
        const SimulatedCrystal *crystal = &detector->crystals[i];
        SimulatedFrame *frame = &readout->frames[i];
        if (crystal->status >= CRYSTAL_IS_DEAD)
            continue;
        make_frame(crystal, &deposits[i], seconds, frame, random);
        frame->read_out = everything || readout->read_in_full[crystal->dcc][crystal->tower] ||
                          passes_suppression(crystal, frame->samples);
    }
}
