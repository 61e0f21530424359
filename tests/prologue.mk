# The tests that run generated prologues. `make test-torch` installs PyTorch into TORCH_PREFIX unless it is there.
TORCH_PREFIX ?= $(or $(SIZEVARS_CI_TOOLS),build/tools)/torch

.PHONY: test-prologues test-torch
test: test-prologues

PROLOGUE_TEST_ENVIRONMENT = SIZEVARS=$(abspath $(BUILD)/sizevars) CC='$(CC)' CXX='$(CXX)' \
	PYTHONPATH=$(abspath tests/support) PYTHONDONTWRITEBYTECODE=1

test-prologues: $(BUILD)/sizevars
	$(PROLOGUE_TEST_ENVIRONMENT) $(PYTHON) tests/prologue_test.py

test-torch: $(BUILD)/sizevars | $(TORCH_PREFIX)/bin/pytest
	$(PROLOGUE_TEST_ENVIRONMENT) $(TORCH_PREFIX)/bin/pytest -q -p no:cacheprovider tests/torch

$(TORCH_PREFIX)/bin/pytest:
	micromamba create -q -y -p $(abspath $(TORCH_PREFIX)) -c conda-forge pytorch-cpu=2.14 pytest
