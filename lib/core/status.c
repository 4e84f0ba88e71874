#include "lib/core/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_SIZE];

void set_failure_message(const char *format, ...) {
    char text[MESSAGE_SIZE]; /* the arguments may point into the old message */
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(message, text, sizeof message);
}

const char *failure_message(void) {
    return message;
}

Status in_context(Status status, const char *format, ...) {
    if (status == STATUS_OK)
        return status;
    char context[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(context, sizeof context, format, values);
    va_end(values);
    return fail(status, "%s: %s", context, message);
}

int finish_command(const char *command, Status status) {
    if ((fflush(stdout) != 0 || ferror(stdout)) && status <= STATUS_DIFFERENT)
        status = fail(STATUS_SYSTEM, "cannot write to standard output: %s", strerror(errno));
    if (status > STATUS_DIFFERENT)
        fprintf(stderr, "%s: %s\n", command, message);
    return (int)status;
}
