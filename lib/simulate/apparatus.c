#include "lib/simulate/apparatus.h"

#include <stdlib.h>

static const double CELL_SIZE = 2; /* cm */

typedef struct {
    int x, y, z;
} Cell;

static int cell_along(double coordinate, int cells) {
    int cell = (int)(coordinate / CELL_SIZE + cells / 2.0);
    return cell < 0 ? 0 : cell < cells ? cell : cells - 1;
}

static Cell cell_at(const Apparatus *apparatus, Vector point) {
    return (Cell){cell_along(point.x, apparatus->cells_across),
                  cell_along(point.y, apparatus->cells_across),
                  cell_along(point.z, apparatus->cells_along)};
}

static SensorList *sensors_of(const Apparatus *apparatus, Cell cell) {
    int across = apparatus->cells_across;
    return &apparatus->cells[(cell.z * across + cell.y) * across + cell.x];
}

static int cell_count(const Apparatus *apparatus) {
    return apparatus->cells_across * apparatus->cells_across * apparatus->cells_along;
}

/* How far from its centre a sensor may be found, along a global axis. */
static double reach(const Sensor *sensor, Vector axis) {
    Vector local = direction_on_sensor(sensor, axis);
    return fabs(local.x) * sensor->half_x + fabs(local.y) * sensor->half_y + SENSOR_SEARCH_RADIUS;
}

static bool is_near(const Apparatus *apparatus, Cell cell, const Sensor *sensor) {
    double middle_across = (apparatus->cells_across - 1) / 2.0;
    double middle_along = (apparatus->cells_along - 1) / 2.0;
    Vector centre = {cell.x - middle_across, cell.y - middle_across, cell.z - middle_along};
    Vector local = point_on_sensor(sensor, scaled(centre, CELL_SIZE));
    Vector gap = {fmax(0, fabs(local.x) - sensor->half_x), fmax(0, fabs(local.y) - sensor->half_y),
                  local.z};
    return magnitude(gap) < SENSOR_SEARCH_RADIUS + CELL_SIZE * sqrt(3) / 2;
}

static Status index_sensor(Apparatus *apparatus, int number) {
    const Sensor *sensor = &apparatus->sensors[number];
    Vector corner = {reach(sensor, (Vector){.x = 1}), reach(sensor, (Vector){.y = 1}),
                     reach(sensor, (Vector){.z = 1})};
    Cell first = cell_at(apparatus, minus(sensor->centre, corner));
    Cell last = cell_at(apparatus, plus_scaled(sensor->centre, corner, 1));
    for (int z = first.z; z <= last.z; z++)
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++) {
                SensorList *list = sensors_of(apparatus, (Cell){x, y, z});
                if (is_near(apparatus, (Cell){x, y, z}, sensor))
                    TRY(APPEND(*list, number));
            }
    return STATUS_OK;
}

Status apparatus_index(Apparatus *apparatus) {
    apparatus->cells_across = (int)ceil(2 * apparatus->radius / CELL_SIZE);
    apparatus->cells_along = (int)ceil(2 * apparatus->half_length / CELL_SIZE);
    apparatus->cells = calloc((size_t)cell_count(apparatus), sizeof *apparatus->cells);
    if (!apparatus->cells)
        return fail_simulation_memory();
    for (int number = 0; number < apparatus->sensor_count; number++)
        TRY(index_sensor(apparatus, number));
    return STATUS_OK;
}

void apparatus_close(Apparatus *apparatus) {
    for (int cell = 0; apparatus->cells && cell < cell_count(apparatus); cell++)
        free(apparatus->cells[cell].items);
    free(apparatus->cells);
}

const SensorList *sensors_near(const Apparatus *apparatus, Vector point) {
    return sensors_of(apparatus, cell_at(apparatus, point));
}
