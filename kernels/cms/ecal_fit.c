/* The multifit: a frame is a sum of ten pulses of one shape, 25 ns apart, with amplitudes that are
 * not negative. The samples' covariance grows with the amplitudes, since the shape is uncertain, so
 * each pass fits with the covariance of the pass before, until chi2 settles.
 *
 * One launch makes two passes over every hit, each with a fixed effort. That settles nine fits in
 * ten. The others are packed into a list for a second launch, which keeps the lanes full. */
#define SPREAD_RESIDENT 3 /* the matrices need some 170 registers */

#include "kernels/cms/ecal_frame.h"
#include "kernels/cms/ecal_solver.h"

DEFINE_RECORD_LANES(QuadLanes, QUAD_FIELDS);
DEFINE_RECORD_LANES(FitLanes, FIT_FIELDS);

enum { MOST_PASSES = 50 };

/* The most exchanges of free and fixed pulses in one pass. */
enum { FIRST_PASS_ROUNDS = 3, SECOND_PASS_ROUNDS = 1, LATER_PASS_ROUNDS = 32 };

#define UNSOLVED_CHI2 (-1.0f) /* of a pass that stopped short of its minimum */
#define NEGLIGIBLE_COUNTS 1e-3f
#define SETTLED_CHI2 1e-3f
#define CHI2_ROUNDING 4e-6f /* relative; a large chi2 cannot settle better than this */
#define SATURATED_AMPLITUDE (12.0f * MOST_ADC)
#define MOST_RESULT 1e12f

#define TEMPLATE_INDEX(sample, unknown) ((sample) + TEMPLATE_PEAK - UNKNOWN_OF(unknown))

/* Neighbouring lanes mostly share a row, which then needs no gather. */
FUNCTION void load_quads(Floats *values, GLOBAL const Quad *table, Ints first, int quads) {
    bool shared_row = WIDTH > 1 && !any_lane(first != last_lane(first));
    UNROLL
    for (int quad = 0; quad < TEMPLATE_QUADS; quad++) {
        if (quad >= quads)
            continue;
        QuadLanes lanes;
        if (shared_row) {
            UNROLL
            for (int i = 0; i < 4; i++)
                lanes.values[i] = floats(table[last_lane(first) + quad].values[i]);
        } else {
            gather_record(Quad, lanes, table + quad, first);
        }
        UNROLL
        for (int i = 0; i < 4; i++)
            values[4 * quad + i] = lanes.values[i];
    }
}

FUNCTION void load_template(const Work *work, const FitLanes *fit, Floats *shape) {
    load_quads(shape, work->templates, fit->template_row * TEMPLATE_QUADS, TEMPLATE_QUADS);
}

FUNCTION void noise_covariance(const Work *work, const FitLanes *fit, Floats *covariance) {
    Floats correlation[4 * CORRELATION_QUADS];
    load_quads(correlation, work->correlations, fit->noise_row * CORRELATION_QUADS,
               CORRELATION_QUADS);
    FOR_ALL (i)
        FOR_INDEX (j, j <= i)
            covariance[at(i, j)] = fit->variance * correlation[i - j];
}

FUNCTION void add_shape_covariance(const Work *work, const FitLanes *fit, Floats *covariance) {
    Ints row = fit->covariance_row * COVARIANCE_QUADS;
    Floats squares[PULSES];
    FOR_ALL (k)
        squares[k] = square(fit->amplitudes[k]);
    FOR_ALL (offset) {
        Floats diagonal[TEMPLATE_SAMPLES];
        load_quads(diagonal, work->covariances + DIAGONAL_START(offset), row,
                   DIAGONAL_QUADS(offset));
        FOR_INDEX (i, i + offset < FRAME_SAMPLES)
            FOR_INDEX (k, TEMPLATE_INDEX(i, k) >= 0)
                covariance[at(i + offset, i)] = multiply_add(
                    squares[k], diagonal[TEMPLATE_INDEX(i, k)], covariance[at(i + offset, i)]);
    }
}

