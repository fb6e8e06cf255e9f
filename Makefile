# Each target makes .venv and installs what it needs. The README has the same steps for Windows.
PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/has-arena
	$(BIN)/spice-server demo $(ARGS)

test: .venv/has-arena-$(EXTRAS)
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/has-arena-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-arena: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-arena-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
