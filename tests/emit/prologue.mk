# The tests that run generated prologues.
.PHONY: test-prologues
test: test-prologues

PROLOGUE_TEST_ENVIRONMENT = SIZEVARS=$(call quoted,$(abspath $(BUILD)/sizevars)) CC='$(CC)' CXX='$(CXX)' \
	PYTHONDONTWRITEBYTECODE=1

test-prologues: $(BUILD)/sizevars
	$(PROLOGUE_TEST_ENVIRONMENT) PYTHONPATH=tests/support $(PYTHON) tests/emit/prologue_test.py
	$(PROLOGUE_TEST_ENVIRONMENT) PYTHONPATH=tests/support $(PYTHON) tests/emit/operator_test.py
