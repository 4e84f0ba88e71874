/* The CMS pixel detector's electronics: from crossings to the words that its FEDs send. */
#pragma once

#include "lib/simulate/fed_writer.h"
#include "lib/simulate/pixel_charge.h"

typedef struct {
    uint32_t word;
    uint16_t module;
    PixelAddress pixel;
} PixelDigi;

/* Starts zeroed. */
typedef struct {
    LIST_OF(PixelDigi) digis;                 /* in readout order, dead modules included */
    LIST_OF(size_t) crossings[PIXEL_MODULES]; /* positions among the event's */
    PixelCharges charges;
} PixelReadout;

/* Replaces the digis, and adds a fragment for every FED to the writer's event. */
MUST_USE Status read_out_pixels(PixelReadout *readout, const PixelDetector *detector,
                                const SimulatedEvent *event, FedWriter *writer, Random *random);

/* Adds the digis of live modules to a CSV table, as the functions of truth.h do. */
void print_true_digis(FILE *file, long number, const PixelReadout *readout, const Sensor *sensors);

void pixel_readout_close(PixelReadout *readout);
