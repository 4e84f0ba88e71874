#include "lib/simulate/pixel_detector.h"

#include "lib/simulate/pixel_geometry.h"

static const double PIPE_RADIUS = 2.2;                  /* cm */
static const Material PIPE_MATERIAL = {0.0023, 0.0019}; /* 0.8 mm of beryllium */
static const Material MODULE_MATERIAL = {0.016, 0.0045};
/* In cm. The strip tracker, which lies beyond, lets few particles return. */
static const double TRACKER_RADIUS = 25, TRACKER_HALF_LENGTH = 55;

static const double LAYER_1_EFFICIENCY = 0.99, OUTER_EFFICIENCY = 0.997;
static const double HALL_MOBILITY = 0.08; /* the tangent of the Lorentz angle, per tesla */

static const double MEAN_GAIN = 3.2, GAIN_SPREAD = 0.1;
static const double MEAN_PEDESTAL = 16, PEDESTAL_SPREAD = 5;
static const double FAULTY_BLOCK_SHARE = 2e-4; /* half dead, half noisy */

enum { CRATE_FEDS = 9, CRATE_NUMBERS = 12 };

int fed_in_slot(int slot) {
    return FIRST_PIXEL_FED + slot / CRATE_FEDS * CRATE_NUMBERS + slot % CRATE_FEDS;
}

/* Steady drift in crossed fields: sideways along E x B, and a little along B itself. */
static void set_lorentz_drift(PixelModule *module, const Sensor *sensor, double field) {
    Vector hall = direction_on_sensor(sensor, (Vector){.z = HALL_MOBILITY * field});
    double scale = module->thickness / (1 + hall.z * hall.z);
    module->drift_width[0] = scale * (hall.z * hall.x + hall.y);
    module->drift_width[1] = scale * (hall.z * hall.y - hall.x);
}

static void equip_module(PixelModule *module, Sensor *sensor, double field) {
    sensor->half_x = HALF_PITCHES_X * NOMINAL_PITCH_X;
    sensor->half_y = HALF_PITCHES_Y * NOMINAL_PITCH_Y;
    sensor->material = MODULE_MATERIAL;
    sensor->efficiency = sensor->layer == 0 ? LAYER_1_EFFICIENCY : OUTER_EFFICIENCY;
    module->thickness =
        sensor->layer < BARREL_LAYERS ? NOMINAL_BARREL_THICKNESS : NOMINAL_DISK_THICKNESS;
    set_lorentz_drift(module, sensor, field);
}

/* The busy inner layers put fewer chips on a link. No FED needs more than 46 links. */
static void cable_modules(PixelDetector *detector) {
    for (int slot = 0; slot < NOMINAL_FEDS; slot++)
        for (int number = slot, link = 1; number < PIXEL_MODULES; number += NOMINAL_FEDS) {
            PixelModule *module = &detector->modules[number];
            int layer = detector->sensors[number].layer;
            module->fed = fed_in_slot(slot);
            module->first_link = link;
            module->chips_per_link = layer == 0 ? 2 : layer == 1 ? 4 : LINK_CHIPS;
            link += MODULE_CHIPS / module->chips_per_link;
        }
}

static uint8_t draw_code(double mean, double spread, double step, Random *random) {
    double half_range = sqrt(3) * spread;
    return (uint8_t)(random_between(random, mean - half_range, mean + half_range) / step + 0.5);
}

static GainCode draw_gain_code(Random *random) {
    GainCode code;
    code.gain = draw_code(MEAN_GAIN, GAIN_SPREAD, NOMINAL_GAIN_STEP, random);
    code.pedestal = draw_code(MEAN_PEDESTAL, PEDESTAL_SPREAD, NOMINAL_PEDESTAL_STEP, random);
    if (random_chance(random, FAULTY_BLOCK_SHARE))
        code.pedestal = random_chance(random, 0.5) ? DEAD_PEDESTAL_CODE : NOISY_PEDESTAL_CODE;
    return code;
}

/* They are the same for every seed, so that samples can share their conditions. */
static void draw_gains(PixelDetector *detector) {
    Random random = random_sequence(0, FOR_GAINS, 0);
    for (int module = 0; module < PIXEL_MODULES; module++)
        for (int column = 0; column < MODULE_COLUMNS; column++)
            for (int block = 0; block < GAIN_BLOCKS; block++)
                detector->gains[module][column][block] = draw_gain_code(&random);
}

static void kill_modules(PixelDetector *detector, double fraction, uint64_t seed) {
    Random random = random_sequence(seed, FOR_DEAD_MODULES, 0);
    long wanted = lround(fraction * PIXEL_MODULES);
    for (int module = 0; module < PIXEL_MODULES; module++) {
        detector->sensors[module].dead = random_below(&random, PIXEL_MODULES - module) < wanted;
        wanted -= detector->sensors[module].dead;
    }
}

Status build_pixel_detector(PixelDetector *detector, double field, double dead_fraction,
                            uint64_t seed) {
    place_pixel_modules(detector);
    for (int module = 0; module < PIXEL_MODULES; module++)
        equip_module(&detector->modules[module], &detector->sensors[module], field);
    cable_modules(detector);
    draw_gains(detector);
    kill_modules(detector, dead_fraction, seed);
    detector->apparatus = (Apparatus){.field = field,
                                      .pipe_radius = PIPE_RADIUS,
                                      .pipe = PIPE_MATERIAL,
                                      .radius = TRACKER_RADIUS,
                                      .half_length = TRACKER_HALF_LENGTH,
                                      .sensors = detector->sensors,
                                      .sensor_count = PIXEL_MODULES};
    return apparatus_index(&detector->apparatus);
}
