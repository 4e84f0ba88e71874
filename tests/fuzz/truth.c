/* Files of truth. The first byte says which one the rest replaces. */
#include "lib/truth/truth.h"
#include "tests/fuzz/harness.h"

/* In the order of truth.sh's seeds. */
static const struct {
    const char *folder, *file;
} files[] = {
    {"pixel", "particles.csv"},
    {"pixel", "crossings.csv"},
    {"pixel", "collisions.csv"},
    {"json", "0.json"},
    {"velo", "VP/0.bin"},
    {"velo", "mc_tracks/0.bin"},
    {"velo", "mc_pvs/0.bin"},
    {"its/frames", "clusters.csv"},
    {"its/frames", "particles.csv"},
    {"its/frames", "../frames.raw"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    const char *folder = files[*data % COUNT_OF(files)].folder;
    char path[PATH_MAX], stream[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, files[*data % COUNT_OF(files)].file);
    snprintf(stream, sizeof stream, "%s/all.arrows", folder);
    if (rename(path, "saved") != 0 || symlink(fuzz_file(data + 1, size - 1), path) != 0)
        abort();
    Status status = compare_with_truth(folder, (char *[]){stream}, 1, size % 2, stdout);
    if (rename("saved", path) != 0 || (status != STATUS_OK && status != STATUS_BAD_INPUT))
        abort();
    return 0;
}
