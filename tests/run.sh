#!/bin/sh
# Installs what is missing, builds hitpipe and runs every test.
set -eu
cd "$(dirname "$0")/.."
. samples/install.sh

install_build_packages bats pocl-opencl-icd ocl-icd-libopencl1 oclgrind gnuplot-nox \
    python3 python3-venv ca-certificates

if ! cmp -s tests/requirements.txt build/venv/requirements.txt; then
    echo "Installing numpy and pyarrow in build/venv"
    python3 -m venv build/venv
    build/venv/bin/python -m pip install -q --disable-pip-version-check -r tests/requirements.txt
    cp tests/requirements.txt build/venv/
fi

echo "Building"
make -s -j "$(nproc)" all unit-tests
# Not through `make test`, whose own complaint about a failure would follow the totals.
exec sh tests/suite.sh
