# The tests that need the Python package or PyTorch. They install conda-forge's into TORCH_PREFIX unless it is there.
TORCH_PREFIX ?= $(or $(SIZEVARS_CI_TOOLS),build/tools)/torch
TORCH_PYTHON = $(TORCH_PREFIX)/bin/python
PACKAGE := $(BUILD)/python

PYTHON_TEST_ENVIRONMENT = $(PROLOGUE_TEST_ENVIRONMENT) \
	PYTHONPATH=$(call quoted,$(abspath $(PACKAGE)):$(CURDIR)/tests/support:$(CURDIR)/tests/torch:$(CURDIR)/tests/triton) \
	TORCHINDUCTOR_CACHE_DIR=$(call quoted,$(abspath $(BUILD)/inductor))
PYTEST = $(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) -m pytest -q --show-capture=no -p no:cacheprovider $(PYTEST_FLAGS)

.PHONY: test-onnx bench-onnx fuzz-onnx onnx-test onnx-bench onnx-fuzz
.PHONY: test-python test-torch test-torch-versions test-this-torch test-wheel test-models fuzz-inductor test-planted-inductor bench-inductor bench-sympy
test-python: $(PACKAGE)/sizevars
	$(PYTEST) --doctest-glob=python.md tests/python docs/python.md

# In two halves, which `make -j` runs side by side.
ADAPTER_TESTS := $(patsubst %,tests/torch/test_%.py,differential explanations export inductor lifetimes models)
.PHONY: test-torch-adapter test-torch-library
test-torch: test-torch-adapter test-torch-library test-triton

test-torch-adapter: $(BUILD)/sizevars $(PACKAGE)/sizevars
	$(PYTEST) --doctest-glob=inductor.md $(ADAPTER_TESTS) docs/inductor.md

test-torch-library: $(BUILD)/sizevars $(PACKAGE)/sizevars $(BUILD)/tests/emit/test_printers_run
	TRITON_PYTHON=$(call quoted,$(TORCH_PYTHON)) $(BUILD)/tests/emit/test_printers_run 2>&1
	$(PYTEST) tests/torch $(ADAPTER_TESTS:%=--ignore=%)

.PHONY: test-triton fuzz-triton bench-triton
test-triton: $(PACKAGE)/sizevars
	$(PYTEST) tests/triton

fuzz-triton: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) tests/triton/kernel_mutants.py $(MUTANT_FLAGS)

# LIBRARIES is a search path that has liger_kernel, fla and einops.
bench-triton: $(PACKAGE)/sizevars
	PYTHONPATH=$(call quoted,$(abspath $(PACKAGE)):$(LIBRARIES)) $(TORCH_PYTHON) tests/bench/triton_libraries.py $(WRAPPER_FLAGS)

# conda-forge has no 2.11.
TORCH_VERSIONS ?= 2.10 2.12 2.13
test-torch-versions:
	@for version in $(TORCH_VERSIONS); do \
		$(MAKE) TORCH_PREFIX=$(TORCH_PREFIX)-$$version PACKAGE=$(PACKAGE)-$$version \
			TORCH_PACKAGES="python=3.11 'pytorch=$$version=cpu*'" test-this-torch || exit; done

test-this-torch: $(PACKAGE)/sizevars
	$(PYTEST) $(patsubst %,tests/torch/test_%.py,explanations export lifetimes models)

# The wheel must load its own libraries, and no others.
test-wheel: | $(TORCH_PYTHON)
	rm -rf $(BUILD)/from-wheel
	$(TORCH_PYTHON) -m pip install -q --root-user-action=ignore --no-index --target $(BUILD)/from-wheel "$$($(MAKE) -s --no-print-directory wheel)"
	cd $(BUILD)/from-wheel && $(abspath $(TORCH_PYTHON)) $(CURDIR)/tests/tools/wheel_test.py

test-models: $(PACKAGE)/sizevars
	SIZEVARS_TEST_ALL_MODELS=1 $(PYTEST) tests/torch/test_models.py

fuzz-inductor: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) -m differential $(DIFFERENTIAL_FLAGS)

test-planted-inductor: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) -m differential.planted

.PHONY: bench-inductor-kernels bench-inductor-compile
bench-inductor: $(PACKAGE)/sizevars
	@$(MAKE) --no-print-directory -j1 bench-inductor-kernels bench-inductor-compile

bench-inductor-kernels: $(PACKAGE)/sizevars
	PATH="$$PATH":$(call quoted,$(abspath $(TORCH_PREFIX))/bin) $(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) tests/bench/kernels.py $(KERNEL_FLAGS)

bench-inductor-compile: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) tests/bench/inductor.py $(BENCH_FLAGS)

bench-sympy: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) tests/bench/from_sympy.py $(filter %-simplify.szv,$(BENCH_FILES))

# conda-forge's onnxruntime and PyTorch need different versions of protobuf, so ONNX has a prefix of its own.
ONNX_PREFIX ?= $(or $(SIZEVARS_CI_TOOLS),build/tools)/onnx
# onnxruntime reads unwritten memory after it joins empty tensors that do not fit, so glibc fills all alike.
test-onnx bench-onnx fuzz-onnx:
	@GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=191 $(MAKE) TORCH_PREFIX=$(ONNX_PREFIX) PACKAGE=$(PACKAGE)-onnx \
		TORCH_PACKAGES="python=3.13 onnx 'onnxruntime=*=*cpu' sympy" onnx-$(@:-onnx=)

onnx-test: $(PACKAGE)/sizevars
	$(PYTEST) --doctest-glob=onnx.md tests/onnx docs/onnx.md

onnx-fuzz: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) tests/onnx/random_graphs.py $(ONNX_FLAGS)

onnx-bench: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) tests/bench/onnx_models.py $(BENCH_FLAGS)

# JAX_VERSION=0.10 tests another one, in a prefix of its own.
JAX_VERSION ?= 0.9
.PHONY: test-jax fuzz-jax jax-test jax-fuzz
test-jax fuzz-jax:
	@$(MAKE) TORCH_PREFIX=$(or $(SIZEVARS_CI_TOOLS),build/tools)/jax-$(JAX_VERSION) PACKAGE=$(PACKAGE)-jax-$(JAX_VERSION) \
		TORCH_PACKAGES="python=3.12 jax=$(JAX_VERSION) 'jaxlib=*=cpu*' python-flatbuffers" jax-$(@:-jax=)

jax-test: $(PACKAGE)/sizevars
	$(PYTEST) --doctest-glob=jax.md tests/jax docs/jax.md

jax-fuzz: $(PACKAGE)/sizevars
	$(PYTHON_TEST_ENVIRONMENT) $(TORCH_PYTHON) tests/jax/random_programs.py $(JAX_FLAGS)

$(PACKAGE)/sizevars: setup.py pyproject.toml $(BUILD)/libsizevars.a \
		$(wildcard src/python/*.py src/python/*/*.[ch] src/python/*/*.py* src/python/*/*/*.py) | $(TORCH_PYTHON)
	MAKEFLAGS= $(TORCH_PYTHON) -m pip install -q --root-user-action=ignore --no-index --no-build-isolation --upgrade --target $(PACKAGE) .
	@touch $@

# The interpreter of Triton 3.6 takes an array of one element for a number, which NumPy 2.4 refuses.
TORCH_PACKAGES ?= python=3.13 pytorch-cpu=2.14 transformers=5.9 triton=3.6
$(TORCH_PYTHON):
	micromamba create -q -y -p $(abspath $(TORCH_PREFIX)) -c conda-forge $(TORCH_PACKAGES) pytest pip setuptools 'numpy<2.4'
