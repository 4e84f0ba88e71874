/* What the layers do to a pion, and how likely a hit is to be its own. */
#pragma once

#include "kernels/alice/track_frame.h"

#define PION_MASS_GEV 0.13957f
#define HIGHLAND_GEV 0.0112f           /* 13.6 MeV, times the logarithmic term for under 1% of X0 */
#define GEV_PER_RADIATION_LENGTH 0.04f /* lost at minimum ionisation */
#define LOG_OF_TWO_PI 1.8378771f

/* Residuals follow Student's distribution: some scatterings are hard, and kaons and protons are
 * slower than the pion that is assumed. */
#define TAIL_DEGREES 6.0f

/* From the polar angle. */
typedef struct {
    Floats secant, secant2, mass_term;
} Dip;

FUNCTION Dip dip_of(Floats cot) {
    Floats secant2 = multiply_add(cot, cot, 1.0f);
    Dip dip = {square_root(secant2), secant2, PION_MASS_GEV * PION_MASS_GEV / secant2};
    return dip;
}

FUNCTION Floats inverse_pt2(const Work *work, Floats curvature2) {
    return curvature2 *
           (1 / (work->settings.curvature_times_pt * work->settings.curvature_times_pt));
}

FUNCTION Floats inverse_beta2(Dip dip, Floats inverse_pt_squared) {
    return multiply_add(dip.mass_term, inverse_pt_squared, 1.0f);
}

/* The variance of the turn in azimuth, for each radiation length of a layer's thickness. That of
 * cot(theta) is secant2 times as much. */
FUNCTION Floats scattering(const Work *work, Dip dip, Floats curvature2) {
    Floats softness = inverse_pt2(work, curvature2);
    return HIGHLAND_GEV * HIGHLAND_GEV * softness * inverse_beta2(dip, softness) * dip.secant;
}

FUNCTION Floats cost_of_misfit(Floats chi2) {
    return (0.5f * TAIL_DEGREES + 1) * rough_logarithm(multiply_add(chi2, 1 / TAIL_DEGREES, 1.0f));
}

/* The log of how much likelier a hit is there on the track than by chance. `variances` is the
 * product of those of the two residuals, in cm^4. */
FUNCTION Floats evidence_of_hit(Floats chi2, Floats variances, Dip dip, Floats log_density) {
    return -cost_of_misfit(chi2) - 0.5f * rough_logarithm(variances / dip.secant2) - LOG_OF_TWO_PI -
           log_density;
}

/* The arc of a circle over a chord. */
FUNCTION Floats arc_over(Floats chord, Floats curvature) {
    return chord * arcsine_ratio(lesser(square(0.5f * curvature * chord), 1.0f));
}