FUNCTION void subtract_pulses(const Floats *shape, const Floats *amplitudes, Floats *signal) {
    FOR_ALL (i)
        FOR_INDEX (k, TEMPLATE_INDEX(i, k) >= 0)
            signal[i] = subtract_product(signal[i], amplitudes[k], shape[TEMPLATE_INDEX(i, k)]);
}

/* With L D L' for the covariance, the inverse of L makes the samples independent, with weights
 * 1 / D. That turns the residuals and the pulses into chi2 as a function of the amplitudes. */
FUNCTION void expand_chi2(const Factors *noise, const Floats *shape, Floats *residuals,
                          Quadratic *problem) {
    Floats pulses[PULSES][FRAME_SAMPLES];
    substitute_forwards(noise, residuals, 0);
    problem->chi2 = floats(0.0f);
    FOR_ALL (i)
        problem->chi2 =
            multiply_add(residuals[i] * noise->values[at(i, i)], residuals[i], problem->chi2);
    FOR_ALL (k) {
        Floats weighted[FRAME_SAMPLES];
        FOR_INDEX (i, TEMPLATE_INDEX(i, k) >= 0)
            pulses[k][i] = shape[TEMPLATE_INDEX(i, k)];
        substitute_forwards(noise, pulses[k], -TEMPLATE_INDEX(0, k));
        problem->gradient[k] = floats(0.0f);
        FOR_INDEX (i, TEMPLATE_INDEX(i, k) >= 0) {
            weighted[i] = pulses[k][i] * noise->values[at(i, i)];
            problem->gradient[k] = multiply_add(weighted[i], residuals[i], problem->gradient[k]);
        }
        FOR_INDEX (m, m <= k) {
            Floats sum = floats(0.0f);
            FOR_INDEX (i, TEMPLATE_INDEX(i, m) >= 0)
                sum = multiply_add(weighted[i], pulses[m][i], sum);
            problem->curvature[at(k, m)] = sum;
        }
    }
}

/* One pass over the lanes in `going`. All amplitudes are zero before it, unless `warm`. */
FUNCTION void fit_once(const Work *work, FitLanes *fit, bool warm, int rounds, Mask going) {
    Floats shape[TEMPLATE_SAMPLES], residuals[FRAME_SAMPLES], amplitudes[PULSES];
    Factors noise;
    Quadratic problem;
    noise_covariance(work, fit, noise.values);
    if (warm)
        add_shape_covariance(work, fit, noise.values);
    factorise(&noise, ints(ALL_UNKNOWNS));
    load_template(work, fit, shape);
    FOR_ALL (i) {
        residuals[i] = fit->signal[i];
        amplitudes[i] = warm ? fit->amplitudes[i] : floats(0.0f);
    }
    if (warm)
        subtract_pulses(shape, amplitudes, residuals);
    expand_chi2(&noise, shape, residuals, &problem);
    int allowed = work->settings.active_unknowns;
    if (!warm)
        fit->free_set = guess_free_set(&problem, allowed);
    Mask unsolved = minimise(&problem, amplitudes, &fit->free_set, allowed, warm, rounds, going);
    Floats chi2 = choose(unsolved, UNSOLVED_CHI2, clamp_to(problem.chi2, 0.0f, MOST_RESULT));
    FOR_ALL (k)
        fit->amplitudes[k] = choose(going, amplitudes[k], fit->amplitudes[k]);
    fit->chi2 = choose(going, chi2, fit->chi2);
}

FUNCTION Mask are_both_solved(Floats chi2, Floats earlier_chi2) {
    return lesser(chi2, earlier_chi2) >= 0.0f;
}

FUNCTION Mask has_settled(Floats chi2, Floats earlier_chi2) {
    return are_both_solved(chi2, earlier_chi2) &
           (absolute(chi2 - earlier_chi2) < greater(chi2 * CHI2_ROUNDING, SETTLED_CHI2));
}

