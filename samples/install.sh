# shellcheck shell=sh
# Sourced by the scripts that set a machine up: samples/demo.sh, tests/run.sh and .ci/run.

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo. Run this as root, and then try again: $*" >&2
        return 1
    fi
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get, so assuming that you have the equivalents of: $*" >&2
        return
    fi
    for package; do
        shift
        is_installed "$package" || set -- "$@" "$package"
    done
    [ $# -gt 0 ] || return 0
    echo "Installing $*"
    # One unreachable source fails the update, though the others may have all that we need.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "$@" </dev/null
}

install_build_packages() {
    install_packages gcc make libc6-dev libjansson-dev libxxhash-dev libisal-dev libcsv-dev liblzma-dev \
        opencl-c-headers "$@"
}
