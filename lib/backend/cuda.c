/* NVIDIA cards, through the driver's library. */
#include "lib/backend/card.h"

static CardFunctions functions;

static struct {
    int (*error_string)(int, const char **);
    int (*set_flags)(int, unsigned);
    int (*retain_context)(void **, int);
    int (*set_context)(void *);
} own;

#define AS_NAME(name, cuda_name, hip_name, parameters) #cuda_name,

static Status load(void) {
    static const char *const names[] = {CARD_FUNCTIONS(AS_NAME)};
    static const char *const own_names[] = {"cuGetErrorString", "cuDevicePrimaryCtxSetFlags_v2",
                                            "cuDevicePrimaryCtxRetain", "cuCtxSetCurrent"};
    if (!CUDA_LIBRARY[0])
        return fail(STATUS_SYSTEM, "this build has no CUDA kernels (make needs nvcc for them)");
    TRY(load_runtime(CUDA_LIBRARY, names, COUNT_OF(names), &functions));
    return load_runtime(CUDA_LIBRARY, own_names, COUNT_OF(own_names), &own);
}

static const char *error_text(int result) {
    const char *text = NULL;
    own.error_string(result, &text);
    return text;
}

static int open_context(Device *device, int card) {
    int result = own.set_flags(card, SLEEP_WHILE_WAITING);
    return result ? result : own.retain_context(&device->context, card);
}

static int use_context(const Device *device) {
    return own.set_context(device->context);
}

static const CardRuntime runtime = {
    &functions, load, error_text, open_context, use_context, offsetof(Program, cuda_binary), NULL};

const Backend cuda_backend = {"cuda", open_card, &card_functions, &runtime};
