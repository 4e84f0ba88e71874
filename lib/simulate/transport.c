/* A particle moves along its helix in short steps, and meets a surface where its height above that
 * surface changes sign. Nothing assumes an order of layers, so overlaps and loopers need no care.
 */
#include "lib/simulate/transport.h"

#include "lib/simulate/decays.h"

static const double BENDING = 0.00299792458;   /* GeV per tesla and cm of radius */
static const double LEAST_MOMENTUM = 0.005;    /* GeV */
static const double LONGEST_FLIGHT = 400;      /* cm; later hits miss the bunch crossing */
static const double LARGEST_TURN = 0.4;        /* rad in a step, lest it cross a surface twice */
static const double LARGEST_OBLIQUITY = 30;    /* a grazing particle soon leaves by the edge */
static const double HEIGHT_TOLERANCE = 1e-7;   /* cm */
static const double LARGEST_CHORD_ERROR = 0.3; /* cm between the helix's and its chord's crossing */
enum { MAX_REFINEMENTS = 20 };

/* Surfaces other than the sensors, which count from 0. */
enum { BEAM_PIPE = -1, NO_SURFACE = -2 };

typedef struct {
    Vector position, direction;
    double turn_rate; /* rad per cm of path, anticlockwise seen from +z */
} Helix;

typedef struct {
    double length;
    Helix end;
    int surface; /* on which it ends */
} Step;

static Helix advanced(const Helix *start, double length) {
    Vector along = start->direction;
    double half_turn = start->turn_rate * length / 2;
    if (half_turn == 0)
        return (Helix){plus_scaled(start->position, along, length), along, start->turn_rate};
    double sine = sin(half_turn), cosine = cos(half_turn);
    Vector midway = {along.x * cosine - along.y * sine, along.y * cosine + along.x * sine, along.z};
    Vector final = {midway.x * cosine - midway.y * sine, midway.y * cosine + midway.x * sine,
                    along.z};
    double chord_over_arc = sine / half_turn;
    Vector chord = {midway.x * chord_over_arc, midway.y * chord_over_arc, along.z};
    return (Helix){plus_scaled(start->position, chord, length), final, start->turn_rate};
}

static inline double height_above(const Apparatus *apparatus, int surface, Vector point) {
    if (surface == BEAM_PIPE)
        return transverse(point) - apparatus->pipe_radius;
    const Sensor *sensor = &apparatus->sensors[surface];
    return dot(minus(point, sensor->centre), sensor->normal);
}

static bool within_edges(const Apparatus *apparatus, int surface, Vector point, double margin) {
    if (surface == BEAM_PIPE)
        return true;
    const Sensor *sensor = &apparatus->sensors[surface];
    Vector local = point_on_sensor(sensor, point);
    return fabs(local.x) < sensor->half_x + margin && fabs(local.y) < sensor->half_y + margin;
}

/* The part of a step that ends on a surface which it straddles, by the method of false position. */
static Step step_onto(const Apparatus *apparatus, int surface, const Helix *start, Step step) {
    double length[2] = {0, step.length};
    double height[2] = {height_above(apparatus, surface, start->position),
                        height_above(apparatus, surface, step.end.position)};
    step.surface = surface;
    for (int i = 0; i < MAX_REFINEMENTS; i++) {
        step.length = length[0] + (length[1] - length[0]) * height[0] / (height[0] - height[1]);
        step.end = advanced(start, step.length);
        double miss = height_above(apparatus, surface, step.end.position);
        if (fabs(miss) < HEIGHT_TOLERANCE)
            break;
        int side = miss * height[0] < 0;
        length[side] = step.length;
        height[side] = miss;
    }
    return step;
}

static inline void stop_at_surface(const Apparatus *apparatus, int surface, const Helix *start,
                                   Step *step) {
    double before = height_above(apparatus, surface, start->position);
    double after = height_above(apparatus, surface, step->end.position);
    /* A particle that has just crossed a surface, or was born in it, does not meet it again. */
    if (before * after >= 0 || fabs(before) < HEIGHT_TOLERANCE)
        return;
    Vector chord = minus(step->end.position, start->position);
    Vector roughly = plus_scaled(start->position, chord, before / (before - after));
    if (!within_edges(apparatus, surface, roughly, LARGEST_CHORD_ERROR))
        return;
    Step shorter = step_onto(apparatus, surface, start, *step);
    if (within_edges(apparatus, surface, shorter.end.position, 0))
        *step = shorter;
}

