/* What a thin sheet of matter does to a particle. */
#pragma once

#include "lib/simulate/event.h"
#include "lib/simulate/random.h"

/* The thickness of a sheet, seen head on. */
typedef struct {
    double radiation_lengths, interaction_lengths;
} Material;

/* Scatters and slows the particle, and adds any secondaries to the event. The path is `obliquity`
 * times the thickness. A particle that stops or is destroyed is left with no momentum. */
MUST_USE Status cross_material(SimulatedEvent *event, Particle *particle, Material sheet,
                               double obliquity, Random *random);
