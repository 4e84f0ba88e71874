#include "lib/simulate/species.h"

#include <stdlib.h>

/* The B and D modes stand for the average ones: five charged particles from two vertices. */
static const Species species[] = {
    [PHOTON] = {.pdg = 22},
    [ELECTRON] = {.pdg = 11, .charge = -1, .mass = 0.000511},
    [MUON] = {.pdg = 13, .charge = -1, .mass = 0.10566},
    [NEUTRINO] = {.pdg = 14},
    [PION] = {211, 1, 0.13957, true, 780.4, {-MUON, NEUTRINO}},
    [NEUTRAL_PION] = {111, 0, 0.13498, true, 2.5e-6, {PHOTON, PHOTON}},
    [KAON] = {321, 1, 0.49368, true, 371.1, {-MUON, NEUTRINO}},
    [K_SHORT] = {310, 0, 0.49761, true, 2.684, {PION, -PION}},
    [PROTON] = {.pdg = 2212, .charge = 1, .mass = 0.93827, .hadron = true},
    [NEUTRON] = {.pdg = 2112, .mass = 0.93957, .hadron = true},
    [LAMBDA] = {3122, 0, 1.11568, true, 7.85, {PROTON, -PION}},
    [D_MESON] = {421, 0, 1.8648, true, 0.0123, {-KAON, PION, NEUTRAL_PION}},
    [B_MESON] = {521, 1, 5.2793, true, 0.0491, {-D_MESON, PION, PION, -PION, NEUTRAL_PION}},
};

const Species *species_of(int kind) {
    return &species[abs(kind)];
}
