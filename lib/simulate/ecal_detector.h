/* A nominal ECAL: CMS's barrel, endcaps of our own layout with as many crystals, and what is true
 * of each crystal. */
#pragma once

#include "kernels/cms/ecal_layout.h"
#include "lib/core/status.h"
#include "lib/simulate/random.h"

enum {
    ENDCAP_CRYSTALS = 7324,
    ECAL_CRYSTALS = 2 * (BARREL_RINGS * BARREL_COLUMNS + ENDCAP_CRYSTALS)
};

/* Each surface is a grid of crystals: along eta and phi in the barrel, x and y in an endcap. */
typedef enum { BARREL_SURFACE, BACKWARD_SURFACE, FORWARD_SURFACE, SURFACES } Surface;

/* In crystals, from the grid's corner. */
typedef struct {
    Surface surface;
    double along, across;
} Spot;

enum { CRYSTAL_IS_NOISY = 3, CRYSTAL_IS_DEAD = 11, TOWER_IS_DEAD = 13 }; /* CMS's status codes */

#define FILL_SECONDS 7200.0 /* over which the crystals darken */

typedef struct {
    int detid, part;
    Spot centre;
    double eta;
    int dcc, tower, strip, place, tcc, trigger_tower; /* all from 1 */
    int status;
    double pedestal[GAINS], noise[GAINS], gain_ratio[GAINS - 1], intercalibration;
    double earliness_ns, width; /* of its pulses; the width is relative to its part's */
    double laser_response[3];   /* at the fill's start, middle and end */
} SimulatedCrystal;

typedef struct {
    double alpha, beta; /* the pulse is (y exp(1 - y))^alpha, with y = 1 + t / (alpha beta) */
    double gev_per_count, laser_alpha;
    double noise_counts[GAINS];
    double common_noise,
        noise_memory; /* the share of all samples, and the rest's decay per clock */
} PartModel;

extern const PartModel part_models[ECAL_PARTS];

#define PULSE_JITTER_NS 0.3
#define PRIMITIVE_STEP_GEV 0.5

typedef struct {
    double dead_fraction, laser_drift;
    bool crystal_shapes;
} EcalFaults;

typedef struct {
    SimulatedCrystal crystals[ECAL_CRYSTALS];                 /* in the order of the readout */
    int32_t grid[SURFACES][2 * BARREL_RINGS][BARREL_COLUMNS]; /* a crystal's index plus one */
    EcalFaults faults;
} EcalDetector;

/* The detector starts zeroed. */
void build_ecal_detector(EcalDetector *detector, EcalFaults faults, uint64_t seed);

/* A crystal's index, or -1 where there is none. */
int crystal_at(const EcalDetector *detector, Spot spot);

Spot spot_towards(double eta, double phi);

/* The pulse at `clocks` from its peak, which is 1. */
double pulse_shape(int part, double width, double clocks);

/* The share of its light that a crystal still gives at that time. */
double transparency(const SimulatedCrystal *crystal, double seconds);

/* Near the beam, a trigger tower spans two primitives, each with half its energy. */
bool is_split_tower(const SimulatedCrystal *crystal);
