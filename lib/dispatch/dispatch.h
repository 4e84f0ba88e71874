/* One pipeline over many files: finds what is due, and has a scheduler run it. */
#pragma once

#include "lib/core/options.h"

MUST_USE Status run_dispatch(const Arguments *arguments);
