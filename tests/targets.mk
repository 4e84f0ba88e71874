# Included by the Makefile. Neither target installs anything; tests/run.sh does.

.PHONY: test bench

test: all unit-tests
	@HITPIPE_BIN='$(abspath $(BIN))' HITPIPE_BUILD='$(abspath $(BUILD))' sh tests/suite.sh $(TESTS)

bench: all
	@HITPIPE_BIN='$(abspath $(BIN))' bash tests/bench.sh
