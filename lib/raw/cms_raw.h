/* The parts of inspect's and pick's knowledge of CMS raw files. */
#pragma once

#include "lib/raw/raw_kind.h"

void annotate_cms_event(Annotator *annotator, const RawEvent *event);
void annotate_fed(void *state, Annotator *annotator, const RawFragment *fragment);

/* What lies between a FED's first word and its last. */
typedef struct {
    int fed;
    const uint8_t *start, *end;
} FedBody;

void annotate_ecal_fed(Annotator *annotator, FedBody body);
