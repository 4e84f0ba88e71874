/* Non-negative least squares in ten unknowns, one problem to a lane, without a branch that depends
 * on one lane. Every loop unrolls, so that a GPU keeps the matrices in registers. */
#pragma once

#include "kernels/cms/ecal_layout.h"
#include "kernels/dialect/dialect.h"

enum { ORDER = PULSES, TRIANGLE = ORDER * (ORDER + 1) / 2, ALL_UNKNOWNS = (1 << ORDER) - 1 };

/* The place of an element of a symmetric matrix. */
FUNCTION int at(int row, int column) {
    return row > column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

/* A fixed range with a condition inside, which every compiler unrolls fully when nested. */
#define FOR_INDEX(i, condition)     \
    UNROLL                          \
    for (int i = 0; i < ORDER; i++) \
        if (condition)
#define FOR_ALL(i) FOR_INDEX (i, true)

/* L D L' of a symmetric matrix: L under the diagonal, and 1 / D on it. */
typedef struct {
    Floats values[TRIANGLE];
} Factors;

/* chi2(x) = chi2 - 2 gradient . (x - start) + (x - start)' curvature (x - start) */
typedef struct {
    Floats curvature[TRIANGLE], gradient[ORDER], chi2;
} Quadratic;

enum {
    GUESS_SWEEPS = 5,
    BLOCK_EXCHANGES = 4, /* then one unknown at a time, which cannot cycle in exact arithmetic */
};
#define OVER_RELAXATION 1.3f
#define LEAST_VIOLATION 1e-7f
#define LEAST_LAST_PIVOT 2e-8f /* relative to its diagonal element */

FUNCTION Mask has_bit(Ints bits, int i) {
    return (bits & 1 << i) != 0;
}

FUNCTION Ints bit_if(Mask mask, int i) {
    return choose_int(mask, 1 << i, 0);
}

/* Turns the matrix into its factors. Unknowns outside `free_set` get 1 / D = 0, which takes them
 * out of the system. The last pivot is kept from vanishing by rounding. */
FUNCTION void factorise(Factors *factors, Ints free_set) {
    Floats *matrix = factors->values;
    Floats least_last = matrix[TRIANGLE - 1] * LEAST_LAST_PIVOT;
    FOR_ALL (i) {
        Floats scaled[ORDER], pivot = matrix[at(i, i)];
        FOR_INDEX (j, j < i) {
            scaled[j] = matrix[at(i, j)];
            FOR_INDEX (k, k < j)
                scaled[j] = subtract_product(scaled[j], scaled[k], matrix[at(j, k)]);
            matrix[at(i, j)] = scaled[j] * matrix[at(j, j)];
            pivot = subtract_product(pivot, scaled[j], matrix[at(i, j)]);
        }
        if (i == ORDER - 1)
            pivot = greater(pivot, least_last);
        matrix[at(i, i)] = choose(has_bit(free_set, i), 1.0f / pivot, 0);
    }
}

/* Multiplies by the inverse of L a vector that is zero before `first`. */
FUNCTION void substitute_forwards(const Factors *factors, Floats *vector, int first) {
    FOR_INDEX (i, i > first)
        FOR_INDEX (j, j >= first && j < i)
            vector[i] = subtract_product(vector[i], factors->values[at(i, j)], vector[j]);
}

FUNCTION void solve(const Factors *factors, Floats *vector) {
    substitute_forwards(factors, vector, 0);
    FOR_ALL (back) {
        int i = ORDER - 1 - back;
        vector[i] *= factors->values[at(i, i)];
        FOR_INDEX (later, later < back)
            vector[i] = subtract_product(vector[i], factors->values[at(ORDER - 1 - later, i)],
                                         vector[ORDER - 1 - later]);
    }
}

FUNCTION Ints positive_set(const Floats *values) {
    Ints set = ints(0);
    FOR_ALL (i)
        set |= bit_if(values[i] > 0.0f, i);
    return set;
}

/* Which unknowns are likely to be positive: a few projected Gauss-Seidel sweeps from zero. */
FUNCTION Ints guess_free_set(const Quadratic *problem, int allowed) {
    Floats guess[ORDER], stride[ORDER];
    FOR_ALL (i) {
        guess[i] = floats(0.0f);
        stride[i] = (allowed >> i & 1 ? OVER_RELAXATION : 0.0f) / problem->curvature[at(i, i)];
    }
    KEEP_LOOP
    for (int sweep = 0; sweep < GUESS_SWEEPS; sweep++)
        FOR_ALL (back) {
            int i = ORDER - 1 - back;
            Floats slope = problem->gradient[i];
            FOR_ALL (age) { /* the newest value last, so that little waits for it */
                int j = (i + ORDER - age) % ORDER;
                slope = subtract_product(slope, problem->curvature[at(i, j)], guess[j]);
            }
            guess[i] = greater(multiply_add(slope, stride[i], guess[i]), 0.0f);
        }
    return positive_set(guess);
}

/* The step from `start` to the minimum at which the other unknowns are zero. Solving for the step
 * refines the start rather than repeating its rounding errors. */
FUNCTION void step_within(const Quadratic *problem, const Floats *start, Ints free_set,
                          bool leaves_start, Floats *step) {
    Factors factors;
    FOR_ALL (i)
        FOR_INDEX (j, j <= i)
            factors.values[at(i, j)] = problem->curvature[at(i, j)];
    factorise(&factors, free_set);
    Floats dropped[ORDER];
    FOR_ALL (i) {
        dropped[i] = choose(has_bit(free_set, i), 0, start[i]);
        step[i] = problem->gradient[i];
    }
    if (leaves_start)
        FOR_ALL (i)
            FOR_INDEX (j, j != i)
                step[i] = multiply_add(problem->curvature[at(i, j)], dropped[j], step[i]);
    solve(&factors, step);
    FOR_ALL (i)
        step[i] -= dropped[i];
}

/* Drops every negative unknown, but frees only those at a local maximum of the gradient: adjacent
 * pulses are so alike that freeing them together would cycle. */
FUNCTION Ints exchange(Ints free_set, Ints violating, const Floats *pull, int round) {
    if (round >= BLOCK_EXCHANGES)
        return free_set ^ (violating & -violating);
    Ints outdone = ints(0);
    FOR_INDEX (i, i > 0)
        outdone |=
            choose_int(pull[i] > pull[i - 1], 1 << (i - 1), bit_if(pull[i - 1] > pull[i], i));
    return free_set ^ (violating & (free_set | ~outdone));
}

/* Block principal pivoting from `values`, which are all zero unless `warm`, towards the minimum. A
 * solved lane stays as it is while others go on. Returns the lanes that `rounds` did not solve, and
 * leaves the set with which to go on. */
FUNCTION Mask minimise(Quadratic *problem, Floats *values, Ints *free_set, int allowed, bool warm,
                       int rounds, Mask live) {
    Floats step[ORDER], pull[ORDER]; /* the gradient on the unknowns held at zero */
    Ints violating;
    int round = 0;
    do {
        step_within(problem, values, *free_set, warm && round > 0, step);
        violating = ints(0);
        FOR_ALL (i) {
            Floats slope = problem->gradient[i];
            FOR_ALL (j)
                slope = subtract_product(slope, problem->curvature[at(i, j)], step[j]);
            Mask is_free = has_bit(*free_set, i);
            pull[i] = choose(is_free, 0, slope);
            violating |=
                bit_if(choose(is_free, -(values[i] + step[i]), slope) > LEAST_VIOLATION, i);
        }
        violating &= allowed;
        if (!any_lane(live & (violating != 0)))
            break;
        *free_set = exchange(*free_set, violating, pull, round);
    } while (++round < rounds);
    FOR_ALL (i) {
        problem->chi2 = subtract_product(problem->chi2, step[i], problem->gradient[i] + pull[i]);
        values[i] = greater(values[i] + step[i], 0.0f);
    }
    return violating != 0;
}
