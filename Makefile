# make builds every command into bin/. See the README for the other targets.

BUILD ?= build
BIN ?= bin
CFLAGS ?= -O2 -g
# The CUDA kernels are built if this compiler exists; `make NVCC=` leaves them out.
NVCC ?= $(shell command -v nvcc)
CUDA_ARCHITECTURES ?= 75 80 90

# The same bits on every backend need IEEE arithmetic, fused only where the source says so.
EXACT_C := -std=c11 -ffp-contract=off -fno-math-errno
EXACT_CUDA := --fmad=false --prec-div=true --prec-sqrt=true --ftz=false
WARNINGS := -Wall -Wextra -Wshadow $(WERROR)
PROJECT_FLAGS := $(EXACT_C) -D_GNU_SOURCE -I. -pthread
COMPILE = $(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LDLIBS := -pthread -ljansson -lxxhash -lisal -ldl -lm

COMMANDS := $(patsubst cmd/%.c,$(BIN)/%,$(wildcard cmd/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
LIBRARY := $(BUILD)/libhitpipe.a
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard lib/*/*.c))

.PHONY: all unit-tests clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS)
unit-tests: $(UNIT_TESTS)

$(BIN)/%: $(BUILD)/cmd/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/unit/%: tests/unit/%.c $(LIBRARY)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(LIBRARY) $(LDLIBS)

$(LIBRARY): $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -c -o $@ $<

clean:
	rm -rf $(BUILD) $(BIN)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
