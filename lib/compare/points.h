/* Finding what lies near what: hits on a module, vertices along z. */
#pragma once

#include "lib/core/list.h"
#include "lib/core/pool.h"

#include <stdint.h>

enum { AXES = 3, UNPAIRED = -1 };

/* Only points of one group can be near each other. Coordinates are finite. */
typedef struct {
    uint64_t group;
    double at[AXES];
    int32_t row;
} Point;

typedef LIST_OF(Point) Points;

/* Leaves out a point with a coordinate that is not finite. */
MUST_USE Status add_point(Points *points, Point point);

/* By group, then along the first axis. */
void sort_points(Points *points);

/* How many of the sorted points come before this place on the first axis. */
size_t points_before(const Points *sorted, uint64_t group, double place);

/* How far a match may be: along each axis, and in all. Only the first `axes` count in the latter.
 */
typedef struct {
    double along[AXES], distance;
    int axes;
} Reach;

Reach reach_within(double distance);

/* The row of the nearest of the sorted points, the lowest if several are as near, or UNPAIRED. */
int32_t nearest_point(const Points *sorted, Point target, Reach reach);

/* Which row of one side goes with which of the other. */
typedef struct {
    int32_t *b_of_a, *a_of_b; /* UNPAIRED for none */
} Pairing;

MUST_USE Status start_pairing(Pairing *pairing, size_t a_rows, size_t b_rows, Pool *pool);

typedef struct {
    double distance;
    int32_t a, b;
} Candidate;

typedef LIST_OF(Candidate) Candidates;

/* Pairs rows that are still unpaired one to one, the nearest first. Reorders the candidates. */
void pair_candidates(Candidates *candidates, Pairing *pairing);

/* The same for all points within `distance` of each other. Sorts `b`. */
MUST_USE Status pair_points(const Points *a, Points *b, double distance, Pairing *pairing);
