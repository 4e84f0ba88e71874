/* What the parts of the track step share. */
#pragma once

#include "kernels/cms/track.h"
#include "lib/driver/job.h"

/* A batch in the middle of tracking. */
typedef struct {
    Job *job;
    Queue *queue;
    int events;
    TrackWork work;
    TrackCounts *counts; /* on the host */
    int32_t *sizes;      /* a number for each event, on its way to being offsets */
} Tracking;

/* Waits for the counts, and skips the events that are past a limit. */
MUST_USE Status read_track_counts(Tracking *tracking);

/* Turns `sizes` into offsets on the device, and returns their total. */
size_t place_track_events(Tracking *tracking, const int32_t **offsets);

/* Sets `sizes` to the count at that offset in TrackCounts. */
void take_sizes(Tracking *tracking, size_t offset);

#define PLACE_EVENTS(tracking, count, offsets) \
    (take_sizes(tracking, offsetof(TrackCounts, count)), place_track_events(tracking, offsets))

/* With about a thread for each element. */
void launch_track_kernel(Tracking *tracking, const Kernel *kernel, size_t elements);

/* Sorts the hits, and finds and links their triplets. */
MUST_USE Status find_triplets(Tracking *tracking);
