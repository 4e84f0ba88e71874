/* The public JSON events, which give a file of space points for each event. */
#pragma once

#include "lib/lhcb/velo_conditions.h"

/* Fills the hits of job->out, in the file's order, from the one event of job->raw. With no
 * geometry, every module is 0. */
MUST_USE Status unpack_json_hits(const VeloGeometry *geometry, Job *job);
