# Included by the Makefile. Neither target installs anything; tests/run.sh does.

.PHONY: test bench

test: all unit-tests
	@HITPIPE_BIN='$(abspath $(BIN))' HITPIPE_BUILD='$(abspath $(BUILD))' sh tests/suite.sh $(TESTS)

BENCHMARKS ?= $(basename $(notdir $(wildcard tests/bench/*.sh)))

bench: all
	@set -e; for name in $(BENCHMARKS); do HITPIPE_BIN='$(abspath $(BIN))' bash tests/bench/$$name.sh; done
