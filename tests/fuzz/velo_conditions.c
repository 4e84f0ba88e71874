/* An input is the VELO's geometry file, followed by its beam file. */
#include "lib/lhcb/velo_conditions.h"

#include "tests/fuzz/harness.h"

static void write_file(const char *path, const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t geometry_bytes = size < sizeof(VeloGeometryFile) ? size : sizeof(VeloGeometryFile);
    write_file("conditions/" VELO_GEOMETRY_FILE, data, geometry_bytes);
    write_file("conditions/" VELO_BEAM_FILE, data + geometry_bytes, size - geometry_bytes);
    FUZZ_CHAIN("unpack", "-kall", "-cconditions", "events.mdf", "then", "pixel-cluster", "then",
               "track", "then", "vertex", "--secondary");
    return 0;
}