static Step next_step(const Apparatus *apparatus, const Helix *start, double longest) {
    Step step = {.length = fmin(longest, 2 * SENSOR_SEARCH_RADIUS), .surface = NO_SURFACE};
    if (fabs(start->turn_rate) * step.length > LARGEST_TURN)
        step.length = LARGEST_TURN / fabs(start->turn_rate);
    step.end = advanced(start, step.length);
    Vector middle = scaled(plus_scaled(start->position, step.end.position, 1), 0.5);
    const SensorList *near = sensors_near(apparatus, middle);
    stop_at_surface(apparatus, BEAM_PIPE, start, &step);
    for (size_t i = 0; i < near->count; i++)
        stop_at_surface(apparatus, near->items[i], start, &step);
    return step;
}

static bool inside(const Apparatus *apparatus, Vector point) {
    return transverse(point) < apparatus->radius && fabs(point.z) < apparatus->half_length;
}

/* Moves the particle to the next surface, unless it escapes or runs out of `range` first. */
static int fly(const Apparatus *apparatus, Particle *particle, double *range) {
    double momentum = magnitude(particle->momentum);
    double turn_rate = -charge_of(particle) * BENDING * apparatus->field / momentum;
    Step step = {.end = {particle->position, unit(particle->momentum), turn_rate},
                 .surface = NO_SURFACE};
    while (step.surface == NO_SURFACE && *range > 0 && inside(apparatus, step.end.position)) {
        step = next_step(apparatus, &step.end, *range);
        *range -= step.length;
    }
    particle->position = step.end.position;
    particle->momentum = scaled(step.end.direction, momentum);
    return step.surface;
}

static double obliquity(double cosine) {
    return 1 / fmax(fabs(cosine), 1 / LARGEST_OBLIQUITY);
}

static Status cross_pipe(SimulatedEvent *event, const Apparatus *apparatus, Particle *particle,
                         Random *random) {
    Vector outward = unit((Vector){particle->position.x, particle->position.y, 0});
    double cosine = dot(unit(particle->momentum), outward);
    return cross_material(event, particle, apparatus->pipe, obliquity(cosine), random);
}

static Status cross_sensor(SimulatedEvent *event, const Apparatus *apparatus, Particle *particle,
                           Crossing crossing, Random *random) {
    const Sensor *sensor = &apparatus->sensors[crossing.sensor];
    Vector point = point_on_sensor(sensor, particle->position);
    crossing.x = point.x;
    crossing.y = point.y;
    crossing.direction = direction_on_sensor(sensor, unit(particle->momentum));
    crossing.beta = beta_of(particle);
    if (charge_of(particle) && random_chance(random, sensor->efficiency))
        TRY(APPEND(event->crossings, crossing));
    return cross_material(event, particle, sensor->material, obliquity(crossing.direction.z),
                          random);
}

static Status follow(SimulatedEvent *event, const Apparatus *apparatus, size_t number,
                     Random *random) {
    Particle particle = event->particles.items[number];
    double decay_length = draw_decay_length(&particle, random);
    double range = fmin(decay_length, LONGEST_FLIGHT);
    while (magnitude(particle.momentum) > LEAST_MOMENTUM) {
        int surface = fly(apparatus, &particle, &range);
        if (surface == NO_SURFACE) {
            bool decays = range <= 0 && decay_length < LONGEST_FLIGHT;
            return decays ? add_decay_products(event, &particle, random) : STATUS_OK;
        }
        Crossing crossing = {.particle = number, .sensor = surface};
        TRY(surface == BEAM_PIPE ? cross_pipe(event, apparatus, &particle, random)
                                 : cross_sensor(event, apparatus, &particle, crossing, random));
    }
    return STATUS_OK;
}

Status transport_particles(SimulatedEvent *event, const Apparatus *apparatus, Random *random) {
    for (size_t number = 0; number < event->particles.count; number++)
        TRY(follow(event, apparatus, number, random));
    return STATUS_OK;
}
