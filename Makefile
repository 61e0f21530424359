# `make` builds build/sizevars and the libraries. See README.md for the other targets.
BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy

ifneq ($(words $(BUILD)),1)
$(error BUILD must name one folder, with no space in its path, but is "$(BUILD)")
endif

VERSION := $(shell sed -n 's/^.define SV_VERSION "\(.*\)"/\1/p' include/sizevars.h)
# Raised only when a program built against the last release would break.
SONAME := libsizevars.so.1
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror=switch
PUBLIC_FLAGS := -std=c11 $(WARNINGS) -Iinclude
PRIVATE_FLAGS := $(PUBLIC_FLAGS) -Isrc -I$(BUILD)/generated -fPIC -fvisibility=hidden -fno-strict-aliasing
LIBS := -lflint -lgmp

objects_of = $(patsubst %.c,$(BUILD)/%.o,$(1))
sources_in = $(wildcard $(foreach folder,$(1),src/$(folder)/*.c src/$(folder)/*/*.c))
CLI_SOURCES := $(call sources_in,tools/cli tools/fuzzer)
RULEGEN_SOURCES := $(call sources_in,tools/rulegen core syntax)
LIBRARY_SOURCES := $(call sources_in,core syntax engine compiler emit api problem)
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

$(BUILD)/rulegen: $(call objects_of,$(RULEGEN_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lgmp -o $@

$(BUILD)/generated/rules.c: $(BUILD)/rulegen $(RULE_FILES)
	@mkdir -p $(@D)
	$(BUILD)/rulegen c $(RULE_FILES) >$@

$(BUILD)/generated/rules.o: $(BUILD)/generated/rules.c
	$(CC) $(PRIVATE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# One object whose internal names are local, so that they cannot clash with a host's.
$(BUILD)/libsizevars.a: $(LIBRARY_OBJECTS)
	$(LD) -r $^ -o $(BUILD)/sizevars.o
	$(OBJCOPY) --localize-hidden $(BUILD)/sizevars.o
	$(AR) rcs $@ $(BUILD)/sizevars.o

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

include src/tools/install/install.mk
-include fuzz/fuzz.mk tests/tests.mk tests/emit/prologue.mk tests/python.mk tests/bench/bench.mk
-include $(wildcard $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d $(BUILD)/generated/*.d)
