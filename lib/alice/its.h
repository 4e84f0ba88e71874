/* The ALICE Inner Tracking System. */
#pragma once

#include "lib/driver/detector.h"

extern const Detector alice_its_detector;

extern const RawFormat its_raw_format;
/* The same for one thread, which may also read the pages that each frame came from. */
extern const RawFormat its_paged_format;
extern const Step its_unpack_step, its_track_step;
