# What every bats file loads. Each test runs in an empty folder of its own.
# shellcheck disable=SC2034 # the bats files use these variables

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=${HITPIPE_BIN:-$ROOT/bin}:$PATH
BUILD=${HITPIPE_BUILD:-$ROOT/build}
SHARED=${HITPIPE_SHARED:-$ROOT/../shared}
SAMPLE=$BATS_SUITE_TMPDIR/sample # 6 events at pile-up 20
TINY=$BATS_SUITE_TMPDIR/tiny     # 3 events without pile-up, with the same conditions
CONDITIONS=$SAMPLE/conditions
FILTERS=(unpack pixel-cluster track vertex)
LATER_STAGES=('then' pixel-cluster 'then' track 'then' vertex)

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# helper NAME ARGUMENT...: runs tests/helpers/NAME.py.
helper() {
    local python=$ROOT/build/venv/bin/python
    [[ -x $python ]] || python=python3
    OPENBLAS_NUM_THREADS=1 "${HITPIPE_PYTHON:-$python}" "$ROOT/tests/helpers/$1.py" "${@:2}"
}

# main_job ARGUMENT...: the four filters in a pipe. The arguments are unpack's.
main_job() {
    unpack -c "$CONDITIONS" "$@" | pixel-cluster | track | vertex
}

# chain_job RAW_FILE OPTION...: the same in one process, keeping every table.
chain_job() {
    chain -k all "${@:2}" unpack -c "$CONDITIONS" "$1" "${LATER_STAGES[@]}"
}

# agreed_job RAW_FILE OPTION...: chain_job on cpu. Every other backend here must give the same
# stream, messages and exit status.
agreed_job() {
    local backend status=0 other_status
    chain_job "$@" -b cpu >cpu.out 2>cpu.err || status=$?
    for backend in $OTHER_BACKENDS; do
        other_status=0
        chain_job "$@" -b "$backend" >other.out 2>other.err || other_status=$?
        diff cpu.err other.err >&2 && ((status == other_status)) || return 99
        ((status != 0)) || compare other.out cpu.out >other.err || return 99
    done
    cat cpu.out && cat cpu.err >&2 && return "$status"
}

# make_sample FOLDER OPTION...: simulates, and reconstructs into FOLDER/all.arrows.
make_sample() {
    simulate -o "$@"
    CONDITIONS=$1/conditions chain_job "$1/raw.bin" -b cpu >"$1/all.arrows"
}

# fails_with STATUS PATTERN COMMAND...: leaves what the command wrote in the file `written`.
fails_with() {
    local status=0
    "${@:3}" >written 2>message || status=$?
    echo "${*:3}: exit $status: $(<message)"
    [[ $status == "$1" ]] && grep -Eq -- "$2" message
}

# same_table TABLE STREAM STREAM: the same rows, and some, whatever the events are called.
same_table() {
    inspect --table "$1" "$2" | cut -d, -f1,5- >first.csv
    inspect --table "$1" "$3" | cut -d, -f1,5- >second.csv
    (($(wc -l <first.csv) > 1)) && cmp first.csv second.csv
}

# same_reconstruction STREAM STREAM
same_reconstruction() {
    local table
    for table in digis hits tracks vertices; do
        same_table "$table" "$1" "$2"
    done
}

need_shared() {
    [[ -d $SHARED/cms-pixel ]] || skip "no reference samples in $SHARED"
    CONDITIONS=$SHARED/cms-pixel/conditions
}

need_backend() {
    [[ " $OTHER_BACKENDS " == *" $1 "* ]] || skip "the $1 backend is not available"
}