/* The second pass moved the amplitudes because the first one's squares entered the covariance. A
 * third would move them by as much again, times the share by which those squares have changed. */
FUNCTION Mask third_pass_is_negligible(const Floats *first, const Floats *second) {
    Floats step = floats(0.0f), change = floats(0.0f), squares = floats(0.0f);
    FOR_ALL (k) {
        Floats moved = absolute(second[k] - first[k]);
        step += moved;
        change = multiply_add(moved, second[k] + first[k], change);
        squares = multiply_add(first[k], first[k], squares);
    }
    return step * change <= NEGLIGIBLE_COUNTS * squares;
}

FUNCTION void scatter_result(GLOBAL float *column, Ints index, Floats values, Mask mask) {
    scatter_int((GLOBAL int *)column, index, to_bits(lesser(values, MOST_RESULT)), mask);
}

FUNCTION void write_results(const Work *work, const FitLanes *fit, Mask mask) {
    scatter_result(work->amplitude, fit->hit, fit->amplitudes[UNKNOWN_OF(IN_TIME_PULSE)], mask);
    if (!work->settings.keeps_details)
        return;
    scatter_result(work->chi2, fit->hit, greater(fit->chi2, 0.0f), mask);
    FOR_INDEX (pulse, pulse != IN_TIME_PULSE)
        scatter_result(work->out_of_time + pulse - (pulse > IN_TIME_PULSE), fit->hit * (PULSES - 1),
                       fit->amplitudes[UNKNOWN_OF(pulse)], mask);
}

FUNCTION List unsettled_list(const Work *work) {
    return list_at(work->unsettled, (size_t)work->settings.hits + LIST_OVERHANG);
}

/* The list's order varies from run to run on a GPU, but no fit depends on its neighbours. */
FUNCTION void hand_on(const Work *work, const FitLanes *fit, Mask mask) {
    int first = shared_add(work->unsettled_count, lane_sum(one_if(mask)));
#if WIDTH > 1
    list_store_packed(Fit, unsettled_list(work), first, *fit, team_vote(mask));
#else
    list_store(Fit, unsettled_list(work), first, *fit, mask);
#endif
}

FUNCTION Ints own_or_default_row(const Frame *frame, int own) {
    return choose_int((frame->crystal.state & own) != 0, ECAL_PARTS + channel_of(&frame->crystal),
                      frame->part);
}

/* For frames that leave the highest gain: converts their samples, and returns their flags. */
FUNCTION Ints convert_gains(const Work *work, const Frame *frame, FitLanes *fit) {
    CrystalDetailsLanes details = details_of(work, &frame->crystal);
    Ints flags = ints(0), peak = frame->samples[PEAK_SAMPLE];
    FOR_ALL (i) {
        Ints sample = frame->samples[i], gain = gain_of(sample);
        fit->signal[i] = signal_in_any_gain(sample, fit->signal[i], &details);
        flags |= choose_int(gain == GAIN_X6, FIT_HAS_X6, 0) |
                 choose_int(gain == GAIN_X1, FIT_HAS_X1, 0) |
                 choose_int(gain == GAIN_SATURATED, FIT_SATURATED, 0);
    }
    fit->variance = square(noise_in_any_gain(peak, frame->crystal.noise, &details));
    fit->noise_row += greater_int(gain_of(peak) - GAIN_X12, 0);
    return choose_int(frame->switched, flags, 0);
}

/* The amplitude of a frame that cannot be fitted, from the sample at the peak. */
FUNCTION Floats peak_amplitude(const Work *work, const Frame *frame, const FitLanes *fit,
                               Mask saturated) {
    Floats shape[TEMPLATE_SAMPLES], peak = fit->signal[PEAK_SAMPLE];
    load_template(work, fit, shape);
    Mask saturates_at_peak = gain_of(frame->samples[PEAK_SAMPLE]) == GAIN_SATURATED;
    FOR_INDEX (i, i < PEAK_SAMPLE)
        saturates_at_peak &= gain_of(frame->samples[i]) != GAIN_SATURATED;
    return choose(saturates_at_peak, SATURATED_AMPLITUDE,
                  choose(saturated, peak, peak / shape[TEMPLATE_PEAK]));
}

