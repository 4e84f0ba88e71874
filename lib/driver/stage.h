/* A stage: one filter's command line, and then the step that it runs on the stream's detector. */
#pragma once

#include "lib/core/options.h"
#include "lib/driver/detector.h"

typedef struct {
    const char *name, *operands, *summary;
    const char *reads; /* NULL for raw data */
    const char *makes;
    const char *drops[2]; /* unless kept; the second is the first's compact form */
} StageDescription;

extern const StageDescription stage_descriptions[STAGE_KINDS];

typedef struct {
    StageKind kind;
    Arguments arguments;
    json_t *command; /* as recorded in the stream */

    const Detector *detector;
    const Step *step;
    void *state;
    Schema output;
    bool remade[MAX_TABLES]; /* for each table of the output: false if it is the input's */
} Stage;

/* Conditions and memory that a pipeline's stages share. */
typedef struct {
    Pool pool;
    const Detector *detector;
    Conditions conditions;
} Library;

/* Reads a command line; argv[0] is not looked at. `inherited` holds chain's options, or is NULL. */
MUST_USE Status stage_parse(Stage *stage, StageKind kind, int argc, char **argv,
                            const Arguments *inherited);

/* Fails unless the input has the stage's table. `input` is NULL for raw data. */
MUST_USE Status stage_check_input(const Stage *stage, const Schema *input);

/* Finds the detector and its conditions, prepares the step on `queue`, and lays out the output. */
MUST_USE Status stage_open(Stage *stage, const Schema *input, Library *library, Queue *queue);

void stage_close(Stage *stage);

/* A JSON string; bytes that are not UTF-8, as file names may hold, become question marks. */
json_t *json_text(const char *text);
