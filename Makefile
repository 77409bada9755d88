PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: demo test quick lint lock

demo: .venv/has-base
	@$(BIN)/python scripts/system_packages.py demo
	@$(BIN)/python scripts/demo.py

# A machine that stalls for 0.1 s loses frames, so the tests that need every frame may run again.
test: .venv/has-dev
	@$(BIN)/python scripts/system_packages.py test
ifdef ARGS
	$(BIN)/python -m pytest $(ARGS)
else
	$(BIN)/python -m pytest -m "not alone" --numprocesses 2 --dist worksteal \
		--reruns 2 --only-rerun "Give the machine less to do"
	$(BIN)/python -m pytest -m alone --reruns 3
endif

# Leaves out the tests that need a browser, a desktop or PyTorch.
quick: .venv/has-dev
	SCREENLORE_QUICK_TESTS=1 $(BIN)/python -m pytest -m "not weights" --numprocesses 2 --dist worksteal $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Names and versions only, so that it installs from whichever index pip is set to use.
lock:
	uv pip compile pyproject.toml --extra dev --extra benchmarks --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "screenlore needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/has-base: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(INSTALL) --editable .
	@touch $@

.venv/has-dev: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/has-base
