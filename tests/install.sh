# shellcheck shell=sh
# Sourced after samples/install.sh by tests/run.sh and .ci/run.

# install_test_tools PACKAGE...: what the tests need, and those packages too.
install_test_tools() {
    install_build_packages bats pocl-opencl-icd ocl-icd-libopencl1 oclgrind gnuplot-nox parallel \
        python3 python3-venv ca-certificates "$@"
    if ! cmp -s tests/requirements.txt build/venv/requirements.txt; then
        echo "Installing Python packages in build/venv"
        python3 -m venv build/venv
        build/venv/bin/python -m pip install -q --disable-pip-version-check -r tests/requirements.txt
        cp tests/requirements.txt build/venv/
    fi
}
