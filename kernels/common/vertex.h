/* From tracks to the vertices along a narrow beam. */
#pragma once

#include "kernels/dialect/interface.h"

enum { Z_BUCKETS = 2048, VERTEX_COLUMNS = 21 };

#define VERTEX_FIELDS(Real, Integer)            \
    Real x, y, z, variance_x;                   \
    Real variance_y, variance_z, chi2, sum_pt2; \
    Integer tracks, place, unused[2];
DEFINE_RECORD(Vertex, VERTEX_FIELDS);

typedef struct {
    float beam_x, beam_y, beam_z, beam_dx_dz, beam_dy_dz, beam_variance_x, beam_variance_y;
    float most_zip_error, most_tip_sigmas, least_track_score;
    float least_evidence;
} VertexSettings;

#define VERTEX_ARRAYS(ARRAY)                                                                \
    ARRAY(const int32_t, track_offsets)                                                     \
    ARRAY(const float, pt)                                                                  \
    ARRAY(const float, phi)                                                                 \
    ARRAY(const float, tip)                                                                 \
    ARRAY(const float, zip)                                                                 \
    ARRAY(const float, covariance)                                                          \
    ARRAY(const float, score)                                                               \
    ARRAY(int32_t, bucket_start)                                                            \
    ARRAY(int32_t, scratch) /* columns with an element for each track, and some to spare */ \
    ARRAY(Vertex, fitted)                                                                   \
    ARRAY(int32_t, seed_counts)                                                             \
    ARRAY(int32_t, vertex_counts)                                                           \
    ARRAY(int32_t, refused)                                                                 \
    ARRAY(int32_t, vertex_of_track)                                                         \
    ARRAY(const int32_t, vertex_offsets)                                                    \
    ARRAY(float, x)                                                                         \
    ARRAY(float, y)                                                                         \
    ARRAY(float, z)                                                                         \
    ARRAY(float, variance_x)                                                                \
    ARRAY(float, variance_y)                                                                \
    ARRAY(float, variance_z)                                                                \
    ARRAY(float, chi2)                                                                      \
    ARRAY(int32_t, ndof)                                                                    \
    ARRAY(int32_t, track_count)                                                             \
    ARRAY(float, sum_pt2)

DEFINE_WORK(VertexWork, VERTEX_ARRAYS, VertexSettings);

DECLARE_KERNEL(find_vertices);
DECLARE_KERNEL(find_few_vertices);
DECLARE_KERNEL(write_vertices);
