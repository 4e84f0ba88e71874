/* The energy that an event and the crossings around it leave in the ECAL's crystals. */
#pragma once

#include "lib/simulate/ecal_detector.h"

#include <stdio.h>

typedef struct {
    double gev[PULSES]; /* from each crossing */
    double spike_gev;   /* straight into the photodetector */
} Deposit;

typedef struct {
    double pile_up, spikes; /* means */
    long showers;
} EcalActivity;

/* Fills a deposit for each crystal, and lists the hard showers and the spikes in `truth`. */
void deposit_energy(Deposit *deposits, const EcalDetector *detector, const EcalActivity *activity,
                    Random *random, long event, FILE *truth);
