#include "lib/simulate/its_detector.h"

#include "lib/alice/pages.h"

static const double CHIP_PITCH = 3.015, MODULE_PITCH = 21.11; /* cm along z */
static const double HALF_STAVE_STEP = 0.36; /* cm by which the second half lies farther out */
static const double ROW_OFFSETS[2][2] = {{-0.5325, -2.0475},
                                         {2.0475, 0.5325}}; /* by half and row */
static const double EFFICIENCY = 0.99;
static const Material INNER_STAVE = {0.0035, 0.0008}, OUTER_STAVE = {0.009, 0.002};
static const Material BERYLLIUM_PIPE = {0.0023, 0.002};

/* The first stave of each layer: the azimuth of its normal, its distance from the axis, and for the
 * tilted inner staves how far they are shifted sideways. */
static const struct {
    double normal_degrees, distance, shift;
} FIRST_STAVES[ITS_LAYERS] = {
    {-1.083, 2.2347, 0.7038}, {-5.764, 2.9998, 0.9705}, {-7.392, 3.7624, 1.1452}, {7.5, 19.3534, 0},
    {6, 24.3034, 0},          {4.29, 34.1433, 0},       {3.75, 39.1034, 0}};

/* From a chip's origin to the middle of its pixels: its periphery lies along one edge. */
static const double MATRIX_OFFSET =
    ALPIDE_FIRST_ROW_CM - ALPIDE_ROW_PITCH_CM * (ALPIDE_ROWS - 1) / 2;

typedef struct {
    double distance, shift, z;
    int facing; /* the sign of both of its axes */
} PlaceOnStave;

static PlaceOnStave place_on_stave(int layer, int chip) {
    PlaceOnStave place = {FIRST_STAVES[layer].distance, FIRST_STAVES[layer].shift, 0, -1};
    if (layer < INNER_LAYERS) {
        place.z = ((INNER_STAVE_CHIPS - 1) / 2.0 - chip) * CHIP_PITCH;
        return place;
    }
    int modules = its_layers[layer].chips_in_stave / (4 * OUTER_LANE_CHIPS);
    int lane = chip / OUTER_LANE_CHIPS, row = lane % 2, module = lane / 2 % modules;
    int half = lane / 2 / modules;
    place.distance += half * HALF_STAVE_STEP;
    place.shift = ROW_OFFSETS[half][row];
    place.facing = row ? 1 : -1;
    place.z = ((modules - 1) / 2.0 - module) * MODULE_PITCH +
              place.facing * (chip % OUTER_LANE_CHIPS - (OUTER_LANE_CHIPS - 1) / 2.0) * CHIP_PITCH;
    return place;
}

static Sensor place_chip(int layer, int stave, int chip) {
    double angle = FIRST_STAVES[layer].normal_degrees * M_PI / 180 +
                   2 * M_PI * stave / its_layers[layer].staves;
    Vector outward = {cos(angle), sin(angle), 0}, sideways = {-outward.y, outward.x, 0};
    PlaceOnStave place = place_on_stave(layer, chip);
    Vector centre = plus_scaled((Vector){.z = place.z}, outward, place.distance);
    Sensor sensor = {.centre =
                         plus_scaled(centre, sideways, place.shift + place.facing * MATRIX_OFFSET),
                     .x_axis = scaled(sideways, place.facing),
                     .y_axis = {.z = place.facing},
                     .normal = outward,
                     .half_x = ALPIDE_ROWS * ALPIDE_ROW_PITCH_CM / 2,
                     .half_y = ALPIDE_COLUMNS * ALPIDE_COLUMN_PITCH_CM / 2,
                     .material = layer < INNER_LAYERS ? INNER_STAVE : OUTER_STAVE,
                     .efficiency = EFFICIENCY,
                     .layer = layer};
    return sensor;
}

Status build_its(ItsDetector *detector, double field, double dead_fraction, uint64_t seed) {
    Random random = random_sequence(seed, FOR_DEAD_MODULES, 0);
    Sensor *sensor = detector->sensors;
    for (int layer = 0; layer < ITS_LAYERS; layer++)
        for (int stave = 0; stave < its_layers[layer].staves; stave++)
            for (int chip = 0; chip < its_layers[layer].chips_in_stave; chip++, sensor++) {
                *sensor = place_chip(layer, stave, chip);
                sensor->dead = random_chance(&random, dead_fraction);
            }
    detector->apparatus = (Apparatus){.field = field,
                                      .pipe_radius = 1.86,
                                      .pipe = BERYLLIUM_PIPE,
                                      .radius = 41,
                                      .half_length = 75,
                                      .sensors = detector->sensors,
                                      .sensor_count = ITS_CHIPS};
    return apparatus_index(&detector->apparatus);
}

static void print_origin(FILE *file, const Sensor *sensor) {
    Vector origin = plus_scaled(sensor->centre, sensor->x_axis, -MATRIX_OFFSET);
    fprintf(file, "%.6f,%.6f,%.6f", origin.x, origin.y, origin.z);
}

void print_its_chips(FILE *file, const ItsDetector *detector) {
    fputs("chip,layer,stave,chip_in_stave,cx,cy,cz,r00,r01,r02,r10,r11,r12,r20,r21,r22\n", file);
    for (int chip = 0; chip < ITS_CHIPS; chip++) {
        const Sensor *sensor = &detector->sensors[chip];
        const LayerPlan *layer = &its_layers[sensor->layer];
        int in_layer = chip - layer->first_chip;
        fprintf(file, "%d,%d,%d,%d,", chip, sensor->layer, in_layer / layer->chips_in_stave,
                in_layer % layer->chips_in_stave);
        print_origin(file, sensor);
        fprintf(file, ",%.8f,%.8f,0,%.8f,%.8f,0,0,0,%g\n", sensor->x_axis.x, -sensor->normal.x,
                sensor->x_axis.y, -sensor->normal.y, sensor->y_axis.z);
    }
}

void print_its_planes(FILE *file, const ItsDetector *detector) {
    fputs("cx,cy,cz,r00,r10,r22\n", file);
    for (const Sensor *sensor = detector->sensors; sensor < detector->sensors + ITS_CHIPS;
         sensor++) {
        print_origin(file, sensor);
        fprintf(file, ",%.8f,%.8f,%g\n", sensor->x_axis.x, sensor->x_axis.y, sensor->y_axis.z);
    }
}
