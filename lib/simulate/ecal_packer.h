/* Packs a simulated ECAL event as its 54 DCCs would. */
#pragma once

#include "lib/simulate/ecal_readout.h"
#include "lib/simulate/fed_writer.h"

MUST_USE Status pack_ecal_event(FedWriter *writer, const EcalDetector *detector,
                                const EcalReadout *readout);
