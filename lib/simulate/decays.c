#include "lib/simulate/decays.h"

double draw_decay_length(const Particle *particle, Random *random) {
    const Species *species = particle->species;
    if (!species->daughters[0])
        return INFINITY;
    double beta_gamma = magnitude(particle->momentum) / species->mass;
    return random_exponential(random, beta_gamma * species->c_tau);
}

/* The momentum of the first of two bodies into which a moving system splits isotropically. */
static Vector two_body_momentum(Vector momentum, double mass, double first_mass, double second_mass,
                                Random *random) {
    double rest_energy =
        (mass * mass + first_mass * first_mass - second_mass * second_mass) / (2 * mass);
    double rest_momentum = sqrt(fmax(0, rest_energy * rest_energy - first_mass * first_mass));
    Vector at_rest = scaled(random_direction(random), rest_momentum);
    double energy = sqrt(dot(momentum, momentum) + mass * mass);
    double boost = (dot(at_rest, momentum) / (energy + mass) + rest_energy) / mass;
    return plus_scaled(at_rest, momentum, boost);
}

/* Daughters leave one at a time, and each takes about its share of the energy to spare. */
Status add_decay_products(SimulatedEvent *event, const Particle *parent, Random *random) {
    const int *daughters = parent->species->daughters;
    int count = 0;
    double least_mass = 0;
    while (count < MAX_DAUGHTERS && daughters[count])
        least_mass += species_of(daughters[count++])->mass;

    Vector momentum = parent->momentum;
    double mass = parent->species->mass;
    for (int i = 0; i < count - 1; i++) {
        double daughter_mass = species_of(daughters[i])->mass;
        double spare = mass - least_mass;
        int later_splits = count - 2 - i;
        double share_left = later_splits ? pow(random_uniform(random), 1.0 / later_splits) : 0;
        least_mass -= daughter_mass;
        double mass_left = least_mass + share_left * spare;
        Vector taken = two_body_momentum(momentum, mass, daughter_mass, mass_left, random);
        TRY(add_particle(event, parent, parent->sign * daughters[i], taken));
        momentum = minus(momentum, taken);
        mass = mass_left;
    }
    return add_particle(event, parent, parent->sign * daughters[count - 1], momentum);
}
