#include "lib/simulate/velo_detector.h"

#include <stdio.h>

/* Lengths are in cm. */
static const double PITCH = 0.0055;
static const double HOLE = 0.51;          /* from the beam to the nearest pixels */
static const double OVERLAP = 0.011;      /* of a module's inner and outer sensors */
static const double HALF_STAGGER = 0.058; /* sensors sit on both faces of a module */
static const double MODULE_STAGGER = 1.25;
static const double FOIL_RADIUS = 0.35;
static const double EFFICIENCY = 0.99;
static const Material FOIL = {0.002, 0.0004}, MODULE = {0.012, 0.003};
enum { CHIP_COLUMNS = 256 };

static const double even_module_z[VELO_LAYERS] = {
    -28.75, -26.25, -23.75, -21.25, -13.75, -6.25, -3.75, -1.25, 1.25,  3.75,  6.25,  8.75,  11.25,
    13.75,  16.25,  18.75,  21.25,  23.75,  26.25, 31.25, 38.75, 48.75, 58.75, 63.75, 68.75, 73.75};

/* The columns where two chips meet are wider, to bridge the gap. */
static double column_width(int column) {
    bool at_joint = (column + 1) % CHIP_COLUMNS <= 1 && column > 0 && column < SENSOR_COLUMNS - 1;
    return at_joint ? 2.5 * PITCH : PITCH;
}

/* A layer is a square frame on one corner: four arms, each of two sensors side by side. */
static Sensor place_sensor(int number, double length) {
    int module = number / SENSORS_PER_MODULE, arm = number % SENSORS_PER_LAYER / 2,
        outer = number % 2;
    double width = SENSOR_ROWS * PITCH, angle = M_PI * (1.25 + (arm == 0   ? 0
                                                                : arm == 1 ? -0.5
                                                                : arm == 2 ? 1
                                                                           : 0.5));
    Vector outward = {cos(angle), sin(angle), 0}, along = {outward.y, -outward.x, 0};
    double z = even_module_z[module / 2] + module % 2 * MODULE_STAGGER +
               (outer != arm % 2 ? 1 : -1) * HALF_STAGGER;
    Vector centre =
        plus_scaled((Vector){0, 0, z}, outward, HOLE + width / 2 + outer * (width - OVERLAP));
    return (Sensor){
        .centre = plus_scaled(centre, along, HOLE + (outer ? -OVERLAP : OVERLAP) - length / 2),
        .x_axis = along,
        .y_axis = outward,
        .normal = cross(along, outward),
        .half_x = length / 2,
        .half_y = width / 2,
        .material = MODULE,
        .efficiency = EFFICIENCY,
        .layer = module};
}

Status build_velo(VeloDetector *detector, double dead_fraction, uint64_t seed) {
    for (int column = 0; column < SENSOR_COLUMNS; column++)
        detector->column_edges[column + 1] = detector->column_edges[column] + column_width(column);
    Random random = random_sequence(seed, FOR_DEAD_MODULES, 0);
    for (int first = 0; first < VELO_SENSORS; first += SENSORS_PER_MODULE) {
        bool dead = random_chance(&random, dead_fraction);
        for (int i = first; i < first + SENSORS_PER_MODULE; i++) {
            detector->sensors[i] = place_sensor(i, detector->column_edges[SENSOR_COLUMNS]);
            detector->sensors[i].dead = dead;
        }
    }
    detector->apparatus = (Apparatus){.pipe_radius = FOIL_RADIUS,
                                      .pipe = FOIL,
                                      .radius = 5.5,
                                      .half_length = 76,
                                      .sensors = detector->sensors,
                                      .sensor_count = VELO_SENSORS};
    return apparatus_index(&detector->apparatus);
}

static Vector corner_of(const Sensor *sensor) {
    return plus_scaled(plus_scaled(sensor->centre, sensor->x_axis, -sensor->half_x), sensor->y_axis,
                       -sensor->half_y);
}

Vector velo_point(const VeloDetector *detector, int number, double column, double row) {
    const Sensor *sensor = &detector->sensors[number];
    int whole = (int)column;
    double x = detector->column_edges[whole] + (0.5 + column - whole) * column_width(whole);
    return plus_scaled(plus_scaled(corner_of(sensor), sensor->x_axis, x), sensor->y_axis,
                       (row + 0.5) * PITCH);
}

static void store_vector(Vector vector, float *first, size_t stride) {
    first[0] = (float)vector.x;
    first[stride] = (float)vector.y;
    first[2 * stride] = (float)vector.z;
}

void write_velo_geometry(FILE *file, const VeloDetector *detector) {
    VeloGeometryFile geometry = {0};
    for (int column = 0; column < SENSOR_COLUMNS; column++) {
        geometry.column_centre[column] =
            (float)((detector->column_edges[column] + column_width(column) / 2) * MM_PER_CM);
        geometry.column_pitch[column] = (float)(column_width(column) * MM_PER_CM);
    }
    for (int i = 0; i < VELO_SENSORS; i++) {
        const Sensor *sensor = &detector->sensors[i];
        float *rotation = (float *)geometry.sensors[i].rotation;
        store_vector(sensor->x_axis, rotation, 3);
        store_vector(sensor->y_axis, rotation + 1, 3);
        store_vector(sensor->normal, rotation + 2, 3);
        store_vector(scaled(corner_of(sensor), MM_PER_CM), geometry.sensors[i].translation, 1);
    }
    fwrite(&geometry, sizeof geometry, 1, file);
}
