/* Decays in flight. */
#pragma once

#include "lib/simulate/event.h"
#include "lib/simulate/random.h"

/* How far the particle will fly before it decays; infinite if it is stable. */
double draw_decay_length(const Particle *particle, Random *random);

/* Adds the daughters, which conserve energy and momentum. */
MUST_USE Status add_decay_products(SimulatedEvent *event, const Particle *parent, Random *random);
