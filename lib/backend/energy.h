/* The energy counters of processors (RAPL) and NVIDIA cards (NVML), where they can be read. They
 * count for the whole processor or card, whoever uses it. */
#pragma once

#include "lib/backend/backend.h"

#include <limits.h>
#include <stdint.h>

#define POWERCAP_FOLDER "/sys/class/powercap"

enum { MAX_ENERGY_COUNTERS = 16 };

typedef struct {
    void *card;            /* NVML's handle, or NULL for */
    char folder[PATH_MAX]; /* a processor's */
    uint64_t microjoules, period;
} EnergyCounter;

/* Starts zeroed. */
typedef struct {
    EnergyCounter counters[MAX_ENERGY_COUNTERS];
    int processors, cards;
    double processor_joules, card_joules;
} EnergyMeter;

void energy_add_processors(EnergyMeter *meter, const char *powercap_folder);
void energy_add_card(EnergyMeter *meter, const Device *device);

/* Adds what was used since the last call. A processor's counter wraps within minutes. */
void energy_update(EnergyMeter *meter);
