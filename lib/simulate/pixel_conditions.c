#include "lib/simulate/pixel_conditions.h"

#include "lib/simulate/pixel_geometry.h"

#include <stdlib.h>

static const double MICROMETRE = 1e-4; /* cm */

/* What the digitiser gives for prompt particles above 0.9 GeV at 3.8 T, as 68th percentiles in um:
 * along x and y, for clusters of several pixels, one, and one of double width. */
static const double RESOLUTIONS[BARREL_LAYERS + 1][2][3] = {
    {{7, 20, 42}, {19, 33, 78}},   /* barrel layer 1 */
    {{5.5, 12, 41}, {16, 33, 78}}, /* 2 */
    {{6, 11, 40}, {16, 34, 75}},   /* 3 */
    {{8, 13, 40}, {15, 35, 75}},   /* 4 */
    {{5, 9, 42}, {8.5, 13, 60}},   /* the disks */
};

enum { LADDERS = 148, MODULES_PER_LAYER_ENTRY = 16 };

typedef struct {
    float ladder_z[LADDERS], ladder_x[LADDERS], ladder_y[LADDERS], ladder_radius[LADDERS];
    float ladder_least_z[LADDERS], ladder_most_z[LADDERS];
    float first_disk_z[2]; /* of the inner ring, at z > 0 and at z < 0 */
    uint32_t first_module[PIXEL_LAYERS + 1];
    uint8_t layer[PIXEL_MODULES / MODULES_PER_LAYER_ENTRY];
} GeometryTail;

_Static_assert(sizeof(GeometryTail) == GEOMETRY_TAIL_BYTES, "the geometry file's tail");

void write_fed_list(FILE *file) {
    uint32_t words[1 + NOMINAL_FEDS] = {NOMINAL_FEDS};
    for (int slot = 0; slot < NOMINAL_FEDS; slot++)
        words[1 + slot] = fed_in_slot(slot);
    fwrite(words, sizeof words, 1, file);
}

static void list_empty_sockets(CablingFile *cabling) {
    int last_fed = fed_in_slot(NOMINAL_FEDS - 1);
    for (int fed = FIRST_PIXEL_FED; fed <= last_fed; fed++)
        for (int link = 1; link <= FED_LINKS; link++)
            for (int chip = 1; chip <= LINK_CHIPS; chip++) {
                int entry = cabling_index(fed, link, chip);
                cabling->fed[entry] = fed;
                cabling->link[entry] = link;
                cabling->chip[entry] = chip;
                cabling->detector_id[entry] = UNUSED_DETECTOR_ID;
                cabling->chip_in_module[entry] = cabling->module[entry] = UNUSED_DETECTOR_ID;
                cabling->bad[entry] = cabling->do_not_unpack[entry] = true;
            }
    cabling->used_entries = cabling_index(last_fed, FED_LINKS, LINK_CHIPS);
    cabling->entries = CABLING_ENTRIES;
}

static void plug_in(CablingFile *cabling, const PixelDetector *detector, int number) {
    const PixelModule *module = &detector->modules[number];
    for (int chip = 0; chip < MODULE_CHIPS; chip++) {
        int entry =
            cabling_index(module->fed, link_of_chip(module, chip), place_on_link(module, chip));
        cabling->detector_id[entry] = module->detector_id;
        cabling->chip_in_module[entry] = chip;
        cabling->module[entry] = number;
        cabling->bad[entry] = detector->sensors[number].dead;
        cabling->do_not_unpack[entry] = false;
    }
}

Status write_cabling(FILE *file, const PixelDetector *detector) {
    CablingFile *cabling = calloc(1, sizeof *cabling);
    if (!cabling)
        return fail_simulation_memory();
    list_empty_sockets(cabling);
    for (int module = 0; module < PIXEL_MODULES; module++)
        plug_in(cabling, detector, module);
    fwrite(cabling, sizeof *cabling, 1, file);
    free(cabling);
    return STATUS_OK;
}

void write_gains(FILE *file, const PixelDetector *detector) {
    GainFileHeader header = {.most_pedestal = GAIN_LEVELS * NOMINAL_PEDESTAL_STEP,
                             .most_gain = GAIN_LEVELS * NOMINAL_GAIN_STEP,
                             .pedestal_step = NOMINAL_PEDESTAL_STEP,
                             .gain_step = NOMINAL_GAIN_STEP,
                             .rows_per_block = CHIP_ROWS,
                             .levels = GAIN_LEVELS,
                             .dead_code = DEAD_PEDESTAL_CODE,
                             .noisy_code = NOISY_PEDESTAL_CODE,
                             .code_bytes = sizeof detector->gains};
    for (int module = 0; module < PIXEL_MODULES; module++) {
        header.ranges[module].begin = module * sizeof *detector->gains;
        header.ranges[module].end = (module + 1) * sizeof *detector->gains;
        header.ranges[module].columns = MODULE_COLUMNS;
    }
    fwrite(&header, sizeof header, 1, file);
    fwrite(detector->gains, sizeof detector->gains, 1, file);
}

