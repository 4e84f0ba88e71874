# Included by the Makefile. These targets install nothing; tests/run.sh does.

.PHONY: test bench fuzz fuzzers

test: all unit-tests
	@HITPIPE_BIN='$(abspath $(BIN))' HITPIPE_BUILD='$(abspath $(BUILD))' sh tests/suite.sh $(TESTS)

BENCHMARKS ?= $(basename $(notdir $(wildcard tests/bench/*.sh)))

bench: all
	@set -e; for name in $(BENCHMARKS); do HITPIPE_BIN='$(abspath $(BIN))' bash tests/bench/$$name.sh; done

# Each target runs in $(BUILD)/fuzz/NAME, where its corpus grows and any finding is left.
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-include tests/fuzz/no_checksums.h

fuzz: $(FUZZERS:%=fuzz-%)

fuzzers:
	@$(MAKE) -s BUILD=$(BUILD)/fuzz BIN=$(BUILD)/fuzz/bin CC=clang NVCC= HIPCC= CFLAGS='$(FUZZ_FLAGS)' \
		all $(FUZZERS:%=$(BUILD)/fuzz/tests/fuzz/%)

fuzz-%: fuzzers
	@mkdir -p $(BUILD)/fuzz/$*/seeds $(BUILD)/fuzz/$*/corpus
	cd $(BUILD)/fuzz/$* && PATH="$$PWD/../bin:$$PATH" sh -e '$(abspath tests/fuzz/$*.sh)' && \
		../tests/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -timeout=30 -close_fd_mask=3 -verbosity=0 \
		-print_final_stats=1 corpus seeds

$(BUILD)/tests/fuzz/%: tests/fuzz/%.c $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(LIBRARY) $(LDLIBS)
