#include "lib/monitor/words.h"

#include "lib/driver/stage.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Each stretch of spaces and control characters becomes one space. */
static void copy_as_line(char *line, const char *text) {
    for (const char *start = line; *text; text++)
        if (*text != ' ' && !iscntrl((unsigned char)*text))
            *line++ = *text;
        else if (line == start || line[-1] != ' ')
            *line++ = ' ';
    *line = 0;
}

const char *phrase(Pool *pool, const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    json_t *valid = length < 0 ? NULL : json_text(text);
    char *line = valid ? pool_take(pool, (size_t)length + 1) : NULL;
    if (line)
        copy_as_line(line, json_string_value(valid));
    if (length >= 0)
        free(text);
    json_decref(valid);
    return line ? line : "(out of memory)";
}

const char *with_unit(Pool *pool, const char *label, const char *unit) {
    return *unit ? phrase(pool, "%s (%s)", label, unit) : label;
}
