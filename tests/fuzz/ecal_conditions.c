/* The ECAL's conditions, and through them the reader of text tables. An input's first byte says
 * which file the rest replaces. */
#include "lib/cms/ecal.h"
#include "tests/fuzz/harness.h"

static void link_file(const char *target, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "linked/%s", name);
    unlink(path);
    if (symlink(target, path) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    for (int i = 0; i < cms_ecal_detector.file_count; i++) {
        char sound[PATH_MAX];
        snprintf(sound, sizeof sound, "../conditions/%s", cms_ecal_detector.files[i]);
        link_file(i == data[0] % cms_ecal_detector.file_count ? fuzz_file(data + 1, size - 1)
                                                              : sound,
                  cms_ecal_detector.files[i]);
    }
    FUZZ_CHAIN("unpack", "-kall", "-clinked", "event.bin", "then", "multifit", "--estimate-dead");
    return 0;
}
