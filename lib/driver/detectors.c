#include "lib/cms/pixel.h"

const Detector *const detectors[] = {&cms_pixel_detector};
const int detector_count = COUNT_OF(detectors);
