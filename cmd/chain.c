#include "lib/driver/pipeline.h"

int main(int argc, char **argv) {
    return run_chain(argc, argv);
}
