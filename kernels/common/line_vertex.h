/* Primary vertices in three dimensions, from tracks that are straight near the beam. */
#pragma once

#include "kernels/common/vertex.h"

enum {
    BEAM_ROUNDS = 4,
    BEAM_SUMS = 5,
    MOST_LINE_TRACKS = 1 << 17, /* in an event; the beam's sums hold no more */
};

typedef struct {
    int32_t sums[BEAM_ROUNDS][BEAM_SUMS];
    float x, y; /* where this event's tracks put the beam, relative to the stated one */
} MeasuredBeam;

typedef struct {
    float beam_x, beam_y, beam_z, beam_dx_dz, beam_dy_dz;
    float beam_weight; /* the inverse variance of a vertex's distance from the beam */
    float most_chi2, least_tracks, least_separation;
    int32_t has_pt;
} LineVertexSettings;

#define LINE_VERTEX_ARRAYS(ARRAY)                                                 \
    ARRAY(const int32_t, track_offsets)                                           \
    ARRAY(const float, phi)                                                       \
    ARRAY(const float, eta)                                                       \
    ARRAY(const float, tip)                                                       \
    ARRAY(const float, zip)                                                       \
    ARRAY(const float, covariance)                                                \
    ARRAY(float, pt) /* filled with ones if the tracks have none */               \
    ARRAY(MeasuredBeam, beams)                                                    \
    /* For each track. The first two are relative to the measured beam. */        \
    ARRAY(float, moved_tip)                                                       \
    ARRAY(float, moved_zip)                                                       \
    ARRAY(float, sine)                                                            \
    ARRAY(float, cosine)                                                          \
    ARRAY(float, cot)                                                             \
    ARRAY(float, tip_weight)                                                      \
    ARRAY(float, zip_weight)                                                      \
    ARRAY(int32_t, seed_of_track)                                                 \
    /* The seeds along z; their x and y become offsets from the measured beam. */ \
    ARRAY(Vertex, seeds)                                                          \
    ARRAY(const int32_t, seed_counts)                                             \
    ARRAY(int32_t, vertex_counts)                                                 \
    ARRAY(int32_t, refused)                                                       \
    ARRAY(const int32_t, vertex_offsets)                                          \
    ARRAY(int32_t, vertex_of_track)                                               \
    ARRAY(int32_t, best_vertex)                                                   \
    ARRAY(float, ip)                                                              \
    ARRAY(float, ip_chi2)                                                         \
    ARRAY(float, x)                                                               \
    ARRAY(float, y)                                                               \
    ARRAY(float, z)                                                               \
    ARRAY(float, variance_x)                                                      \
    ARRAY(float, variance_y)                                                      \
    ARRAY(float, variance_z)                                                      \
    ARRAY(float, chi2)                                                            \
    ARRAY(int32_t, ndof)                                                          \
    ARRAY(int32_t, track_count)                                                   \
    ARRAY(float, sum_pt2)

DEFINE_WORK(LineVertexWork, LINE_VERTEX_ARRAYS, LineVertexSettings);

DECLARE_KERNEL(measure_beam);
DECLARE_KERNEL(drop_overshadowed_seeds);
DECLARE_KERNEL(give_tracks_to_seeds);
DECLARE_KERNEL(fit_line_vertices);
DECLARE_KERNEL(place_line_vertices);
DECLARE_KERNEL(write_line_vertices);
