#include "lib/report/choices.h"

#include <stdio.h>
#include <string.h>

Status option_choice(const Arguments *arguments, const char *option, const char *const *names,
                     int *choice) {
    const char *given = option_text(arguments, option);
    char known[MESSAGE_SIZE / 2] = "";
    for (int i = 0; given && names[i]; i++) {
        if (strcmp(given, names[i]) == 0) {
            *choice = i;
            return STATUS_OK;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s",
                 i == 0         ? ""
                 : names[i + 1] ? ", "
                                : " or ",
                 names[i]);
    }
    return given ? fail(STATUS_USAGE, "--%s takes %s here, not '%s'", option, known, given)
                 : STATUS_OK;
}

Status refuse_together(const Arguments *arguments, const char *one, const char *other) {
    if (option_text(arguments, one) && option_text(arguments, other))
        return fail(STATUS_USAGE, "--%s and --%s do not go together", one, other);
    return STATUS_OK;
}
