PYTHON ?= python3
NEWER_PYTHON ?= python3.12
BIN := .venv/bin
FOLDERS := core formats inference agents environments analysis scenarios workflows cli
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

INSTALLED := .venv/installed
# mypy and import-linter cannot follow an editable install, so they get the package as links.
LINKS := build/links

.PHONY: demo test test-slow test-mesa lint bench reference

demo: $(INSTALLED)
	$(BIN)/crowdproof run demo --out runs/demo --force
	$(BIN)/crowdproof plot runs/demo
	$(BIN)/crowdproof report runs/demo

# Many tests start a process, which should not have to compile the source each time.
test: $(INSTALLED) .venv/dev
	$(BIN)/python -m compileall -q $(FOLDERS) package
	$(PYTEST) -m "not slow"

test-slow: $(INSTALLED) .venv/dev .venv/benchmarks
	$(PYTEST) -m slow

# The engine on Mesa 3.5, in an environment of its own without torch.
test-mesa:
	$(NEWER_PYTHON) -m venv .venv-mesa
	.venv-mesa/bin/pip install --quiet --constraint constraints.txt 'mesa>=3.5' networkx simpy \
		beautifulsoup4 filelock jinja2 numba openpyxl platformdirs pooch pyarrow pydantic \
		python-calamine ruamel.yaml simpleeval typer hypothesis pytest
	rm -rf build/lib && .venv-mesa/bin/pip install --quiet --no-deps --force-reinstall .
	.venv-mesa/bin/pytest -m "not slow" tests/core tests/inference/components \
		$(addprefix tests/scenarios/test_,extending.py framework.py long_runs.py reproducibility.py timeline.py)

lint: $(INSTALLED) .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p $(LINKS)/crowdproof && ln -sf $(abspath $(FOLDERS) $(wildcard package/*.py)) $(LINKS)/crowdproof
	MYPYPATH=$(LINKS) $(BIN)/mypy -p crowdproof
	PYTHONPATH=$(LINKS) $(BIN)/lint-imports

bench: $(INSTALLED) .venv/benchmarks
	$(BIN)/python benchmarks/engine.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/inference.py

reference: $(INSTALLED)
	$(BIN)/python docs/generate_reference.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("crowdproof needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(PIP) --editable .
	@touch $@

.venv/dev .venv/benchmarks: .venv/%: pyproject.toml constraints.txt | $(INSTALLED)
	$(PIP) --editable '.[$*]'
	@touch $@
