#include "lib/backend/self_test.h"

#include "kernels/common/self_test.h"
#include "lib/backend/queue.h"

enum { NUMBERS = 10000 };

/* (1 + 2^-12)^2 = 1 + 2^-11 + 2^-24, whose last term survives only in a fused sum. The quotient and
 * the root are of the kind that a reciprocal gets wrong in the last bit. */
static const struct {
    const char *name;
    float operands[3], answer;
} questions[ARITHMETIC_TESTS] = {
    [TEST_UNFUSED] = {"a product and a sum", {0x1.001p0f, 0x1.001p0f, -1}, 0x1p-11f},
    [TEST_FUSED] = {"a fused multiply-add", {0x1.001p0f, 0x1.001p0f, -1}, 0x1.0008p-11f},
    [TEST_QUOTIENT] = {"a division", {5, 3, 0}, 0x1.aaaaaap0f},
    [TEST_ROOT] = {"a square root", {0x1.fffffep1f, 1, 0}, 0x1.fffffep0f},
    [TEST_DENORMAL] = {"a denormal", {0x1p-130f, 0.5f, 0x1p-149f}, 0x1.00004p-131f},
};

static Status check_answers(const float *results, const int32_t *sums, const int32_t *multiples) {
    for (int i = 0; i < ARITHMETIC_TESTS; i++)
        if (results[i] != questions[i].answer)
            return fail(STATUS_SYSTEM, "%s gave %a, not %a", questions[i].name, results[i],
                        questions[i].answer);
    for (int i = 0; i < NUMBERS; i++)
        if (sums[i] != i * (i - 1) / 2 || multiples[i / 3] != i / 3 * 3)
            return fail(STATUS_SYSTEM, "a scan or a packed store is wrong at element %d", i);
    return STATUS_OK;
}

static Status ask_questions(Queue *queue) {
    float *operands = queue_allocate_host(queue, 3 * ARITHMETIC_TESTS * sizeof *operands);
    TRY(queue->status);
    for (int i = 0; i < 3 * ARITHMETIC_TESTS; i++)
        operands[i] = questions[i / 3].operands[i % 3];
    SelfTestWork work = {.operands =
                             queue_upload(queue, operands, 3 * ARITHMETIC_TESTS * sizeof *operands),
                         .settings = {NUMBERS}};
    ALLOCATE(queue, work.results, ARITHMETIC_TESTS);
    ALLOCATE(queue, work.sums, NUMBERS + EVENT_SPARE);
    ALLOCATE(queue, work.multiples, NUMBERS);
    queue_launch(queue, &test_device_kernel, &work, 1, 0);
    const float *results = queue_download(queue, work.results, ARITHMETIC_TESTS * sizeof *results);
    const int32_t *sums = queue_download(queue, work.sums, NUMBERS * sizeof *sums);
    const int32_t *multiples =
        queue_download(queue, work.multiples, (NUMBERS / 3 + 1) * sizeof *multiples);
    TRY(queue_wait(queue));
    return check_answers(results, sums, multiples);
}

Status test_device(Device *device) {
    Pool host = pool_on(heap_memory);
    Queue queue;
    Status status = queue_open(&queue, device, &host);
    if (status == STATUS_OK)
        status = ask_questions(&queue);
    queue_close(&queue);
    pool_close(&host);
    return status;
}

/* Returns how many of the backend's devices failed the test. */
static int list_backend(FILE *file, const Backend *backend) {
    int failed = 0;
    for (int index = 0, count = 1; index < count; index++) {
        Device device;
        Status status = device_open(&device, backend, index);
        count = device.siblings;
        fprintf(file, count ? "%-6s  %d  " : "%-6s  -  ", backend->name, index);
        if (status != STATUS_OK) {
            fprintf(file, "missing: %s\n", failure_message());
            continue;
        }
        status = test_device(&device);
        fprintf(file, "%s: %s%s\n", device.name, status == STATUS_OK ? "passed" : "FAILED: ",
                status == STATUS_OK ? "" : failure_message());
        failed += status != STATUS_OK;
        device_close(&device);
    }
    return failed;
}

Status list_devices(FILE *file) {
    int failed = 0;
    for (int i = 0; i < BACKEND_COUNT; i++)
        failed += list_backend(file, backends[i]);
    return failed ? fail(STATUS_SYSTEM, "%d devices failed the test; do not use them", failed)
                  : STATUS_OK;
}
