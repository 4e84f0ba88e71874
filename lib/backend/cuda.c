/* NVIDIA cards, through the driver's library, which is opened only when this backend is chosen. */
#include "kernels/dialect/interface.h"
#include "lib/backend/backend.h"

#include <stdlib.h>

/* Each returns a CUresult. Device addresses are 64 bits wide, so they travel as pointers. */
#define CUDA_FUNCTIONS(F)                                                                  \
    F(cuInit, (unsigned))                                                                  \
    F(cuGetErrorString, (int, const char **))                                              \
    F(cuDeviceGetCount, (int *))                                                           \
    F(cuDeviceGet, (int *, int))                                                           \
    F(cuDeviceGetName, (char *, int, int))                                                 \
    F(cuDevicePrimaryCtxSetFlags_v2, (int, unsigned))                                      \
    F(cuDevicePrimaryCtxRetain, (void **, int))                                            \
    F(cuCtxSetCurrent, (void *))                                                           \
    F(cuModuleLoadData, (void **, const void *))                                           \
    F(cuModuleUnload, (void *))                                                            \
    F(cuModuleGetFunction, (void **, void *, const char *))                                \
    F(cuStreamCreate, (void **, unsigned))                                                 \
    F(cuStreamDestroy_v2, (void *))                                                        \
    F(cuStreamSynchronize, (void *))                                                       \
    F(cuMemAlloc_v2, (void **, size_t))                                                    \
    F(cuMemFree_v2, (void *))                                                              \
    F(cuMemHostAlloc, (void **, size_t, unsigned))                                         \
    F(cuMemFreeHost, (void *))                                                             \
    F(cuMemcpyHtoDAsync_v2, (void *, const void *, size_t, void *))                        \
    F(cuMemcpyDtoHAsync_v2, (void *, const void *, size_t, void *))                        \
    F(cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                       unsigned, void *, void **, void **))

#define AS_POINTER(name, parameters) int(*name) parameters;
#define AS_NAME(name, parameters) #name,

static struct { CUDA_FUNCTIONS(AS_POINTER) } cuda;

enum { SCHEDULE_YIELD = 2, STREAM_NON_BLOCKING = 1, HOST_MEMORY_PORTABLE = 1 };

static Status checked(int result, const char *function) {
    if (result == 0)
        return STATUS_OK;
    const char *cause = NULL;
    cuda.cuGetErrorString(result, &cause);
    return fail(STATUS_SYSTEM, "%s: %s", function, cause ? cause : "unknown CUDA error");
}

#define CALL(function, ...) checked(cuda.function(__VA_ARGS__), #function)

static Status open_cuda(Device *device) {
#ifndef WITH_CUDA
    return fail(STATUS_SYSTEM, "this build has no CUDA kernels (make needs nvcc for them)");
#endif
    static const char *const names[] = {CUDA_FUNCTIONS(AS_NAME)};
    TRY(load_runtime("libcuda.so.1", names, COUNT_OF(names), &cuda));
    TRY(CALL(cuInit, 0));
    int count, card;
    TRY(CALL(cuDeviceGetCount, &count));
    if (device->index >= count)
        return fail(STATUS_SYSTEM, "there is no device %d among %d", device->index, count);
    TRY(CALL(cuDeviceGet, &card, device->index));
    TRY(CALL(cuDeviceGetName, device->name, sizeof device->name, card));
    TRY(CALL(cuDevicePrimaryCtxSetFlags_v2, card, SCHEDULE_YIELD));
    TRY(CALL(cuDevicePrimaryCtxRetain, &device->context, card));
    device->group_threads = MOST_GROUP_THREADS;
    device->team_threads = WARP_TEAM_THREADS;
    return STATUS_OK;
}

/* A thread may serve several cards, so each call names its own. */
static Status use_card(const Device *device) {
    return CALL(cuCtxSetCurrent, device->context);
}

static Status load_program(Device *device, const Program *program, void **handle) {
    TRY(use_card(device));
    return CALL(cuModuleLoadData, handle, program->cuda_binary);
}

static void unload_program(void *handle) {
    cuda.cuModuleUnload(handle);
}

static Status open_channel(Channel *channel) {
    TRY(use_card(channel->device));
    return CALL(cuStreamCreate, &channel->handle, STREAM_NON_BLOCKING);
}

static void close_channel(Channel *channel) {
    cuda.cuStreamDestroy_v2(channel->handle);
}

static Status find_kernel(void *program, const char *name, void **handle) {
    return CALL(cuModuleGetFunction, handle, program, name);
}

static void *allocate_on_card(void *context, size_t bytes) {
    const Channel *channel = context;
    void *address;
    return use_card(channel->device) || cuda.cuMemAlloc_v2(&address, bytes) ? NULL : address;
}

static void release_on_card(void *context, void *address) {
    (void)context;
    cuda.cuMemFree_v2(address);
}

static void *allocate_pinned(void *context, size_t bytes) {
    const Channel *channel = context;
    void *start;
    if (use_card(channel->device) ||
        cuda.cuMemHostAlloc(&start, bytes + 2 * VECTOR_BYTES, HOST_MEMORY_PORTABLE))
        return NULL;
    return (char *)start + VECTOR_BYTES;
}

static void release_pinned(void *context, void *address) {
    (void)context;
    cuda.cuMemFreeHost((char *)address - VECTOR_BYTES);
}

static Status upload(Channel *channel, void *device, const void *host, size_t bytes) {
    TRY(use_card(channel->device));
    return CALL(cuMemcpyHtoDAsync_v2, device, host, bytes, channel->handle);
}

static Status download(Channel *channel, void *host, const void *device, size_t bytes) {
    TRY(use_card(channel->device));
    return CALL(cuMemcpyDtoHAsync_v2, host, device, bytes, channel->handle);
}

static Status launch_on_card(Channel *channel, const Launch *launch) {
    void *arguments[] = {(void *)launch->work};
    TRY(use_card(channel->device));
    return CALL(cuLaunchKernel, launch->handle, launch->groups_per_item, launch->items, 1,
                launch->threads, 1, 1, 0, channel->handle, arguments, NULL);
}

static Status wait_for_card(Channel *channel) {
    return CALL(cuStreamSynchronize, channel->handle);
}

const Backend cuda_backend = {
    .name = "cuda",
    .open = open_cuda,
    .load_program = load_program,
    .unload_program = unload_program,
    .open_channel = open_channel,
    .close_channel = close_channel,
    .find_kernel = find_kernel,
    .device_memory = {allocate_on_card, release_on_card, NULL},
    .pinned_memory = {allocate_pinned, release_pinned, NULL},
    .upload = upload,
    .download = download,
    .launch = launch_on_card,
    .wait = wait_for_card,
};
