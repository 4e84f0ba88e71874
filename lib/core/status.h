/* How library code reports failure: it returns a Status and leaves a message for main to print. */
#pragma once

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(text, values) __attribute__((format(printf, text, values)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* The values are the commands' exit statuses. */
typedef enum {
    STATUS_OK = 0,
    STATUS_DIFFERENT = 1,
    STATUS_USAGE = 2,
    STATUS_BAD_INPUT = 3,
    STATUS_SYSTEM = 4, /* the device, memory or a write failed */
} Status;

enum { MESSAGE_SIZE = 2048 };

#define TRY(call)               \
    do {                        \
        Status tried = (call);  \
        if (tried != STATUS_OK) \
            return tried;       \
    } while (0)

/* Both leave a message for this thread, "what, where, and what to do", and yield `status`.
 * They are macros so that the static analyser sees which status comes back. */
#define fail(status, ...) (set_failure_message(__VA_ARGS__), (status))
#define MEMORY_ADVICE "raise --memory if it was given, or else lower -j"
#define fail_out_of_memory() fail(STATUS_SYSTEM, "out of memory; " MEMORY_ADVICE)

void set_failure_message(const char *format, ...) PRINTF_LIKE(1, 2);
const char *failure_message(void);

/* Puts "context: " before this thread's message if `status` is a failure, and returns `status`. */
MUST_USE Status in_context(Status status, const char *format, ...) PRINTF_LIKE(2, 3);

/* The end of every main: checks standard output, prints any failure, and gives the exit status. */
MUST_USE int finish_command(const char *command, Status status);
