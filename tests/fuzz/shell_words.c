/* The words of dispatch's pipelines. */
#include "lib/dispatch/shell_words.h"
#include "tests/fuzz/harness.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *pipeline = strndup((const char *)data, size);
    char *script = with_input_named(pipeline);
    if (!strstr(pipeline, "{}") && strcmp(script, pipeline) != 0)
        abort();
    free(script);
    free(pipeline);
    return 0;
}
