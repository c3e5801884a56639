PYTHON ?= python3
# A build of PyTorch to install in place of the newest, such as torch==2.13.0.
TORCH ?=
BIN := .venv/bin
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
endif

# Leakage, verdicts and the two promises. The longest files are first, so both workers end together.
QUICK := tests/releases/test_app.py tests/metrics/test_verdicts.py tests/releases/test_saved_runs.py \
	tests/releases/test_second_release.py tests/releases/test_second_release_program.py \
	tests/evaluation/test_comparison.py::test_a_nodes_label_never_reaches_its_own_score \
	tests/selection/test_search.py::test_the_test_nodes_labels_change_nothing_but_the_final_check \
	tests/model/test_fitted.py::test_training_reads_no_test_label tests/releases/test_loading.py

.PHONY: run test quick lowest lint bench results

run: .venv/app-installed
	$(BIN)/python -m fairgraph_core app

# Two workers that each started a thread per core would fight over the cores.
test: export OMP_NUM_THREADS = 1
test: .venv/tools-installed
	$(BIN)/python -m pytest -n 2 --dist loadgroup --no-loadscope-reorder $(PYTEST_ARGS)

# Without the cases that each start a server of their own, which take a fifth of the time.
quick:
	$(MAKE) test PYTEST_ARGS="$(QUICK) -k 'not a_mode_without_runs_on_disk' $(PYTEST_ARGS)"

# The quick tests, with each dependency at the lowest version that requirements.txt allows.
lowest:
	$(PYTHON) -m venv .venv-lowest
	sed -E 's/>=([0-9.]+).*/==\1/' requirements.txt > .venv-lowest/requirements.txt
	.venv-lowest/bin/python -m pip install --requirement .venv-lowest/requirements.txt \
		--requirement requirements-dev.txt --editable .
	.venv-lowest/bin/python -m pytest $(QUICK) $(PYTEST_ARGS)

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
