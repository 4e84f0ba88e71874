#include "lib/expression/quantities.h"

#include <string.h>

#define STORED(table, column, label, unit, traits) \
    { table, column, label, unit, traits, NULL, NULL }

/* The fields of a CMS DetId. Those of the barrel are unknown in the endcaps, and conversely. */
#define IN_BARREL "bits(detid, 25, 3) == 1"
#define CRYSTAL_FIELD(table, column, label, formula) \
    { table, column, label, "", 0, formula, "detid" }
#define CRYSTAL_FIELDS(table)                                                                      \
    CRYSTAL_FIELD(table, "barrel", "in the barrel", IN_BARREL),                                    \
        CRYSTAL_FIELD(table, "side", "side", "2 * bits(detid, if(" IN_BARREL ", 16, 14), 1) - 1"), \
        CRYSTAL_FIELD(table, "ieta", "crystal iη",                                                 \
                      "if(" IN_BARREL ", bits(detid, 9, 7) * (2 * bits(detid, 16, 1) - 1))"),      \
        CRYSTAL_FIELD(table, "iphi", "crystal iφ", "if(" IN_BARREL ", bits(detid, 0, 9))"),        \
        CRYSTAL_FIELD(table, "ix", "crystal ix", "if(!" IN_BARREL ", bits(detid, 7, 7))"),         \
        CRYSTAL_FIELD(table, "iy", "crystal iy", "if(!" IN_BARREL ", bits(detid, 0, 7))")

static const Quantity quantities[] = {
    STORED("digis", "module", "module", "", 0),
    STORED("digis", "row", "pixel row", "", 0),
    STORED("digis", "col", "pixel column", "", 0),
    STORED("digis", "adc", "pulse height", "ADC counts", 0),
    STORED("digis", "hit", "row in hits", "", ONLY_IF_KEPT),

    STORED("hits", "module", "module", "", 0),
    STORED("hits", "local_x", "local x", "cm", 0),
    STORED("hits", "local_y", "local y", "cm", 0),
    STORED("hits", "charge", "cluster charge", "electrons", IS_SPECTRUM),
    STORED("hits", "n_pixels", "pixels in the cluster", "", 0),
    STORED("hits", "x", "hit x", "cm", ONLY_IF_KEPT),
    STORED("hits", "y", "hit y", "cm", ONLY_IF_KEPT),
    STORED("hits", "z", "hit z", "cm", ONLY_IF_KEPT),
    STORED("hits", "var_x", "variance of local x", "cm²", ONLY_IF_KEPT | IS_SPECTRUM),
    STORED("hits", "var_y", "variance of local y", "cm²", ONLY_IF_KEPT | IS_SPECTRUM),
    {"hits", "r", "hit r", "cm", ONLY_IF_KEPT, "hypot(x, y)", "x"},
    {"hits", "phi", "hit φ", "rad", ONLY_IF_KEPT, "atan2(y, x)", "x"},

    STORED("tracks", "charge", "track charge", "e", 0),
    STORED("tracks", "pt", "track pT", "GeV", IS_SPECTRUM),
    STORED("tracks", "eta", "track η", "", 0),
    STORED("tracks", "phi", "track φ", "rad", 0),
    STORED("tracks", "tip", "transverse impact parameter", "cm", 0),
    STORED("tracks", "zip", "track z at the beam", "cm", 0),
    STORED("tracks", "chi2", "track χ²", "", IS_SPECTRUM),
    STORED("tracks", "score", "track score", "", 0),
    STORED("tracks", "x", "track x at the beam", "cm", 0),
    STORED("tracks", "y", "track y at the beam", "cm", 0),
    STORED("tracks", "tx", "slope dx/dz", "", 0),
    STORED("tracks", "ty", "slope dy/dz", "", 0),
    STORED("tracks", "ip", "impact parameter", "cm", IS_SPECTRUM),
    STORED("tracks", "ip_chi2", "χ² of the impact parameter", "", IS_SPECTRUM),
    {"tracks", "p", "track momentum", "GeV", IS_SPECTRUM, "pt * cosh(eta)", "pt"},

    STORED("vertices", "x", "vertex x", "cm", 0),
    STORED("vertices", "y", "vertex y", "cm", 0),
    STORED("vertices", "z", "vertex z", "cm", 0),
    STORED("vertices", "var_x", "variance of vertex x", "cm²", IS_SPECTRUM),
    STORED("vertices", "var_y", "variance of vertex y", "cm²", IS_SPECTRUM),
    STORED("vertices", "var_z", "variance of vertex z", "cm²", IS_SPECTRUM),
    STORED("vertices", "chi2", "vertex χ²", "", IS_SPECTRUM),
    STORED("vertices", "n_tracks", "tracks in the vertex", "", 0),
    STORED("vertices", "sum_pt2", "vertex Σ pT²", "GeV²", IS_SPECTRUM),

    STORED("secondary_vertices", "x", "decay x", "cm", 0),
    STORED("secondary_vertices", "y", "decay y", "cm", 0),
    STORED("secondary_vertices", "z", "decay z", "cm", 0),
    STORED("secondary_vertices", "var_z", "variance of decay z", "cm²", IS_SPECTRUM),
    STORED("secondary_vertices", "doca", "distance between the tracks", "cm", 0),
    STORED("secondary_vertices", "opening_angle", "opening angle", "rad", 0),
    STORED("secondary_vertices", "flight_distance", "flight distance", "cm", IS_SPECTRUM),
    STORED("secondary_vertices", "flight_chi2", "χ² of the flight", "", IS_SPECTRUM),
    STORED("secondary_vertices", "pointing", "pointing angle", "rad", 0),

    CRYSTAL_FIELDS("ecal_digis"),
    CRYSTAL_FIELDS("ecal_hits"),
    STORED("ecal_hits", "energy", "crystal energy", "GeV", IS_SPECTRUM),
    STORED("ecal_hits", "time", "crystal time", "ns", 0),
    STORED("ecal_hits", "amplitude", "amplitude", "ADC counts", ONLY_IF_KEPT | IS_SPECTRUM),
    STORED("ecal_hits", "out_of_time", "amplitude", "ADC counts", ONLY_IF_KEPT | IS_SPECTRUM),
    STORED("ecal_hits", "chi2", "pulse χ²", "", ONLY_IF_KEPT | IS_SPECTRUM),
    STORED("ecal_hits", "fit_flags", "fit flags", "", ONLY_IF_KEPT),
    STORED("ecal_hits", "jitter_error", "error of the jitter", "clocks", ONLY_IF_KEPT),
    STORED("ecal_hits", "jitter", "jitter", "clocks", ONLY_IF_KEPT),

    STORED("errors", "source", "source of the error", "", 0),
    STORED("errors", "offset", "offset", "bytes", 0),
    STORED("errors", "kind", "kind of error", "", 0),
};

const Quantity *find_quantity(const char *table, Token column) {
    if (strcmp(table, "candidates") == 0) /* they are tracks to be */
        table = "tracks";
    for (int i = 0; i < COUNT_OF(quantities); i++)
        if (token_is(column, quantities[i].column) && strcmp(table, quantities[i].table) == 0)
            return &quantities[i];
    return NULL;
}
