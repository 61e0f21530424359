# `make mlir` builds the plugin for mlir-opt. See docs/mlir.md.
LLVM_PREFIX ?= /usr/lib/llvm-22
CXXFLAGS ?= -O1
MLIR_OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard src/mlir/*.cpp))

.PHONY: mlir mlir-deps
mlir: $(BUILD)/sizevars-mlir.so

mlir-deps:
	@test -d $(LLVM_PREFIX)/include/mlir || sh tests/deps.sh g++ mlir-22-tools libmlir-22-dev llvm-22 llvm-22-dev

$(BUILD)/src/mlir/%.o: src/mlir/%.cpp | mlir-deps
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -Wextra -fPIC -fno-rtti -fno-exceptions -DNDEBUG -Iinclude -isystem $(LLVM_PREFIX)/include \
		$(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

# mlir-opt has MLIR's own symbols.
$(BUILD)/sizevars-mlir.so: $(MLIR_OBJECTS) $(BUILD)/libsizevars.a
	$(CXX) -shared $(CXXFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
