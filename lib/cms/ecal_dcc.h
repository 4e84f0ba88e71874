/* What a DCC sends before its towers: its header, trigger primitives and selective-readout flags.
 */
#pragma once

#include "kernels/cms/ecal_unpack.h"
#include "lib/cms/raw_events.h"

typedef struct {
    DccFragment towers; /* all but `start` and `first_record`; none if they cannot be read */
    uint32_t orbit;
} DccSummary;

/* Reports the faults. False if the fragment is empty or its header is unusable. `primitives` has
 * room for DCC_PRIMITIVES, or is NULL. */
bool read_dcc(Job *job, int event, const FedFragment *fragment, DccSummary *summary,
              uint16_t *primitives);
