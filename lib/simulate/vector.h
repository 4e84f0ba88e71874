/* Three-vectors. The simulation works in double precision, in cm, GeV and tesla. */
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} Vector;

static inline Vector scaled(Vector a, double factor) {
    return (Vector){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor b */
static inline Vector plus_scaled(Vector a, Vector b, double factor) {
    return (Vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline Vector minus(Vector a, Vector b) {
    return plus_scaled(a, b, -1);
}

static inline double dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double magnitude(Vector a) {
    return sqrt(dot(a, a));
}

static inline double transverse(Vector a) {
    return sqrt(a.x * a.x + a.y * a.y);
}

static inline Vector unit(Vector a) {
    return scaled(a, 1 / magnitude(a));
}

static inline Vector from_pt_eta_phi(double pt, double eta, double phi) {
    return (Vector){pt * cos(phi), pt * sin(phi), pt * sinh(eta)};
}

/* `a` turned by an angle towards a unit vector at right angles to it. */
static inline Vector turned_towards(Vector a, Vector sideways, double angle) {
    return plus_scaled(scaled(a, cos(angle)), sideways, magnitude(a) * sin(angle));
}
