/* The trigger as a stage. It runs on the host, the same for every detector. */
#pragma once

#include "lib/driver/detector.h"

enum { TRIGGER_OPTIONS = 6 };

extern const Option trigger_options[TRIGGER_OPTIONS];
extern const Step trigger_step;
