/* A track's state at the beam: phi, tip, q/pt, cot theta and zip. */
#pragma once

enum {
    TRACK_PARAMETERS = 5,
    COVARIANCE_ELEMENTS = TRACK_PARAMETERS * (TRACK_PARAMETERS + 1) / 2,
    /* The diagonal, within the upper triangle row by row. */
    PHI_VARIANCE = 0,
    TIP_VARIANCE = 5,
    Q_OVER_PT_VARIANCE = 9,
    COT_VARIANCE = 12,
    ZIP_VARIANCE = 14,
};

/* No number in a track is larger. */
#define TRACK_VALUE_LIMIT 1e12f

/* The columns that every detector's tracks have, among the arrays of its work. */
#define TRACK_COLUMNS(ARRAY) \
    ARRAY(float, eta)        \
    ARRAY(float, phi)        \
    ARRAY(float, tip)        \
    ARRAY(float, zip)        \
    ARRAY(float, covariance) \
    ARRAY(float, chi2)       \
    ARRAY(int32_t, ndof)     \
    ARRAY(float, score)      \
    ARRAY(int32_t, vertex)