/* Returns the lanes to fit; the others have their result already. */
FUNCTION Mask prepare_fit(const Work *work, int first_hit, FitLanes *fit) {
    Frame frame;
    load_frame(work, first_hit, &frame);
    fit->hit = lane_index(first_hit);
    fit->template_row = own_or_default_row(&frame, CRYSTAL_OWN_TEMPLATE);
    fit->covariance_row = own_or_default_row(&frame, CRYSTAL_OWN_COVARIANCE);
    fit->noise_row = frame.part * GAINS;
    fit->free_set = fit->unused = ints(0);
    fit->variance = square(frame.crystal.noise);
    fit->chi2 = floats(0.0f);
    FOR_ALL (i) {
        fit->signal[i] = counts_of(frame.samples[i]) - frame.crystal.pedestal;
        fit->amplitudes[i] = floats(0.0f);
    }
    Ints flags = any_lane(frame.switched) ? convert_gains(work, &frame, fit) : ints(0);
    Mask saturated = (flags & FIT_SATURATED) != 0,
         slewed = frame.switched &
                  (choose_int(frame.part == ENDCAP, work->settings.peak_on_gain_switch[ENDCAP],
                              work->settings.peak_on_gain_switch[BARREL]) != 0),
         noiseless = frame.read_out & lanes_not(saturated | slewed) & (fit->variance == 0.0f),
         unfitted = saturated | slewed | noiseless;
    if (any_lane(unfitted))
        fit->amplitudes[UNKNOWN_OF(IN_TIME_PULSE)] =
            choose(unfitted, peak_amplitude(work, &frame, fit, saturated), 0);
    store_int(work->flags + first_hit, flags | choose_int(noiseless, FIT_POOR, 0),
              lanes_below(first_hit, work->settings.hits));
    return frame.read_out & lanes_not(unfitted);
}

/* The first pass's chi2 is a difference of large numbers, so it alone settles nothing. */
SPREAD_KERNEL(start_fits) {
    FOR_EACH_LANE (i, work->settings.hits) {
        FitLanes fit;
        Mask going = prepare_fit(work, i, &fit);
        fit_once(work, &fit, false, FIRST_PASS_ROUNDS, going);
        Floats first_chi2 = fit.chi2, first_amplitudes[PULSES];
        FOR_ALL (k)
            first_amplitudes[k] = fit.amplitudes[k];
        fit_once(work, &fit, true, SECOND_PASS_ROUNDS, going);
        going &= lanes_not(are_both_solved(fit.chi2, first_chi2) &
                           third_pass_is_negligible(first_amplitudes, fit.amplitudes));
        write_results(work, &fit, lanes_below(i, work->settings.hits));
        if (any_lane(going))
            hand_on(work, &fit, going);
    }
}

SPREAD_KERNEL(finish_fits) {
    int count = *work->unsettled_count;
    FOR_EACH_LANE (i, count) {
        Mask live = lanes_below(i, count), going = live;
        FitLanes fit;
        list_load(Fit, fit, unsettled_list(work), i, live);
        fit.template_row = choose_int(live, fit.template_row, 0);
        fit.covariance_row = choose_int(live, fit.covariance_row, 0);
        fit.noise_row = choose_int(live, fit.noise_row, 0);
        for (int pass = 2; pass < MOST_PASSES && any_lane(going); pass++) {
            Floats earlier_chi2 = fit.chi2;
            fit_once(work, &fit, true, LATER_PASS_ROUNDS, going);
            going &= lanes_not(has_settled(fit.chi2, earlier_chi2));
        }
        write_results(work, &fit, live);
        scatter_add(work->flags, fit.hit, ints(FIT_POOR), going);
    }
}
