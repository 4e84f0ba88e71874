/* What the search expects of a track. The form is that of a likelihood ratio; the numbers were then
 * fitted to part of LHCb's public events at both pile-ups, and checked on the rest. */
#pragma once

/* How many of the hits nearest in azimuth are tried in a layer. */
#define NARROW_ADJACENT 4
#define WIDE_ADJACENT 12
#define WIDE_SKIPPING 2
#define FOLLOW_HITS 6
#define MOST_MISSES 3 /* layers in a row that end a track */

/* A seed's cost is its kink squared, times a factor for each of its outer hits. */
#define SEED_KINK 0.00065f        /* rad; a smaller kink says no more */
#define POINTING_SCALE_CM 0.0018f /* the turn about the beam that doubles a factor */
#define MOST_POINTING_FACTOR 6.8f
#define SKIPPING_FACTOR 10.0f
#define MOST_NARROW_COST 3.9e-05f
#define MOST_WIDE_COST 0.0023f

/* In |x| + |y|, with a margin. */
#define FRAME_HOLE_CM 0.6f
#define FRAME_OUTSIDE_CM 5.6f

/* A track's kinks start at those of a stiff one, and move towards each that is seen. */
#define HIT_ERROR_CM 0.001f
#define KINK_PER_SLOPE 0.0021f
#define LEAST_KINK 0.00023f
#define KINK_GAIN 0.52f

/* The odds of a hit: its miss follows Student's distribution, against the density of chance hits.
 */
#define SCORE_OF_HIT (-1.2f)
#define TAIL_WIDTH 4.2f
#define TAIL_POWER 2.4f
#define SEED_TAIL_POWER 1.6f /* longer, since nothing is known yet of the momentum */
#define DENSITY_CORE_CM 1.8f
#define QUIET_LAYER_HITS 6.0f /* added to a layer's count */
#define LEAST_HIT_SCORE 1.7f
#define SCORE_AFTER_MISS 1.3f /* more is asked of a hit after each missed layer */

/* The odds of a seed's first two hits. */
#define SCORE_OF_DOUBLET (-0.1f)
#define SCORE_OF_SKIP (-1.4f)
#define POINTING_POWER 0.12f
#define TURN_ERROR_CM 0.0075f
#define WIDEST_TURN_CM 0.061f
#define RADIUS_POWER 0.31f

/* When a candidate is judged. */
#define SCORE_OF_LOST_HIT (-4.9f)
#define SCORE_OF_THREE (-1.3f)
#define EARLY_MARGIN 1.2f /* a doubtful candidate gets another chance in the last round */
#define LEAST_WON_SHARE 0.31f
