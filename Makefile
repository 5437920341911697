PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo run test

demo: .venv/demo.installed
	@$(BIN)/matinee demo $(ARGS)

run: .venv/run.installed
	@exec $(BIN)/matinee run

test: .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.$(if $(filter run,$*),,[$*])'
	@touch $@
