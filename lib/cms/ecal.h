/* The CMS electromagnetic calorimeter: its files, tables and steps. */
#pragma once

#include "lib/driver/detector.h"

#define ECAL_MAP_FILE "EEMap.txt"
#define ECAL_PULSE_FILE "ecal_pulse.json"
#define ECAL_CHANNELS_FILE "ecal_channels.csv"
#define ECAL_COVARIANCES_FILE "ecal_covariances.csv"
#define ECAL_LASER_FILE "ecal_laser.csv"
#define ECAL_TRIGGER_FILE "ecal_trigger.csv"

extern const Detector cms_ecal_detector;
extern const Step ecal_unpack_step, multifit_step;

/* unpack adds ecal_dccs if the laser or the trigger file is there, and its primitives for the
 * latter. */
extern const TableSchema ecal_digis_table, ecal_dccs_table, ecal_primitives_column;

bool has_ecal_file(const Setup *setup, const char *name);
