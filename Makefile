PYTHON ?= python3
NEWER_PYTHON ?= python3.12
BIN := .venv/bin
FOLDERS := core inference agents environments analysis scenarios cli
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# A strict editable install links each file, so it is repeated when a file comes or goes.
FILES := $(shell find $(FOLDERS) -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
INSTALLED := .venv/installed-$(FILES)

.PHONY: demo test test-slow test-mesa lint bench reference

demo: $(INSTALLED)
	$(BIN)/crowdproof run demo --out runs/demo --force
	$(BIN)/crowdproof plot runs/demo
	$(BIN)/crowdproof report runs/demo

test: $(INSTALLED) .venv/dev
	$(PYTEST) -m "not slow"

test-slow: $(INSTALLED) .venv/dev .venv/benchmarks
	$(PYTEST) -m slow

# The engine on Mesa 3.5, in an environment of its own without torch.
test-mesa:
	$(NEWER_PYTHON) -m venv .venv-mesa
	.venv-mesa/bin/pip install --quiet --constraint constraints.txt 'mesa>=3.5' networkx simpy \
		beautifulsoup4 filelock openpyxl pooch pyarrow pydantic ruamel.yaml typer hypothesis pytest
	rm -rf build/lib && .venv-mesa/bin/pip install --quiet --no-deps --force-reinstall .
	.venv-mesa/bin/pytest -m "not slow" tests/core tests/inference/components \
		$(addprefix tests/scenarios/test_,extending.py long_runs.py reproducibility.py timeline.py)

lint: $(INSTALLED) .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(addprefix -p crowdproof.,$(FOLDERS))
	$(BIN)/lint-imports

bench: $(INSTALLED) .venv/benchmarks
	$(BIN)/python benchmarks/engine.py
	$(BIN)/python benchmarks/inference.py

reference: $(INSTALLED)
	$(BIN)/python docs/generate_reference.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("crowdproof needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(PIP) --editable . --config-settings editable_mode=strict
	@rm -f .venv/installed-* && touch $@

.venv/dev .venv/benchmarks: .venv/%: pyproject.toml constraints.txt | $(INSTALLED)
	$(PIP) --editable '.[$*]' --config-settings editable_mode=strict
	@touch $@
