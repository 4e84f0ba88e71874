/* A track's score estimates the log odds that it is a real particle, as a sum of these terms. They
 * are rounded from a logistic regression on simulated events at pile-up 50 to 200, with and without
 * dead modules; no sample moved one by much. */
#pragma once

/* When candidates compete for hits. */
#define SCORE_OF_TRIPLET 5.0f
#define SCORE_FOR_FOURTH_LAYER 2.5f
#define SCORE_FOR_FIFTH_LAYER 2.0f
#define SCORE_PER_LOG_CHI2 (-4.0f)     /* of 1 + chi2 / 8 */
#define SCORE_PER_LOG_TIP_CHI2 (-0.8f) /* of 1 + chi2 / 4 */
#define SCORE_PER_LOG_CHANCE (-0.35f)
#define SCORE_PER_LENGTH_MISMATCH (-0.65f) /* in square pixels */
#define SCORE_PER_EXCESS_WIDTH (-1.1f)     /* in pixels */
#define SCORE_PER_BEAM_Z_CHI2 (-0.18f)
#define LEAST_COMPETING_SCORE (-2.5f)

/* For the winners. */
#define SCORE_FOR_WINNING_TRIPLET (-1.0f)
#define SCORE_FOR_WINNING_CHAIN (-2.0f) /* holes now say much of what its length said */
#define SCORE_PER_INNER_HOLE (-1.7f)
#define SCORE_PER_OUTER_HOLE (-1.9f)
#define SCORE_FOR_OVERLAP 2.5f
#define SCORE_PER_LOG_INVERSE_PT \
    1.4f /* of 0.1 + 1 GeV / pt: chance is flat in it, particles are soft */
#define SCORE_PER_LOG_POINTING 0.85f /* of 0.1 + the ratio */
