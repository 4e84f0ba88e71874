#include "lib/simulate/velo_readout.h"

#include <stdlib.h>

/* A pixel fires if one of a few points along the path diffuses into it. */
static const double DIFFUSION = 0.0004; /* cm */
static const double STEP = 0.004;       /* cm between the points */
static const double LONGEST_PATH = 0.2; /* cm */

static int column_at(const VeloDetector *detector, double x) {
    int first = 0, end = SENSOR_COLUMNS;
    while (end - first > 1) {
        int middle = (first + end) / 2;
        *(x < detector->column_edges[middle] ? &end : &first) = middle;
    }
    return first;
}

static Status fire_along(VeloReadout *readout, const VeloDetector *detector,
                         const Crossing *crossing, Random *random) {
    const Sensor *sensor = &detector->sensors[crossing->sensor];
    double path = fmin(VELO_SENSOR_THICKNESS / fabs(crossing->direction.z), LONGEST_PATH);
    int points = (int)ceil(path / STEP);
    for (int i = 0; i < points && !sensor->dead; i++) {
        double along = path * ((i + 0.5) / points - 0.5);
        double x = crossing->x + along * crossing->direction.x + random_gaussian(random, DIFFUSION);
        double y = crossing->y + along * crossing->direction.y + random_gaussian(random, DIFFUSION);
        if (fabs(x) >= sensor->half_x || fabs(y) >= sensor->half_y)
            continue;
        VeloPixel pixel = {crossing->sensor, column_at(detector, x + sensor->half_x),
                           (int)((y / sensor->half_y + 1) / 2 * SENSOR_ROWS), crossing->particle,
                           0};
        TRY(APPEND(readout->pixels, pixel));
    }
    return STATUS_OK;
}

static Status fire_noise(VeloReadout *readout, const VeloDetector *detector, double mean,
                         Random *random) {
    for (int left = random_poisson(random, mean); left > 0; left--) {
        VeloPixel pixel = {.sensor = random_below(random, VELO_SENSORS), .particle = NOISE};
        pixel.column = random_below(random, SENSOR_COLUMNS);
        pixel.row = random_below(random, SENSOR_ROWS);
        if (!detector->sensors[pixel.sensor].dead)
            TRY(APPEND(readout->pixels, pixel));
    }
    return STATUS_OK;
}

static int address_of(const VeloPixel *pixel) {
    return (pixel->sensor * SENSOR_COLUMNS + pixel->column) * SENSOR_ROWS + pixel->row;
}

static int by_address(const void *one, const void *other) {
    const VeloPixel *a = one, *b = other;
    int apart = address_of(a) - address_of(b);
    return apart ? apart : (a->particle > b->particle) - (a->particle < b->particle);
}

static void sort_pixels(VeloReadout *readout) {
    VeloPixel *pixels = readout->pixels.items;
    size_t kept = 0;
    if (readout->pixels.count > 0)
        qsort(pixels, readout->pixels.count, sizeof *pixels, by_address);
    for (size_t i = 0; i < readout->pixels.count; i++)
        if (kept == 0 || by_address(&pixels[kept - 1], &pixels[i]) != 0)
            pixels[kept++] = pixels[i];
    readout->pixels.count = kept;
}

/* Gives touching pixels the lower of their labels. True if that changed any. */
static bool spread_labels(VeloPixel *pixels, size_t count) {
    bool changed = false;
    for (VeloPixel *pixel = pixels; pixel < pixels + count; pixel++)
        for (VeloPixel *next = pixel + 1; next < pixels + count && next->sensor == pixel->sensor &&
                                          next->column <= pixel->column + 1;
             next++)
            if (abs(next->row - pixel->row) <= 1 && next->cluster != pixel->cluster) {
                next->cluster = pixel->cluster =
                    next->cluster < pixel->cluster ? next->cluster : pixel->cluster;
                changed = true;
            }
    return changed;
}

static Status find_clusters(VeloReadout *readout) {
    VeloPixel *pixels = readout->pixels.items;
    size_t count = readout->pixels.count;
    for (size_t i = 0; i < count; i++)
        pixels[i].cluster = i;
    while (spread_labels(pixels, count))
        continue;
    for (size_t i = 0; i < count; i++) {
        bool is_first = pixels[i].cluster == i;
        pixels[i].cluster = is_first ? readout->clusters.count : pixels[pixels[i].cluster].cluster;
        if (is_first)
            TRY(APPEND(readout->clusters, ((VeloCluster){.sensor = pixels[i].sensor})));
        if (i > 0 && is_same_pixel(&pixels[i - 1], &pixels[i]))
            continue;
        VeloCluster *cluster = &readout->clusters.items[pixels[i].cluster];
        cluster->pixels++;
        cluster->column += pixels[i].column;
        cluster->row += pixels[i].row;
    }
    for (size_t i = 0; i < readout->clusters.count; i++) {
        VeloCluster *cluster = &readout->clusters.items[i];
        cluster->column /= cluster->pixels;
        cluster->row /= cluster->pixels;
    }
    return STATUS_OK;
}

Status read_out_velo(VeloReadout *readout, const VeloDetector *detector,
                     const SimulatedEvent *event, double noise_pixels, Random *random) {
    readout->pixels.count = readout->clusters.count = 0;
    for (size_t i = 0; i < event->crossings.count; i++)
        TRY(fire_along(readout, detector, &event->crossings.items[i], random));
    TRY(fire_noise(readout, detector, noise_pixels, random));
    sort_pixels(readout);
    return find_clusters(readout);
}
