PYTHON ?= python3
# A build of PyTorch to install in place of the newest, such as torch==2.13.0.
TORCH ?=
BIN := .venv/bin
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
endif

.PHONY: run test quick lint bench results

run: .venv/app-installed
	$(BIN)/python -m fairgraph_core app

# Two workers that each started a thread per core would fight over the cores.
test: export OMP_NUM_THREADS = 1
test: .venv/tools-installed
	$(BIN)/python -m pytest -n 2 --dist loadgroup --no-loadscope-reorder $(PYTEST_ARGS)

quick:
	$(MAKE) test PYTEST_ARGS="-m 'not slow' $(PYTEST_ARGS)"

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/tools-installed
	$(BIN)/python -m benchmarks.speed

results: .venv/tools-installed
	$(BIN)/python -m benchmarks.results

.venv/app-installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install $(TORCH) --editable .
	touch $@

.venv/tools-installed: .venv/app-installed requirements-dev.txt
	$(BIN)/python -m pip install --requirement requirements-dev.txt
	touch $@
