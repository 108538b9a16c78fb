PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test quick lint

# The tests already fill the cores.
test quick: export OMP_NUM_THREADS = 1

run: .venv/.app
	$(BIN)/condattn app

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist worksteal

quick: .venv/.dev
	CONDATTN_DATA= $(BIN)/pytest -q -rN -n 2 --dist worksteal -m "not slow"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/.app: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -e .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install -e '.[dev]'
	touch $@
