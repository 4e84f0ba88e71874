#include "lib/simulate/pixel_geometry.h"

/* Lengths are in cm. */
static const double BARREL_RADII[BARREL_LAYERS] = {2.9, 6.8, 10.9, 16.0};
static const double LADDER_STAGGER = 0.15; /* every other ladder is this far out, the rest in */
static const double MODULE_SPACING_Z = 6.7;

static const double DISK_Z[DISKS_PER_SIDE] = {32, 39.5, 49};
static const double PANEL_OFFSET_Z = 0.35;

/* Blades are twisted about their long axis, like a turbine's, so that neighbours overlap and charge
 * is shared between pixels. */
static const double BLADE_TWIST = 20 * M_PI / 180;
enum { PANELS = 2 };

typedef struct {
    int blades;
    double radius, offset_z; /* of the modules' centres */
    double lean;             /* of the outer end, away from the collisions */
} Ring;

static const Ring RINGS[] = {{22, 7.75, 0.7, 12 * M_PI / 180}, {34, 12.75, -0.7, 0}};

enum {
    BARREL_ID = 0x12000000,
    DISK_ID = 0x14000000,
    ID_SIDE_SHIFT = 23,
    ID_LAYER_SHIFT = 20,
    ID_DISK_SHIFT = 18,
    ID_LADDER_OR_BLADE_SHIFT = 12,
    ID_PANEL_SHIFT = 10,
    ID_MODULE_SHIFT = 2,
};

static Sensor sensor_at(int layer, Vector centre, Vector y_axis, Vector normal) {
    return (Sensor){.centre = centre,
                    .x_axis = cross(y_axis, normal),
                    .y_axis = y_axis,
                    .normal = normal,
                    .layer = layer};
}

static void place_barrel_layer(PixelDetector *detector, int layer) {
    int first = first_module_of_layer(layer), count = first_module_of_layer(layer + 1) - first;
    int ladders = count / LADDER_MODULES;
    for (int i = 0; i < count; i++) {
        int ladder = i / LADDER_MODULES, place = i % LADDER_MODULES;
        int facing = ladder % 2 ? -1 : 1;
        Vector outward = from_pt_eta_phi(1, 0, 2 * M_PI * (ladder + 0.5) / ladders);
        Vector centre = scaled(outward, BARREL_RADII[layer] + facing * LADDER_STAGGER);
        centre.z = (place - (LADDER_MODULES - 1) / 2.0) * MODULE_SPACING_Z;
        detector->sensors[first + i] =
            sensor_at(layer, centre, (Vector){.z = -1}, scaled(outward, facing));
        detector->modules[first + i].detector_id = BARREL_ID | (layer + 1) << ID_LAYER_SHIFT |
                                                   (ladder + 1) << ID_LADDER_OR_BLADE_SHIFT |
                                                   (place + 1) << ID_MODULE_SHIFT;
    }
}

/* A blade has a panel on each face, and the second covers the gaps between the first ones. */
static Sensor panel_sensor(int layer, double disk_z, const Ring *ring, int blade, int panel) {
    int facing = panel ? -1 : 1;
    Vector away = {.z = copysign(1, disk_z)};
    Vector outward = from_pt_eta_phi(1, 0, 2 * M_PI * (blade + 0.5 * panel) / ring->blades);
    double distance = fabs(disk_z) + ring->offset_z + facing * PANEL_OFFSET_Z;
    Vector centre = plus_scaled(scaled(outward, ring->radius), away, distance);
    Vector y_axis = turned_towards(outward, away, ring->lean);
    Vector untwisted = turned_towards(away, outward, -ring->lean);
    Vector normal = turned_towards(untwisted, cross((Vector){.z = 1}, outward), BLADE_TWIST);
    return sensor_at(layer, centre, y_axis, scaled(normal, facing));
}

static void place_disk(PixelDetector *detector, int layer) {
    int disk = (layer - BARREL_LAYERS) % DISKS_PER_SIDE;
    bool positive_z = layer < BARREL_LAYERS + DISKS_PER_SIDE;
    double disk_z = positive_z ? DISK_Z[disk] : -DISK_Z[disk];
    uint32_t disk_id = DISK_ID | (1 + positive_z) << ID_SIDE_SHIFT | (disk + 1) << ID_DISK_SHIFT;
    int module = first_module_of_layer(layer), blade_number = 1;
    for (const Ring *ring = RINGS; ring < RINGS + COUNT_OF(RINGS); ring++)
        for (int blade = 0; blade < ring->blades; blade++, blade_number++)
            for (int panel = 0; panel < PANELS; panel++, module++) {
                detector->sensors[module] = panel_sensor(layer, disk_z, ring, blade, panel);
                detector->modules[module].detector_id =
                    disk_id | blade_number << ID_LADDER_OR_BLADE_SHIFT |
                    (panel + 1) << ID_PANEL_SHIFT | 1 << ID_MODULE_SHIFT;
            }
}

void place_pixel_modules(PixelDetector *detector) {
    for (int layer = 0; layer < BARREL_LAYERS; layer++)
        place_barrel_layer(detector, layer);
    for (int layer = BARREL_LAYERS; layer < PIXEL_LAYERS; layer++)
        place_disk(detector, layer);
}
