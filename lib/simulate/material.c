#include "lib/simulate/material.h"

#include "lib/simulate/collisions.h"

static const double HIGHLAND_SCALE = 0.0136; /* GeV */
static const double HIGHLAND_LOG_FACTOR = 0.038;
static const double HARD_SCATTER_SHARE = 0.02, HARD_SCATTER_WIDENING = 3;

/* GeV per radiation length at minimum ionisation, for a mix of silicon, carbon and copper. */
static const double IONISATION_LOSS = 0.04;
static const double LEAST_RADIATED_SHARE = 0.01;
static const double CONVERSIONS_PER_RADIATION_LENGTH = 7.0 / 9;
static const double LEAST_RECOIL = 0.15, MOST_RECOIL = 0.6; /* GeV, of a knocked-out proton */

static void scatter(Particle *particle, double radiation_lengths, Random *random) {
    double beta = beta_of(particle);
    double angle = HIGHLAND_SCALE / (beta * magnitude(particle->momentum)) *
                   sqrt(radiation_lengths) *
                   (1 + HIGHLAND_LOG_FACTOR * log(radiation_lengths / (beta * beta)));
    if (random_chance(random, HARD_SCATTER_SHARE))
        angle *= HARD_SCATTER_WIDENING;
    particle->momentum = random_deflection(random, particle->momentum, angle);
}

static void ionise(Particle *particle, double radiation_lengths) {
    double beta = beta_of(particle), mass = particle->species->mass;
    double energy = energy_of(particle) - IONISATION_LOSS * radiation_lengths / (beta * beta);
    double momentum = energy > mass ? sqrt(energy * energy - mass * mass) : 0;
    particle->momentum = scaled(unit(particle->momentum), momentum);
}

/* Bremsstrahlung as dy/y per radiation length, y being the photon's share of the energy. */
static Status radiate(SimulatedEvent *event, Particle *electron, double radiation_lengths,
                      Random *random) {
    if (!random_chance(random, -radiation_lengths * log(LEAST_RADIATED_SHARE)))
        return STATUS_OK;
    Vector photon = scaled(electron->momentum, pow(LEAST_RADIATED_SHARE, random_uniform(random)));
    electron->momentum = minus(electron->momentum, photon);
    return add_particle(event, electron, PHOTON, photon);
}

static Status convert(SimulatedEvent *event, Particle *photon, Random *random) {
    Vector electron = scaled(photon->momentum, random_uniform(random));
    Vector positron = minus(photon->momentum, electron);
    photon->momentum = (Vector){0};
    TRY(add_particle(event, photon, ELECTRON, electron));
    return add_particle(event, photon, -ELECTRON, positron);
}

static Status hit_nucleus(SimulatedEvent *event, Particle *hadron, Random *random) {
    TRY(add_hadron_spray(event, hadron, hadron->momentum, random));
    hadron->momentum = (Vector){0};
    double recoil = random_between(random, LEAST_RECOIL, MOST_RECOIL);
    return add_particle(event, hadron, PROTON, scaled(random_direction(random), recoil));
}

Status cross_material(SimulatedEvent *event, Particle *particle, Material sheet, double obliquity,
                      Random *random) {
    double radiation_lengths = obliquity * sheet.radiation_lengths;
    if (particle->species->hadron && random_chance(random, obliquity * sheet.interaction_lengths))
        return hit_nucleus(event, particle, random);
    if (particle->species == species_of(PHOTON) &&
        random_chance(random, CONVERSIONS_PER_RADIATION_LENGTH * radiation_lengths))
        return convert(event, particle, random);
    if (particle->species == species_of(ELECTRON))
        TRY(radiate(event, particle, radiation_lengths, random));
    if (charge_of(particle)) {
        scatter(particle, radiation_lengths, random);
        ionise(particle, radiation_lengths);
    }
    return STATUS_OK;
}
