PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install -q --system-certs --python $(BIN)/python -c constraints.txt
# Tests write thousands of campaign files, and in memory they wait for no disk.
PYTEST := $(if $(wildcard /dev/shm),TMPDIR=/dev/shm) $(BIN)/pytest -q -n auto --dist worksteal
# Each built-in scenario is a test too: of its bands, and of its drift from its baseline.
ALL_TESTS := scenarios/built_in tests --forklore-require-baseline
FOLDERS := events sim scenarios cli

# Packages are compiled when first imported, so this would have every process compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest quick lint format baselines calibrate bench bench-campaigns torture clean

demo: .venv/installed
	$(BIN)/forklore demo

test: lint pytest

pytest: .venv/installed-dev
	$(PYTEST) $(ALL_TESTS)

# The store, the dice, the engine and the scenario files, on which all the rest is built.
quick: .venv/installed-dev
	$(BIN)/ruff check .
	$(PYTEST) tests/events tests/sim/dice tests/sim/engine tests/sim/systems/blocks tests/scenarios/*.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/oxlint --deny-warnings cli

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only -q .
	$(BIN)/ruff format .

# Enough runs to show that nothing has changed, and few enough for the long campaigns. A band
# that needs more is inconclusive here, which is status 3.
baselines: .venv/installed
	$(BIN)/forklore check scenarios/built_in/*.toml --update --runs 1200 || [ $$? = 3 ]

calibrate: .venv/installed-dev
	$(PYTEST) $(ALL_TESTS) -m calibration
	$(BIN)/python tests/benchmarks/calibration.py
	$(BIN)/python tests/benchmarks/playtests.py

bench: .venv/installed
	$(INSTALL) -e '.[bench]'
	$(BIN)/python tests/benchmarks/speed.py
	$(BIN)/python tests/benchmarks/beside_node.py
	$(BIN)/python tests/benchmarks/campaigns.py
	$(BIN)/python tests/benchmarks/scale.py
	$(BIN)/python tests/benchmarks/bestiary.py
	$(BIN)/python tests/benchmarks/rules.py
	$(BIN)/python tests/benchmarks/explanations.py
	$(BIN)/python tests/benchmarks/workbench.py
	$(BIN)/python tests/benchmarks/fifth_edition.py
	$(BIN)/python tests/benchmarks/limits.py

bench-campaigns: .venv/installed
	$(BIN)/python tests/benchmarks/campaigns.py
	$(BIN)/python tests/benchmarks/beside_node.py

torture: .venv/installed-dev
	$(BIN)/pytest -q -n auto tests/torture tests/sim/compiled tests/sim/engine/language tests/cli/web/workbench --torture

clean:
	rm -rf .venv build *.egg-info

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q --disable-pip-version-check -c constraints.txt uv
	$(INSTALL) -e .
	touch $@

# mypy cannot follow an editable install's import hook, so it reads the folders through links.
.venv/installed-dev: .venv/installed
	$(INSTALL) -e '.[dev]'
	mkdir -p .venv/typed/forklore
	for folder in $(FOLDERS); do ln -sfn ../../../$$folder .venv/typed/forklore/$$folder; done
	touch $@
