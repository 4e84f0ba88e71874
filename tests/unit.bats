#!/usr/bin/env bats
# The C programs of tests/unit, which say on standard error which checks failed.

load common

@test "every unit test passes" {
    local source program
    cd "$ROOT"
    for source in tests/unit/*.c; do
        program=$BUILD/${source%.c}
        echo "$program"
        "$program"
    done
}
