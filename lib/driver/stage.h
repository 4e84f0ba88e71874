/* A stage: one filter's command line, and then the steps that it runs on the stream's detectors. */
#pragma once

#include "lib/driver/detector.h"

enum { MAX_STAGES = 8 };

/* One detector's share of a stage. Only unpack has more than one. */
typedef struct {
    const Detector *detector; /* NULL for a step that serves them all */
    const Conditions *conditions;
    const Step *step;
    void *state;
} Part;

typedef struct {
    StageKind kind;
    const StageDescription *description;
    Arguments arguments;
    json_t *command; /* as recorded in the stream */

    Part parts[MAX_DETECTORS];
    int part_count;
    const Schema *input; /* NULL for raw data */
    int raw_variant;
    Schema output;
    bool remade[MAX_TABLES]; /* for each table of the output: false if it is the input's */
} Stage;

/* Conditions and memory that a pipeline's stages share. */
typedef struct {
    Pool pool;
    Conditions conditions[MAX_DETECTORS];
} Library;

/* Reads a command line; argv[0] is not looked at. `inherited` holds chain's options, or is NULL. */
MUST_USE Status stage_parse(Stage *stage, StageKind kind, int argc, char **argv,
                            const Arguments *inherited);

/* Fails unless the input has the stage's table. `input` is NULL for raw data. */
MUST_USE Status stage_check_input(const Stage *stage, const Schema *input);

/* Finds the stage's detectors and reads their conditions. */
MUST_USE Status stage_find_parts(Stage *stage, const Schema *input, Library *library);

/* Prepares the steps on `queue`, and lays out the output. */
MUST_USE Status stage_open(Stage *stage, Queue *queue);

/* Gives a step's state its parameters. */
MUST_USE Status stage_set_parameters(const Stage *stage, const Part *part);

/* Fails if an option was given that is for another detector. */
MUST_USE Status stage_check_parameters(const Stage *stage);

/* Runs the steps on job->in or job->raw. */
MUST_USE Status stage_run(const Stage *stage, Job *job);

/* Prepares copies of an open stage's steps on another queue. */
MUST_USE Status stage_open_again(const Stage *stage, Queue *queue, Part parts[MAX_DETECTORS]);

/* Before their queue is closed. */
void close_parts(Part *parts, int count);

void stage_close(Stage *stage);

/* A JSON string; bytes that are not UTF-8, as file names may hold, become question marks. */
json_t *json_text(const char *text);

/* Quotes the word if a shell would change it. */
void print_shell_word(FILE *text, const char *word);

/* For the provenance: a line that a shell would read back as this command, with the `inherited`
 * options, if any, and then the words from argv[1] on. */
json_t *command_line(const char *name, int argc, char **argv, const Arguments *inherited);
