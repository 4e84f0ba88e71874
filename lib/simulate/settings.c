#include "lib/simulate/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const double MOST_PILE_UP = 2000, MOST_FIELD = 5;

/* These keep the collisions inside the beam pipe. */
static const double BEAM_LIMITS[] = {1, 1, 20}, SLOPE_LIMITS[] = {0.01, 0.01};

/* Reads `count` numbers between commas, each no further from 0 than its limit. */
static bool parse_numbers(const char *text, const double *limits, double *const *values,
                          int count) {
    for (int i = 0; i < count; i++) {
        char *end;
        *values[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : 0) || !(fabs(*values[i]) <= limits[i]))
            return false;
        text = end + 1;
    }
    return true;
}

static Status read_beam(const Arguments *arguments, LuminousRegion *beam) {
    double *centre[] = {&beam->centre.x, &beam->centre.y, &beam->centre.z};
    const char *text = option_text(arguments, "beam");
    if (text && !parse_numbers(text, BEAM_LIMITS, centre, COUNT_OF(centre)))
        return fail(STATUS_USAGE, "--beam takes X,Y,Z within %g, %g and %g cm of 0, not '%s'",
                    BEAM_LIMITS[0], BEAM_LIMITS[1], BEAM_LIMITS[2], text);
    double *slopes[] = {&beam->dx_dz, &beam->dy_dz};
    text = option_text(arguments, "beam-slope");
    if (text && !parse_numbers(text, SLOPE_LIMITS, slopes, COUNT_OF(slopes)))
        return fail(STATUS_USAGE, "--beam-slope takes DXDZ,DYDZ within %g of 0, not '%s'",
                    SLOPE_LIMITS[0], text);
    return STATUS_OK;
}

Status read_simulation_settings(const Arguments *arguments, SimulationSettings *settings) {
    settings->folder = option_text(arguments, "output");
    settings->digis = option_text(arguments, "digis");
    if (arguments->operand_count > 0)
        return fail(STATUS_USAGE, "unexpected '%s'; name the folder to write with -o DIR",
                    arguments->operands[0]);
    if (!settings->folder || !*settings->folder || strcmp(settings->folder, "-") == 0)
        return fail(STATUS_USAGE, "the output is several files; name a folder with -o DIR");
    TRY(option_integer(arguments, "events", 1, INT_MAX, &settings->events));
    TRY(option_integer(arguments, "seed", 0, LONG_MAX, &settings->seed));
    TRY(option_number(arguments, "pile-up", 0, MOST_PILE_UP, &settings->pile_up));
    TRY(option_number(arguments, "field", settings->field < 0 ? -MOST_FIELD : 0, MOST_FIELD,
                      &settings->field));
    TRY(option_number(arguments, "dead-modules", 0, 1, &settings->dead_fraction));
    return read_beam(arguments, &settings->beam);
}
