/* RAPL counters: only packages count, and one that wraps loses nothing. */
#include "lib/backend/energy.h"
#include "tests/unit/check.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(const char *zone, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", zone, name);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fprintf(file, "%s\n", text) > 0 && fclose(file) == 0);
}

static void make_zone(const char *zone, const char *name, const char *microjoules) {
    REQUIRE(mkdir(zone, S_IRWXU) == 0);
    put(zone, "name", name);
    put(zone, "max_energy_range_uj", "10000000");
    put(zone, "energy_uj", microjoules);
}

int main(void) {
    static EnergyMeter meter;
    const char *scratch = getenv("BATS_TEST_TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/powercapXXXXXX", scratch ? scratch : P_tmpdir);
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    make_zone("intel-rapl:0", "package-0", "1000000");
    make_zone("intel-rapl:0:0", "core", "0");
    make_zone("intel-rapl:1", "package-1", "9000000");
    energy_add_processors(&meter, folder);
    put("intel-rapl:0", "energy_uj", "1500000");
    put("intel-rapl:0:0", "energy_uj", "400000");
    put("intel-rapl:1", "energy_uj", "2000000");
    energy_update(&meter);
    CHECK(meter.processors == 2 && fabs(meter.processor_joules - 3.5) < 1e-9);
    return checks_result();
}
