/* The multifit: a frame is a sum of ten pulses of one shape, 25 ns apart, with amplitudes that are
 * not negative. The samples' covariance grows with the amplitudes, since the shape is uncertain, so
 * each pass fits with the covariance of the pass before, until chi2 settles.
 *
 * Most fits settle in two passes. The others are packed into a list for the next launch, which
 * keeps the lanes full. */
#define SPREAD_RESIDENT 2 /* the matrices need every register */

#include "kernels/cms/ecal_frame.h"
#include "kernels/cms/ecal_solver.h"

DEFINE_RECORD_LANES(QuadLanes, QUAD_FIELDS);
DEFINE_RECORD_LANES(FitLanes, FIT_FIELDS);

#define SETTLED_CHI2 1e-3f
#define CHI2_ROUNDING 4e-6f /* relative; a large chi2 cannot settle better than this */
#define SATURATED_AMPLITUDE (12.0f * MOST_ADC)
#define MOST_RESULT 1e12f

/* A fit's `rows` is its crystal's state, with the row of its noise correlation in the lowest bits.
 */
enum { NOISE_ROW_BITS = CRYSTAL_OWN_TEMPLATE - 1 };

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

FUNCTION Ints own_or_default_row(Ints rows, int own) {
    return choose_int((rows & own) != 0, ECAL_PARTS + (rows >> CRYSTAL_CHANNEL_SHIFT),
                      one_if((rows & NOISE_ROW_BITS) >= GAINS));
}

FUNCTION void load_template(const Work *work, Ints rows, Floats *shape) {
    load_quads(shape, work->templates,
               own_or_default_row(rows, CRYSTAL_OWN_TEMPLATE) * TEMPLATE_QUADS, TEMPLATE_QUADS);
}

FUNCTION void noise_covariance(const Work *work, const FitLanes *fit, Floats *covariance) {
    Floats correlation[4 * CORRELATION_QUADS];
    load_quads(correlation, work->correlations, (fit->rows & NOISE_ROW_BITS) * CORRELATION_QUADS,
               CORRELATION_QUADS);
    FOR_ALL (i)
        FOR_INDEX (j, j <= i)
            covariance[at(i, j)] = fit->variance * correlation[i - j];
}

FUNCTION void add_shape_covariance(const Work *work, const FitLanes *fit, Floats *covariance) {
    Ints row = own_or_default_row(fit->rows, CRYSTAL_OWN_COVARIANCE) * COVARIANCE_QUADS;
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

/* One pass over the lanes in `going`. Returns those that need another. */
FUNCTION Mask fit_once(const Work *work, FitLanes *fit, bool warm, Mask going) {
    Floats shape[TEMPLATE_SAMPLES], residuals[FRAME_SAMPLES], amplitudes[PULSES];
    Factors noise;
    Quadratic problem;
    noise_covariance(work, fit, noise.values);
    if (warm)
        add_shape_covariance(work, fit, noise.values);
    factorise(&noise, ints(ALL_UNKNOWNS));
    load_template(work, fit->rows, shape);
    FOR_ALL (i) {
        residuals[i] = fit->signal[i];
        amplitudes[i] = fit->amplitudes[i];
    }
    if (warm)
        subtract_pulses(shape, amplitudes, residuals);
    expand_chi2(&noise, shape, residuals, &problem);
    minimise(&problem, amplitudes, work->settings.active_unknowns, warm, going);

    Floats chi2 = clamp_to(problem.chi2, 0.0f, MOST_RESULT), change = absolute(chi2 - fit->chi2);
    FOR_ALL (k)
        fit->amplitudes[k] = choose(going, amplitudes[k], fit->amplitudes[k]);
    fit->chi2 = choose(going, chi2, fit->chi2);
    return going & (change >= greater(chi2 * CHI2_ROUNDING, SETTLED_CHI2));
}

FUNCTION void scatter_result(GLOBAL float *column, Ints index, Floats values, Mask mask) {
    scatter_int((GLOBAL int *)column, index, to_bits(lesser(values, MOST_RESULT)), mask);
}

FUNCTION void write_results(const Work *work, const FitLanes *fit, Mask mask) {
    scatter_result(work->amplitude, fit->hit, fit->amplitudes[UNKNOWN_OF(IN_TIME_PULSE)], mask);
    if (!work->settings.keeps_details)
        return;
    scatter_result(work->chi2, fit->hit, fit->chi2, mask);
    FOR_INDEX (pulse, pulse != IN_TIME_PULSE)
        scatter_result(work->out_of_time + pulse - (pulse > IN_TIME_PULSE), fit->hit * (PULSES - 1),
                       fit->amplitudes[UNKNOWN_OF(pulse)], mask);
}

FUNCTION List fit_list(const Work *work, GLOBAL const int32_t *words) {
    return list_at((GLOBAL int32_t *)words, (size_t)work->settings.fit_room);
}

/* Runs this launch's passes on the lanes in `going`, and hands on those that have not settled. */
FUNCTION void run_passes(const Work *work, FitLanes *fit, bool resumed, Mask going, Mask live) {
    for (int pass = work->settings.first_pass; pass < work->settings.end_pass && any_lane(going);
         pass++)
        going = fit_once(work, fit, resumed || pass > 0, going);
    write_results(work, fit, live);
    if (!any_lane(going))
        return;
    if (work->settings.end_pass == MOST_FIT_PASSES) {
        scatter_add(work->flags, fit->hit, ints(FIT_POOR), going);
        return;
    }
    int first = shared_add(work->unfinished + work->settings.round, lane_sum(one_if(going)));
#if WIDTH > 1
    list_store_packed(Fit, fit_list(work, work->later_fits), first, *fit, team_vote(going));
#else
    list_store(Fit, fit_list(work, work->later_fits), first, *fit, going);
#endif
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
    fit->rows += greater_int(gain_of(peak) - GAIN_X12, 0);
    return choose_int(frame->switched, flags, 0);
}

/* The amplitude of a frame that cannot be fitted, from the sample at the peak. */
FUNCTION Floats peak_amplitude(const Work *work, const Frame *frame, const FitLanes *fit,
                               Mask saturated) {
    Floats shape[TEMPLATE_SAMPLES], peak = fit->signal[PEAK_SAMPLE];
    load_template(work, fit->rows, shape);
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
    fit->rows = (frame.crystal.state & ~NOISE_ROW_BITS) + frame.part * GAINS;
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

SPREAD_KERNEL(start_fits) {
    FOR_EACH_LANE (i, work->settings.hits) {
        FitLanes fit;
        Mask going = prepare_fit(work, i, &fit);
        run_passes(work, &fit, false, going, lanes_below(i, work->settings.hits));
    }
}

SPREAD_KERNEL(continue_fits) {
    int count = work->unfinished[work->settings.round - 1];
    FOR_EACH_LANE (i, count) {
        Mask live = lanes_below(i, count);
        FitLanes fit;
        list_load(Fit, fit, fit_list(work, work->waiting_fits), i, live);
        fit.hit = choose_int(live, fit.hit, 0);
        fit.rows = choose_int(live, fit.rows, 0);
        run_passes(work, &fit, true, live, live);
    }
}
