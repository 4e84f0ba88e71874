#include "lib/simulate/simulate.h"

int main(int argc, char **argv) {
    return run_simulate(argc, argv);
}
