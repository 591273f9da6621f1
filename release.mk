# What a release must pass besides `make test` and `make lint`.

.PHONY: matrix reference release-check tarball

matrix: programs
	$(BIN)/python -m tests.release.matrix -n $(WORKERS) $(ARGS)

release-check: programs
	$(BIN)/python -m pytest -n 4 -o 'python_files=check_*.py' tests/release $(ARGS)

reference: $(READY)
	$(BIN)/python -m tests.release.reference build/reference

tarball: $(READY)
	$(BIN)/ansible-galaxy collection build --force --output-path build
