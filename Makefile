PYTHON ?= python3
BIN := .venv/bin
FOLDERS := core inference agents environments analysis scenarios cli
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# A strict editable install links each file, so it is repeated when a file comes or goes.
FILES := $(shell find $(FOLDERS) -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
INSTALLED := .venv/installed-$(FILES)

.PHONY: demo test test-all lint bench

demo: $(INSTALLED)
	$(BIN)/crowdproof run demo --out runs/demo --force
	$(BIN)/crowdproof plot runs/demo

test: $(INSTALLED) .venv/dev
	$(PYTEST) -m "not slow"

test-all: $(INSTALLED) .venv/dev
	$(PYTEST)

lint: $(INSTALLED) .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(addprefix -p crowdproof.,$(FOLDERS))
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(PIP) --editable '.[benchmarks]' --config-settings editable_mode=strict
	$(BIN)/python benchmarks/engine.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("crowdproof needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(PIP) --editable . --config-settings editable_mode=strict
	@rm -f .venv/installed-* && touch $@

.venv/dev: pyproject.toml constraints.txt | $(INSTALLED)
	$(PIP) --editable '.[dev]' --config-settings editable_mode=strict
	@touch $@
