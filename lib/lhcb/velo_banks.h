/* Finds the VELO's banks in MDF records and bank files, and collects their sound words. Damage
 * becomes rows of errors. */
#pragma once

#include "kernels/lhcb/velo_unpack.h"
#include "lib/driver/job.h"

/* On the host. Banks without pixels are left out, and one more marks the end. */
typedef struct {
    VeloBank *banks;
    uint32_t *words;
    int32_t *banks_in_event, *digis_in_event;
    int32_t bank_count, word_count, digi_count;
} VeloBanks;

/* Also gives the events of job->out their identities. */
MUST_USE Status collect_velo_banks(Job *job, VeloBanks *banks);
