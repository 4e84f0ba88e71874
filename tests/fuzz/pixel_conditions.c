/* The pixel conditions are megabytes long, so an input is a list of changes to them. */
#include "lib/cms/pixel.h"
#include "tests/fuzz/harness.h"

#include <fcntl.h>

enum { MOST_CHANGES = 16 };

typedef struct {
    uint32_t file_and_word, bits;
} Change;

/* Made twice, a change is undone. */
static void flip_bits(Change change) {
    int files = cms_pixel_detector.file_count;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "conditions/%s",
             cms_pixel_detector.files[change.file_and_word % files]);
    int descriptor = open(path, O_RDWR);
    uint32_t word;
    off_t place =
        change.file_and_word / files % (lseek(descriptor, 0, SEEK_END) / sizeof word) * sizeof word;
    if (pread(descriptor, &word, sizeof word, place) != sizeof word)
        abort();
    word ^= change.bits;
    if (pwrite(descriptor, &word, sizeof word, place) != sizeof word || close(descriptor) != 0)
        abort();
}

static void make_changes(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size / sizeof(Change) && i < MOST_CHANGES; i++) {
        Change change;
        memcpy(&change, data + i * sizeof change, sizeof change);
        flip_bits(change);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    make_changes(data, size);
    FUZZ_CHAIN("unpack", "-kall", "-cconditions", "raw.bin", "then", "pixel-cluster", "then",
               "track", "then", "vertex");
    make_changes(data, size);
    return 0;
}
