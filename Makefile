# Each target does its own set-up. docs/contributing.md says more.

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready
# More than there are cores, as most tests wait for a cluster.
WORKERS ?= 6

export PATH := $(BIN):$(PATH)

.PHONY: test lint demo bench venv programs

test: programs
	$(BIN)/python -m pytest -n $(WORKERS) $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	ANSIBLE_COLLECTIONS_PATH=collections $(BIN)/ansible-lint --offline --profile production

demo: programs
	$(BIN)/python -m tests.demo

bench: programs
	$(BIN)/python -m tests.bench $(ARGS)

venv: $(READY)

programs: $(READY)
ifndef SOURCE_KUBECONFIG
	@$(BIN)/python -m tests.cluster fetch > /dev/null
endif

# Without bytecode, each Ansible task would spend seconds importing the Kubernetes client.
$(READY): requirements.txt requirements-dev.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --compile -r requirements-dev.txt
	touch $@

-include release.mk
