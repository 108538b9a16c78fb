PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test quick lint

# The tests already fill the cores.
test quick: export OMP_NUM_THREADS = 1

run: $(VENV)/.app
	$(BIN)/condattn app

test: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist worksteal

quick: $(VENV)/.dev
	CONDATTN_DATA= $(BIN)/pytest -q -rN -n 2 --dist worksteal -m "not slow"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(VENV)/.app: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -e .
	touch $@

$(VENV)/.dev: $(VENV)/.app
	$(BIN)/pip install -e '.[dev]'
	touch $@
