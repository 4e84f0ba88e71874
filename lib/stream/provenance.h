/* The JSON in a schema that says where the stream came from. */
#pragma once

#include "lib/core/status.h"

#include <jansson.h>

/* The result has "commands", "keep" and "conditions", empty if the text lacks them, each of the
 * shape shown in schema.h. */
MUST_USE Status provenance_parse(const char *text, json_t **provenance);

/* Fails unless both keep the same tables and have the same conditions hashes. */
MUST_USE Status provenance_check_mergeable(const json_t *first, const json_t *later);
