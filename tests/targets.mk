# Included by the Makefile. These targets install nothing; tests/run.sh does.

.PHONY: unit-tests test bench fuzz fuzzers vector-objects

TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/helpers/*.c))

unit-tests: $(TEST_PROGRAMS) $(if $(HIPCC),$(BUILD)/tests/hip/chain)

$(TEST_PROGRAMS): $(BUILD)/%: %.c $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(LIBRARY) $(LDLIBS)

# A chain that exports its kernels to the stand-in for HIP beside it.
$(BUILD)/tests/hip/chain: $(BUILD)/cmd/chain.o $(LIBRARY) tests/stand_ins/hip_runtime.c
	@mkdir -p $(@D)
	$(COMPILE) -I$(dir $(shell command -v $(HIPCC)))../include -shared -fPIC -o $(@D)/$(HIP_LIBRARY) $(lastword $^)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic -o $@ $< $(LIBRARY) $(LDLIBS)

test: all unit-tests
	@HITPIPE_BIN='$(abspath $(BIN))' HITPIPE_BUILD='$(abspath $(BUILD))' sh tests/suite.sh $(TESTS)

BENCHMARKS ?= $(basename $(notdir $(wildcard tests/bench/*.sh)))

bench: all
	@set -e; for name in $(BENCHMARKS); do HITPIPE_BIN='$(abspath $(BIN))' bash tests/bench/$$name.sh; done

# Each target runs in $(BUILD)/fuzz/NAME, where its corpus grows and any finding is left.
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

fuzz: $(FUZZERS:%=fuzz-%)

fuzzers:
	@$(MAKE) -s BUILD=$(BUILD)/fuzz BIN=$(BUILD)/fuzz/bin CC=clang NVCC= HIPCC= VECTORS= CFLAGS='$(FUZZ_FLAGS)' \
		LDFLAGS='-I. tests/stand_ins/no_checksums.c' all $(FUZZERS:%=$(BUILD)/fuzz/tests/fuzz/%)

fuzz-%: fuzzers
	@mkdir -p $(BUILD)/fuzz/$*/seeds $(BUILD)/fuzz/$*/corpus
	cd $(BUILD)/fuzz/$* && PATH="$$PWD/../bin:$$PATH" sh -e '$(abspath tests/fuzz/$*.sh)' && \
		../tests/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -timeout=30 -close_fd_mask=3 -verbosity=0 \
		-print_final_stats=1 corpus seeds

$(BUILD)/tests/fuzz/%: tests/fuzz/%.c $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(LIBRARY) $(LDLIBS)

vector-objects: $(foreach variant,avx2 avx512,$(KERNELS:%=$(BUILD)/%.$(variant).o))
