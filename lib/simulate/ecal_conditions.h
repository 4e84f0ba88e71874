/* Writes the conditions of a simulated ECAL. */
#pragma once

#include "lib/simulate/ecal_detector.h"
#include "lib/simulate/sample_folder.h"

MUST_USE Status write_ecal_conditions(SampleFolder *folder, const EcalDetector *detector);
