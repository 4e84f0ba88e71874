#include "lib/simulate/truth.h"

void print_true_collisions(FILE *file, long number, const SimulatedEvent *event) {
    if (number == 0)
        fputs("event,collision,x,y,z\n", file);
    for (size_t i = 0; i < event->collisions.count; i++) {
        Vector point = event->collisions.items[i];
        fprintf(file, "%ld,%zu,%.5f,%.5f,%.5f\n", number, i, point.x, point.y, point.z);
    }
}

static void print_particle(FILE *file, const Particle *particle) {
    Vector momentum = particle->momentum, origin = particle->position;
    double pt = transverse(momentum);
    fprintf(file, "%d,%d,%d,%.6g,%.5f,%.5f,%.5f,%.5f,%.5f", particle->collision,
            particle->sign * particle->species->pdg, charge_of(particle), pt,
            asinh(momentum.z / pt), atan2(momentum.y, momentum.x), origin.x, origin.y, origin.z);
}

void print_true_particles(FILE *file, long number, const SimulatedEvent *event,
                          const Sensor *sensors) {
    if (number == 0)
        fputs("event,particle,collision,pdg,charge,pt,eta,phi,vx,vy,vz,layers\n", file);
    const Crossing *crossings = event->crossings.items;
    for (size_t particle = 0, i = 0; particle < event->particles.count; particle++) {
        uint64_t layers = 0;
        for (; i < event->crossings.count && crossings[i].particle == particle; i++)
            if (!sensors[crossings[i].sensor].dead)
                layers |= UINT64_C(1) << sensors[crossings[i].sensor].layer;
        if (!layers)
            continue;
        fprintf(file, "%ld,%zu,", number, particle);
        print_particle(file, &event->particles.items[particle]);
        fprintf(file, ",%d\n", __builtin_popcountll(layers));
    }
}

void print_true_crossings(FILE *file, long number, const SimulatedEvent *event,
                          const Sensor *sensors) {
    if (number == 0)
        fputs("event,particle,module,local_x,local_y\n", file);
    for (size_t i = 0; i < event->crossings.count; i++) {
        const Crossing *crossing = &event->crossings.items[i];
        if (!sensors[crossing->sensor].dead)
            fprintf(file, "%ld,%zu,%d,%.5f,%.5f\n", number, crossing->particle, crossing->sensor,
                    crossing->x, crossing->y);
    }
}
