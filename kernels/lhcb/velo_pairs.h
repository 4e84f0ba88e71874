/* Secondary vertices: pairs of displaced tracks that meet downstream of a primary vertex. */
#pragma once

#include "kernels/dialect/interface.h"

/* In an event. */
enum { MOST_DISPLACED_TRACKS = 4096, MOST_PAIRS = 1 << 18, TOO_MANY_PAIRS = -1 };

/* A track at its point nearest the beam. The errors are those of x and tx, and equally of y and ty.
 */
typedef struct __attribute__((aligned(16))) {
    float x, y, z, tx;
    float ty, position_variance, covariance, slope_variance;
    float direction; /* of its flight along z */
    int32_t row, unused[2];
} DisplacedTrack;

typedef struct {
    float least_ip_chi2, most_chi2, least_flight_chi2;
} PairSettings;

/* Scratch arrays have an element for each track, and EVENT_SPARE for each event. */
#define PAIR_ARRAYS(ARRAY)                                                                      \
    ARRAY(const int32_t, track_offsets)                                                         \
    ARRAY(const float, track_x)                                                                 \
    ARRAY(const float, track_y)                                                                 \
    ARRAY(const float, zip)                                                                     \
    ARRAY(const float, tx)                                                                      \
    ARRAY(const float, ty)                                                                      \
    ARRAY(const float, eta)                                                                     \
    ARRAY(const float, covariance)                                                              \
    ARRAY(const float, ip_chi2)                                                                 \
    ARRAY(const int32_t, primary_offsets)                                                       \
    ARRAY(const float, primary_x)                                                               \
    ARRAY(const float, primary_y)                                                               \
    ARRAY(const float, primary_z)                                                               \
    ARRAY(const float, primary_variance_z)                                                      \
    ARRAY(DisplacedTrack, displaced)                                                            \
    ARRAY(int32_t, ranks) /* among the displaced tracks; then the pairs before each of those */ \
    ARRAY(int32_t, displaced_counts)                                                            \
    ARRAY(int32_t, pair_counts)                                                                 \
    ARRAY(const int32_t, pair_offsets)                                                          \
    ARRAY(int32_t, track_1)                                                                     \
    ARRAY(int32_t, track_2)                                                                     \
    ARRAY(float, x)                                                                             \
    ARRAY(float, y)                                                                             \
    ARRAY(float, z)                                                                             \
    ARRAY(float, variance_z)                                                                    \
    ARRAY(float, chi2)                                                                          \
    ARRAY(float, doca)                                                                          \
    ARRAY(float, opening_angle)                                                                 \
    ARRAY(int32_t, primary)                                                                     \
    ARRAY(float, flight_distance)                                                               \
    ARRAY(float, flight_chi2)                                                                   \
    ARRAY(float, pointing)

DEFINE_WORK(PairWork, PAIR_ARRAYS, PairSettings);

DECLARE_KERNEL(count_track_pairs);
DECLARE_KERNEL(write_track_pairs);
