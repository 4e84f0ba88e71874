#!/usr/bin/env bats
# Installing, packing and removing what is already built.

load common

# -o all: whatever the settings of the build under test, nothing is built again.
packaging() {
    make -s -C "$ROOT" -o all BUILD="$PWD" BIN="$(dirname "$(command -v chain)")" "$@"
}

# runs_main_job FOLDER PREFIX
runs_main_job() {
    "$1/$2unpack" -k all -c "$CONDITIONS" "$TINY/raw.bin" | "$1/$2pixel-cluster" | "$1/$2track" |
        "$1/$2vertex" | compare - "$TINY/all.arrows"
}

@test "make install honours DESTDIR and PREFIX, can be repeated, and uninstall takes all away" {
    packaging install DESTDIR="$PWD/a stage" PREFIX=/tools
    packaging install DESTDIR="$PWD/a stage" PREFIX=/tools
    runs_main_job "a stage/tools/bin" ''
    ls "a stage"/tools/share/{man/man1/track.1,man/man7/hitpipe.7,hitpipe/samples/cms.lines}
    packaging uninstall DESTDIR="$PWD/a stage" PREFIX=/tools
    [[ -z $(find "a stage" ! -type d) ]]
}

@test "a foreign file stops the installation, and PROGRAM_PREFIX avoids it" {
    mkdir -p shared/bin
    echo ImageMagick >shared/bin/compare
    fails_with 2 'bin/compare exists.*PROGRAM_PREFIX' packaging install PREFIX="$PWD/shared"
    [[ $(find shared -type f) == shared/bin/compare ]]
    packaging install PREFIX="$PWD/shared" PROGRAM_PREFIX=hitpipe-
    runs_main_job shared/bin hitpipe-
    runs_main_job shared/lib/hitpipe/bin ''
    packaging uninstall PREFIX="$PWD/shared" PROGRAM_PREFIX=hitpipe-
    [[ $(find shared ! -type d) == shared/bin/compare && $(<shared/bin/compare) == ImageMagick ]]
}

# completions WORD...
completions() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _hitpipe "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}

@test "bash completes options, backends and the stages of chain" {
    # shellcheck source=samples/packaging/completion.bash
    source "$ROOT/samples/packaging/completion.bash"
    [[ $(completions track --fie) == --field && $(completions vertex -b op) == opencl ]]
    [[ $(completions chain unpack 'then' pix) == pixel-cluster ]]
    [[ $(completions chain unpack 'then' multifit --no-t) == --no-time ]]
}

@test "make dist packs every source and nothing built" {
    packaging dist
    tar -tzf hitpipe-*.tar.gz | cut -d/ -f2- >packed
    (cd "$ROOT" && ls Makefile README.md cmd/* kernels/*/* lib/*/* man/*) >sources
    [[ $(grep -cFxf sources packed) == "$(wc -l <sources)" ]]
    [[ $(grep -Ec '^(bin|build)/' packed) == 0 ]]
}
