/* Runs kernels on the calling thread, in the widest vectors that the processor has. */
#include "lib/backend/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    CpuVariant variant;
    int lanes;
} InstructionSet;

static InstructionSet instruction_sets[] = {
    {"portable", CPU_PORTABLE, 1}, {"avx2", CPU_AVX2, 8}, {"avx512", CPU_AVX512, 16}};

static CpuVariant widest_variant(void) {
#ifdef WITH_VECTORS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return CPU_PORTABLE;
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return avx512 ? CPU_AVX512 : CPU_AVX2;
#else
    return CPU_PORTABLE;
#endif
}

static Status choose_instruction_set(InstructionSet **chosen) {
    const char *wanted = getenv("HITPIPE_CPU");
    *chosen = &instruction_sets[widest_variant()];
    if (!wanted || !*wanted)
        return STATUS_OK;
    for (int i = 0; i < COUNT_OF(instruction_sets); i++) {
        if (strcmp(instruction_sets[i].name, wanted) != 0)
            continue;
        if (instruction_sets[i].variant > widest_variant())
            return fail(STATUS_USAGE, "this build or processor lacks %s; unset HITPIPE_CPU",
                        wanted);
        *chosen = &instruction_sets[i];
        return STATUS_OK;
    }
    return fail(STATUS_USAGE, "HITPIPE_CPU takes portable, avx2 or avx512, not '%s'", wanted);
}

static Status open_cpu(Device *device) {
    device->siblings = 1;
    if (device->index != 0)
        return fail(STATUS_USAGE, "the cpu backend has only device 0; name a backend with -b");
    InstructionSet *set;
    TRY(choose_instruction_set(&set));
    device->context = set;
    device->lanes = set->lanes;
    device->group_threads = device->team_threads = 1;
    snprintf(device->name, sizeof device->name, "%s", set->name);
    return STATUS_OK;
}

static Status launch_on_cpu(Channel *channel, const Launch *launch) {
    const InstructionSet *set = channel->device->context;
    launch->kernel->cpu[set->variant](launch->work, launch->items);
    return STATUS_OK;
}

static const DeviceFunctions functions = {.in_host_memory = true, .launch = launch_on_cpu};

const Backend cpu_backend = {"cpu", open_cpu, &functions, NULL};
