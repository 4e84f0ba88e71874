/* What a detector supplies: its conditions files, its raw format, and a step for each stage. To add
 * one, write these and list it in detectors.c. */
#pragma once

#include "lib/driver/conditions.h"
#include "lib/driver/job.h"
#include "lib/driver/raw.h"
#include "lib/driver/stage_kinds.h"

enum { MAX_DETECTORS = 8 };

/* A number that users may set: an option, and a float in the step's state. With no unit it is a
 * switch, which makes the float 1. */
typedef struct {
    const char *name, *unit, *help;
    double initial, least, most;
    size_t offset;
} Parameter;

typedef struct {
    const Schema *input;          /* NULL for raw data */
    Schema *output;               /* the tables passed on; the step adds its own */
    const Conditions *conditions; /* NULL if unpack is run only to find errors, as by inspect */
    Queue *queue;                 /* what is allocated or uploaded here lasts for the whole run */
    const Arguments *arguments;
    int raw_variant; /* of the first raw file */
} Setup;

/* A function from a batch to a batch that names no backend. */
typedef struct Step {
    const Parameter *parameters;
    int parameter_count;
    size_t state_bytes; /* zeroed, then given the parameters */
    /* A run that moves to a GPU calls this again, with a fresh state. */
    Status (*open)(void *state, Setup *setup);
    /* Refuses values that would lead a kernel astray, in a host batch from outside. */
    Status (*check)(const void *state, const Batch *batch, int event);
    /* Called from several threads at once, as is count. */
    Status (*run)(const void *state, Job *job);
    /* These may be NULL. A batch may be run again, but its job->tally is counted once;
     * finish reports after a whole run; close follows every open. */
    void (*count)(const void *state, const void *tally);
    Status (*finish)(void *state);
    void (*close)(void *state);
} Step;

typedef struct {
    const char *name;
    const char *const *files;            /* in its conditions folder */
    int file_count, optional_file_count; /* the optional ones come last */
    const RawFormat *raw_format;
    const Step *steps[STAGE_KINDS];
    const struct Simulator *simulator;
    const char *const *error_texts; /* for its own kinds of error, indexed by kind */
    int error_text_count;
} Detector;

extern const Detector *const detectors[];
extern const int detector_count;

/* The place among `detectors` of one that --detector names. */
MUST_USE Status find_detector(const char *name, int *index);

/* Whether --keep names the table, here or in an earlier stage. */
bool table_is_kept(const Schema *schema, const char *table);

/* Fails unless the input has these columns. */
MUST_USE Status setup_require(const Setup *setup, const TableSchema *table);

/* Adds a table, or more columns, to the output. */
MUST_USE Status setup_provide(Setup *setup, const TableSchema *table);

typedef struct {
    const char *table, *column;
    double least, most;
} ColumnRange;

/* Fails if one event has a value out of range, or a NaN. Passes over absent columns. */
MUST_USE Status check_ranges(const Batch *batch, int event, const ColumnRange *ranges, int count);
