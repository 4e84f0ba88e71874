#include "lib/monitor/standard.h"

#include "lib/core/status.h"

static const StandardHistogram of_digis[] = {
    {"module", "Digis by module", "module bins 2048 log counts", NULL},
    {"map", "Pixel occupancy, all modules", "row bins 256 vs col bins 256", NULL},
    {"adc", "Pixel pulse height", "adc bins 256 log counts", NULL},
    {0},
};

static const StandardHistogram of_hits[] = {
    {"module", "Hits by module", "module bins 2048 log counts", NULL},
    {"map", "Hit occupancy, all modules", "local_x vs local_y", NULL},
    {"rz", "Hit occupancy in r-z", "r bins 256 vs z bins 256 log counts", NULL},
    {"xy", "Hit occupancy in x-y", "y bins 256 vs x bins 256 log counts", NULL},
    {"charge", "Cluster charge", "charge", NULL},
    {"size", "Cluster size", "n_pixels from 1 to 32 log counts", NULL},
    {"size", "Cluster size",
     "round(abs(size_y) / 8) from 1 to 20 log counts label \"cluster length\" unit \"pixels\"",
     "cms-pixel"},
    {0},
};

static const StandardHistogram of_tracks[] = {
    {"pt", "Track momentum", "pt log bins 66 from 0.05 to 100 log counts", NULL},
    {"eta", "Track pseudorapidity", "eta", NULL},
    {"phi", "Track azimuth", "phi bins 64 from -pi to pi", NULL},
    {"map", "Track occupancy", "phi bins 32 from -pi to pi vs eta bins 64", NULL},
    {"ip", "Distance from the nearest vertex", "ip log bins 60 from 1e-4 to 10", NULL},
    {"ip_chi2", "Significance of that distance", "ip_chi2 log bins 64 from 0.01 to 1e6", NULL},
    {"tip", "Distance from the beam", "tip from -0.2 to 0.2 log counts", NULL},
    {"zip", "Track origin along the beam", "zip from -25 to 25", NULL},
    {"chi2", "Quality of the track fit", "chi2 / ndof from 0 to 10 label \"track χ² / ndof\"",
     NULL},
    {"hits", "Track length", "size(hits) label \"hits on the track\"", NULL},
    {0},
};

static const StandardHistogram of_vertices[] = {
    {"z", "Vertices along the beam", "z bins 64", NULL},
    {"xy", "Beam spot", "y bins 64 vs x bins 64", NULL},
    {"tracks", "Vertex size", "n_tracks bins 64", NULL},
    {"sum_pt2", "Vertex hardness", "sum_pt2 bins 64", NULL},
    {0},
};

static const StandardHistogram of_secondary_vertices[] = {
    {"flight", "Flight from the primary vertex", "flight_distance log bins 50 from 0.001 to 100",
     NULL},
    {"angle", "Opening of the pairs", "opening_angle bins 64", NULL},
    {"rz", "Where the pairs start", "hypot(x, y) bins 64 label \"decay r\" vs z bins 64 log counts",
     NULL},
    {0},
};

/* For both tables of crystals. */
static const StandardHistogram of_crystals[] = {
    {"barrel", "Occupancy of the barrel",
     "ieta from -85 to 85 bins 171 vs iphi from 1 to 360 bins 360", NULL},
    {"minus", "Occupancy of the endcap at z < 0",
     "iy from 1 to 100 vs ix from 1 to 100 where side < 0", NULL},
    {"plus", "Occupancy of the endcap at z > 0",
     "iy from 1 to 100 vs ix from 1 to 100 where side > 0", NULL},
    {"pedestal", "Pedestal",
     "bits(samples[0], 0, 12) from 150 to 250 log counts label \"first sample\" unit \"ADC "
     "counts\"",
     NULL},
    {"energy", "Crystal energy", "energy log bins 60 from 0.001 to 1000 log counts", NULL},
    {"time", "Crystal time above 1 GeV", "time from -25 to 25 where energy > 1", NULL},
    {0},
};

static const StandardHistogram of_errors[] = {
    {"map", "Errors by source and kind", "kind bins 256 vs source bins 256", NULL},
    {0},
};

static const StandardHistogram of_decisions[] = {
    {"lines", "Trigger lines", "decisions", NULL},
    {0},
};

const StandardSet standard_sets[] = {
    {"digis", "digis", of_digis},
    {"hits", "hits", of_hits},
    {"tracks", "tracks", of_tracks},
    {"vertices", "vertices", of_vertices},
    {"secondary_vertices", "secondary vertices", of_secondary_vertices},
    {"ecal_digis", "crystals read out", of_crystals},
    {"ecal_hits", "crystal hits", of_crystals},
    {"errors", "errors", of_errors},
    {"decisions", NULL, of_decisions},
};

const int standard_set_count = COUNT_OF(standard_sets);
