/* Follows particles through an apparatus. */
#pragma once

#include "lib/simulate/apparatus.h"

/* Adds the crossings of the event's particles, and of the secondaries that they make. */
MUST_USE Status transport_particles(SimulatedEvent *event, const Apparatus *apparatus,
                                    Random *random);