static void store_vector(float stored[3], Vector vector) {
    stored[0] = (float)vector.x;
    stored[1] = (float)vector.y;
    stored[2] = (float)vector.z;
}

static ModuleRecord module_record(const PixelDetector *detector, int number) {
    const Sensor *sensor = &detector->sensors[number];
    const PixelModule *module = &detector->modules[number];
    bool barrel = sensor->layer < BARREL_LAYERS;
    int layer_or_disk = barrel ? sensor->layer : (sensor->layer - BARREL_LAYERS) % DISKS_PER_SIDE;
    ModuleRecord record = {.barrel = barrel,
                           .positive_z = sensor->centre.z > 0,
                           .layer = layer_or_disk + 1,
                           .index = number,
                           .detector_id = module->detector_id};
    for (int axis = 0; axis < 2; axis++) {
        record.drift_width[axis] = (float)module->drift_width[axis];
        record.shift[axis] = record.drift_width[axis] / 2;
        const double *resolution = RESOLUTIONS[barrel ? sensor->layer : BARREL_LAYERS][axis];
        for (int shape = 0; shape < COUNT_OF(record.sigma[axis]); shape++)
            record.sigma[axis][shape] = (float)(resolution[shape] * MICROMETRE);
    }
    store_vector(record.origin, point_on_sensor(sensor, (Vector){0}));
    store_vector(record.position, sensor->centre);
    store_vector(record.rotation[0], sensor->x_axis);
    store_vector(record.rotation[1], sensor->y_axis);
    store_vector(record.rotation[2], sensor->normal);
    return record;
}

static GeometryTail geometry_tail(const Sensor *sensors) {
    GeometryTail tail = {0};
    for (size_t ladder = 0; ladder < LADDERS; ladder++) {
        const Sensor *first = &sensors[ladder * LADDER_MODULES], *last = first + LADDER_MODULES - 1;
        tail.ladder_z[ladder] = (float)((first->centre.z + last->centre.z) / 2);
        tail.ladder_x[ladder] = (float)first->centre.x;
        tail.ladder_y[ladder] = (float)first->centre.y;
        tail.ladder_radius[ladder] = (float)transverse(first->centre);
        tail.ladder_least_z[ladder] = (float)(first->centre.z - first->half_y);
        tail.ladder_most_z[ladder] = (float)(last->centre.z + last->half_y);
    }
    for (int side = 0; side < 2; side++) {
        const Sensor *blade =
            &sensors[first_module_of_layer(BARREL_LAYERS + side * DISKS_PER_SIDE)];
        tail.first_disk_z[side] = (float)((blade[0].centre.z + blade[1].centre.z) / 2);
    }
    for (int layer = 0; layer <= PIXEL_LAYERS; layer++)
        tail.first_module[layer] = first_module_of_layer(layer);
    for (size_t entry = 0; entry < sizeof tail.layer; entry++)
        tail.layer[entry] = sensors[entry * MODULES_PER_LAYER_ENTRY].layer;
    return tail;
}

void write_geometry(FILE *file, const PixelDetector *detector) {
    GeometryFile geometry = {.barrel_thickness = NOMINAL_BARREL_THICKNESS,
                             .disk_thickness = NOMINAL_DISK_THICKNESS,
                             .pitch = {NOMINAL_PITCH_X, NOMINAL_PITCH_Y},
                             .module_count = PIXEL_MODULES};
    for (int module = 0; module < PIXEL_MODULES; module++)
        geometry.modules[module] = module_record(detector, module);
    GeometryTail tail = geometry_tail(detector->sensors);
    fwrite(&geometry, sizeof geometry, 1, file);
    fwrite(&tail, sizeof tail, 1, file);
}

void write_beam_spot(FILE *file, const LuminousRegion *beam) {
    BeamSpotFile spot = {.x = (float)beam->centre.x,
                         .y = (float)beam->centre.y,
                         .z = (float)beam->centre.z,
                         .sigma_z = (float)beam->sigma_z,
                         .width_x = (float)beam->width,
                         .width_y = (float)beam->width,
                         .dx_dz = (float)beam->dx_dz,
                         .dy_dz = (float)beam->dy_dz};
    fwrite(&spot, sizeof spot, 1, file);
}
