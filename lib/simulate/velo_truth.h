/* The truth of a simulated VELO event, in the files that LHCb's checkers read. Those are in mm and
 * MeV. */
#pragma once

#include "lib/simulate/velo_readout.h"

#include <stdio.h>

typedef struct {
    size_t particle, cluster;
} TrueHit;

/* Free `hits.items` when done. */
typedef struct {
    const VeloDetector *detector;
    const SimulatedEvent *event;
    const VeloReadout *readout;
    LIST_OF(TrueHit) hits; /* by particle, then by sensor */
} VeloTruth;

/* Must come before the others, for each event. */
MUST_USE Status collect_true_hits(VeloTruth *truth);

void write_true_tracks(FILE *file, const VeloTruth *truth);
void write_true_vertices(FILE *file, const VeloTruth *truth);

/* The clusters as space points, with the particles that left three or more. */
void print_json_event(FILE *file, const VeloTruth *truth);
