#include "lib/cms/pixel_layers.h"

#include "lib/core/status.h"

#include <math.h>

enum { BARREL_1, BARREL_2, BARREL_3, BARREL_4, DISK_1, DISK_2, DISK_3 };

typedef struct {
    int middle, side, partner;
    bool skips;
} Pairing;

/* Each holds for both ends of the detector. */
static const Pairing pairings[] = {
    {BARREL_2, INWARD, BARREL_1, false}, {BARREL_2, OUTWARD, BARREL_3, false}, {BARREL_2, OUTWARD, BARREL_4, true},
    {BARREL_2, OUTWARD, DISK_1, false},  {BARREL_2, OUTWARD, DISK_2, true},

    {BARREL_3, INWARD, BARREL_2, false}, {BARREL_3, INWARD, BARREL_1, true}, {BARREL_3, OUTWARD, BARREL_4, false},
    {BARREL_3, OUTWARD, DISK_1, false},

    {DISK_1, INWARD, BARREL_1, false},   {DISK_1, INWARD, BARREL_2, false}, {DISK_1, OUTWARD, DISK_2, false},
    {DISK_1, OUTWARD, DISK_3, true},

    {DISK_2, INWARD, DISK_1, false},     {DISK_2, INWARD, BARREL_1, true}, {DISK_2, INWARD, BARREL_2, true},
    {DISK_2, OUTWARD, DISK_3, false},
};

typedef struct {
    float r, z, phi;
} BeamPoint;

/* `x` and `y` count pitches from the module's centre. */
static BeamPoint point_on_module(const GeometryFile *geometry, const TrackSettings *settings, int module, float x, float y) {
    const ModuleRecord *record = &geometry->modules[module];
    float point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = record->position[axis] + record->rotation[0][axis] * x * geometry->pitch[0] + record->rotation[1][axis] * y * geometry->pitch[1];
    point[0] -= settings->beam_x + settings->beam_dx_dz * (point[2] - settings->beam_z);
    point[1] -= settings->beam_y + settings->beam_dy_dz * (point[2] - settings->beam_z);
    return (BeamPoint){sqrtf(point[0] * point[0] + point[1] * point[1]), point[2], 0};
}

static void bound_layer(const GeometryFile *geometry, const TrackSettings *settings, int index, Layer *layer) {
    const float margin_cm = 0.01f;
    *layer = (Layer){.least_r = INFINITY, .most_r = 0, .least_z = INFINITY, .most_z = -INFINITY};
    for (int module = first_module_of_layer(index); module < first_module_of_layer(index + 1); module++)
        for (int x = -HALF_PITCHES_X; x <= HALF_PITCHES_X; x += HALF_PITCHES_X)
            for (int y = -HALF_PITCHES_Y; y <= HALF_PITCHES_Y; y += 2 * HALF_PITCHES_Y) {
                BeamPoint point = point_on_module(geometry, settings, module, (float)x, (float)y);
                layer->least_r = fminf(layer->least_r, point.r - margin_cm);
                layer->most_r = fmaxf(layer->most_r, point.r + margin_cm);
                layer->least_z = fminf(layer->least_z, point.z - margin_cm);
                layer->most_z = fmaxf(layer->most_z, point.z + margin_cm);
            }
    /* A step in z at a fixed radius is a step in r on a disk, shorter by about r/z. */
    const float disk_length_per_z = 1.25f;
    float length = index < BARREL_LAYERS ? layer->most_z - layer->least_z : disk_length_per_z * 0.5f * fabsf(layer->most_z + layer->least_z);
    layer->area_per_radius = 50 * fmaxf(length, 1);
}

static int at_negative_z(int layer) {
    return layer < BARREL_LAYERS ? layer : layer + DISKS_PER_SIDE;
}

static void add_partner(Layer *middle, int side, int layer, float most_bend) {
    middle->partners[side][middle->partner_count[side]++] = (Partner){layer, most_bend};
}

#include <stdlib.h>
void describe_layers(const GeometryFile *geometry, const TrackSettings *settings, LeastPt least_pt, Layer layers[PIXEL_LAYERS]) {
    for (int layer = 0; layer < PIXEL_LAYERS; layer++)
        bound_layer(geometry, settings, layer, &layers[layer]);
    for (const Pairing *pair = pairings; pair < pairings + COUNT_OF(pairings); pair++) {
        if (getenv("T_off") && atoi(getenv("T_off")) >> (pair - pairings) & 1) continue;
        float most_bend = settings->bend_times_pt / (pair->skips ? least_pt.skipping : least_pt.neighbouring);
        add_partner(&layers[pair->middle], pair->side, pair->partner, most_bend);
        if (pair->middle >= BARREL_LAYERS || pair->partner >= BARREL_LAYERS)
            add_partner(&layers[at_negative_z(pair->middle)], pair->side, at_negative_z(pair->partner), most_bend);
    }
}
