#include "lib/alice/its_passes.h"

#include <math.h>

#define BEAM_PIPE_RADIUS_CM 1.86f
#define BEAM_PIPE_THICKNESS 0.0023f
enum { MIDDLE_HITS_PER_FIRST_LINE = 250, MIDDLE_HITS_PER_LATER_LINE = 1200 };

/* Uses arithmetic and square roots alone, which every C library rounds alike. */
static void include_chip(const Placement *chip, const ItsTrackSettings *settings, Barrel *barrel) {
    const float half_length = -ALPIDE_FIRST_COLUMN_CM;
    int layer = chip->layer;
    for (int row = 0; row <= ALPIDE_ROWS; row += ALPIDE_ROWS / 2) {
        float local = ALPIDE_FIRST_ROW_CM - row * ALPIDE_ROW_PITCH_CM;
        float x = chip->origin_x + local * chip->x_axis_x - settings->beam_x;
        float y = chip->origin_y + local * chip->x_axis_y - settings->beam_y;
        float radius = sqrtf(x * x + y * y);
        if (barrel->least_radius[layer] == 0 || radius < barrel->least_radius[layer])
            barrel->least_radius[layer] = radius;
        barrel->most_radius[layer] = fmaxf(barrel->most_radius[layer], radius);
    }
    barrel->half_length[layer] =
        fmaxf(barrel->half_length[layer], fabsf(chip->origin_z) + half_length);
}

static void add_material(Barrel *barrel, int first_outside, float thickness, float radius) {
    for (int moment = 0; moment < MOMENTS; moment++, thickness *= radius)
        for (int layer = first_outside; layer <= ITS_LAYERS; layer++)
            barrel->inside[moment][layer] += thickness;
}

/* The span of eta, within a tenth up to cot(theta) = 7. */
static float rough_eta_span(float cot) {
    return 2 * cot / sqrtf(1 + 0.2f * cot + 0.1f * cot * cot);
}

void describe_barrel(const Placement *chips, const ItsTrackSettings *settings,
                     const TrackOptions *options, Barrel *barrel) {
    for (int chip = 0; chip < ITS_CHIPS; chip++)
        include_chip(&chips[chip], settings, barrel);
    add_material(barrel, 0, BEAM_PIPE_THICKNESS, BEAM_PIPE_RADIUS_CM);
    for (int layer = 0; layer < ITS_LAYERS; layer++) {
        float radius = (barrel->least_radius[layer] + barrel->most_radius[layer]) / 2;
        barrel->radius[layer] = radius;
        barrel->thickness[layer] =
            layer < INNER_LAYERS ? options->inner_thickness : options->outer_thickness;
        barrel->area[layer] =
            2 * (float)M_PI * radius * radius * rough_eta_span(barrel->half_length[layer] / radius);
        add_material(barrel, layer + 1, barrel->thickness[layer], radius);
    }
}

static float sector_bits_for(float half_window) {
    int bits = 1;
    while ((float)M_PI / (float)(2 << bits) > half_window)
        bits++;
    return (float)bits;
}

/* `window` is in azimuth between the first two layers. */
static Pass seed_search(float window, bool finds_beam) {
    const float least_outer_window = 0.003f, spread_of_radii = 0.2f;
    float outer_window = least_outer_window + spread_of_radii * window;
    return (Pass){.layers = INNER_LAYERS,
                  .finds_beam = finds_beam,
                  .middle_hits_per_line =
                      finds_beam ? MIDDLE_HITS_PER_FIRST_LINE : MIDDLE_HITS_PER_LATER_LINE,
                  .line_windows = {window, outer_window},
                  .sector_bits = {sector_bits_for(window), sector_bits_for(window),
                                  sector_bits_for(outer_window)}};
}

typedef struct {
    float least_pt; /* GeV, if the option is lower */
    int fewest_hits;
    float sigmas, least_chain_score, least_score;
    bool new_seeds_only;
} TrackSearch;

static Pass track_search(const ItsTrackSettings *settings, const TrackOptions *options,
                         TrackSearch search) {
    return (Pass){.layers = ITS_LAYERS,
                  .fewest_hits = search.fewest_hits,
                  .longest_step = search.fewest_hits < ITS_LAYERS ? LONGEST_STEP : 1,
                  .new_seeds_only = search.new_seeds_only,
                  .most_curvature = fabsf(settings->curvature_times_pt) /
                                    fmaxf(search.least_pt, options->least_pt),
                  .sigmas = search.sigmas,
                  .least_chain_score = search.least_chain_score,
                  .least_score = search.least_score + options->least_score,
                  .sector_bits = {9, 9, 8, 7, 7, 6, 6}};
}

/* The surest tracks go first, and leave fewer hits to confuse the search for the others. */
void plan_passes(const ItsTrackSettings *settings, const TrackOptions *options,
                 Pass passes[ITS_PASSES]) {
    const float window_for_any_beam = 0.024f, window_about_known_beam = 0.004f;
    TrackSearch stiff = {0.2f, ITS_LAYERS, 4, -5, 15, false};
    TrackSearch soft = {0, ITS_LAYERS, 3.5f, -6, 8, false};
    TrackSearch incomplete = {0.12f, FEWEST_TRACK_HITS + 1, 4, -5, 5, false};
    TrackSearch shortest = {0.3f, FEWEST_TRACK_HITS, 4, -6, 5, false};
    TrackSearch of_faint_collisions = {0, FEWEST_TRACK_HITS, 4, -6, 5, true};
    passes[0] = seed_search(window_for_any_beam, true);
    passes[1] = track_search(settings, options, stiff);
    passes[2] = track_search(settings, options, soft);
    passes[3] = track_search(settings, options, incomplete);
    passes[4] = track_search(settings, options, shortest);
    passes[5] = seed_search(window_about_known_beam, false);
    passes[6] = track_search(settings, options, of_faint_collisions);
}
