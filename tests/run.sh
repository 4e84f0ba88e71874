#!/bin/sh
# Installs what is missing, builds hitpipe and runs every test.
set -eu
cd "$(dirname "$0")/.."
. samples/install.sh
. tests/install.sh

# shellcheck disable=SC2119 # no further packages
install_test_tools
echo "Building"
make -s -j "$(nproc)" all unit-tests
# Not through `make test`, whose own complaint about a failure would follow the totals.
exec sh tests/suite.sh
