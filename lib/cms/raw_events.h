/* CMS raw files, FRD or raw.bin: their events, and the FED fragments in each. */
#pragma once

#include "lib/driver/job.h"

enum { CMS_FED_LIST, CMS_FRD }; /* variants */

extern const RawFormat cms_raw_format;

typedef struct {
    int fed;
    const uint8_t *start, *body; /* the body lies between the headers and the trailers */
    size_t body_bytes;
} FedFragment;

/* Sets the body of a fragment that has its start, and room for a header and a trailer. */
void find_fed_body(FedFragment *fragment, size_t bytes);

/* Sets one event's identity, and lists its sound fragments from `feds` FEDs starting at
 * `first_fed`, in the order of their numbers. Reports the others, and returns the count. */
int read_cms_event(Job *job, int event, int first_fed, int feds, FedFragment *fragments);
