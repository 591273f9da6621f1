# Each target does its own set-up. docs/contributing.md says more.

# A distribution's Python is a fifth faster than one that pyenv has built, and the tests are bound by the processor.
FITS := import ensurepip, sys; assert sys.version_info >= (3, 11)
PYTHON ?= $(shell /usr/bin/python3 -c '$(FITS)' 2> /dev/null && echo /usr/bin/python3 || echo python3)
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready
# More than there are cores, as most tests wait for a cluster.
WORKERS ?= 6

export PATH := $(BIN):$(PATH)

.PHONY: test lint options demo bench venv programs

# The unit tests need no programs. Any other test fetches what it lacks, so this only saves it the wait.
test: $(if $(filter tests/unit%,$(ARGS)),$(READY),programs)
	$(BIN)/python -m pytest -n $(WORKERS) $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	ANSIBLE_COLLECTIONS_PATH=collections $(BIN)/ansible-lint --offline --profile production

options: $(READY)
	$(BIN)/python -m tools.options

demo: programs
	$(BIN)/python -m tests.demo

bench: programs
	$(BIN)/python -m tests.bench $(ARGS)

venv: $(READY)

programs: $(READY)
	@$(BIN)/python -m tests.cluster fetch > /dev/null

# Without bytecode, each Ansible task would spend seconds importing the Kubernetes client.
$(READY): requirements.txt requirements-dev.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --compile -r requirements-dev.txt
	touch $@

-include release.mk
