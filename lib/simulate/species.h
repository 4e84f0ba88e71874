/* The kinds of particle that the simulation knows. */
#pragma once

#include <stdbool.h>

/* From 1, so that a negative kind can name the antiparticle. */
enum {
    PHOTON = 1,
    ELECTRON,
    MUON,
    NEUTRINO,
    PION,
    NEUTRAL_PION,
    KAON,
    K_SHORT,
    PROTON,
    NEUTRON,
    LAMBDA,
    D_MESON,
    B_MESON,
};

enum { MAX_DAUGHTERS = 5 };

typedef struct {
    int pdg, charge;
    double mass;
    bool hadron;
    double c_tau;                 /* cm */
    int daughters[MAX_DAUGHTERS]; /* of its one decay mode, then 0; none if it is stable */
} Species;

const Species *species_of(int kind);
