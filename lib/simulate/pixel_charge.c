#include "lib/simulate/pixel_charge.h"

/* Ionisation at beta = 1 is a steady part plus knock-on electrons with Rutherford's spectrum, which
 * add up to a Landau distribution whatever the length of the path. */
static const double STEADY_ELECTRONS_PER_CM = 70e4;
static const double KNOCK_ON_FREE_PATH = 0.004;                  /* cm */
static const double LEAST_KNOCK_ON = 200, MOST_KNOCK_ON = 60000; /* electrons; faster ones escape */
static const double LEAST_BETA = 0.25;                           /* slower particles stop */

/* In cm. */
static const double LONGEST_PATH = 1;
static const double LONGEST_PIECE = 0.004; /* of the path, as the pixels see it */
static const double DIFFUSION = 0.0005;    /* after drifting through the whole thickness */

enum { FEWEST_PIECES = 3 };
static const double CLOUD_REACH = 3; /* standard deviations */

/* Rows or columns, seen as strips one pitch wide; a double-width pixel lies under two. */
typedef struct {
    double pitch;
    int strips, chip_pixels;
    int missing_strips; /* at each edge of the module: 1 if the pixels there have single width */
} PixelAxis;

static const PixelAxis ROWS = {NOMINAL_PITCH_X, 2 * HALF_PITCHES_X, CHIP_ROWS, 1};
static const PixelAxis COLUMNS = {NOMINAL_PITCH_Y, 2 * HALF_PITCHES_Y, CHIP_COLUMNS, 0};

/* How a cloud of charge divides among pixels along one axis. */
typedef struct {
    int count;
    int pixel[2];
    double share[2];
} Sharing;

/* Adds nothing for a strip beyond the module's edge. */
static inline void add_strip(Sharing *sharing, const PixelAxis *axis, int strip, double share) {
    if (strip < 0 || strip >= axis->strips)
        return;
    int chip_strips = axis->chip_pixels + 2, last = axis->chip_pixels - 1;
    int chip = (strip + axis->missing_strips) / chip_strips;
    int pixel = (strip + axis->missing_strips) % chip_strips - 1;
    pixel = pixel < 0 ? 0 : pixel > last ? last : pixel;
    sharing->pixel[sharing->count] = chip * axis->chip_pixels + pixel;
    sharing->share[sharing->count++] = share;
}

/* A Gaussian cloud is much narrower than a pixel, so only the nearest boundary cuts it.
 * Inlining makes the axis a constant, which saves the divisions. */
__attribute__((always_inline)) static inline Sharing share_cloud(const PixelAxis *axis,
                                                                 double position, double variance) {
    double from_edge = position / axis->pitch + axis->strips / 2.0;
    int boundary = (int)floor(from_edge + 0.5);
    double beyond = (from_edge - boundary) * axis->pitch;
    Sharing sharing = {0};
    if (beyond * beyond > CLOUD_REACH * CLOUD_REACH * variance) {
        add_strip(&sharing, axis, boundary - (beyond < 0), 1);
    } else {
        double before = erfc(beyond / sqrt(2 * variance)) / 2;
        add_strip(&sharing, axis, boundary - 1, before);
        add_strip(&sharing, axis, boundary, 1 - before);
    }
    return sharing;
}

void add_pixel_charge(PixelCharges *charges, int row, int column, double electrons) {
    if (charges->electrons[row][column] == 0)
        charges->charged[charges->charged_count++] = (PixelAddress){row, column};
    charges->electrons[row][column] += (float)electrons;
}

static void collect_cloud(PixelCharges *charges, Sharing rows, Sharing columns, double electrons) {
    for (int i = 0; i < rows.count; i++)
        for (int j = 0; j < columns.count; j++)
            add_pixel_charge(charges, rows.pixel[i], columns.pixel[j],
                             electrons * rows.share[i] * columns.share[j]);
}

/* The electrons freed along `length`. `to_knock_on` is the path left before the next hard
 * collision, and carries over from piece to piece. */
static double ionisation(double length, double *to_knock_on, Random *random) {
    double electrons = STEADY_ELECTRONS_PER_CM * length;
    for (*to_knock_on -= length; *to_knock_on < 0;) {
        electrons += fmin(LEAST_KNOCK_ON / random_uniform(random), MOST_KNOCK_ON);
        *to_knock_on += random_exponential(random, KNOCK_ON_FREE_PATH);
    }
    return electrons;
}

void collect_crossing(PixelCharges *charges, const PixelModule *module, const Crossing *crossing,
                      Random *random) {
    Vector direction = crossing->direction;
    double length = fmin(module->thickness / fabs(direction.z), LONGEST_PATH);
    /* In thicknesses: the middle plane is half of one from the pixels. */
    double depth_span = length * direction.z / module->thickness;
    double span_x = length * direction.x - depth_span * module->drift_width[0];
    double span_y = length * direction.y - depth_span * module->drift_width[1];
    double middle_x = crossing->x - module->drift_width[0] / 2;
    double middle_y = crossing->y - module->drift_width[1] / 2;

    int pieces = FEWEST_PIECES + (int)(fmax(fabs(span_x), fabs(span_y)) / LONGEST_PIECE);
    double piece_variance_x = pow(span_x / pieces, 2) / 12;
    double piece_variance_y = pow(span_y / pieces, 2) / 12;
    /* A slow particle ionises as a fast one does on a longer path. */
    double fast_length = length / pieces / pow(fmax(crossing->beta, LEAST_BETA), 2);
    double to_knock_on = random_exponential(random, KNOCK_ON_FREE_PATH);
    for (int piece = 0; piece < pieces; piece++) {
        double along = (piece + 0.5) / pieces - 0.5;
        double diffusion = DIFFUSION * DIFFUSION * (0.5 + along * depth_span);
        collect_cloud(
            charges, share_cloud(&ROWS, middle_x + along * span_x, diffusion + piece_variance_x),
            share_cloud(&COLUMNS, middle_y + along * span_y, diffusion + piece_variance_y),
            ionisation(fast_length, &to_knock_on, random));
    }
}
