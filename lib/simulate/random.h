/* Random numbers. C leaves the order of arguments and operands open, so draw once per statement:
 * otherwise two compilers would simulate different events. */
#pragma once

#include "lib/simulate/vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* Each use has its own sequence, so that changing one leaves the others alone. */
typedef enum { FOR_COLLISIONS, FOR_TRANSPORT, FOR_READOUT, FOR_GAINS, FOR_DEAD_MODULES } RandomUse;

Random random_sequence(uint64_t seed, RandomUse use, uint64_t event);

/* Between 0 and 1, and never either. */
double random_uniform(Random *random);
double random_between(Random *random, double least, double most);
int random_below(Random *random, int limit);
bool random_chance(Random *random, double probability);
double random_gaussian(Random *random, double sigma);
double random_exponential(Random *random, double mean);
/* The sum of `terms` exponentials of mean 1. */
double random_gamma(Random *random, int terms);
int random_poisson(Random *random, double mean);

/* A unit vector, isotropic. */
Vector random_direction(Random *random);

/* `vector` turned by a Gaussian angle of width `sigma` in each of two planes. */
Vector random_deflection(Random *random, Vector vector, double sigma);
