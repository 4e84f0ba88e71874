/* What decides a job's result, besides its input. */
#pragma once

#include "lib/core/status.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    /* Of the pipeline's text and of the variables, files, conditions and commands that it names. */
    char hash[17];
    bool names_gpu_backend;
} Recipe;

MUST_USE Status read_recipe(const char *pipeline, Recipe *recipe);

/* Whether a folder among a stream's "conditions" now holds others than the stream was made with.
 * `seen` is an object that keeps the answers, so that each folder is read once. */
bool conditions_have_changed(json_t *conditions, json_t *seen);
