# `make bench-deps bench` times sizevars beside Halide, isl and z3. `build/bench --help` lists the BENCH_FLAGS.
BENCH_FILES ?= $(sort $(wildcard tests/bench/queries/*.szv))
BENCH_FLAGS ?=
CXXFLAGS ?= -O2 -g
HALIDE_FLAGS ?= -isystem /usr/include/halide14
HALIDE_LIBS ?= -lHalide14

BENCH_OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard tests/bench/*.cpp))

.PHONY: bench bench-deps
bench: $(BUILD)/bench $(BUILD)/sizevars
	$(BUILD)/bench --command=$(BUILD)/sizevars $(BENCH_FLAGS) $(BENCH_FILES)

bench-deps: deps
	@sh tests/deps.sh g++ libhalide14-0-dev libisl-dev libz3-dev valgrind

ifneq ($(filter bench-deps,$(MAKECMDGOALS)),)
$(BENCH_OBJECTS) $(call objects_of,$(LIBRARY_SOURCES) $(CLI_SOURCES)): | bench-deps
endif

$(BUILD)/tests/bench/%.o: tests/bench/%.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -Wextra -Iinclude $(HALIDE_FLAGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -c $< -o $@

$(BUILD)/bench: $(BENCH_OBJECTS) $(BUILD)/libsizevars.a
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ $(HALIDE_LIBS) -lisl -lz3 $(LIBS) -o $@
