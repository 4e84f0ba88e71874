/* The truth tables, as CSV: see simulate(1). Each function adds one event's rows, and before event
 * 0 the header. Failed writes are left in the file's error flag. */
#pragma once

#include "lib/simulate/apparatus.h"

#include <stdio.h>

void print_true_collisions(FILE *file, long number, const SimulatedEvent *event);

/* These two leave out dead sensors, and particles that crossed no others. */
void print_true_particles(FILE *file, long number, const SimulatedEvent *event,
                          const Sensor *sensors);
void print_true_crossings(FILE *file, long number, const SimulatedEvent *event,
                          const Sensor *sensors);
