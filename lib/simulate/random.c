#include "lib/simulate/random.h"

/* The SplitMix64 generator: a counter, scrambled. */
static uint64_t next_bits(Random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

Random random_sequence(uint64_t seed, RandomUse use, uint64_t event) {
    Random of_seed = {seed};
    Random of_use = {next_bits(&of_seed) + use};
    Random of_event = {next_bits(&of_use) + event};
    return (Random){next_bits(&of_event)};
}

double random_uniform(Random *random) {
    return ((double)(next_bits(random) >> 12) + 0.5) * 0x1p-52;
}

double random_between(Random *random, double least, double most) {
    return least + (most - least) * random_uniform(random);
}

int random_below(Random *random, int limit) {
    return (int)(next_bits(random) % (uint64_t)limit);
}

bool random_chance(Random *random, double probability) {
    return random_uniform(random) < probability;
}

double random_exponential(Random *random, double mean) {
    return -mean * log(random_uniform(random));
}

/* The distance from the centre of a two-dimensional Gaussian. */
static double random_rayleigh(Random *random, double sigma) {
    return sigma * sqrt(random_exponential(random, 2));
}

double random_gaussian(Random *random, double sigma) {
    double radius = random_rayleigh(random, sigma);
    return radius * sin(random_between(random, -M_PI_2, M_PI_2));
}

double random_gamma(Random *random, int terms) {
    double product = 1;
    for (int i = 0; i < terms; i++)
        product *= random_uniform(random);
    return -log(product);
}

/* Counts arrivals, which holds for any mean; callers then do work for each one anyway. */
int random_poisson(Random *random, double mean) {
    int count = 0;
    while ((mean -= random_exponential(random, 1)) > 0)
        count++;
    return count;
}

Vector random_direction(Random *random) {
    double z = random_between(random, -1, 1);
    double phi = random_between(random, -M_PI, M_PI);
    double radius = sqrt(1 - z * z);
    return (Vector){radius * cos(phi), radius * sin(phi), z};
}

Vector random_deflection(Random *random, Vector vector, double sigma) {
    Vector sideways = unit(cross(vector, random_direction(random)));
    return turned_towards(vector, sideways, random_rayleigh(random, sigma));
}
