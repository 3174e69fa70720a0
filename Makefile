PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint test-train

run: $(VENV)/.app
	@$(BIN)/retrievegpt

test: $(VENV)/.dev
	$(BIN)/pytest -q

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# TORCH can name a smaller build than the default, which on Linux brings CUDA.
TORCH ?= torch
test-train: $(VENV)/.dev
	$(PIP) "$(TORCH)" --editable ".[train]"
	$(BIN)/python -c "import torch, transformers"
	$(BIN)/pytest -q tests/test_fine_tuning.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11+: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml | $(BIN)/python
	@echo "Installing RetrieveGPT into $(VENV)..."
	$(PIP) --editable .
	@$(BIN)/python -m compileall -q tui engine data
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(PIP) --editable ".[dev]"
	@$(BIN)/python -m compileall -q tui engine data
	@touch $@ $(VENV)/.app
