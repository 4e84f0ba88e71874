#pragma once

#include "lib/core/schema.h"
#include "lib/core/status.h"

/* Fails with a message that lists the tables present and says how to get the one wanted. */
MUST_USE Status fail_missing_table(const Schema *schema, const char *name);
