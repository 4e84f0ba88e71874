/* The ECAL's electronics: from deposits to frames, trigger primitives and what is read out. */
#pragma once

#include "lib/simulate/ecal_showers.h"

typedef struct {
    uint16_t samples[FRAME_SAMPLES];
    bool read_out;
    double delay_ns; /* of the pulse that is in time */
} SimulatedFrame;

typedef struct {
    uint32_t orbit;
    SimulatedFrame frames[ECAL_CRYSTALS];
    /* These count from 1. */
    bool read_in_full[DCCS + 1][DCC_TOWERS + 1];
    double trigger_gev[TCCS + 1][DCC_TOWERS + 1];
    bool has_spike[TCCS + 1][DCC_TOWERS + 1];
} EcalReadout;

void read_out_ecal(EcalReadout *readout, const EcalDetector *detector, const Deposit *deposits,
                   bool everything, long event, Random *random);
