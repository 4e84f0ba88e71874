/* Options that choose among a few names, and options that exclude each other. */
#pragma once

#include "lib/core/options.h"

/* `names` ends with NULL. Leaves `choice` alone if the option was not given. */
MUST_USE Status option_choice(const Arguments *arguments, const char *option,
                              const char *const *names, int *choice);

MUST_USE Status refuse_together(const Arguments *arguments, const char *one, const char *other);
