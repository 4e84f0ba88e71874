/* Ranges that follow their data: every value lies in its bin, whatever the order and the jobs. */
#include "lib/monitor/histogram.h"
#include "tests/unit/check.h"

#include <math.h>

enum { VALUES = 200, TRIALS = 400 };

static Histogram empty_histogram(int axis_count, bool log, bool whole, int most_bins) {
    Histogram histogram = {.definition = "", .axis_count = axis_count};
    for (int i = 0; i < axis_count; i++) {
        histogram.axes[i] = (Axis){.log = log && i == 0, .whole = whole};
        axis_follow_data(&histogram.axes[i], most_bins);
    }
    REQUIRE(allocate_counts(&histogram) == STATUS_OK);
    return histogram;
}

static void fill(Histogram *histogram, const double *x, const double *y, int count) {
    REQUIRE(histogram_fill(histogram, (const double *[]){x, y}, count) == STATUS_OK);
}

static bool same_histogram(const Histogram *a, const Histogram *b) {
    for (int i = 0; i < a->axis_count; i++)
        if (a->axes[i].bins != b->axes[i].bins ||
            axis_edge(&a->axes[i], 0) != axis_edge(&b->axes[i], 0) ||
            axis_edge(&a->axes[i], 1) != axis_edge(&b->axes[i], 1))
            return false;
    return memcmp(a->counts, b->counts, histogram_cells(a) * sizeof *a->counts) == 0;
}

static void check_bins(const Histogram *histogram, const double *x) {
    const Axis *axis = &histogram->axes[0];
    for (int bin = -1; bin <= axis->bins; bin++) {
        double low = bin < 0 ? -INFINITY : axis_edge(axis, bin);
        double high = bin == axis->bins ? INFINITY : axis_edge(axis, bin + 1);
        int inside = 0;
        for (int i = 0; i < VALUES; i++)
            inside += isfinite(x[i]) && x[i] >= low && x[i] < high;
        CHECK(histogram_count(histogram, bin, 0) == inside);
    }
}

static void draw_values(double *values, bool whole) {
    static const double odd[] = {0, NAN, INFINITY, -INFINITY, 1e300, -1e300, -1e-320};
    double centre = drand48() < 0.5 ? 0 : pow(10, 12 * drand48() - 3);
    double spread = pow(10, 16 * drand48() - 8), decades = 6 * drand48();
    bool has_odd_values = drand48() < 0.3;
    for (int i = 0; i < VALUES; i++) {
        values[i] = centre + spread * (drand48() - 0.3) * pow(10, decades * drand48());
        if (has_odd_values && drand48() < 0.05)
            values[i] = odd[lrand48() % COUNT_OF(odd)];
        values[i] = whole ? floor(values[i]) : values[i];
    }
}

static void check_trial(int trial) {
    int axes = 1 + trial % 2, most_bins = 2 + (int)(lrand48() % 40);
    bool log = trial & 2, whole = trial % 3 == 0;
    double x[VALUES], y[VALUES];
    draw_values(x, whole);
    draw_values(y, whole);
    Histogram at_once = empty_histogram(axes, log, whole, most_bins);
    Histogram backwards = empty_histogram(axes, log, whole, most_bins);
    Histogram merged = empty_histogram(axes, log, whole, most_bins);
    fill(&at_once, x, y, VALUES);
    for (int i = VALUES - 1; i >= 0; i--)
        fill(&backwards, x + i, y + i, 1);
    for (int first = 0, count; first < VALUES; first += count) {
        Histogram job = empty_histogram(axes, log, whole, most_bins);
        count = (int)fmin(VALUES - first, (double)(lrand48() % 30));
        fill(&job, x + first, y + first, count);
        CHECK(histogram_merge(&merged, &job) == STATUS_OK);
        free(job.counts);
    }
    CHECK(at_once.axes[0].bins <= most_bins);
    CHECK(same_histogram(&at_once, &backwards));
    CHECK(same_histogram(&at_once, &merged));
    if (axes == 1)
        check_bins(&at_once, x);
    free(at_once.counts);
    free(backwards.counts);
    free(merged.counts);
}

static void check_given_range(void) {
    Histogram histogram = {.axis_count = 1, .axes = {{.bins = 100, .low = 0, .high = 300}}};
    double x[VALUES] = {-1e-300, 300, nextafter(300, 0), NAN};
    for (int i = 4; i < VALUES; i++)
        x[i] = 3 * (i - 4);
    REQUIRE(allocate_counts(&histogram) == STATUS_OK);
    fill(&histogram, x, x, VALUES);
    check_bins(&histogram, x);
    free(histogram.counts);
}

int main(void) {
    srand48(1);
    for (int trial = 0; trial < TRIALS; trial++)
        check_trial(trial);
    check_given_range();
    return checks_result();
}
