/* AMD cards, through the HIP runtime of the version that compiled the kernels. */
#include "lib/backend/card.h"

static CardFunctions functions;

static struct {
    const char *(*error_string)(int);
    int (*set_device)(int);
    int (*set_flags)(unsigned);
} own;

#define AS_NAME(name, cuda_name, hip_name, parameters) #hip_name,
#define HIP_LAUNCH_PARAM_END ((void *)3)

static Status load(void) {
    static const char *const names[] = {CARD_FUNCTIONS(AS_NAME)};
    static const char *const own_names[] = {"hipGetErrorString", "hipSetDevice",
                                            "hipSetDeviceFlags"};
    if (!HIP_LIBRARY[0])
        return fail(STATUS_SYSTEM, "this build has no HIP kernels (make needs hipcc for them)");
    TRY(load_runtime(HIP_LIBRARY, names, COUNT_OF(names), &functions));
    return load_runtime(HIP_LIBRARY, own_names, COUNT_OF(own_names), &own);
}

static const char *error_text(int result) {
    return own.error_string(result);
}

static int use_device(const Device *device) {
    return own.set_device(device->index);
}

static int open_device(Device *device, int card) {
    (void)card;
    int result = use_device(device);
    return result ? result : own.set_flags(SLEEP_WHILE_WAITING);
}

static const CardRuntime runtime = {&functions,          load,       error_text,
                                    open_device,         use_device, offsetof(Program, hip_binary),
                                    HIP_LAUNCH_PARAM_END};

const Backend hip_backend = {"hip", open_card, &card_functions, &runtime};
