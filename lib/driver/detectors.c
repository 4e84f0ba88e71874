/* The one list of detectors. */
#include "lib/alice/its.h"
#include "lib/cms/ecal.h"
#include "lib/cms/pixel.h"
#include "lib/lhcb/velo.h"

#include <string.h>

const Detector *const detectors[] = {
    &cms_pixel_detector,
    &cms_ecal_detector,
    &alice_its_detector,
    &lhcb_velo_detector,
};
const int detector_count = COUNT_OF(detectors);
_Static_assert(COUNT_OF(detectors) <= MAX_DETECTORS, "raise MAX_DETECTORS");

Status find_detector(const char *name, int *index) {
    char known[MAX_DETECTORS * NAME_SIZE], *end = known;
    for (*index = 0; *index < detector_count; ++*index) {
        if (strcmp(detectors[*index]->name, name) == 0)
            return STATUS_OK;
        end = stpcpy(stpcpy(end, *index ? ", " : ""), detectors[*index]->name);
    }
    return fail(STATUS_USAGE, "--detector takes %s, not '%s'", known, name);
}

const char *error_kind_text(int kind) {
    const char *text = common_error_text(kind);
    for (int i = 0; !text && i < detector_count; i++)
        if (kind >= 0 && kind < detectors[i]->error_text_count)
            text = detectors[i]->error_texts[kind];
    return text ? text : "unknown kind";
}
