# `make deps` and `make test`. SIZEVARS_TEST_MULTIPLIER=N makes the random tests N times as long.
PYTHON ?= python3
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -DSV_CHECKED_ARENA

TEST_SOURCES := $(sort $(wildcard tests/*/test_*.c))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_RUNS := $(patsubst test_%.c,run-test-%,$(notdir $(TEST_SOURCES)))
test_program = $(filter %/test_$(1),$(TEST_PROGRAMS))
SUPPORT_OBJECTS := $(call objects_of,$(wildcard tests/support/*.c src/tools/fuzzer/*.c))

.PHONY: deps test test-programs test-sanitized test-docs test-man test-install $(TEST_RUNS)

deps:
	@sh tests/deps.sh gcc g++ libc6-dev binutils libflint-dev libgmp-dev libcmocka-dev python3 \
		pkg-config cmake groff-base

# Under -j, nothing is compiled until the packages are there.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
$(call objects_of,$(call sources_in,*) $(wildcard tests/*/*.c)) test-sanitized test-install: | deps
endif

test: test-programs test-sanitized test-docs test-man test-install

# These are slower, or need more than `deps`: cvc5, and a kernel that TSan can run on.
.PHONY: prove test-threads test-planted test-overflow
prove: $(BUILD)/rulegen
	@sh tests/deps.sh cvc5
	@sh tests/engine/rules/prove.sh $(BUILD)/rulegen

OVERFLOW_CHAINS ?= 4000
test-overflow: $(BUILD)/tests/emit/overflow/generate
	@CC='$(CC)' sh tests/emit/overflow/run.sh $< $(OVERFLOW_CHAINS)

$(BUILD)/tests/emit/overflow/generate: %: %.o $(call objects_of,$(wildcard src/tools/fuzzer/*.c)) $(BUILD)/libsizevars.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

test-planted:
	$(PYTHON) tests/tools/planted_bugs.py

test-threads:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' run-test-threads

# With clang, LLVM's linker and archiver, and link-time optimisation; so with nothing of GNU binutils.
.PHONY: test-clang test-arm
test-clang:
	@sh tests/deps.sh clang lld llvm
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/clang CC=clang AR=llvm-ar CFLAGS='-O2 -flto=thin' \
		LDFLAGS=-fuse-ld=lld all test-programs

test-arm:
	@sh tests/tools/arm.sh $(BUILD)/arm

test-programs: $(TEST_RUNS)

.PHONY: test-mlir fuzz-mlir
MLIR_TEST = SIZEVARS_MLIR=$(call quoted,$(abspath $<)) LLVM_PREFIX=$(LLVM_PREFIX) $(PYTHON) -B
test-mlir: $(BUILD)/sizevars-mlir.so
	$(MLIR_TEST) tests/mlir/pass_test.py

fuzz-mlir: $(BUILD)/sizevars-mlir.so
	$(MLIR_TEST) tests/mlir/random_code.py $(MLIR_FLAGS)

test-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' test-programs

test-docs: $(BUILD)/sizevars $(BUILD)/libsizevars.a
	CC='$(CC) $(CFLAGS) $(LDFLAGS)' $(PYTHON) tests/docs_test.py $(BUILD)
	$(PYTHON) tests/layout_test.py $(BUILD)

# Run it after adding or removing a function of the library that is not static.
.PHONY: private-names
private-names: $(BUILD)/libsizevars.a
	$(PYTHON) tests/layout_test.py $(BUILD) --write-private-names

test-man: $(BUILD)/sizevars
	SIZEVARS=$(call quoted,$(abspath $<)) $(PYTHON) tests/tools/man_test.py

# Builds a copy of its own, from the archive of `make dist`.
test-install:
	CC='$(CC)' CXX='$(CXX)' $(PYTHON) tests/tools/install_test.py

# `make run-test-api` runs tests/api/test_api.c alone. A pass shows cmocka's closing lines; a failure shows more.
.SECONDEXPANSION:
$(TEST_RUNS): run-test-%: $$(call test_program,$$*) $(BUILD)/sizevars
	@if SIZEVARS=$(call quoted,$(or $(EMULATED_COMMAND),$(abspath $(BUILD)/sizevars))) $(EMULATOR) $< >$<.log 2>&1; then echo $<; tail -n 2 $<.log; \
	else echo $<; grep -v -e '^\[ RUN ' -e '^\[ *OK \]' $<.log; exit 1; fi

$(BUILD)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(PUBLIC_FLAGS) -D_GNU_SOURCE -Isrc -Itests $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(TEST_PROGRAMS): %: %.o $(SUPPORT_OBJECTS) $(BUILD)/libsizevars.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBS) -pthread -o $@

-include $(wildcard $(BUILD)/tests/*/*.d $(BUILD)/tests/*/*/*.d)
