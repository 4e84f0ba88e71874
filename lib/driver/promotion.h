/* The auto backend. A run starts on the cpu, since a GPU takes most of a second to start. Once it
 * proves long, another thread readies a GPU, and then the stages move there. */
#pragma once

#include "lib/driver/stage.h"

typedef struct Pipeline Pipeline;

typedef struct {
    bool wanted[MAX_STAGES]; /* the stages that named no backend */
    int device_index;
    bool considering, started;
    pthread_t thread;
    _Atomic bool ready; /* the pipeline's next device is open, and `parts` are open on it */
    Part parts[MAX_STAGES][MAX_DETECTORS];
} Promotion;

/* Called now and then by one worker at a time. True when the workers should stop for the move. */
bool consider_promotion(Pipeline *pipeline);

/* While no worker runs. */
void promote(Pipeline *pipeline);

void close_promotion(Pipeline *pipeline);
