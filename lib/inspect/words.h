#pragma once

#include "lib/pick/tour.h"

/* Prints the selected raw events word by word, each error beside its word. */
MUST_USE Status print_words(Tour *tour, const Output *output);
