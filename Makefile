# `make` builds build/sizevars and the libraries. See README.md for the other targets.
BUILD ?= build
CFLAGS ?= -O2 -g
# FLINT=0 builds without it.
FLINT ?= 1
# To cross-compile, set CC and AR, and CC_FOR_BUILD for the machine that builds.

ifneq ($(words $(BUILD)),1)
$(error BUILD must name one folder, with no space in its path, but is "$(BUILD)")
endif

VERSION := $(shell sed -n 's/^.define SV_VERSION "\(.*\)"/\1/p' include/sizevars.h)
# Raised only when a program built against the last release would break.
SONAME := libsizevars.so.1
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror=switch
PUBLIC_FLAGS := -std=c11 $(WARNINGS) -Iinclude
PRIVATE_FLAGS := $(PUBLIC_FLAGS) -Isrc -I$(BUILD)/generated -fPIC -fvisibility=hidden -fno-strict-aliasing
ifeq ($(FLINT),0)
PRIVATE_FLAGS += -DSV_WITHOUT_FLINT
LIBS := -lgmp
else
LIBS := -lflint -lgmp
endif

objects_of = $(patsubst %.c,$(BUILD)/%.o,$(1))
sources_in = $(wildcard $(foreach folder,$(1),src/$(folder)/*.c src/$(folder)/*/*.c))
CLI_SOURCES := $(call sources_in,tools/cli tools/fuzzer)
# CMakeLists.txt reads these two lines.
RULEGEN_FOLDERS := tools/rulegen core syntax
LIBRARY_FOLDERS := core syntax engine compiler emit api problem
RULEGEN_SOURCES := $(call sources_in,$(RULEGEN_FOLDERS))
LIBRARY_SOURCES := $(call sources_in,$(LIBRARY_FOLDERS))
LIBRARY_OBJECTS := $(call objects_of,$(LIBRARY_SOURCES)) $(BUILD)/generated/rules.o
RULE_FILES := $(sort $(wildcard rules/*.rules))

.PHONY: all demo deps clean
.DELETE_ON_ERROR:
all: $(BUILD)/sizevars $(BUILD)/libsizevars.a $(BUILD)/libsizevars.so

# The command sees the public header alone.
$(call objects_of,$(CLI_SOURCES)): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PUBLIC_FLAGS) -Isrc -D_GNU_SOURCE $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/src/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(PRIVATE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

ifndef CC_FOR_BUILD
$(BUILD)/rulegen: $(call objects_of,$(RULEGEN_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lgmp -o $@
else
$(BUILD)/rulegen: $(RULEGEN_SOURCES) $(wildcard $(RULEGEN_FOLDERS:%=src/%/*.h) include/*.h)
	@mkdir -p $(@D)
	$(CC_FOR_BUILD) -std=c11 -Iinclude -Isrc $(RULEGEN_SOURCES) -lgmp -o $@
endif

$(BUILD)/generated/rules.c: $(BUILD)/rulegen $(RULE_FILES)
	@mkdir -p $(@D)
	$(BUILD)/rulegen c $(RULE_FILES) >$@

$(BUILD)/generated/rules.o: $(BUILD)/generated/rules.c
	$(CC) $(PRIVATE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# Objects of different folders have one name, so they are appended to a new archive.
$(BUILD)/libsizevars.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/libsizevars.so.$(VERSION): $(LIBRARY_OBJECTS)
	$(CC) -shared -Wl,-soname,$(SONAME) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/$(SONAME): $(BUILD)/libsizevars.so.$(VERSION)
	ln -sf $(<F) $@

$(BUILD)/libsizevars.so: $(BUILD)/$(SONAME)
	ln -sf $(<F) $@

$(BUILD)/sizevars: $(call objects_of,$(CLI_SOURCES)) $(BUILD)/libsizevars.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

ifneq ($(filter demo,$(MAKECMDGOALS)),)
.SILENT:
endif
demo: $(BUILD)/sizevars
	$(BUILD)/sizevars simplify --echo docs/examples/demo.szv

clean:
	rm -rf $(BUILD)

include src/tools/install/install.mk src/mlir/mlir.mk
-include fuzz/fuzz.mk tests/tests.mk tests/emit/prologue.mk tests/python.mk tests/bench/bench.mk
-include $(wildcard $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d $(BUILD)/generated/*.d)
