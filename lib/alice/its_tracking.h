/* Runs the ITS's tracker on a batch. Between kernels the host reads each frame's counts and sizes
 * the next arrays. */
#pragma once

#include "lib/alice/its_passes.h"
#include "lib/driver/job.h"

/* `work` has the detector and the settings. Stops after `track_passes` searches for tracks. */
MUST_USE Status find_its_tracks(Job *job, const ItsTrackWork *work, const Pass *passes,
                                int track_passes);
