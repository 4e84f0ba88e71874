#include "lib/backend/energy.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 32 };

static struct {
    int (*start)(void);
    int (*find_card)(const char *, void **);
    int (*millijoules)(void *, unsigned long long *);
} nvml;

static bool read_line(const char *folder, const char *name, char line[LINE_SIZE]) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    bool read = file && fgets(line, LINE_SIZE, file);
    if (file)
        fclose(file);
    return read;
}

static bool read_number(const char *folder, const char *name, uint64_t *number) {
    char line[LINE_SIZE];
    if (!read_line(folder, name, line))
        return false;
    *number = strtoull(line, NULL, 10);
    return true;
}

static bool read_counter(EnergyCounter *counter) {
    unsigned long long millijoules;
    if (!counter->card)
        return read_number(counter->folder, "energy_uj", &counter->microjoules);
    if (nvml.millijoules(counter->card, &millijoules) != 0)
        return false;
    counter->microjoules = 1000 * millijoules;
    return true;
}

static EnergyCounter *next_counter(EnergyMeter *meter) {
    int count = meter->processors + meter->cards;
    return count < MAX_ENERGY_COUNTERS ? memset(&meter->counters[count], 0, sizeof(EnergyCounter))
                                       : NULL;
}

/* Only packages count: the other zones are parts of them, or contain them. */
void energy_add_processors(EnergyMeter *meter, const char *powercap_folder) {
    char pattern[PATH_MAX], name[LINE_SIZE];
    snprintf(pattern, sizeof pattern, "%s/intel-rapl:*", powercap_folder);
    glob_t zones = {0};
    glob(pattern, 0, NULL, &zones);
    EnergyCounter *counter;
    for (size_t i = 0; i < zones.gl_pathc && (counter = next_counter(meter)); i++) {
        snprintf(counter->folder, sizeof counter->folder, "%s", zones.gl_pathv[i]);
        meter->processors +=
            read_line(counter->folder, "name", name) && strstr(name, "package") &&
            read_number(counter->folder, "max_energy_range_uj", &counter->period) &&
            read_counter(counter);
    }
    globfree(&zones);
}

void energy_add_card(EnergyMeter *meter, const Device *device) {
    static const char *const names[] = {"nvmlInit_v2", "nvmlDeviceGetHandleByPciBusId_v2",
                                        "nvmlDeviceGetTotalEnergyConsumption"};
    EnergyCounter *counter = next_counter(meter);
    meter->cards += counter && device->backend == &cuda_backend &&
                    load_runtime("libnvidia-ml.so.1", names, COUNT_OF(names), &nvml) == STATUS_OK &&
                    nvml.start() == 0 && nvml.find_card(device->bus_address, &counter->card) == 0 &&
                    read_counter(counter);
}

void energy_update(EnergyMeter *meter) {
    for (int i = 0; i < meter->processors + meter->cards; i++) {
        EnergyCounter *counter = &meter->counters[i];
        uint64_t before = counter->microjoules;
        if (!read_counter(counter))
            continue;
        uint64_t used =
            counter->microjoules - before + (counter->microjoules < before ? counter->period : 0);
        *(counter->card ? &meter->card_joules : &meter->processor_joules) += 1e-6 * (double)used;
    }
}
