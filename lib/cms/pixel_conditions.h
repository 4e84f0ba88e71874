/* Checks the pixel detector's conditions files, and gives them in the forms that the steps need.
 * Each result lasts as long as the setup's queue. */
#pragma once

#include "kernels/cms/modules.h"
#include "lib/cms/pixel_files.h"
#include "lib/driver/detector.h"

MUST_USE Status read_fed_list(const Setup *setup, bool listed[PIXEL_FEDS]);

/* For each FED, link and chip, a cabling entry of kernels/cms/unpack.h. On the host. */
MUST_USE Status read_cabling(const Setup *setup, const int32_t **cabling);

/* The codes of both halves of each module's columns, on the device. */
MUST_USE Status read_gains(const Setup *setup, const GainFileHeader **header,
                           const int32_t **codes);

MUST_USE Status read_geometry(const Setup *setup, const GeometryFile **geometry);
MUST_USE Status read_beam_spot(const Setup *setup, const BeamSpotFile **beam);

/* On the device. */
const Sensor *upload_sensors(const Setup *setup, const GeometryFile *geometry);
const Module *upload_modules(const Setup *setup, const GeometryFile *geometry);

int layer_of_module(int module);
