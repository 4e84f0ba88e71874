/* A tracker as particles meet it: a beam pipe and flat sensors in a uniform field along z. */
#pragma once

#include "lib/simulate/material.h"

/* A rectangle, which carries its share of the supports and cables. */
typedef struct {
    Vector centre, x_axis, y_axis, normal; /* the axes are right-handed */
    double half_x, half_y;
    Material material;
    double efficiency; /* the chance that it is not busy when a particle comes */
    int layer;         /* 0 to 63 */
    bool dead;         /* it may send data, but the conditions say to ignore them */
} Sensor;

typedef LIST_OF(int) SensorList;

typedef struct {
    double field;
    double pipe_radius;
    Material pipe;
    double radius, half_length; /* particles that leave this cylinder are lost */
    const Sensor *sensors;
    int sensor_count;

    /* A grid of cubes that fills the cylinder, each with the sensors in or near it. */
    SensorList *cells;
    int cells_across, cells_along;
} Apparatus;

#define SENSOR_SEARCH_RADIUS 1.5 /* cm */

/* Builds the grid, once the other members are set. */
MUST_USE Status apparatus_index(Apparatus *apparatus);
void apparatus_close(Apparatus *apparatus);

/* Includes every sensor that comes within SENSOR_SEARCH_RADIUS of the point. */
const SensorList *sensors_near(const Apparatus *apparatus, Vector point);

static inline Vector direction_on_sensor(const Sensor *sensor, Vector direction) {
    return (Vector){dot(direction, sensor->x_axis), dot(direction, sensor->y_axis),
                    dot(direction, sensor->normal)};
}

static inline Vector point_on_sensor(const Sensor *sensor, Vector point) {
    return direction_on_sensor(sensor, minus(point, sensor->centre));
}
