PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-slow lint schemas bench

demo: $(VENV)/.package
	$(BIN)/fairgate check examples/credit/strict.yaml; test $$? -eq 1
	@echo
	$(BIN)/fairgate check examples/credit/policy.yaml

test: $(VENV)/.tools
	$(BIN)/pytest -q -n auto -m "not slow"

test-slow: $(VENV)/.tools
	$(BIN)/pytest -q -n auto -m slow

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

schemas: $(VENV)/.package
	$(BIN)/python schemas/generate.py

bench: $(VENV)/.tools
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/.package: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/.tools: $(VENV)/.package
	$(PIP) --editable ".[test,lint]"
	touch $@
