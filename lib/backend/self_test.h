/* Finding out which devices there are, and whether they compute as they must. */
#pragma once

#include "lib/backend/backend.h"

#include <stdio.h>

/* Runs a kernel whose answers are known. */
MUST_USE Status test_device(Device *device);

/* Prints a line for each device, or for a backend that has none. Fails if a test did. */
MUST_USE Status list_devices(FILE *file);
