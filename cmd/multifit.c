#include "lib/driver/pipeline.h"

int main(int argc, char **argv) {
    return run_filter(STAGE_MULTIFIT, argc, argv);
}
