# libFuzzer targets, built with clang under ASan and UBSan.
#   make fuzz-replay                      runs each on its corpus in fuzz/corpus
#   make fuzz-NAME FUZZ_SECONDS=900       searches with fuzz/NAME.c, and keeps what it finds in $(BUILD)/fuzzing
FUZZ_SECONDS ?= 60
FUZZ_NAMES := $(patsubst fuzz/%.c,%,$(wildcard fuzz/*.c))
FUZZ_BUILD := $(BUILD)/fuzzing
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -DSV_CHECKED_ARENA

.PHONY: fuzz-targets fuzz-replay $(FUZZ_NAMES:%=fuzz-%)
fuzz-targets:
	@sh tests/deps.sh clang libclang-rt-dev
	@$(MAKE) --no-print-directory CC=clang BUILD=$(FUZZ_BUILD) CFLAGS='$(FUZZ_FLAGS)' $(FUZZ_NAMES:%=$(FUZZ_BUILD)/fuzz/%)

fuzz-replay: fuzz-targets
	@for name in $(FUZZ_NAMES); do \
		$(FUZZ_BUILD)/fuzz/$$name fuzz/corpus/$$name/* 2>$(FUZZ_BUILD)/$$name.log || { cat $(FUZZ_BUILD)/$$name.log; exit 1; }; \
		echo "fuzz/$$name: $$(grep -c '^Executed' $(FUZZ_BUILD)/$$name.log) passed, 0 failed"; \
	done

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzz-targets
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -max_len=512 -timeout=30 -artifact_prefix=$(FUZZ_BUILD)/$*- \
		-dict=fuzz/words.dict $(FUZZ_BUILD)/corpus/$* fuzz/corpus/$*

$(BUILD)/fuzz/%: fuzz/%.c $(call objects_of,$(wildcard src/tools/fuzzer/*.c)) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(PUBLIC_FLAGS) -Isrc -D_GNU_SOURCE $(CFLAGS) -fsanitize=fuzzer $^ $(LIBS) -o $@
